-- Compiles once, and gives a wheel variant for each family of GPUs, a plain wheel for everyone else, and an index.
local families = { ampere = { 80, 86 }, hopper = { 90 }, blackwell = { 100, 120 } }

local nvcc = { "nvcc", "-shared", "-Xcompiler=-fPIC", "-gencode=arch=compute_75,code=[sm_75,compute_75]" }
for _, gpus in pairs(families) do
  for _, sm in ipairs(gpus) do
    table.insert(nvcc, ("-gencode=arch=compute_%d,code=sm_%d"):format(sm, sm))
  end
end

local compile = step "compile" {
  inputs = { "scale.cu" },
  outputs = { "build/libscale.so" },
  run = { nvcc, "scale.cu", "-o", "build/libscale.so" },
}

local plain = rule.wheel "plain" {
  needs = { compile },
  name = "scale",
  version = "1.0",
  files = { { "scale/*.py", "build/libscale.so", into = "scale" } },
  strip = true,
  check = { gpus = { 75, families.ampere, families.hopper, families.blackwell } },
}

local wheels = { plain }
for label, gpus in pairs(families) do
  wheels[#wheels + 1] = rule.wheel(label) {
    open = plain,
    prune = { gpus = gpus },
    variant = label,
    check = { gpus = gpus },
  }
end

return step "index" {
  needs = wheels,
  run = function()
    return release.index { "dist/scale-1.0-*.whl", into = "dist/simple" }
  end,
}
