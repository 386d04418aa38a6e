-- How well GPU code serves a GPU: container by container, and summed up over a library or a wheel.
local driver = require "pkgrun.gpu.driver"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local version = require "pkgrun.gpu.version"

local M = {}

---What becomes of a container on a GPU. A "special" one has nothing for it, but only `a` and `f` code at all.
---@alias pkgrun.GpuFate "machine"|"ptx"|"special"|"unknown"|"missing"

---@class pkgrun.GpuCoverage The containers with each fate.
---@field machine pkgrun.GpuContainer[]
---@field ptx pkgrun.GpuContainer[]
---@field special pkgrun.GpuContainer[]
---@field unknown pkgrun.GpuContainer[]
---@field missing pkgrun.GpuContainer[]
---@field driver? string the oldest that runs what is chosen

---The containers that a program loads kernels from. Linking adds one without kernels, for the architectures of the
---link command, which says nothing about the rest.
---@param code pkgrun.GpuCode
---@return pkgrun.GpuContainer[]
function M.active(code)
  return tables.filter(code.containers, function(container)
    return not container.idle and not container.relocatable
  end)
end

---For a GPU that the linked container lacks, the driver links the relocatable ones anew, if they all suit it.
---@param code pkgrun.GpuCode
---@param gpu pkgrun.Gpu
---@return pkgrun.GpuEntry[] # empty if it cannot
local function link_anew(code, gpu)
  local inputs = {}
  for _, container in ipairs(code.containers) do
    if container.relocatable then
      local chosen = driver.choose(container, gpu)
      if not chosen[1] then
        return {}
      end
      tables.append(inputs, chosen)
    end
  end
  return inputs
end

---@param container pkgrun.GpuContainer with nothing for some GPU
---@return pkgrun.GpuFate
local function fate_without_code(container)
  local loadable = tables.filter(container.entries, function(entry)
    return entry.kind ~= "lto"
  end)
  if not container.understood or not loadable[1] then
    return "unknown"
  end
  for _, entry in ipairs(loadable) do
    if not entry.suffix then
      return "missing"
    end
  end
  return "special"
end

---@param codes pkgrun.GpuCode[]
---@param gpu pkgrun.Gpu
---@return pkgrun.GpuCoverage
function M.of(codes, gpu)
  local coverage = { machine = {}, ptx = {}, special = {}, unknown = {}, missing = {} }
  for _, code in ipairs(codes) do
    local relinked
    for _, container in ipairs(M.active(code)) do
      if container.platform == gpu.platform then
        local chosen = driver.choose(container, gpu)
        local fate = chosen[1] and chosen[1].kind
        if not fate and container.linked then
          relinked = relinked or link_anew(code, gpu)
          chosen, fate = relinked, relinked[1] and "ptx"
        end
        table.insert(coverage[fate or fate_without_code(container)], container)
        if fate and gpu.sm then
          coverage.driver = version.later(coverage.driver, driver.oldest_for(container, chosen))
        end
      end
    end
  end
  return coverage
end

---Whether any kernel runs.
---@param coverage pkgrun.GpuCoverage
---@return boolean
function M.is_any(coverage)
  return #coverage.machine + #coverage.ptx > 0
end

---The GPUs that some kernel was compiled for, in order.
---@param codes pkgrun.GpuCode[]
---@param kind? "machine"|"ptx" by default either
---@return pkgrun.Gpu[]
function M.compiled_for(codes, kind)
  local gpus, seen = {}, {}
  for _, code in ipairs(codes) do
    for _, container in ipairs(M.active(code)) do
      for _, entry in ipairs(container.entries) do
        if entry.kind == (kind or "machine") or entry.kind == (kind or "ptx") then
          local gpu = entry.sm and targets.cuda(entry.sm) or targets.rocm(entry.name)
          if not seen[gpu.name] then
            gpus[#gpus + 1], seen[gpu.name] = gpu, true
          end
        end
      end
    end
  end
  table.sort(gpus, targets.in_order)
  return gpus
end

return M
