-- Every public function, field and flag must be in the manual, and in the type definitions.
local annotations = require "pkgrun.manual.annotations"
local build = require "pkgrun.native.build"
local commands = require "pkgrun.cli.commands"
local definitions = require "pkgrun.manual.definitions"
local globals = require "pkgrun.recipe.globals"
local manual = require "support.manual"
local sandbox = require "support.sandbox"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"

local pages, api = manual.pages(), annotations.read()

-- Only what a page sets as code counts, or any English word would do for a field.
local code = {}
for name, page in pairs(pages) do
  local spans = tables.pluck(manual.blocks(page), "text")
  for span in page:gsub("\n```.-\n```", ""):gmatch "`([^`]+)`" do
    spans[#spans + 1] = span
  end
  code[name] = " " .. table.concat(spans, " ") .. " "
end

local function mentions(text, word)
  return text:find("[^%w_-]" .. word:gsub("%p", "%%%0") .. "[^%w_-]") ~= nil
end

-- The words that are on no page which also has `subject`.
local function missing(subject, words)
  return tables.filter(words, function(word)
    for _, text in pairs(code) do
      if mentions(text, word) and mentions(text, subject or word) then
        return false
      end
    end
    return true
  end)
end

local function field_names(lines)
  local names = {}
  for line in table.concat(lines, "\n"):gsub("%b[]", ""):gmatch "[^\n]+" do
    names[#names + 1] = line:match "^[%l_][%w_]*"
    for inline in (line:match "%b{}" or ""):gmatch "([%l_][%w_]*)%??:" do
      names[#names + 1] = inline
    end
  end
  return names
end

local function calls()
  local list = {}
  for owner, declared in pairs(tables.merge(api.modules, { w = api.types["pkgrun.Wheel"] })) do
    for _, member in ipairs(declared.members) do
      list[owner .. (owner == "w" and ":" or ".") .. member.name] = member
    end
  end
  return list
end

describe("the manual", function()
  it("has every function, with the options that it takes", function()
    local absent = {}
    for name, member in pairs(calls()) do
      local words = missing(name, tables.append({ name }, field_names(member.comment)))
      absent[name] = words[1] and words
    end
    assert.same({}, absent)
    assert.same({}, missing(nil, { "option.choice", "option.one_of", "rule.define", "secret" }))
  end)

  it("has every field of every rule, table and module", function()
    local absent = {}
    local function check(name, subject, fields)
      local words = missing(subject, field_names(fields))
      absent[name] = words[1] and words
    end
    for name, fields in pairs(api.rules) do
      check(name, "rule." .. name, fields)
    end
    for name, declared in pairs(tables.merge(api.types, api.modules)) do
      check(name, nil, declared.fields)
    end
    assert.same({}, absent)
  end)

  it("has every command and flag", function()
    local absent = {}
    for _, entry in ipairs(commands.all()) do
      local words = {}
      for _, flag in ipairs(entry.command.flags) do
        tables.append(words, flag.help and flag or {})
      end
      words = missing("pkgrun " .. entry.name, tables.append(words, { "pkgrun " .. entry.name }))
      absent[entry.name] = words[1] and words
    end
    assert.same({}, absent)
  end)

  it("has no link that leads nowhere", function()
    local broken, all = {}, tables.merge(pages, manual.pages "cookbook/")
    for name, page in pairs(all) do
      for target, anchor in page:gmatch "%]%(([^):#]*)#?([^):]*)%)" do
        local file = target == "" and name or (name:gsub("[^/]+$", "") .. target):gsub("^[^/.]+/%.%./", "")
        local headings = (all[file] or ""):lower():gsub("[^%w\n#_ -]", ""):gsub(" ", "-")
        local exists = os.execute("test -e " .. sandbox.quote(sandbox.root .. "/spec/" .. file))
        if not exists or anchor ~= "" and not headings:find("#-" .. anchor .. "\n", 1, true) then
          broken[#broken + 1] = ("%s: %s#%s"):format(name, target, anchor)
        end
      end
    end
    assert.same({}, broken)
  end)
end)

describe("the type definitions", function()
  it("declare each function that a module has, unless it is marked as internal", function()
    local defined, undeclared = {}, {}
    assert(load(definitions.render(), "definitions", "t", defined))()
    for _, name in ipairs(globals.LIBRARY) do
      for key, value in pairs(require("pkgrun." .. name)) do
        local is_internal = build.sources()["pkgrun." .. name]:find("@internal\n[^\n]*M%." .. key .. "%f[^%w_]")
        if type(value) == "function" and not (defined[name][key] or is_internal) then
          undeclared[#undeclared + 1] = name .. "." .. key
        end
      end
    end
    assert.same({}, undeclared)
  end)

  -- The manual is held to the annotations, so these must keep up with what the code accepts.
  describe("declare each field that is accepted", function()
    sandbox.each { enter = true }

    local function undeclared(accepted, lines)
      local declared = tables.set(field_names(lines))
      return tables.filter(tables.keys(accepted), function(field)
        return field ~= "..." and not declared[field]
      end)
    end

    -- The schema that a call checks its table against. The call gets no further.
    local function schema_of(call, ...)
      local check, found = schema.check, nil
      schema.check = function(_, _, fields)
        found = fields
        error "stopped"
      end
      pcall(call, ...)
      schema.check = check
      return found
    end

    it("by a step or a rule", function()
      assert.same({}, undeclared(require("pkgrun.recipe.steps").FIELDS, api.types["pkgrun.StepFields"].fields))
      local rule = require "pkgrun.recipe.rule"
      local define = rule.define
      finally(function()
        rule.define = define
      end)
      rule.define = function(definition)
        return definition.fields
      end
      for name, fields in pairs(api.rules) do
        assert.same({}, undeclared(package.preload["pkgrun.rule." .. name](), fields), name)
      end
    end)

    it("by a call", function()
      local w, checked = require("pkgrun.wheel").new { name = "a", version = "1" }, 0
      for name, member in pairs(calls()) do
        local owner, arguments, lines = name:match "^%a+", {}, tables.copy(member.comment)
        for kind in table.concat(member.comment, "\n"):gmatch "@param %S+ (%S+)" do
          arguments[#arguments + 1] = (kind:find "^pkgrun" or kind:find "{") and {} or "x"
          local class = api.types[kind:match "pkgrun%.%w+"]
          tables.append(lines, class and class.fields, class and class.comment)
        end
        if #lines > #member.comment or field_names(lines)[1] then
          local call = owner == "w" and w[member.name] or require("pkgrun." .. owner)[member.name]
          local accepted = schema_of(call, table.unpack(tables.append({ owner == "w" and w or nil }, arguments)))
          assert.same({}, undeclared(accepted or {}, lines), name)
          checked = checked + (accepted and 1 or 0)
        end
      end
      assert.is_true(checked >= 30, checked)
    end)
  end)
end)
