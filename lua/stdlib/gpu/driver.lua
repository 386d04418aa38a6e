-- The rules by which a driver picks an entry of a container, and how new that driver must be.
local tables = require "pkgrun.base.tables"
local version = require "pkgrun.gpu.version"

local M = {}

-- Jetson's GPUs share no machine code with their neighbours, until CUDA 13.2 lets them run the neighbours'.
local JETSON = tables.set { 32, 53, 62, 72, 87 }
local JETSON_RUNS_OTHERS_FROM = "13.2"
local RENUMBERED = { [101] = 110 } -- by CUDA 13
local ZSTD_FROM = "12.4"

---@param sm integer
---@return integer
local function current(sm)
  return RENUMBERED[sm] or sm
end

---Whether the architecture of the entry admits the GPU.
---@param entry pkgrun.GpuEntry
---@param gpu pkgrun.Gpu
---@return boolean
local function admits(entry, gpu)
  local built, wanted = current(entry.sm), current(gpu.sm)
  if entry.suffix == "a" or entry.kind == "machine" and JETSON[built] then
    return built == wanted
  elseif entry.suffix == "f" or entry.kind == "machine" then
    return built <= wanted and built // 10 == wanted // 10
  end
  return built <= wanted
end

---The newest entries of one kind that admit the GPU. There are several if they differ only in their suffixes.
---@param container pkgrun.GpuContainer
---@param kind "machine"|"ptx"|"lto"
---@param gpu pkgrun.Gpu of CUDA
---@return pkgrun.GpuEntry[]
function M.nearest(container, kind, gpu)
  local found = {}
  for _, entry in ipairs(container.entries) do
    if entry.kind == kind and admits(entry, gpu) then
      if not found[1] or current(entry.sm) > current(found[1].sm) then
        found = { entry }
      elseif current(entry.sm) == current(found[1].sm) then
        found[#found + 1] = entry
      end
    end
  end
  return found
end

---Machine code if there is any for the GPU, or else PTX, which the driver compiles.
---@param container pkgrun.GpuContainer
---@param gpu pkgrun.Gpu of the container's platform
---@return pkgrun.GpuEntry[] # empty if nothing runs
function M.choose(container, gpu)
  if gpu.platform == "rocm" then
    return tables.filter(container.entries, function(entry)
      return entry.name:match "^[^:]*" == gpu.name
    end)
  end
  local machine = M.nearest(container, "machine", gpu)
  local needs_its_own = JETSON[gpu.sm] and version.is_before(container.toolkit or "0", JETSON_RUNS_OTHERS_FROM)
  if machine[1] and (machine[1].sm == gpu.sm or not needs_its_own) then
    return machine
  end
  return M.nearest(container, "ptx", gpu)
end

---Machine code runs with any driver of its toolkit's major version. PTX needs one that knows its instruction set.
---@param container pkgrun.GpuContainer
---@param entries pkgrun.GpuEntry[] those that are to run
---@return string? # a version of CUDA
function M.oldest_for(container, entries)
  local oldest = container.toolkit and version.split(container.toolkit) .. ".0"
  for _, entry in ipairs(entries) do
    if entry.compression == "zstd" then
      oldest = version.later(oldest, ZSTD_FROM)
    end
    if entry.isa then
      oldest = version.later(oldest, version.of_ptx(entry.isa))
    end
  end
  return oldest
end

return M
