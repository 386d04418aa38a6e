-- The file in .dist-info by which the wheels of a split know each other, and finding a wheel's parts by it.

local archive = require "pkgrun.zip.archive"
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local json = require "pkgrun.json"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

M.MEMBER = ".dist-info/pkgrun-split.json"

local MAX_SIZE = 1 << 20

---@class pkgrun.Manifest
---@field parts? { file: string, digest: string }[] In the main wheel.
---@field part_of? string In a part: the main wheel's project,
---@field digest? string and a digest of the files that the part installs.

---@param manifest pkgrun.Manifest
---@return string
function M.format(manifest)
  return json.encode(manifest, { indent = 2 }) .. "\n"
end

---@param source string
---@param label string
---@return pkgrun.Manifest
local function parse(source, label)
  local manifest = json.decode(source, label)
  if type(manifest) ~= "table" or type(manifest.parts or {}) ~= "table" then
    failure.raise("%s is damaged: split the original wheel again", label)
  end
  for _, part in ipairs(manifest.parts or {}) do
    if type(part) ~= "table" or type(part.file) ~= "string" or part.file:find "/" then
      failure.raise("%s is damaged: split the original wheel again", label)
    end
    wheel_name.parse(part.file)
  end
  return manifest
end

---Lists an archive without making the running step depend on it.
---@param wheel string
---@return pkgrun.Archive? # Nil if there is none that can be read.
function M.peek(wheel)
  local _ <close> = context.enter { recorder = {} } -- which hears of nothing
  local is_archive, opened = failure.try(archive.open, wheel)
  return is_archive and opened or nil
end

---Untraced. Whoever goes on to use a damaged wheel says so.
---@param wheel string
---@return pkgrun.Manifest # Empty if the wheel is not of a split.
function M.read(wheel)
  local opened = text.ends(wheel, ".whl") and M.peek(wheel)
  for _, entry in ipairs(opened and opened.entries or {}) do
    if text.ends(entry.name, M.MEMBER) and entry.name:find "^[^/]*/[^/]*$" and entry.size <= MAX_SIZE then
      return parse(archive.read(entry), wheel .. ": " .. entry.name)
    end
  end
  return {}
end

---@param wheel string
---@return string # Its project and version.
function M.release_of(wheel)
  local is_wheel, parts = failure.try(wheel_name.parse, path.basename(wheel))
  return is_wheel and wheel_name.normalise(parts.name) .. " " .. parts.version or ""
end

---A part is looked for among the given files, under whatever tags, and then beside its main wheel.
---@param wheel string
---@param part { file: string, digest: string }
---@param given string[]
---@return string? found
---@return string? why Why not.
---@return boolean? is_absent Or else there is another build of it.
function M.find_part(wheel, part, given)
  local beside, namesakes = path.join(path.dirname(wheel), part.file), {}
  for _, other in ipairs(given) do
    if M.release_of(other) == M.release_of(part.file) then
      table.insert(namesakes, path.basename(other) == part.file and 1 or #namesakes + 1, other)
    end
  end
  for _, candidate in ipairs(tables.append(namesakes, { beside })) do
    trace.read(candidate)
    if M.read(candidate).digest == part.digest then
      return candidate
    end
  end
  if file.stat(namesakes[1]) then
    return nil, ("%s is not the part that %s was split with; build both again. If each Python has libraries of its "
      .. "own, split with shared = false (--unshared)"):format(namesakes[1], path.basename(wheel))
  end
  return nil, ("%s needs its part %s, which is not beside it"):format(wheel, part.file), true
end

---The files, each once, with the parts of every wheel before it.
---@param files string[]
---@return string[]
function M.with_parts(files)
  local all, seen = {}, {}
  local function add(name)
    local key = file.realpath(name) or name
    if not seen[key] then
      all[#all + 1], seen[key] = name, true
    end
  end
  for _, wheel in ipairs(files) do
    for _, part in ipairs(M.read(wheel).parts or {}) do
      local found, why = M.find_part(wheel, part, files)
      add(found or failure.raise("%s", why))
    end
    add(wheel)
  end
  return all
end

---The same for the files that patterns have found.
---@param matches pkgrun.Match[]
---@return pkgrun.Match[]
function M.matches_with_parts(matches)
  return tables.map(M.with_parts(tables.pluck(matches, "path")), function(name)
    return file.stat(name) --[[@as pkgrun.Match]]
  end)
end

return M
