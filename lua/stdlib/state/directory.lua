-- Where a recipe keeps its records, logs and directories between runs, and how records spell paths.
local content = require "pkgrun.native.content"
local file = require "pkgrun.native.file"
local file_states = require "pkgrun.native.file_states"
local glob = require "pkgrun.sys.glob"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local FORMAT = 3
local SUFFIX = ".v3" -- so that older records are known without being read
-- A wheel is the one large file that most steps make, and nothing needs its plain SHA-256, so all cores hash it in
-- slices. Stored records and digests depend on this choice.
local SLICED = ".whl"
local BASE_MARK, ROOT_MARK = "\0base\0", "\0state\0"
local MOST_FILE_NAME = 100
local SLASH = ("/"):byte()

---@class pkgrun.Record
---@field facts pkgrun.Fact[] the step is fresh if all of them hold, and its outputs are intact
---@field outputs pkgrun.Outputs
---@field variant table<string, string>
---@field result? any
---@field digest? string of the result and the outputs
---@field kept? string the label of its out directory: see ledger/out_dir.lua
---@field is_blind? boolean its commands may have written something, and no output would show a change to that
---@field is_own? boolean whether it is for the option values of this run
---@field source? pkgrun.RecordFile once it has been read

---@class pkgrun.RecordFile
---@field path string
---@field step string its id
---@field variant string its id
---@field used integer when it last was, in nanoseconds

---@class pkgrun.DigestCache
---@field states fun(self, paths: string[], progress?: pkgrun.Reporter): string[] "-" for nothing, "d" for a directory
---@field sight fun(self, paths: string[], progress?: pkgrun.Reporter): pkgrun.Sighting[] the same, with stamps
---@field recall fun(self, sighting: integer): string, string the state and the stamp
---@field sync fun(self)

---@class pkgrun.State
---@field base string the base directory, with a final slash
---@field root string the directory for all recipes
---@field dir string this recipe's
---@field sources table<string, true> the files that the top level has read
---@field cache pkgrun.DigestCache once it is open
---@field variant table<string, string> once it is open
---@field variant_id string
---@field writable boolean false in a dry run
---@field record_files pkgrun.RecordFile[] as the run found them, the newest first
---@field old_records pkgrun.RecordFile[] the same for those of an earlier format
---@field saved table<string, pkgrun.RecordFile[]> by the id of their step; that for this run's options comes first
---@field package own_prefix? string
local State = {}
State.__index = State

---A name that is safe in a path, a pattern and a Makefile, and that no other name gives. A step's is its id.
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
  local is_untidy = spelling:find("//", 1, true) or spelling:find("/./", 1, true) or text.starts(spelling, "./")
    or text.ends(spelling, "/") or text.ends(spelling, "/.")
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

---@param value any plain data
---@param changes string[][] pairs of an old text and a new one
---@return any # a copy
local function replace_in(value, changes)
  if type(value) == "table" then
    local copy = {}
    for key, item in next, value do
      copy[replace_in(key, changes)] = replace_in(item, changes)
    end
    return copy
  end
  for _, change in ipairs(changes) do
    if type(value) == "string" and value:find(change[1], 1, true) then
      value = table.concat(text.split(value, change[1]), change[2])
    end
  end
  return value
end

---Plain data with marks in place of the paths of the checkout and of its state directory.
---@generic T
---@param value T
---@return T
function State:portable(value)
  local changes = { { self.root .. "/", ROOT_MARK } }
  if self.base ~= "/" then
    changes[2] = { self.base, BASE_MARK }
  end
  return replace_in(value, changes)
end

---The reverse, for this checkout.
---@generic T
---@param value T
---@return T
function State:localize(value)
  return replace_in(value, { { ROOT_MARK, self.root .. "/" }, { BASE_MARK, self.base } })
end

---@param value any plain data
---@return string # the same wherever the checkout is
function State:digest(value)
  return plain.digest(self:portable(value))
end

---@param kind "out"|"tmp"|"shelf"|"builds"
---@param id string
---@return string
function State:directory(kind, id)
  return ("%s/%s/%s"):format(self.dir, kind, id)
end

---@param id string
---@return string[] # the names of the step's out and tmp directories
function State:own_directories(id)
  return { self:name(self:directory("out", id)), self:name(self:directory("tmp", id)) }
