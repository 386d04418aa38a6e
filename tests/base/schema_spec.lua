local sandbox = require "support.sandbox"
local schema = require "pkgrun.base.schema"

describe("a schema", function()
  local FIELDS = { ["..."] = "strings", into = "string!", exclude = "strings", deep = "boolean", level = { "a", "bb" } }

  it("flattens lists and drops false", function()
    assert.same({ "a", "b", "3", into = "x", exclude = { "c" }, deep = false },
      schema.check("f", { "a", false, { "b", { 3 } }, into = "x", exclude = "c", deep = false, level = false }, FIELDS))
  end)

  local MISTAKES = {
    ['f: unknown field "exlcude"; did you mean "exclude"?'] = { into = "x", exlcude = {} },
    ["the fields are deep, exclude, into, level"] = { into = "x", colour = 1 },
    ['f: the field "into" is missing'] = {},
    ["f: into must be a string, not a table"] = { into = {} },
    ['f: deep must be true or false, not "yes"'] = { into = "x", deep = "yes" },
    ['not "a' .. ("中"):rep(59) .. '"'] = { into = "x", deep = "a" .. ("中"):rep(70) },
    ['f: level must be one of "a", "bb", not "b"'] = { into = "x", level = "b" },
    ["f: item 2 is nil"] = { "a", nil, "c", into = "x" },
    ["f: exclude must hold strings, not true"] = { into = "x", exclude = { true } },
    ['f: exclude must be a list, but has the key "a"'] = { into = "x", exclude = { a = "b" } },
  }
  for message, given in pairs(MISTAKES) do
    it("says: " .. message, function()
      sandbox.raises(message, schema.check, "f", given, FIELDS)
    end)
  end

  it("refuses variables that are not names with plain values", function()
    sandbox.raises('env must be written as { NAME = value }, but has the item "CC=gcc"', schema.value, "env",
      { "CC=gcc" }, "variables")
    sandbox.raises("env: PATH must be a string", schema.value, "env", { PATH = { "a", "b" } }, "variables")
  end)
end)
