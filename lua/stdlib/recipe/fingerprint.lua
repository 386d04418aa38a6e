-- Digests of what a step is: its code, the values that the code captures, and its fields.
local bytecode = require "pkgrun.recipe.bytecode"
local native = require "pkgrun.native.content"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Fingerprint
---@field parts table<string, string> digests, under the words that name each in a reason
---@field paths string[] the strings in it that may lead to the directory of a step
---@field placed table<string, true> the parts that have such a string
---@field opaque? string a part that cannot be compared between runs

---@class pkgrun.FingerprintWalk
---@field out string[]
---@field seen table<any, integer> where in `out` each table or function was first met
---@field paths string[]
---@field opaque? string

---Values that stand for themselves: step handles and the recipe's globals.
local names = {} ---@type table<any, string>
local libraries_named = false
local state ---@type pkgrun.State?
local finished = {} ---@type table<any, { digest: string, opaque?: string, paths: string[] }>

---A path in the checkout counts the same wherever that is.
---@param recipe_state pkgrun.State
function M.begin(recipe_state)
  state = recipe_state
end

---Makes fingerprints hold this name in place of the value's contents.
---@param value table|function
---@param name string
function M.name(value, name)
  names[value] = name
end

---Lua's library and pkgrun's are covered by the digest of the executable, and their caches must not count.
local function name_libraries()
  libraries_named = true
  for name, module in pairs(package.loaded) do
    if type(module) == "table" then
      names[module] = name
      for key, member in next, module do
        if type(member) == "userdata" or type(member) == "function" and debug.getinfo(member, "S").what == "C" then
          local label = name .. "." .. tostring(key)
          names[member] = names[member] and names[member] < label and names[member] or label
        end
      end
    end
  end
end

---@param fn function
---@return string? label nil for a function that the project wrote
local function library_label(fn)
  local info = debug.getinfo(fn, "S")
  if info.what ~= "C" and info.source:find "^=pkgrun%." then
    return info.source .. ":" .. info.linedefined
  end
end

---@param fn function
---@return fun(): string?, any
local function upvalues(fn)
  local index = 0
  return function()
    index = index + 1
    return debug.getupvalue(fn, index)
  end
end

local visit ---@type fun(walk: pkgrun.FingerprintWalk, value: any)

---@param value any
---@return boolean
local function is_object(value)
  return type(value) == "table" or type(value) == "function"
end

---A key that is itself a table or a function has no order but that of its digest.
---@param walk pkgrun.FingerprintWalk
---@param t table
---@return any[]
local function ordered_keys(walk, t)
  local keys = tables.keys(t)
  if #tables.filter(keys, is_object) > 1 then
    local texts = {}
    for _, key in ipairs(keys) do
      local aside = { out = {}, paths = {}, seen = setmetatable({}, { __index = walk.seen }) }
      visit(aside, key)
      texts[key] = table.concat(aside.out, " ")
    end
    table.sort(keys, function(a, b)
      return texts[a] < texts[b]
    end)
  end
  return keys
end

---@param walk pkgrun.FingerprintWalk
---@param t table
local function visit_table(walk, t)
  for _, key in ipairs(ordered_keys(walk, t)) do
    visit(walk, key)
    visit(walk, rawget(t, key))
  end
  visit(walk, debug.getmetatable(t))
end

---@param walk pkgrun.FingerprintWalk
---@param fn function
local function visit_function(walk, fn)
  local label = library_label(fn)
  walk.out[#walk.out + 1] = label or debug.getinfo(fn, "S").what == "C" and "C" or bytecode.digest(fn)
  if not label then
    for _, value in upvalues(fn) do
      visit(walk, value)
    end
  end
end

function visit(walk, value)
  local kind, out = type(value), walk.out
  if kind == "nil" or kind == "boolean" or kind == "number" or kind == "string" then
    out[#out + 1] = ("%q"):format(state and kind == "string" and state:portable(value) or value)
    if kind == "string" and value:find(".pkgrun/", 1, true) then
      walk.paths[#walk.paths + 1] = value
    end
  elseif names[value] or walk.seen[value] then
    out[#out + 1] = ("<%q>"):format(names[value] or walk.seen[value])
  elseif is_object(value) then
    out[#out + 1] = kind
    walk.seen[value] = #out;
    (kind == "table" and visit_table or visit_function)(walk, value)
    out[#out + 1] = "end"
  else
    walk.opaque = kind == "thread" and "a coroutine" or io.type(value) and "an open file" or "a userdata"
  end
end

---The digest of a value and all that it reaches. Call it only once the recipe has loaded: it remembers.
---@param value any
---@return string digest
---@return string? opaque what it holds that cannot be compared
---@return string[] paths
function M.value(value)
  local known = finished[value]
  if not known then
    if not libraries_named then
      name_libraries()
    end
    local walk = { out = {}, paths = {}, seen = {} } ---@type pkgrun.FingerprintWalk
    visit(walk, value)
    known = { digest = native.sha256_text(table.concat(walk.out, " ")), opaque = walk.opaque, paths = walk.paths }
    if is_object(value) then
      finished[value] = known
    end
  end
  return known.digest, known.opaque, known.paths
end

---Each captured value is a part of its own, so that a reason can name it.
---@param run function|table a step's function or command
---@param fields table<string, any>
---@param additions? table<string, table> what the recipe has put into the tables of libraries, by their names
---@return pkgrun.Fingerprint
function M.step(run, fields, additions)
  local fingerprint = { parts = {}, paths = {}, placed = {} } ---@type pkgrun.Fingerprint
  local function add(label, value)
    local digest, opaque, paths = M.value(value)
    tables.append(fingerprint.paths, paths)
    fingerprint.parts[label], fingerprint.placed[label] = digest, #paths > 0 or nil
    fingerprint.opaque = fingerprint.opaque or opaque and ("%s holds %s"):format(label, opaque)
  end
  if type(run) == "table" then
    add("its command", run)
  elseif library_label(run) or debug.getinfo(run, "S").what == "C" then
    add("its code", run)
  else
    local code = { bytecode.digest(run) }
    for name, value in upvalues(run) do
      code[#code + 1] = name -- `a - b` and `b - a` differ only in the order of these
      add(('the captured value "%s"'):format(name), value)
    end
    add("its code", table.concat(code, " "))
  end
  if type(run) == "function" then
    for name, added in pairs(additions or {}) do
      add("what the recipe adds to " .. name, added)
    end
  end
  for _, key in ipairs(tables.keys(fields)) do
    add(math.type(key) and ("its item %d"):format(key) or ('its field "%s"'):format(key), fields[key])
  end
  return fingerprint
end

return M
