-- Asks binutils and elfutils about ELF files, so that no test takes pkgrun's word for its own output.
local sandbox = require "support.sandbox"

local M = {}

-- The strings of the dynamic entries with a tag, such as "NEEDED".
function M.entries(box, name, tag)
  local found = {}
  for value in box:ok({ "readelf", "-dW", name }):gmatch("%(" .. tag .. "%)[^[\n]*%[([^\n]*)%]") do
    found[#found + 1] = value
  end
  return found
end

-- By name: { type, address, offset, size }.
function M.sections(box, name)
  local sections = {}
  local row = "%] (%S+) +(%S+) +(%x+) (%x+) (%x+)"
  for section, kind, address, offset, size in box:ok({ "readelf", "-SW", name }):gmatch(row) do
    sections[section] = {
      type = kind,
      address = tonumber(address, 16),
      offset = tonumber(offset, 16),
      size = tonumber(size, 16),
    }
  end
  return sections
end

-- A list of { offset, address, size, alignment }.
function M.loads(box, name)
  local loads = {}
  local row = "LOAD +(%w+) (%w+) %w+ (%w+) %w+ [RWE ]+ (%w+)"
  for offset, address, size, alignment in box:ok({ "readelf", "-lW", name }):gmatch(row) do
    loads[#loads + 1] = {
      offset = tonumber(offset),
      address = tonumber(address),
      size = tonumber(size),
      alignment = tonumber(alignment),
    }
  end
  return loads
end

function M.digest(box, name, section)
  return box:ok(("tail -c +%d %s | head -c %d | cksum"):format(section.offset + 1, sandbox.quote(name), section.size))
end

-- The address and a digest of each section of code or data, as one text to compare.
function M.code_and_data(box, name)
  local lines = {}
  for section_name, section in pairs(M.sections(box, name)) do
    local is_table = section_name == ".interp" or section_name == ".dynamic.old" or section.size == 0
    local is_padding = section_name == ".relro_padding" -- lld's, which is written out if its segment is extended
    local counts = section.address > 0 and not is_table and not is_padding
    if counts and (section.type == "PROGBITS" or section.type:find "_ARRAY$") then
      lines[#lines + 1] = ("%s %x %s"):format(section_name, section.address, M.digest(box, name, section))
    end
  end
  table.sort(lines)
  return table.concat(lines)
end

-- mold 2.37 wrongly says that _TLS_MODULE_BASE_ is in .interp. Which complaint that brings depends on addresses.
local MISPLACED_BY_MOLD = "%(_TLS_MODULE_BASE_%): st_value .* '%.interp'$"
-- eu-elflint judges lld's padding by the start of its name.
local MISTAKEN_FOR_RELR = "'%.relro_padding' has wrong type: expected RELR"

local function complaints(box, name)
  local found = {}
  for line in box:run({ "eu-elflint", "--gnu-ld", "--quiet", name }).output:gmatch "[^\n]+" do
    if not (line:find(MISPLACED_BY_MOLD) or line:find(MISTAKEN_FOR_RELR)) then
      found[line:gsub("0x%x+", "N"):gsub(" *%d+", "N")] = line
    end
  end
  return found
end

-- What eu-elflint says about one file and not about another. Numbers are ignored, since edits shift them.
function M.new_complaints(box, before, after)
  local old, new = complaints(box, before), {}
  for kind, line in pairs(complaints(box, after)) do
    new[#new + 1] = not old[kind] and line or nil
  end
  return new
end

-- As box:cc, with code between the notes and the loader's tables, as in many published extension modules.
function M.link_with_early_code(box, name, source, ...)
  box:write("early.ld", "SECTIONS { .early : { *(.early) } } INSERT AFTER .note.gnu.build-id;")
  local code = '__attribute__((section(".early"))) int early(void) { return 1; }\n'
  return box:cc(name, code .. source, "-Wl,--build-id,-T,early.ld", ...)
end

-- Overwrites bytes, to make what no linker would.
function M.poke(box, name, offset, bytes)
  local file <close> = assert(io.open(box:path(name), "r+b"))
  file:seek("set", offset)
  file:write(bytes)
end

return M
