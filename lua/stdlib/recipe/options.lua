-- A recipe's options: declaring them, and taking their values from -D, the environment or the default.
local failure = require "pkgrun.base.failure"
local plain = require "pkgrun.base.plain"
local schema = require "pkgrun.base.schema"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.OptionSettings
---@field help? string
---@field type? "string"|"boolean"|"integer"|"list" needed when the default is nil and it is not a string
---@field separator? string where a list splits, in place of commas and white space
---@field env? string|false the variable to read in place of the option's name; false for none

---@class pkgrun.Option: pkgrun.OptionSettings
---@field name string
---@field default any
---@field choices? string[]
---@field excludes? string[] the other flags of its `one_of`
---@field value any
---@field source "default"|"environment"|"command line"

---@class pkgrun.Options
---@field list pkgrun.Option[] in the order declared
---@field by_name table<string, pkgrun.Option>
---@field defines table<string, string|true> from -D; true for a name alone
---@field closed? boolean
local Options = {}
Options.__index = Options

local SETTINGS = {
  help = "string",
  type = { "string", "boolean", "integer", "list" },
  separator = "string",
  env = "string|boolean",
}
local DEFAULT_TYPES = { string = "string", boolean = "boolean", integer = "integer", list = "strings" }
local BOOLEANS = {
  ["1"] = true, ["true"] = true, on = true, yes = true, y = true,
  ["0"] = false, ["false"] = false, off = false, no = false, n = false,
}

---Each gives the value, or nil and what it expected.
---@type table<string, fun(given: string, option: pkgrun.Option): any, string?>
local PARSERS = {}

function PARSERS.string(given, option)
  if option.choices and not tables.contains(option.choices, given) then
    return nil, "one of " .. table.concat(option.choices, ", ") .. suggest.hint(given, option.choices)
  end
  return given
end

function PARSERS.boolean(given)
  return BOOLEANS[text.trim(given):lower()], "1 or 0, true or false, on or off, yes or no"
end

function PARSERS.integer(given)
  local number = given:find "^%s*[-+]?%d+%s*$" and tonumber(given)
  return math.type(number) == "integer" and number or nil, "an integer"
end

function PARSERS.list(given, option)
  local items = text.split(option.separator and given or given:gsub("%s", ","), option.separator or ",")
  return tables.filter(tables.map(items, text.trim), function(item)
    return item ~= ""
  end)
end

---@param option pkgrun.Option
---@return string
local function origin(option)
  if option.source == "environment" then
    return "the environment variable " .. (option.env or option.name)
  end
  return "-D " .. option.name
end

---@param option pkgrun.Option
---@param given string|true
---@return any
local function parse(option, given)
  if given == true then
    if option.type ~= "boolean" then
      failure.usage("%s needs a value: write -D %s=VALUE", origin(option), option.name)
    end
    return true
  end
  local value, expected = PARSERS[option.type](given --[[@as string]], option)
  if value == nil then
    failure.usage('%s is "%s", but must be %s', origin(option), text.printable(given), expected)
  end
  return value
end

---@param name string
---@param default any
---@param settings? string|pkgrun.OptionSettings
---@return pkgrun.Option
local function describe(name, default, settings)
  if type(name) ~= "string" or not name:find "^[%a_][%w_.-]*$" then
    failure.raise('an option\'s name is a string of letters, digits, "_", "." and "-", such as "BUILD_DIR"')
  end
  local label = ('option "%s"'):format(name)
  local option = schema.check(label, type(settings) == "table" and settings or { help = settings }, SETTINGS)
  local implied = math.type(default) or type(default) == "table" and "list" or type(default)
  option.name, option.type = name, option.type or (default == nil and "string" or implied)
  if not DEFAULT_TYPES[option.type] then
    failure.raise("%s: the default must be a string, a boolean, an integer or a list, not a %s", label, implied)
  elseif option.separator and (option.type ~= "list" or option.separator == "") then
    failure.raise("%s: only a list has a separator, and it cannot be empty", label)
  elseif default ~= nil then
    option.default = schema.value(label .. ": the default", default, DEFAULT_TYPES[option.type])
  end
  return option
end

