-- Compares two opened wheels: their headers, their members, and the dynamic entries of their binaries.

local headers = require "pkgrun.metadata.headers"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.FieldChange
---@field field string
---@field removed string[]
---@field added string[]

---@class pkgrun.MemberChange
---@field name string With ".dist-info" and ".data" for those directories, so that two versions can be compared.
---@field status "added"|"removed"|"changed"
---@field old_size? integer
---@field new_size? integer
---@field old_compressed? integer As `pkgrun size` gives it.
---@field new_compressed? integer
---@field content? boolean Whether the bytes of a changed member differ.
---@field fields pkgrun.FieldChange[] Its mode and its dynamic entries.

---@class pkgrun.WheelDiff
---@field same boolean
---@field metadata pkgrun.FieldChange[] From METADATA and WHEEL.
---@field members pkgrun.MemberChange[]
---@field old_size integer Unpacked.
---@field new_size integer
---@field old_compressed integer The size of the file.
---@field new_compressed integer

local DYNAMIC_ENTRIES = { "arch", "type", "interpreter", "soname", "rpath", "runpath" }

---@param old table<string, string[]>
---@param new table<string, string[]>
---@return pkgrun.FieldChange[]
local function compare_fields(old, new)
  local changes = {}
  for field in tables.sorted(tables.merge(old, new)) do
    local before, after = old[field] or {}, new[field] or {}
    local removed, added = tables.without(before, after), tables.without(after, before)
    if removed[1] or added[1] then
      changes[#changes + 1] = { field = field, removed = removed, added = added }
    end
  end
  return changes
end

---@param w pkgrun.Wheel
---@return table<string, string[]>
local function header_fields(w)
  local fields = {}
  for _, base in ipairs { "METADATA", "WHEEL" } do
    local parsed = headers.parse(w:read(".dist-info/" .. base), base)
    for _, header in ipairs(parsed) do
      -- Names match in any case, and tools disagree on "Home-Page" and "Author-Email".
      local field = header.name:lower():gsub("%f[%l]%l", string.upper)
      fields[field] = tables.append(fields[field] or {}, { headers.unfold(header) })
    end
    fields.Description = parsed.body ~= "" and { parsed.body } or fields.Description
  end
  return fields
end

---@param w pkgrun.Wheel
---@param name string
---@return table<string, string[]>
local function member_fields(w, name)
  local fields, facts = { mode = { w:stat(name).executable and "755" or "644" } }, w:elf(name)
  if not facts then
    return fields
  end
  for _, key in ipairs(DYNAMIC_ENTRIES) do
    fields[key] = { facts[key] }
  end
  fields.needed, fields.execstack, fields.versions = facts.needed, { facts.execstack and "on" or "off" }, {}
  for library, versions in tables.sorted(facts.version_needs) do
    for _, version in ipairs(versions) do
      table.insert(fields.versions, version .. "@" .. library)
    end
  end
  return fields
end

---@param w pkgrun.Wheel
---@return table<string, { size: integer, compressed: integer, executable: boolean, sha256: string }> by_short_name
---@return integer size
local function inventory(w)
  local names, result, total = w:files(), {}, 0
  local short = { [w:dist_info()] = ".dist-info", [w:data_dir()] = ".data" }
  for index, sha256 in ipairs(w:sha256(names)) do
    local stat = assert(w:stat(names[index]))
    local compressed = w.members[names[index]].entry.compressed_size
    result[names[index]:gsub("^[^/]*", short)] = {
      size = stat.size, compressed = compressed, executable = stat.executable, sha256 = sha256,
    }
    total = total + stat.size
  end
  return result, total
end

---@param old pkgrun.Wheel
---@param new pkgrun.Wheel
---@return pkgrun.WheelDiff
function M.compare(old, new)
  local before, old_size = inventory(old)
  local after, new_size = inventory(new)
  local members = {}
  for name in tables.sorted(tables.merge(before, after)) do
    local a, b = before[name], after[name]
    if not (a and b) then
      members[#members + 1] = { name = name, status = a and "removed" or "added", old_size = a and a.size,
        new_size = b and b.size, old_compressed = a and a.compressed, new_compressed = b and b.compressed, fields = {} }
    elseif a.sha256 ~= b.sha256 or a.executable ~= b.executable then
      members[#members + 1] = { name = name, status = "changed", old_size = a.size, new_size = b.size,
        old_compressed = a.compressed, new_compressed = b.compressed,
        content = a.sha256 ~= b.sha256, fields = compare_fields(member_fields(old, name), member_fields(new, name)) }
    end
  end
  local metadata = compare_fields(header_fields(old), header_fields(new))
  if old:file_name() ~= new:file_name() then
    table.insert(metadata, 1, { field = "File", removed = { old:file_name() }, added = { new:file_name() } })
  end
  local same = not (metadata[1] or members[1])
  return {
    same = same, metadata = metadata, members = members, old_size = old_size, new_size = new_size,
    old_compressed = old.archive.file.size, new_compressed = new.archive.file.size,
  }
end

return M
