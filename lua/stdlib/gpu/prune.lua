-- Chooses what pruning keeps of a library's CUDA code, and plans the rest away. Untraced.
local coverage = require "pkgrun.gpu.coverage"
local driver = require "pkgrun.gpu.driver"
local native = require "pkgrun.native.gpu"
local tables = require "pkgrun.base.tables"

local M = {}

---A Jetson may run machine code that `driver.choose` does not count on, and nvJitLink may be handed LTO code.
---@param container pkgrun.GpuContainer
---@param gpu pkgrun.Gpu
---@return pkgrun.GpuEntry[]
local function needed_by(container, gpu)
  local needed = tables.append(driver.choose(container, gpu), driver.nearest(container, "machine", gpu),
    driver.nearest(container, "lto", gpu))
  if gpu.wants_ptx then
    tables.append(needed, driver.nearest(container, "ptx", gpu))
  end
  return needed
end

---Sees to it that a container keeps some code without a suffix, if it has any.
---@param container pkgrun.GpuContainer
---@param kept table<pkgrun.GpuEntry, true>
local function keep_plain_entry(container, kept)
  local smallest
  for _, entry in ipairs(container.entries) do
    if not entry.suffix and entry.kind ~= "lto" then
      if kept[entry] then
        return
      elseif not smallest or entry.size < smallest.size then
        smallest = entry
      end
    end
  end
  if smallest then
    kept[smallest] = true
  end
end

---@param code pkgrun.GpuCode
---@param gpus pkgrun.Gpu[]
---@return table<pkgrun.GpuEntry, true>
function M.kept_entries(code, gpus)
  local kept = {}
  for _, container in ipairs(code.containers) do
    for _, gpu in ipairs(gpus) do
      local can_prune = container.understood and container.platform == "cuda"
      for _, entry in ipairs(can_prune and needed_by(container, gpu) or container.entries) do
        kept[entry] = true
      end
    end
  end
  for _, gpu in ipairs(gpus) do
    local found = coverage.of({ code }, gpu)
    -- Emptied, or left with only `a` and `f` code, a container that lacks a wanted GPU would pass the check.
    -- One that the driver has to link anew would vanish from it.
    for _, container in ipairs(tables.append(found.missing, found.ptx)) do
      if container.understood and not driver.choose(container, gpu)[1] then
        keep_plain_entry(container, kept)
      end
    end
  end
  return kept
end

---@param content pkgrun.Content
---@param code pkgrun.GpuCode its code
---@param gpus pkgrun.Gpu[] of CUDA
---@return pkgrun.Content # the same table if there is nothing to remove
---@return integer removed bytes
function M.plan(content, code, gpus)
  local kept, dropped, removed = M.kept_entries(code, gpus), {}, 0
  for _, container in ipairs(code.containers) do
    for _, entry in ipairs(container.entries) do
      if not kept[entry] then
        dropped[#dropped + 1], removed = entry.offset, removed + entry.size
      end
    end
  end
  return dropped[1] and native.prune(content, dropped) or content, removed
end

return M
