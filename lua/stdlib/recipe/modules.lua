-- Loads a project's own Lua files: the recipe, and the modules that it requires.
local bytecode = require "pkgrun.recipe.bytecode"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fingerprint = require "pkgrun.recipe.fingerprint"
local path = require "pkgrun.path"
local required_version = require "pkgrun.recipe.required_version"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local directory, shown_directory, globals ---@type string, string, table
local loaded = {} ---@type table<string, any>
local preload = {} ---@type table<string, function>
local loading = {} ---@type table<string, true>
local sealed = {} ---@type table<string, string> the digests of the modules that the top level loaded

---Compiles a file of Lua text, as editors save it.
---@param name string
---@param shown string what messages call it
---@param environment table
---@return function
function M.compile(name, shown, environment)
  local source = file.read(name)
  if source:find("\0", 1, true) and (source:find "^\255\254" or source:find "^\254\255" or source:find "^.?%z") then
    failure.raise("%s is UTF-16 text; save it as UTF-8", shown)
  end
  local chunk, problem = load(text.clean(source):gsub("^#[^\r\n]*", ""), "@" .. shown, "t", environment)
  if not chunk then
    local line, message = tostring(problem):match "^.-:(%d+): (.*)$"
    message = text.printable(message or ("%s: %s"):format(shown, problem))
    local hint = message:find "<\\[12]%d%d>" and "; this is not ASCII: look for a typographic quote or a no-break space"
    failure.raise_at(line and shown .. ":" .. line, "%s%s", message, hint or "")
  end
  return chunk --[[@as function]]
end

---@param name string
---@return function? chunk from package.preload, from beside the recipe, or else from package.path
local function find(name)
  if preload[name] then
    return preload[name]
  end
  for _, ending in ipairs { ".lua", "/init.lua" } do
    local relative = name:gsub("%.", "/") .. ending
    if file.stat(path.join(directory, relative)) then
      return M.compile(path.join(directory, relative), path.join(shown_directory, relative), globals)
    end
  end
  local found = package.searchpath(name, package.path)
  return found and M.compile(found, found, globals)
end

---@param name string
---@param chunk? function
---@return string?
local function digest_of(name, chunk)
  return sealed[name] or chunk and bytecode.digest(chunk) or nil
end

-- A module that a step loads counts by its code, and what it reads is traced as the step's own reads are. One
-- that the top level loaded or preloaded counts by its value, which covers what it read there.
local _, note_module = trace.probe("module", function(name)
  return ('the module "%s"'):format(name)
end, function(name)
  return digest_of(name, not sealed[name] and find(name) or nil)
end)

---@param name any
---@return any # nil if it has not been loaded
local function look_up(name)
  if name == "io" or name == "os" or name == "package" or name == "_G" then
    return globals[name] -- the traced ones
  elseif loaded[name] == nil then
    return package.loaded[name]
  elseif sealed[name] then
    note_module(sealed[name], name)
  end
  return loaded[name]
end

---@param name string
---@return any
function M.require(name)
  if type(name) ~= "string" then
    failure.raise("require takes the name of a module, not a %s", type(name))
  elseif required_version.is_named_by(name) then
    return required_version.check(name)
  elseif look_up(name) ~= nil then
    return look_up(name)
  elseif loading[name] then
    failure.raise('the module "%s" requires itself, directly or through others', name)
  elseif package.preload[name] then
    return (require(name))
  end
  local chunk = find(name)
  note_module(digest_of(name, chunk), name)
  if not chunk then
    if not package.searchpath(name, package.cpath) then
      failure.raise('cannot find the module "%s": there is no %s.lua beside the recipe', name, (name:gsub("%.", "/")))
    end
    return (require(name))
  end
  loading[name] = true
  local _ <close> = setmetatable({}, {
    __close = function()
      loading[name] = nil
    end,
  })
  local value = chunk(name)
  if value ~= nil or loaded[name] == nil then
    loaded[name] = value == nil or value
  end
  return loaded[name]
end

---Lua's `package` as a recipe sees it. What registers itself there stays apart from pkgrun's own modules, which
---fingerprints pass over.
---@return table
function M.package()
  local registry = setmetatable({}, {
    __index = function(_, name)
      return look_up(name)
    end,
    __newindex = loaded,
    __pairs = function()
      return tables.sorted(tables.merge(package.loaded, loaded))
    end,
  })
  fingerprint.name(registry, "package.loaded")
  return setmetatable({ loaded = registry, preload = preload }, { __index = package, __newindex = package })
end

---@param recipe string an absolute path
---@param shown string the same as the user gave it
---@param environment table
function M.begin(recipe, shown, environment)
  directory, shown_directory, globals = path.dirname(recipe), path.dirname(shown), environment
end

---Call it when the top level has ended.
function M.seal()
  for name, value in pairs(tables.merge(preload, loaded)) do
    sealed[name] = fingerprint.value(value)
  end
end

return M