end

---@param key string a name without symlinks
---@return boolean # whether it lies in the out or tmp directory of any step
function State:is_step_file(key)
  self.own_prefix = self.own_prefix or self:name(file.realpath(self.dir) or self.dir) .. "/"
  return text.starts(key, self.own_prefix)
end

---@param id string
---@param paths string[]
---@return string[] # the names of the paths, but for those in the step's own directories
function State:names_outside(id, paths)
  local names, out, tmp = {}, table.unpack(self:own_directories(id))
  for _, spelling in ipairs(paths) do
    local name = self:name(spelling)
    local is_own = name:find(".pkgrun/", 1, true)
      and (text.starts(name .. "/", out .. "/") or text.starts(name .. "/", tmp .. "/"))
    if not is_own then
      names[#names + 1] = name
    end
  end
  return names
end

---@param id string
---@return string
function State:log(id)
  return ("%s/logs/%s.log"):format(self.dir, id)
end

---@param matches pkgrun.Match[]
---@return pkgrun.Match[] matches
function M.newest_first(matches)
  local times = {}
  for _, match in ipairs(matches) do
    times[match] = stamp.parse(match.stamp).modified
  end
  table.sort(matches, function(a, b)
    return times[a] > times[b]
  end)
  return matches
end

---@param variant table<string, string>
---@return string
local function variant_id(variant)
  return plain.digest(variant):sub(1, 16)
end

function State:list_records()
  self.record_files, self.old_records, self.saved = {}, {}, {}
  for _, match in ipairs(M.newest_first(file.find(self.dir .. "/records", "*@*"))) do
    local id, variant, suffix = match.name:match "^([^@]*)@(%x*)(.*)$"
    local saved = { path = match.path, step = id, variant = variant, used = stamp.parse(match.stamp).modified }
    table.insert(suffix == "" and self.old_records or self.record_files, saved)
    self.saved[id] = self.saved[id] or {}
    table.insert(self.saved[id], variant == self.variant_id and 1 or #self.saved[id] + 1, saved)
  end
end

---@param variant table<string, string>
---@param writable boolean
function State:open(variant, writable)
  self.variant, self.variant_id, self.writable = variant, variant_id(variant), writable
  self.cache = file_states.open(self.dir .. "/digests", writable, SLICED)
  self:list_records()
end

---@return string[] # the ids of the steps that have records
function State:recorded_steps()
  return tables.keys(self.saved)
end

---A record that never holds, but that remembers what the step has made.
---@param reason string
---@param made pkgrun.Outputs
---@param variant table<string, string>
---@return pkgrun.Record
function M.void_record(reason, made, variant)
  return { facts = { { kind = "never", reason = reason } }, outputs = made, variant = variant }
end

---A step's records: that for these option values, then the others from the newest on. One that cannot be read is
---passed over.
---@param id string
---@return fun(): pkgrun.Record?
function State:records(id)
  local files, position = self.saved[id] or {}, 0
  return function()
    while position < #files do
      position = position + 1
      local readable, sealed = pcall(file.read, files[position].path)
      local saved = readable and plain.unseal(sealed)
      if saved and saved.format <= FORMAT then
        local record = saved.record
        if saved.format < FORMAT then -- only a dry run leaves such a one
          record = M.void_record("pkgrun changed", record.outputs, record.variant)
        end
        record.source, record.is_own = files[position], files[position].variant == self.variant_id
        return record
      end
    end
  end
end

---Replaces the step's record for the same option values.
---@param id string
---@param record pkgrun.Record
function State:save(id, record)
  local name = ("%s/records/%s@%s%s"):format(self.dir, id, variant_id(record.variant), SUFFIX)
  local bare = tables.copy(record)
  bare.source, bare.is_own = nil, nil
  plain.save(name, { format = FORMAT, record = bare })
end

---@param id string
---@param is_dropped? fun(saved: pkgrun.RecordFile): boolean by default all are
---@return boolean # whether any was
function State:drop_records(id, is_dropped)
  local all = self.saved[id] or {}
  local dropped = is_dropped and tables.filter(all, is_dropped) or all
  for _, saved in ipairs(dropped) do
    file.remove(saved.path)
  end
  local left = tables.without(all, dropped)
  self.saved[id] = left[1] and left or nil
  return dropped[1] ~= nil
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