---An option may be declared twice, as by two modules, if both say the same.
---@param option pkgrun.Option
---@return any value
function Options:declare(option)
  if self.closed then
    failure.raise('option "%s" is declared inside a step: declare it at the top level', option.name)
  end
  local variable = option.env ~= false and os.getenv(option.env ~= true and option.env or option.name) or ""
  if self.defines[option.name] then
    option.source = "command line"
    option.value = parse(option, self.defines[option.name])
  elseif variable ~= "" then
    option.source = "environment"
    option.value = parse(option, variable)
  else
    option.source, option.value = "default", option.default
  end
  local earlier = self.by_name[option.name]
  if not earlier then
    self.list[#self.list + 1], self.by_name[option.name] = option, option
  elseif plain.encode { earlier.type, earlier.default } ~= plain.encode { option.type, option.default } then
    failure.raise('option "%s" is declared twice, with different types or defaults', option.name)
  end
  return type(option.value) == "table" and tables.copy(option.value) or option.value
end

---@param name string
---@param choices string[]
---@param settings? string|pkgrun.OptionSettings
---@return string
function Options:choice(name, choices, settings)
  choices = schema.value("option.choice: the list of values", choices, "strings!")
  if #choices == 0 then
    failure.raise "option.choice needs at least one value"
  end
  local option = describe(name, choices[1], settings)
  option.choices = choices
  return self:declare(option)
end

---@generic T
---@param flags table<string, T>
---@param help? string
---@return T? value
---@return string? name
function Options:one_of(flags, help)
  local names, chosen = tables.keys(schema.value("option.one_of", flags, "table!")), nil
  for _, name in ipairs(names) do
    local option = describe(name, false, help)
    option.excludes = tables.filter(names, function(other)
      return other ~= name
    end)
    if self:declare(option) then
      if chosen then
        failure.usage("%s and %s cannot both be set: choose one of them", origin(chosen), origin(option))
      end
      chosen = option
    end
  end
  return chosen and flags[chosen.name], chosen and chosen.name
end

---The recipe's global `option`.
---@return table
function Options:global()
  local members = failure.public {
    choice = function(...)
      return self:choice(...)
    end,
    one_of = function(...)
      return self:one_of(...)
    end,
  }
  return setmetatable(members, {
    __call = failure.entry(function(_, name, default, settings)
      return self:declare(describe(name, default, settings))
    end),
  })
end

---Ends the declarations, and refuses a -D that none of them took.
function Options:close()
  self.closed = true
  local names = tables.keys(self.by_name)
  for name in tables.sorted(self.defines) do
    if not self.by_name[name] then
      local hint = suggest.hint(name, names, "--list shows those it has")
      failure.usage('the recipe has no option "%s"%s', name, hint)
    end
  end
end

---@param option pkgrun.Option
---@return boolean
local function is_changed(option)
  return plain.encode(option.value) ~= plain.encode(option.default)
end

---@return pkgrun.Option[] # those that are not at their defaults
function Options:changed()
  return tables.filter(self.list, is_changed)
end

---A variable such as VERSION may have been set for something else entirely.
---@param message string of an error
---@return string # a line to add for each value in it that an option took from the environment
function Options:blame(message)
  local lines = {}
  for _, option in ipairs(self:changed()) do
    local is_text = option.source == "environment" and (option.type == "string" or option.type == "list")
    for _, value in ipairs(is_text and plain.strings(option.value) or {}) do
      if (" " .. message .. " "):find("[^%w.]" .. value:gsub("%p", "%%%0") .. "%W") then
        lines[#lines + 1] = ('\n  "%s" comes from %s; unset that, or give -D %s=VALUE'):format(text.printable(value),
          origin(option), option.name)
      end
    end
  end
  return table.concat(lines)
end

---Digests of the values that are not the defaults. They tell one variant of a build from another, so a new
---option or a new default does not start a new variant.
---@param source? string only those that come from there
---@return table<string, string>
function Options:variant(source)
  local variant = {}
  for _, option in ipairs(self:changed()) do
    if option.source == (source or option.source) then
      variant[option.name] = plain.digest(option.value)
    end
  end
  return variant
end

---@param defines string[] each "NAME=VALUE" or "NAME"; a later one wins
---@return pkgrun.Options
function M.new(defines)
  local options = setmetatable({ list = {}, by_name = {}, defines = {} }, Options)
  for _, define in ipairs(defines) do
    local name, value = define:match "^([^=]*)=(.*)$"
    options.defines[name or define] = value or true
  end
  return options
end

return M
