-- rule.wheel: a step that starts a wheel, adds files, edits, repairs and strips it, and writes it.

local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local log = require "pkgrun.log"
local pattern = require "pkgrun.sys.pattern"
local project = require "pkgrun.metadata.project"
local rule = require "pkgrun.recipe.rule"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"
local wheel_fields = require "pkgrun.wheel.fields"

---@class pkgrun.PruneCall : pkgrun.WheelPruneOptions
---@field [integer] string Patterns; without any, every member.
---@field optional? boolean A pattern may match nothing.

---@class pkgrun.WheelRule : pkgrun.WheelNewOptions
---@field open? string A wheel to start from, a pattern that matches one, or a step whose result is one.
---@field build? string|pkgrun.WheelBuildOptions A project to start from, as `wheel.build` takes it.
---@field files? (string|pkgrun.WheelAddOptions)[]
---@field set? pkgrun.WheelFields
---@field patch? table[] Each has patterns, and the edits for them.
---@field edit? fun(w: pkgrun.Wheel, ctx: pkgrun.Context) Runs before the repair.
---@field prune? pkgrun.PruneCall
---@field repair? boolean|pkgrun.RepairOptions On unless false.
---@field strip? boolean|string|table The options of `w:strip`, after any patterns.
---@field verify? fun(w: pkgrun.Wheel, ctx: pkgrun.Context): boolean?, string? Runs just before the write.
---@field split? string|pkgrun.WheelSplitOptions|table The options of `w:split`, or a list of them.
---@field check? pkgrun.CheckOptions
---@field level? integer The compression level.
---@field into? string By default "dist".

local FIELDS = tables.merge(wheel_fields.FIELDS, {
  pyproject = "string",
  open = "string",
  build = "string|table",
  files = "string|table",
  set = "table",
  patch = "table",
  edit = "function",
  prune = "table",
  repair = "boolean|table",
  strip = "boolean|string|table",
  verify = "function",
  split = "string|table",
  check = "boolean|table",
  level = "integer",
  into = "string",
})

---@param given string a path, which may have wildcard characters in it, or else a pattern
---@return string
local function only_wheel(given)
  if fs.exists(given) or pattern.is_literal(given) then
    return given
  end
  local found = fs.glob { given }
  if found[2] then
    failure.raise("rule.wheel opens one wheel, but %s matches %s", given, table.concat(found, ", "))
  end
  return found[1]
end

---@param fields pkgrun.WheelRule
---@return pkgrun.Wheel
local function start(fields)
  local starts = tables.filter({ "pyproject", "open", "build" }, function(key)
    return fields[key]
  end)
  if starts[2] then
    failure.raise("rule.wheel starts from one thing, but has both %s and %s", starts[1], starts[2])
  end
  local given = { pyproject = fields.pyproject }
  for key in next, wheel_fields.FIELDS do
    given[key] = fields[key]
  end
  if not (fields.open or fields.build) then
    return wheel.new(given)
  end
  local w
  if fields.build then
    -- Here `python` runs the back end, which chooses the tags.
    local build = type(fields.build) == "string" and { fields.build } or fields.build
    w, given.python = wheel.build(tables.merge({ python = given.python }, build)), nil
  else
    w = wheel.open(only_wheel(fields.open))
  end
  w:set(given)
  return w
end

