-- The wheels of a split as one, since they are only ever installed together: for `pkgrun check`, and for the backend.
local contracts = require "pkgrun.repair.contract"
local failure = require "pkgrun.base.failure"
local manifest = require "pkgrun.zip.split_manifest"
local native = require "pkgrun.native.file"
local path = require "pkgrun.path"
local sbom = require "pkgrun.repair.sbom"
local split = require "pkgrun.wheel.split"
local tables = require "pkgrun.base.tables"
local wheel = require "pkgrun.wheel"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

---@class pkgrun.SplitSets
---@field package parts table<string, string[]> the files of each main wheel's parts
---@field package problems table<string, pkgrun.Problem[]> about the parts that were not found
---@field package opened table<string, pkgrun.Wheel|false> every part, by its real path
local Sets = {}
Sets.__index = Sets

---Whether a wheel is a part whose binaries are judged with those of its main wheel.
---@param file string
---@return boolean
function Sets:is_part(file)
  return self.opened[native.realpath(file)] ~= nil
end

---@return string[]
function Sets:part_files()
  local files = {}
  for _, parts in tables.sorted(self.parts) do
    tables.append(files, parts)
  end
  return files
end

---A part is read once, however many Pythons share it, so it must not be closed.
---@param file string
---@return pkgrun.Wheel
function Sets:open(file)
  local key = native.realpath(file)
  local w = self.opened[key] or wheel.open(file, { lenient = true })
  if self:is_part(file) then
    self.opened[key] = w
  end
  return w
end

---What the wheels leave to the system and to others than themselves.
---@param whole pkgrun.Wheel
---@param wheels pkgrun.Wheel[]
---@return pkgrun.Contract
local function joint_contract(whole, wheels)
  local joint = contracts.empty()
  for _, w in ipairs(wheels) do
    local contract = sbom.contract(w)
    for _, name in ipairs(contract.plain_data) do
      table.insert(joint.plain_data, w.members[name] and split.transferred(w, w.members[name], whole).name or name)
    end
    joint.system = tables.merge(joint.system, contract.system)
    joint.provided = tables.merge(joint.provided, contract.provided)
    joint.waived = tables.unique(tables.append(joint.waived, contract.waived))
  end
  for _, name in ipairs(whole:elves()) do
    if joint.provided[path.basename(name)] == split.directory_of(name) then
      joint.provided[path.basename(name)] = nil
    end
  end
  return joint
end

---@param file string
---@param w pkgrun.Wheel the file's
---@return pkgrun.Wheel # with the members of its parts, if it has any
---@return pkgrun.Problem[]
function Sets:whole(file, w)
  local parts = tables.map(self.parts[file] or {}, function(part)
    return self:open(part)
  end)
  if not parts[1] then
    return w, self.problems[file] or {}
  end
  local whole, included = split.whole(w, parts), {}
  for _, part in ipairs(parts) do
    included[wheel_name.normalise(part.metadata.name)] = true
  end
  whole.core = tables.merge(tables.filter(w.core, function(header)
    return header.name:lower() ~= "requires-dist" or not included[wheel_name.normalise(header.value:match "^[%w._-]*")]
  end), { body = w.core.body })
  sbom.adopt(whole, parts)
  sbom.set_contract(whole, joint_contract(whole, tables.append({ w }, parts)))
  return whole, self.problems[file]
end

---@param files string[] to be checked
---@param with? string[]
---@return pkgrun.SplitSets
function M.among(files, with)
  local sets, given = setmetatable({ parts = {}, problems = {}, opened = {} }, Sets), tables.append({}, files, with)
  for _, file in ipairs(files) do
    local is_read, described = failure.try(manifest.read, file)
    sets.parts[file], sets.problems[file] = {}, {}
    if not is_read then
      sets.problems[file][1] = { kind = "metadata", message = described.message }
    end
    for _, part in ipairs(is_read and described.parts or {}) do
      local found, why, is_absent = manifest.find_part(file, part, given)
      if found then
        table.insert(sets.parts[file], found)
        sets.opened[native.realpath(found)] = false
      else
        table.insert(sets.problems[file], { kind = "requirement", note = is_absent, message = why })
      end
    end
  end
  return sets
end

---Writes a main wheel and its parts as one wheel.
---@param file string
---@param directory string
---@return string # the new file, or the given one if that has no parts
function M.rejoin(file, directory)
  if not manifest.with_parts({ file })[2] then
    return file
  end
  local sets = M.among { file }
  local whole = sets:whole(file, sets:open(file))
  whole:remove(manifest.MEMBER)
  return whole:write(directory, { check = { needs = false } })
end

return M
