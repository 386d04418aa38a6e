-- Lists the GPU code of an ELF file, from its content. Untraced.
local driver = require "pkgrun.gpu.driver"
local native = require "pkgrun.native.gpu"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local version = require "pkgrun.gpu.version"

local M = {}

---@alias pkgrun.GpuKind "machine"|"ptx"|"lto"|"unknown"

---@class pkgrun.GpuEntry One architecture's code in a container.
---@field name string such as "sm_90a", "compute_90" for PTX, "lto_90", "gfx90a:xnack-" or "unknown"
---@field kind pkgrun.GpuKind
---@field offset? integer in the file; absent within a compressed ROCm bundle
---@field size integer in the file; within such a bundle, its share of that
---@field compression? "lz4"|"zstd"|"zlib"
---@field sm? integer
---@field suffix? "a"|"f"
---@field isa? string the version that PTX declares

---@class pkgrun.GpuContainer The code of about one source file.
---@field platform "cuda"|"rocm"
---@field offset integer
---@field size integer
---@field entries pkgrun.GpuEntry[]
---@field understood boolean whether pkgrun knows all of its format
---@field relocatable boolean whether it is an input of the device linker
---@field linked boolean whether it is that linker's output
---@field idle boolean whether it is known to have no kernel
---@field toolkit? string
---@field source? string the source file, where the code shows it
---@field kernel? string the symbol of one of its kernels

---@class pkgrun.GpuArchitecture
---@field name string
---@field kind pkgrun.GpuKind
---@field size integer
---@field entries pkgrun.GpuEntry[] in the order of the file

---@class pkgrun.GpuCode
---@field architectures pkgrun.GpuArchitecture[]
---@field toolkit? string the newest CUDA that made any of it
---@field driver? string the oldest CUDA whose driver loads it
---@field size integer
---@field containers pkgrun.GpuContainer[]

local PREFIXES = { machine = "sm_", ptx = "compute_", lto = "lto_" }
local KIND_ORDER = { machine = 1, ptx = 2, lto = 3, unknown = 4 }

---An entry comes with the name of its source file, if any.
---@param container pkgrun.GpuContainer
local function name_cuda_entries(container)
  local source, by_ptx = container.source and container.source:gsub("_(%w+)$", ".%1"), nil
  for _, entry in ipairs(container.entries) do
    source = entry.name or source
    entry.name = entry.sm and PREFIXES[entry.kind] .. entry.sm .. (entry.suffix or "") or "unknown"
    by_ptx = version.later(by_ptx, entry.isa and version.of_ptx(entry.isa))
  end
  container.toolkit = container.toolkit or by_ptx
  container.source = source and text.printable(text.trim(source))
  container.kernel = container.kernel and text.printable(container.kernel)
end

---An entry comes with a name such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". The one for the host is empty.
---@param container pkgrun.GpuContainer
local function name_rocm_entries(container)
  local total = 0.0
  container.entries = tables.filter(container.entries, function(entry)
    return not text.starts(entry.name or "", "host-")
  end)
  for _, entry in ipairs(container.entries) do
    local target = (entry.name or ""):match "%-(gfx[%w:+-]+)$"
    entry.name, entry.kind, total = target or "unknown", target and "machine" or "unknown", total + entry.size
    -- A generic target runs on several GPUs, and pkgrun does not know which.
    container.understood = container.understood and target ~= nil and not target:find "generic"
  end
  for _, entry in ipairs(container.entries) do
    if entry.compression then
      entry.size = math.floor(container.size * math.max(0, math.min(entry.size / math.max(total, 1), 1)))
    end
  end
end

---@param a pkgrun.GpuArchitecture
---@param b pkgrun.GpuArchitecture
---@return boolean
local function in_order(a, b)
  local first, second = a.entries[1].sm or math.huge, b.entries[1].sm or math.huge
  if a.kind ~= b.kind then
    return KIND_ORDER[a.kind] < KIND_ORDER[b.kind]
  elseif first ~= second then
    return first < second
  end
  return a.name < b.name
end

---Bytes that belong to no entry that could be listed count as one entry of no known kind.
---@param container pkgrun.GpuContainer
---@return pkgrun.GpuEntry[]
local function counted_entries(container)
  if container.understood or container.entries[1] then
    return container.entries
  end
  return { { name = "unknown", kind = "unknown", offset = container.offset, size = container.size } }
end

---@param containers pkgrun.GpuContainer[]
---@return pkgrun.GpuArchitecture[]
local function architectures(containers)
  local list, by_name = {}, {}
  for _, container in ipairs(containers) do
    for _, entry in ipairs(counted_entries(container)) do
      if not by_name[entry.name] then
        by_name[entry.name] = { name = entry.name, kind = entry.kind, size = 0, entries = {} }
        list[#list + 1] = by_name[entry.name]
      end
      local architecture = by_name[entry.name]
      architecture.size = architecture.size + entry.size
      table.insert(architecture.entries, entry)
    end
  end
  table.sort(list, in_order)
  return list
end

---PTX raises the oldest driver only where there is no machine code to run instead.
---@param container pkgrun.GpuContainer
---@return string?
local function oldest_driver(container)
  if container.platform ~= "cuda" or container.relocatable then
    return nil
  end
  local machine = tables.filter(container.entries, function(entry)
    return entry.kind == "machine"
  end)
  return driver.oldest_for(container, machine[1] and machine or container.entries)
end

---@param content pkgrun.Content of an ELF file
---@return pkgrun.GpuCode? # nil if it has none
function M.read(content)
  local containers = native.read(content)
  if not containers[1] then
    return nil
  end
  local code = { containers = containers, size = 0 }
  for _, container in ipairs(containers) do
    (container.platform == "cuda" and name_cuda_entries or name_rocm_entries)(container)
    code.size = code.size + container.size
    code.toolkit = version.later(code.toolkit, container.toolkit)
    code.driver = version.later(code.driver, oldest_driver(container))
  end
  code.architectures = architectures(containers)
  return code
end

return M
