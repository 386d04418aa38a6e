-- Takes a member apart by what its bytes are for. All its bytes of one kind are a stream.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.size"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Stream
---@field entry pkgrun.Entry
---@field kind string "code", "data", "symbols", "debug", "python", "other", or an architecture such as "sm_90"
---@field is_gpu? boolean
---@field size integer
---@field compressed number its share of the member's

---@alias pkgrun.Range { stream: pkgrun.Stream, start: integer, stop: integer }
---@alias pkgrun.Span { kind: string, offset: integer, size: integer, is_gpu?: boolean }

---@param code? pkgrun.GpuCode
---@return pkgrun.Span[]
local function gpu_spans(code)
  local spans = {}
  for _, container in ipairs(code and code.containers or {}) do
    -- The entries of a compressed bundle have no places of their own, only shares.
    local offset = container.offset
    for _, entry in ipairs(container.entries) do
      spans[#spans + 1] = { kind = entry.name, offset = entry.offset or offset, size = entry.size, is_gpu = true }
      offset = offset + entry.size
    end
  end
  return spans
end

---@param w pkgrun.Wheel
---@param name string
---@return pkgrun.Span[]
local function elf_spans(w, name)
  local spans = tables.append(native.sections(w:content(name)), gpu_spans(w:elf(name, { gpu = true }).gpu))
  table.sort(spans, function(a, b)
    return a.offset < b.offset or a.offset == b.offset and a.kind < b.kind
  end)
  return spans
end

---@param w pkgrun.Wheel
---@param name string
---@param entry pkgrun.Entry the member, compressed
---@return pkgrun.Stream[]
---@return pkgrun.Range[] # that cover the member, in order
function M.of(w, name, entry)
  local spans, rest = {}, name:find "%.py[ic]?$" and "python" or "other"
  if (w.members[name] or {}).is_elf then
    local is_readable, found = failure.try(elf_spans, w, name)
    if is_readable then
      spans, rest = found, "data"
    end
  end
  local streams, ranges, by_kind, position = {}, {}, {}, 0
  local function extend_to(offset, kind, is_gpu)
    local stop = math.min(offset, entry.size)
    if stop > position then
      if not by_kind[kind] then
        by_kind[kind] = { entry = entry, kind = kind, is_gpu = is_gpu, size = 0, compressed = entry.compressed_size }
        streams[#streams + 1] = by_kind[kind]
      end
      ranges[#ranges + 1] = { stream = by_kind[kind], start = position, stop = stop }
      by_kind[kind].size, position = by_kind[kind].size + stop - position, stop
    end
  end
  for _, span in ipairs(spans) do
    extend_to(span.offset, rest)
    extend_to(span.offset + span.size, span.kind, span.is_gpu)
  end
  extend_to(entry.size, rest)
  return streams, ranges
end

return M
