-- One library of DALI is over 100 MB by itself, so Turing's code goes before the wheel is split.
local dali = rule.wheel "wheel" {
  open = "nvidia_dali_cuda130-2.4.0-py3-none-manylinux_2_28_x86_64.whl",
  prune = { gpus = { "8.0", "9.0", "10.0", "11.0", "12.0+PTX" } },
  repair = false,
  split = { max_size = "100MB" },
}

return step "index" {
  needs = dali,
  run = function()
    return release.index { dali.result, into = "dist/simple" }
  end,
}