---The calls of `w:add`. A `!` pattern that stands alone in the list holds for each of them.
---@param files? string|table
---@return table[]
local function additions(files)
  local adding, removing = {}, {}
  for _, item in ipairs(schema.calls("rule.wheel: files", files)) do
    if type(item) == "table" then
      adding[#adding + 1] = item
    else
      table.insert(text.starts(item, "!") and removing or adding, { item })
    end
  end
  return tables.map(adding[1] and adding or removing, function(item)
    return tables.append(tables.copy(item), removing)
  end)
end

---Splits `{ patterns..., key = value }` into the two arguments of `w:patch`, `w:prune` or `w:strip`.
---@param call any
---@param label string
---@return table patterns
---@return table options
local function arguments(call, label)
  local patterns, options = {}, {}
  for key, value in next, schema.value(label, call, "table") do
    (type(key) == "string" and key ~= "optional" and options or patterns)[key] = value
  end
  return patterns, options
end

---The calls of `w:split`: one for each table in the list, and one for what is left.
---@param given? string|table
---@return (string|table)[]
local function split_calls(given)
  if type(given) ~= "table" then
    return { given }
  end
  local calls, rest = {}, {}
  for key, item in tables.sorted(given) do
    if type(key) == "string" then
      rest[key] = item
    elseif type(item) == "table" and not given.name then
      calls[#calls + 1] = tables.merge({ shared = given.shared }, item)
    else
      rest[#rest + 1] = item
    end
  end
  if not calls[1] or tables.without(tables.keys(rest), { "shared" })[1] then
    calls[#calls + 1] = rest
  end
  return calls
end

---A platform that the rule states is the repair's target if it is a single tag, and otherwise outlasts the repair.
---@param w pkgrun.Wheel
---@param fields pkgrun.WheelRule
local function repair(w, fields)
  local platform = fields.set and fields.set.platform or fields.platform
  local stated = schema.value("rule.wheel: platform", platform or {}, "strings")
  local policy = #stated == 1 and stated[1]:match "^%l*linux[%w_]*$" or nil
  local options = tables.merge({ platform = policy }, type(fields.repair) == "table" and fields.repair or {})
  w:repair(options)
  if platform and not options.platform then
    w:set { platform = platform }
  end
end

---@param fields pkgrun.WheelRule
---@param ctx pkgrun.Context
---@return string path
local function run(fields, ctx)
  local w = start(fields)
  for _, files in ipairs(additions(fields.files)) do
    w:add(files)
  end
  if not (fields.files or fields.open or fields.build or fields.edit) then
    log.warn "the wheel gets metadata only: say what goes in with `files`, or write files = {} if that is meant"
  end
  if fields.set then
    w:set(fields.set)
  end
  for _, call in ipairs(schema.calls("rule.wheel: patch", fields.patch)) do
    w:patch(arguments(call, "rule.wheel: each item of patch"))
  end
  if fields.edit then
    fields.edit(w, ctx)
  end
  if fields.prune then
    local patterns, options = arguments(fields.prune, "rule.wheel: prune")
    w:prune(patterns[1] and patterns or nil, options)
  end
  if fields.repair ~= false then
    repair(w, fields)
  end
  if fields.strip then
    local strip = fields.strip == true and {} or type(fields.strip) == "string" and { fields.strip } or fields.strip
    local patterns, options = arguments(strip, "rule.wheel: strip")
    w:strip(patterns[1] and patterns or nil, options)
  end
  if fields.verify then
    local verdict, why = fields.verify(w, ctx)
    if verdict == false or verdict == nil and why then
      failure.raise("verify refused the wheel%s", why and ": " .. tostring(why) or "")
    end
  end
  for _, call in ipairs(split_calls(fields.split)) do
    w:split(call)
  end
  local check = fields.check == true and {} or fields.check
  return w:write(fields.into or "dist", { level = fields.level, check = check })
end

---@param options any
---@param key string
---@return string?
local function string_in(options, key)
  local value = type(options) == "table" and rawget(options, key)
  if type(value) == "string" then
    return value
  end
end

---A wheel is often the last step, so what options commonly set is checked before the hours of compiling.
---@param fields table Some may still be functions or steps.
local function check_early(fields)
  for _, key in ipairs { "name", "version" } do
    if type(fields[key]) == "string" then
      project.normalise({ [key] = fields[key] }, function()
        return "rule.wheel: " .. key
      end, ".")
    end
  end
  if type(fields.variant) == "string" then
    require("pkgrun.wheel.variant").checked(fields.variant, "rule.wheel: variant")
  end
  local gpus, cuda = string_in(fields.check, "gpus") or string_in(fields.prune, "gpus"), string_in(fields.check, "cuda")
  if gpus or cuda then
    require("pkgrun.check.check").validate { gpus = gpus, cuda = cuda }
  end
  local max_size = string_in(fields.split, "max_size")
  if max_size then
    require("pkgrun.check.check").size_limit { max_size = max_size }
  end
  local platform = string_in(fields.repair, "platform")
  if platform then
    require("pkgrun.repair.analyse").parse_platform(platform)
  end
end

return rule.define { fields = FIELDS, step = check_early, run = run, makes_wheel = true }
