-- Libraries that hold GPU code or link to CUDA, and the GPUs that they serve together.
local coverage = require "pkgrun.gpu.coverage"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local version = require "pkgrun.gpu.version"

local M = {}

---@class pkgrun.GpuLibrary
---@field name string the member's
---@field code? pkgrun.GpuCode
---@field is_graft boolean
---@field majors table<integer, string> each major version of CUDA that it is bound to, and what shows that

-- The libraries whose sonames end in the major version of their toolkit. cuFFT's and cuSPARSE's do not.
local NAMED_FOR_TOOLKIT = tables.set {
  "cudart", "cublas", "cublasLt", "nvblas", "nvrtc", "nvJitLink", "nvfatbin", "cupti", "nvjpeg", "nppc",
}
-- The others that need CUDA. cuDNN and NPP have many parts.
local NAMED_FOR_THEMSELVES = tables.set {
  "cuda", "cudnn", "cufft", "cufftw", "cufile", "curand", "cusolver", "cusolverMg", "cusparse", "cusparseLt",
  "cutensor", "nccl", "nvinfer", "nvshmem_host",
}
local HASH = "%-" .. ("%x"):rep(8) .. "%."

---Whichever tool made the repair, a graft has a hash in its name or lies in a directory such as NAME.libs.
---@param name string
---@return boolean
function M.is_graft(name)
  return name:find "%.libs/" ~= nil or path.basename(name):find(HASH .. "so") ~= nil
end

---@param soname string
---@return integer?
local function major_in(soname)
  local stem, major = soname:gsub(HASH, "."):match "^lib(%a+)%.so%.(%d%d?)%f[%D]"
  return NAMED_FOR_TOOLKIT[stem] and math.tointeger(tonumber(major)) or nil
end

---Whether a needed name is that of the driver, or of one of NVIDIA's libraries for CUDA.
---@param soname string
---@return boolean
function M.is_for_cuda(soname)
  local stem = soname:gsub(HASH, "."):match "^lib([%a_]+)%.so" or ""
  return NAMED_FOR_TOOLKIT[stem] or NAMED_FOR_THEMSELVES[stem] or stem:find "^npp[is]%l*$" ~= nil
    or stem:find "^cudnn_" ~= nil
end

---@param facts pkgrun.ElfFacts
---@return table<integer, string>
local function majors(facts)
  local found = {}
  local function add(major, evidence)
    if major then
      found[major] = found[major] or evidence
    end
  end
  if facts.gpu and facts.gpu.toolkit then
    add(version.split(facts.gpu.toolkit), "was compiled with CUDA " .. facts.gpu.toolkit)
  end
  local own = major_in(facts.soname or "")
  add(own, ("is a part of CUDA %s"):format(own))
  for _, needed in ipairs(facts.needed) do
    add(major_in(needed), "needs " .. needed)
  end
  return found
end

---@param name string
---@param facts pkgrun.ElfFacts with its GPU code
---@param is_graft boolean?
---@return pkgrun.GpuLibrary? # nil if it has nothing to do with GPUs
function M.describe(name, facts, is_graft)
  local library = { name = name, code = facts.gpu, is_graft = is_graft or false, majors = majors(facts) }
  return (library.code or next(library.majors)) and library or nil
end

---Those with kernels.
---@param libraries pkgrun.GpuLibrary[]
---@return pkgrun.GpuLibrary[]
function M.active(libraries)
  return tables.filter(libraries, function(library)
    return library.code and coverage.active(library.code)[1]
  end)
end

---Whether the wheel's own kernels all run on a GPU, and some of each graft's.
---@param libraries pkgrun.GpuLibrary[]
---@param gpu pkgrun.Gpu
---@return boolean
function M.serve(libraries, gpu)
  local runs = false
  for _, library in ipairs(M.active(libraries)) do
    local found = coverage.of({ library.code }, gpu)
    if found.missing[1] and not (library.is_graft and coverage.is_any(found)) then
      return false
    end
    runs = runs or coverage.is_any(found)
  end
  return runs
end

---The GPUs that a wheel was compiled for and serves.
---@param libraries pkgrun.GpuLibrary[]
---@return pkgrun.Gpu[]
function M.gpus(libraries)
  return tables.filter(coverage.compiled_for(tables.pluck(M.active(libraries), "code")), function(gpu)
    return M.serve(libraries, gpu)
  end)
end

---@param libraries pkgrun.GpuLibrary[]
---@param gpus pkgrun.Gpu[] those that may need the driver to compile PTX
---@return string? # the oldest CUDA whose driver runs them all
function M.oldest_driver(libraries, gpus)
  local oldest
  for _, library in ipairs(libraries) do
    oldest = version.later(oldest, library.code and library.code.driver)
    for major in next, library.majors do
      oldest = version.later(oldest, major .. ".0")
    end
  end
  for _, gpu in ipairs(gpus) do
    oldest = version.later(oldest, coverage.of(tables.pluck(M.active(libraries), "code"), gpu).driver)
  end
  return oldest
end

return M
