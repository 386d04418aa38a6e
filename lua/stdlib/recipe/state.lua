-- Where a recipe keeps its records, logs and directories between runs, and how records spell paths.
local content = require "pkgrun.native.content"
local file = require "pkgrun.native.file"
local glob = require "pkgrun.glob"
local path = require "pkgrun.path"
local plain = require "pkgrun.plain"
local survey = require "pkgrun.native.survey"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

local FORMAT = 2
local MOST_FILE_NAME = 100
local SLASH = ("/"):byte()

---@class pkgrun.Outputs
---@field paths string[]
---@field states string[]
---@field origins string a letter for each: see recipe/outputs.lua

---@class pkgrun.Record
---@field facts pkgrun.Fact[] the step is fresh if all of them hold, and its outputs are intact
---@field outputs pkgrun.Outputs
---@field variant table<string, string>
---@field result? any
---@field digest? string of the result and the outputs
---@field kept? string the label of its out directory: see recipe/kept.lua
---@field is_blind? boolean its commands may have written something, and no output would show a change to that
---@field is_own? boolean whether it is for the option values of this run

---@class pkgrun.DigestCache
---@field states fun(self, paths: string[], progress?: pkgrun.Reporter): string[] "-" for nothing, "d" for a directory
---@field sync fun(self)

---@class pkgrun.State
---@field base string the base directory, with a final slash
---@field root string the directory for all recipes
---@field dir string this recipe's
---@field sources table<string, true> the files that the top level has read
---@field cache pkgrun.DigestCache once it is open
---@field variant table<string, string> once it is open
---@field package variant_id string
---@field package saved table<string, pkgrun.Match[]> record files by the file name of their step, newest first
local State = {}
State.__index = State

---A name that is safe in a path, a pattern and a Makefile, and that no other name gives.
---@param name string
---@return string
function M.file_name(name)
  if #name <= MOST_FILE_NAME and name:find "^[%w_-][%w_.-]*$" then
    return name
  end
  local safe = name:gsub("[^%w_.-]", "_"):gsub("^%.", "_"):sub(1, MOST_FILE_NAME)
  return safe .. "-" .. content.sha256_text(name):sub(1, 8)
end

