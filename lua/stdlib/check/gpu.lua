-- Whether a wheel's kernels run on the GPUs that it is meant for.
local coverage = require "pkgrun.gpu.coverage"
local driver = require "pkgrun.gpu.driver"
local gpu_members = require "pkgrun.repair.gpu_members"
local libraries = require "pkgrun.gpu.libraries"
local near_matches = require "pkgrun.check.near_matches"
local problems = require "pkgrun.loader.problems"
local properties = require "pkgrun.gpu.properties"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local text = require "pkgrun.base.text"

local M = {}

M.FIELDS = { gpus = "string|number|table" }

---@type pkgrun.Flag[]
M.FLAGS = { { "--gpus", value = "LIST", many = true, help = "the GPUs that the code must run on, such as 8.0,9.0" } }

local LONGEST_NAME = 100
local RECOMPILE = "compile for that GPU too, as with TORCH_CUDA_ARCH_LIST, CMAKE_CUDA_ARCHITECTURES or -gencode"

---@param container pkgrun.GpuContainer
---@return string
local function name_of(container)
  if container.source then
    return container.source
  elseif container.kernel then
    local kernel = near_matches.demangle(container.kernel)
    local head = text.head(kernel, LONGEST_NAME)
    return "the file of kernel " .. head .. (head == kernel and "" or "...")
  end
  return ("the container at offset 0x%x"):format(container.offset)
end

---@param containers pkgrun.GpuContainer[]
---@return string # the architectures in them
local function contents_of(containers)
  local names = {}
  for _, container in ipairs(containers) do
    tables.append(names, tables.pluck(container.entries, "name"))
  end
  return table.concat(tables.unique(names), " ")
end

---@param library pkgrun.GpuLibrary
---@param containers pkgrun.GpuContainer[]
---@param complaint string goes between the library's name and those of the containers
---@return pkgrun.Problem
local function about(library, containers, complaint)
  local kernels = {}
  for _, container in ipairs(containers) do
    kernels[#kernels + 1] = container.kernel
  end
  local message = ("%s %s: %s"):format(library.name, complaint, problems.some(tables.map(containers, name_of)))
  return { kind = "gpu", member = library.name, message = message, symbols = kernels }
end

---@param library pkgrun.GpuLibrary
---@param gpu pkgrun.Gpu
---@param found pkgrun.GpuCoverage
---@return pkgrun.Problem[]
local function notes_on(library, gpu, found)
  local notes = {}
  local function note(containers, format, ...)
    if containers[1] then
      notes[#notes + 1] = tables.merge(about(library, containers, format:format(...)), { note = true })
    end
  end
  note(found.special, "has code that is special to %s, and does not run on %s", contents_of(found.special), gpu.name)
  note(found.unknown, "has GPU code that pkgrun cannot judge for %s", gpu.name)
  if not gpu.wants_only_ptx then
    note(found.ptx, "serves %s only through the driver's compiler, which is slow to start and needs %s", gpu.name,
      found.driver and "a driver for CUDA " .. found.driver or "a recent driver")
  end
  if gpu.wants_ptx then
    note(tables.filter(found.machine, function(container)
      return not container.linked and not driver.nearest(container, "ptx", gpu)[1]
    end), "has no PTX for the GPUs after %s", gpu.name)
  end
  return notes
end

---A library from elsewhere often has kernels for only some GPUs, and picks among them. So a graft is judged by the
---best that any of its containers does.
---@param library pkgrun.GpuLibrary
---@param gpu pkgrun.Gpu
---@return pkgrun.Problem[]
local function inspect_library(library, gpu)
  local found = coverage.of({ library.code }, gpu)
  if library.is_graft and found.machine[1] then
    return {}
  elseif library.is_graft and found.ptx[1] then
    found.missing, found.special = {}, {}
  end
  local findings = notes_on(library, gpu, found)
  if found.missing[1] then
    local extent = coverage.is_any(found) and " in " .. text.count(#found.missing, "source file") or ""
    local complaint = ("has no code for %s%s, only %s"):format(gpu.name, extent, contents_of(found.missing))
    local advice = library.is_graft and "graft a build of that library which supports the GPU" or RECOMPILE
    findings[#findings + 1] = tables.merge(about(library, found.missing, complaint), { advice = advice })
  end
  return findings
end

---What no single library is to blame for.
---@param active pkgrun.GpuLibrary[]
---@param gpu pkgrun.Gpu
---@return pkgrun.Problem?
local function inspect_whole(active, gpu)
  local found = coverage.of(tables.pluck(active, "code"), gpu)
  if coverage.is_any(found) or found.missing[1] or found.unknown[1] then
    return nil
  elseif found.special[1] then
    return { kind = "gpu", warning = true, message = "no kernel in the wheel runs on " .. gpu.name, advice = RECOMPILE }
  end
  return {
    kind = "gpu",
    message = ("no program or library in the wheel has %s kernels"):format(gpu.sm and "CUDA" or "ROCm"),
    advice = "see that the build had the GPU compiler; if the kernels are in data files or in other wheels, leave "
      .. "out `gpus`",
  }
end

---An installer believes a variant's properties.
---@param w pkgrun.Wheel
---@param active pkgrun.GpuLibrary[]
---@return pkgrun.Problem[]
local function inspect_variant(w, active)
  local unserved = tables.filter(properties.claims(w).gpus, function(gpu)
    return not coverage.is_any(coverage.of(tables.pluck(active, "code"), gpu))
  end)
  if not (active[1] and unserved[1]) then
    return {}
  end
  return { {
    kind = "gpu",
    warning = true,
    message = ("the variant's properties name %s, where no kernel in the wheel runs"):format(targets.format(unserved)),
    advice = "give the variant only a label, so that its properties follow the binaries",
  } }
end

---@param options pkgrun.CheckOptions
function M.validate(options)
  if options.gpus then
    targets.parse("gpus", options.gpus)
  end
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local w, wanted = subject.wheel, subject.options.gpus
  if not (wanted or w.variant_label) then
    return {}
  end
  local active = libraries.active(gpu_members.of(w, subject.options.plain_data))
  local found = inspect_variant(w, active)
  for _, gpu in ipairs(wanted and targets.parse("check: gpus", wanted) or {}) do
    for _, library in ipairs(active) do
      tables.append(found, inspect_library(library, gpu))
    end
    found[#found + 1] = inspect_whole(active, gpu)
  end
  return found
end

return M
