-- Builds the expert-parallel kernels, pplx-kernels and DeepEP, from pinned sources against NVSHMEM.
local mode = option.choice("MODE", { "install", "wheel" }, "install the kernels, or leave wheels in the workspace")
local workspace = path.absolute(option("WORKSPACE", "build/workspace", "where sources and wheels go"))
local target = option("PYTHON", env.get "VIRTUAL_ENV", "the Python to build in; if unset, one in the workspace")
local cuda_home = option("CUDA_HOME", "/usr/local/cuda", "the CUDA toolkit")
local version = option("NVSHMEM_VER", "3.3.9", "version of NVSHMEM")
local sha256 = option("NVSHMEM_SHA256", nil, "digest of its archive; a run without it prints it")

local platforms = { x86_64 = "linux-x86_64", aarch64 = "linux-sbsa" }
local platform = platforms[host.arch] or error("NVIDIA has no NVSHMEM for " .. host.arch)
local archive = ("%s/libnvshmem-%s-%s_cuda12-archive.tar.xz"):format(platform, platform, version)

local origin = option("UPSTREAM", false, "build the real projects, not the stand-ins") and {
  nvidia = "https://developer.download.nvidia.com/compute/nvshmem/redist/libnvshmem/",
  github = "https://github.com/",
  tools = { "cmake", "torch", "ninja" },
} or require "stand_in.mirror" (archive)

local tools = step "tools" {
  run = function()
    local py = target and python.find(target) or python.venv(workspace .. "/venv")
    python.install { "setuptools>=70.1", origin.tools, python = py }
    return py
  end,
}

local nvshmem = rule.fetch "nvshmem" {
  needs = origin.needs,
  url = origin.nvidia .. archive,
  sha256 = sha256 or origin.sha256,
  into = workspace .. "/nvshmem",
  strip_components = 1,
  exclude = { "lib/bin", "lib/share" },
}

local function kernels(repository, commit, variables)
  local name = path.basename(repository)
  local url, into = origin.github .. repository, workspace .. "/" .. name
  local source = rule.git("clone-" .. name) { needs = origin.needs, url = url, commit = commit, into = into }
  local built = step(name) {
    needs = { tools, nvshmem, source },
    inputs = { path.escape(into) },
    run = function(ctx)
      variables.CUDA_HOME = cuda_home
      variables.PATH = path.dirname(tools.result.executable) .. ":" .. env.get "PATH"
      variables.CMAKE_PREFIX_PATH = table.concat({ nvshmem.result .. "/lib/cmake", env.get "CMAKE_PREFIX_PATH" }, ":")
      local w = wheel.build { source.result, python = tools.result, isolated = false, env = variables }
      return w:write(mode == "wheel" and workspace .. "/dist" or ctx.out)
    end,
  }
  return mode == "wheel" and built or step("install-" .. name) {
    needs = { built },
    run = function() python.install { built.result, python = tools.result, reinstall = true } end,
  }
end

return {
  kernels("ppl-ai/pplx-kernels", "12cecfd", {}),
  kernels("deepseek-ai/DeepEP", "73b6ea4", { NVSHMEM_DIR = workspace .. "/nvshmem" }),
}
