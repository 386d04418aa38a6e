-- A wheel variant's properties for NVIDIA's provider: those that follow from its binaries, and those that it claims.
local coverage = require "pkgrun.gpu.coverage"
local failure = require "pkgrun.base.failure"
local libraries = require "pkgrun.gpu.libraries"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local variant = require "pkgrun.metadata.variant"
local version = require "pkgrun.gpu.version"

local M = {}

-- The provider takes "X0_virtual" for every GPU of the major version X, and no other virtual value.
local FIRST_OF_EACH_MAJOR = { 50, 60, 70, 80, 90, 100, 110, 120 }

---@param found pkgrun.GpuLibrary[]
---@return pkgrun.GpuCode[] # the wheel's own code, or that of its grafts if it has none
local function deciding_codes(found)
  local active = libraries.active(found)
  local own = tables.filter(active, function(library)
    return not library.is_graft
  end)
  return tables.pluck(own[1] and own or active, "code")
end

---PTX beside machine code for the same GPU is nvcc's default, and a variant for a later GPU should win over it.
---PTX that stands alone is there to serve others.
---@param found pkgrun.GpuLibrary[]
---@return table<string, pkgrun.Gpu> # by the value of sm_arch
local function architectures(found)
  local codes, values, has_machine_code = deciding_codes(found), {}, {}
  for _, gpu in ipairs(coverage.compiled_for(codes, "machine")) do
    if gpu.sm and libraries.serve(found, gpu) then
      values[gpu.sm .. "_real"], has_machine_code[gpu.sm] = gpu, true
    end
  end
  local lone_ptx = tables.filter(coverage.compiled_for(codes, "ptx"), function(gpu)
    return not has_machine_code[gpu.sm]
  end)
  for _, sm in ipairs(FIRST_OF_EACH_MAJOR) do
    local gpu = targets.cuda(sm)
    if lone_ptx[1] and not has_machine_code[sm] and libraries.serve(found, gpu) then
      values[sm .. "_virtual"] = gpu
    end
  end
  return values
end

---@param found pkgrun.GpuLibrary[]
---@return string[] # such as "nvidia :: sm_arch :: 90_real"
function M.of(found)
  local properties, gpus = {}, {}
  for value, gpu in tables.sorted(architectures(found)) do
    properties[#properties + 1], gpus[#gpus + 1] = "nvidia :: sm_arch :: " .. value, gpu
  end
  local oldest = libraries.oldest_driver(found, gpus)
  if not oldest then
    failure.raise "no member has CUDA code or links to CUDA, so the variant's `properties` must be given"
  elseif not gpus[1] and libraries.active(found)[1] then
    failure.raise "no GPU runs all of the wheel's code, so the variant's `properties` must be given; see `pkgrun show`"
  end
  return tables.append({ "nvidia :: cuda_version_lower_bound :: " .. oldest }, properties)
end

---What a wheel's variant.json says to an installer. Nothing, if it is no variant or that file is broken.
---@param w pkgrun.Wheel
---@return { gpus: pkgrun.Gpu[], driver?: string }
function M.claims(w)
  local claims, is_readable, document = { gpus = {} }, false, nil
  local size = w.variant_label and (w:stat(variant.MEMBER) or {}).size
  if size and size <= variant.MAX_SIZE then
    is_readable, document = failure.try(variant.parse, w:read(variant.MEMBER), variant.MEMBER, w.variant_label)
  end
  local nvidia = is_readable and document and document.variants[w.variant_label].nvidia or {}
  for _, value in ipairs(nvidia.sm_arch or {}) do
    local sm = math.tointeger(tonumber(value:match "^(%d%d%d?)_%l+$" or ""))
    claims.gpus[#claims.gpus + 1] = sm and targets.cuda(sm)
  end
  for _, value in ipairs(nvidia.cuda_version_lower_bound or {}) do
    if value:find "^%d%d?%.?%d?%d?$" and (not claims.driver or version.is_before(value, claims.driver)) then
      claims.driver = value
    end
  end
  return claims
end

return M
