-- Whether a wheel is built for one CUDA, and for the one that it is meant for.
local content = require "pkgrun.sys.content"
local gpu_members = require "pkgrun.repair.gpu_members"
local libraries = require "pkgrun.gpu.libraries"
local problems = require "pkgrun.loader.problems"
local properties = require "pkgrun.gpu.properties"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local version = require "pkgrun.gpu.version"

local M = {}

M.FIELDS = { cuda = "string|number" }

---@type pkgrun.Flag[]
M.FLAGS = { { "--cuda", value = "VERSION", help = "the CUDA that it must be built for: 13, 12.4 or none" } }

-- The runtime names its shared memory so. Linked statically, it leaves no symbol that a strip would spare.
local MARK_OF_RUNTIME = "/cudart.shm."
local REBUILD = "build in a clean tree, with that CUDA's nvcc and libraries"

---@param w pkgrun.Wheel
---@param binary pkgrun.Binary
---@param library pkgrun.GpuLibrary?
---@return string?
local function use_of_cuda(w, binary, library)
  local needed = tables.filter(binary.facts.needed, libraries.is_for_cuda)[1]
  if library and next(library.majors) then
    return library.majors[tables.keys(library.majors)[1]]
  elseif library and tables.contains(tables.pluck(library.code.containers, "platform"), "cuda") then
    return "has CUDA code"
  elseif needed then
    return "needs " .. needed
  elseif content.holds(w:content(binary.label), MARK_OF_RUNTIME) then
    return "has the CUDA runtime linked in"
  end
end

---@param subject pkgrun.CheckSubject
---@param found pkgrun.GpuLibrary[]
---@return pkgrun.Problem[]
local function refuse_any(subject, found)
  local findings, by_name = {}, {}
  for _, library in ipairs(found) do
    by_name[library.name] = library
  end
  for _, binary in ipairs(subject.binaries) do
    local use = use_of_cuda(subject.wheel, binary, by_name[binary.label])
    if use then
      local message = use .. ", but the wheel is to be without CUDA"
      findings[#findings + 1] = problems.of(binary, { kind = "cuda", message = message,
        advice = "build in a clean tree, with CUDA turned off" })
    end
  end
  return findings
end

---@param found pkgrun.GpuLibrary[]
---@return pkgrun.Problem?
local function warn_of_mixture(found)
  local by_major, parts = {}, {}
  for _, library in ipairs(found) do
    for major in next, library.majors do
      by_major[major] = tables.append(by_major[major] or {}, { library.name })
    end
  end
  for major, names in tables.sorted(by_major) do
    parts[#parts + 1] = ("CUDA %d (%s)"):format(major, problems.some(names))
  end
  if parts[2] then
    local message = "the wheel has members for " .. table.concat(parts, " and for ")
    local advice = "build them all with one CUDA, in a clean tree"
    return { kind = "cuda", warning = true, message = message, advice = advice }
  end
end

---@param library pkgrun.GpuLibrary
---@param wanted string a major version, or the oldest driver
---@param gpus pkgrun.Gpu[]
---@return pkgrun.Problem?
local function inspect_library(library, wanted, gpus)
  local function finding(fields, format, ...)
    return tables.merge(fields, { kind = "cuda", member = library.name, message = library.name .. format:format(...) })
  end
  local wanted_major, oldest = version.split(wanted), libraries.oldest_driver({ library }, gpus)
  for major, evidence in tables.sorted(library.majors) do
    if major ~= wanted_major then
      return finding({ advice = REBUILD }, " %s, but the wheel is for CUDA %d", evidence, wanted_major)
    end
  end
  if oldest and wanted:find "%." and version.is_before(wanted, oldest) then
    local advice = "compile machine code for each GPU, as PTX needs its own toolkit's driver; for drivers before "
      .. "12.4, use --compress-mode=speed"
    return finding({ advice = advice }, " needs a driver for CUDA %s, which is newer than %s", oldest, wanted)
  end
  for _, container in ipairs(library.code and library.code.containers or {}) do
    if container.platform == "cuda" and not oldest then
      return finding({ note = true }, " has CUDA code whose toolkit is unknown")
    elseif not library.is_graft and version.split(container.toolkit or wanted) < wanted_major then
      return finding({ note = true }, " also has code from CUDA %s, which newer drivers still run", container.toolkit)
    end
  end
end

---An installer believes a variant's properties.
---@param w pkgrun.Wheel
---@param found pkgrun.GpuLibrary[]
---@return pkgrun.Problem?
local function inspect_variant(w, found)
  local claims = properties.claims(w)
  local oldest = claims.driver and libraries.oldest_driver(found, claims.gpus)
  if oldest and version.is_before(claims.driver, oldest) then
    return {
      kind = "cuda",
      warning = true,
      message = ("the variant's properties admit a driver for CUDA %s, but the wheel needs %s"):format(claims.driver,
        oldest),
      advice = "give the variant only a label, so that its properties follow the binaries",
    }
  end
end

---@param options pkgrun.CheckOptions
function M.validate(options)
  if options.cuda then
    version.parse("cuda", options.cuda)
  end
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local options, found = subject.options, gpu_members.of(subject.wheel, subject.options.plain_data)
  local wanted = options.cuda and version.parse("check: cuda", options.cuda)
  if wanted == "none" then
    return refuse_any(subject, found)
  end
  local findings = { inspect_variant(subject.wheel, found) }
  if not wanted then
    findings[#findings + 1] = warn_of_mixture(found)
    return findings
  end
  local gpus = options.gpus and targets.parse("check: gpus", options.gpus) or {}
  for _, library in ipairs(found) do
    findings[#findings + 1] = inspect_library(library, wanted, gpus)
  end
  if not libraries.oldest_driver(found, {}) then
    local message = "no member shows that it was built for CUDA " .. wanted
    findings[#findings + 1] = { kind = "cuda", warning = true, message = message, advice = REBUILD }
  end
  return findings
end

return M
