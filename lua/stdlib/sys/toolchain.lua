-- The variables that count as inputs of every command that is not run each time.
local plain = require "pkgrun.base.plain"

local M = {}

local NAMES = {
  "AR", "AS", "ASFLAGS", "CC", "CFLAGS", "CMAKE_ARGS", "CMAKE_BUILD_TYPE", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH",
  "CMAKE_TOOLCHAIN_FILE", "CPATH", "CPLUS_INCLUDE_PATH", "CPP", "CPPFLAGS", "CUDAARCHS", "CUDACXX", "CUDAFLAGS",
  "CUDAHOSTCXX", "CUDA_HOME", "CUDA_PATH", "CXX", "CXXFLAGS", "C_INCLUDE_PATH", "FC", "FFLAGS", "LD", "LDFLAGS",
  "LDLIBS", "LD_LIBRARY_PATH", "LD_RUN_PATH", "LIBRARY_PATH", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS",
  "PKG_CONFIG_LIBDIR", "PKG_CONFIG_PATH", "PYTHONPATH", "ROCM_PATH", "RUSTFLAGS", "SOURCE_DATE_EPOCH",
  "TORCH_CUDA_ARCH_LIST", "VIRTUAL_ENV",
}

---The digest of each that is set.
---@type table<string, string>
M.digests = {}

for _, name in ipairs(NAMES) do
  local value = os.getenv(name) or ""
  if value ~= "" then
    M.digests[name] = plain.digest(value)
  end
end

---@param state pkgrun.State
---@return table<string, string> # the same, wherever the checkout is
function M.portable_digests(state)
  local digests = {}
  for name in pairs(M.digests) do
    digests[name] = state:digest(os.getenv(name))
  end
  return digests
end

return M
