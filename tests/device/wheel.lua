-- Builds one kernel in several forms, puts them through every edit that pkgrun has, and runs them on the GPU.
local QUERY = { "nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader" }
local capability = option("GPU", nil, "the compute capability of the first GPU, such as 9.0")
  or host.which "nvidia-smi" and exec.output(QUERY):match "%d+%.%d"
assert(capability, "nvidia-smi is not installed, so there seems to be no GPU; GPU=9.0 builds the test all the same")

local own = capability:gsub("%.", "")
local other = own:find "^8" and "90" or "80"
local special = own == "90" and "100a" or "90a"
local oldest = math.min(tonumber(own), 75)

local function code(kind, sm)
  return ("-gencode=arch=compute_%s,code=%s_%s"):format(sm, kind, sm)
end

-- The other GPU's code comes first, so that pruning has to move what it keeps.
local machine_code = { code("sm", other), code("sm", own), code("compute", oldest) }
local ptx = { code("sm", other), code("compute", oldest) }

local FORMS = {
  stored = { machine_code, "-compress-mode=none" },
  lz4 = { machine_code, "-compress-mode=speed", "-Xfatbin=-compress-all" },
  zstd = { machine_code, "-compress-mode=size", "-Xfatbin=-compress-all" },
  ptx = { ptx },
  linked = { machine_code, "-rdc=true", "stir.cu" },
  linked_by_driver = { ptx, "-rdc=true", "stir.cu" },
  emptied = { machine_code, "special.o" },
  grafted_runtime = { machine_code, "-cudart=shared" },
}

local nvcc = { "nvcc", "-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets" }
local rpaths = {}
for directory in exec.output({ "sh", "-c", "nvcc --dryrun x.cu 2>&1" }):match "LIBRARIES=[^\n]*":gmatch '"%-L([^"]+)' do
  if not directory:find "stubs$" then
    rpaths[#rpaths + 1] = "-Xlinker=-rpath=" .. directory
  end
end

local special_object = step "special" {
  inputs = { "special.cu" },
  outputs = { "special.o" },
  run = { nvcc, "-c", code("sm", special), "special.cu" },
}

local libraries = {}
for name, flags in pairs(FORMS) do
  local library = "built/" .. name .. ".so"
  libraries[#libraries + 1] = step(name) {
    needs = { special_object },
    inputs = { "*.cu" },
    outputs = { library },
    run = { nvcc, "-shared", rpaths, flags, "kernels.cu", "-o", library },
  }
end

local function edited(name, files, gpus)
  return rule.wheel(name) {
    needs = libraries,
    name = name,
    version = "1",
    files = { { files, into = "kernels" } },
    patch = { { "kernels/*.so", soname = ("a_name_so_long_that_the_tables_must_move_"):rep(20) } },
    prune = { gpus = gpus },
    strip = true,
  }
end

local right, wrong = edited("right", "built/*.so", own), edited("wrong", "built/zstd.so", other)

return step "compare" {
  needs = { right, wrong },
  always = true,
  run = function(ctx)
    zip.unpack(right.result, ctx.tmp .. "/right")
    zip.unpack(wrong.result, ctx.tmp .. "/wrong")
    exec { "python3", "compare.py", "built", ctx.tmp .. "/right/kernels", ctx.tmp .. "/wrong/kernels" }
  end,
}
