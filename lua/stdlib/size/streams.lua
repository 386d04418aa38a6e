-- Takes a member apart by what its bytes are for. All its bytes of one kind, laid end to end, are a stream.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.size"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Stream
---@field member pkgrun.SizedMember
---@field kind string "code", "data", "symbols", "debug", "python", "other", or an architecture such as "sm_90"
---@field is_gpu? boolean
---@field size integer
---@field ranges { offset: integer, size: integer, start: integer }[] `start` is the offset in the stream
---@field compressed? number its share of the member's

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
---@param member pkgrun.SizedMember
---@return pkgrun.Stream[]
function M.of(w, member)
  local spans, rest = {}, member.name:find "%.py[ic]?$" and "python" or "other"
  if (w.members[member.name] or {}).is_elf then
    local is_readable, found = failure.try(elf_spans, w, member.name)
    if is_readable then
      spans, rest = found, "data"
    end
  end
  local streams, by_kind, position = {}, {}, 0
  local function extend_to(stop, kind, is_gpu)
    local size = math.min(stop, member.size) - position
    if size > 0 then
      if not by_kind[kind] then
        by_kind[kind] = { member = member, kind = kind, is_gpu = is_gpu, size = 0, ranges = {} }
        streams[#streams + 1] = by_kind[kind]
      end
      local stream = by_kind[kind]
      table.insert(stream.ranges, { offset = position, size = size, start = stream.size })
      stream.size, position = stream.size + size, position + size
    end
  end
  for _, span in ipairs(spans) do
    extend_to(span.offset, rest)
    extend_to(span.offset + span.size, span.kind, span.is_gpu)
  end
  extend_to(member.size, rest)
  return streams
end

---@param w pkgrun.Wheel
---@param stream pkgrun.Stream
---@param start integer
---@param stop integer
---@return string
function M.read(w, stream, start, stop)
  local source, parts = w:content(stream.member.name), {}
  for _, range in ipairs(stream.ranges) do
    local first, last = math.max(start, range.start), math.min(stop, range.start + range.size)
    if first < last then
      parts[#parts + 1] = content.read(source, range.offset + first - range.start, last - first)
    elseif range.start >= stop then
      break
    end
  end
  return table.concat(parts)
end

return M