---The one spelling under which a path is recorded: relative if it is below the base directory.
---@param spelling string
---@return string
function State:name(spelling)
  local is_untidy = (spelling .. "/"):find "/%.?/" or text.starts(spelling, "./")
  -- ".." is left as it is, because it means something else after a symlink.
  if is_untidy and not spelling:find("..", 1, true) then
    spelling = path.normalize(spelling)
  end
  if text.starts(spelling, self.base) then
    return spelling:sub(#self.base + 1)
  end
  return spelling
end

---@param patterns string[]
---@return string[] names of the files that match
---@return string[] unmatched
function State:expand(patterns)
  local paths, unmatched = glob.paths(patterns)
  for i, match in ipairs(paths) do
    paths[i] = match:byte() == SLASH and self:name(match) or match -- a relative match is already tidy
  end
  return paths, unmatched
end

---Looks a name up in a table, and then each directory above it.
---@generic T
---@param map table<string, T>
---@param name string?
---@return T?
function M.find_above(map, name)
  while name and not map[name] do
    name = name:match "^(.+)/"
  end
  return name and map[name]
end

---Whether any string in plain data holds a path to the directory, or into it.
---@param value any
---@param directory string with a final slash
---@return boolean
function M.mentions(value, directory)
  for _, word in ipairs(plain.strings(value)) do
    if (word .. "/"):find(directory, 1, true) then
      return true
    end
  end
  return false
end

---@param kind "out"|"tmp"|"shelf"
---@param step_name string
---@return string
function State:directory(kind, step_name)
  return ("%s/%s/%s"):format(self.dir, kind, M.file_name(step_name))
end

---@param step_name string
---@return string[] # the names of its out and tmp directories
function State:own_directories(step_name)
  return { self:name(self:directory("out", step_name)), self:name(self:directory("tmp", step_name)) }
end

---@param step_name string
---@param paths string[]
---@return string[] # the names of the paths, but for those in the step's own directories
function State:names_outside(step_name, paths)
  local names, out, tmp = {}, table.unpack(self:own_directories(step_name))
  for _, spelling in ipairs(paths) do
    local name = self:name(spelling)
    local is_own = name:find(".pkgrun/", 1, true)
      and (text.starts(name .. "/", out .. "/") or text.starts(name .. "/", tmp .. "/"))
    names[#names + 1] = not is_own and name or nil
  end
  return names
end

---@param step_name string
---@return string
function State:log(step_name)
  return ("%s/logs/%s.log"):format(self.dir, M.file_name(step_name))
end

---@param stamp string
---@return integer # nanoseconds
function M.modified(stamp)
  return tonumber(stamp:match ":(%-?%d+):") --[[@as integer]]
end

---@param variant table<string, string>
---@return string
local function variant_id(variant)
  return plain.digest(variant):sub(1, 16)
end

---@param variant table<string, string>
---@param writable boolean
function State:open(variant, writable)
  self.variant, self.variant_id = variant, variant_id(variant)
  self.cache = survey.open(self.dir .. "/digests", writable)
  self.saved = {}
  local matches = file.find(self.dir .. "/records", "*@*")
  local times = {}
  for _, match in ipairs(matches) do
    times[match] = text.ends(match.name, self.variant_id) and math.maxinteger or M.modified(match.stamp)
  end
  table.sort(matches, function(a, b)
    return times[a] > times[b]
  end)
  for _, match in ipairs(matches) do
    local step = match.name:match "^[^@]*"
    self.saved[step] = tables.append(self.saved[step] or {}, { match })
  end
end

---The file names of the steps that have records.
---@return string[]
function State:recorded_steps()
  return tables.keys(self.saved)
end

---A step's records as the run found them: that for these option values, then the others from the newest on.
---One that cannot be read is passed over.
---@param step_file_name string
---@return fun(): pkgrun.Record?
function State:records(step_file_name)
  local matches, position = self.saved[step_file_name] or {}, 0
  return function()
    while position < #matches do
      position = position + 1
      local match = matches[position]
      local readable, sealed = pcall(file.read, match.path)
      local saved = readable and plain.unseal(sealed)
      if saved and saved.format == FORMAT then
        saved.record.is_own = text.ends(match.name, self.variant_id)
        return saved.record
      end
    end
  end
end

---Replaces the step's record for the same option values.
---@param step_name string
---@param record pkgrun.Record
function State:save(step_name, record)
  local name = ("%s/records/%s@%s"):format(self.dir, M.file_name(step_name), variant_id(record.variant))
  file.write(name, plain.seal { format = FORMAT, record = record })
end

---Removes all that is kept for a step.
---@param step_file_name string
function State:forget(step_file_name)
  for _, match in ipairs(self.saved[step_file_name] or {}) do
    file.remove(match.path)
  end
  for _, kept in ipairs { "%s/out/%s", "%s/shelf/%s", "%s/tmp/%s", "%s/logs/%s.log" } do
    file.remove(kept:format(self.dir, step_file_name))
  end
end

---Touches nothing on the disk. Call it in the base directory.
---@param recipe string the recipe's absolute path
---@param parent? string an absolute path: where .pkgrun goes, if not into the base directory
---@return pkgrun.State
function M.new(recipe, parent)
  local state = setmetatable({ base = file.cwd():gsub("/?$", "/", 1), sources = {} }, State)
  -- Always under this name: patterns pass over it, and nothing in it can be the user's.
  state.root = path.basename(parent or "") == ".pkgrun" and parent or path.join(parent or state.base, ".pkgrun")
  state.dir = state.root .. "/" .. M.file_name((state:name(recipe):gsub("%.lua$", "")))
  return state
end

return M
