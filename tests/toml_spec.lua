local json = require "pkgrun.json"
local sandbox = require "support.sandbox"
local toml = require "pkgrun.toml"

describe("toml", function()
  local box = sandbox.each { enter = true }

  it("reads every kind of string", function()
    assert.same({
      basic = 'a\t"é😀\27A\\',
      literal = [[C:\x]],
      folded = 'one two""',
      raw = "a\\\n'b'",
      empty = "",
    }, toml.decode [[
basic = "a\t\"\u00e9\U0001F600\e\x41\\"
literal = 'C:\x'
folded = """
one \

   two"""""
raw = '''a\
'b''''
empty = ""
]])
  end)

  it("keeps integers and floats apart", function()
    local numbers = toml.decode("n = [1_000, -0, 0xFF, 0o17, 0b11, -9223372036854775808, 1.0, 6e-1_0, -inf, nan]").n
    assert.same({ 1000, 0, 255, 15, 3, math.mininteger, 1.0, 6e-10, -math.huge }, { table.unpack(numbers, 1, 9) })
    assert.same({ "integer", "float" }, { math.type(numbers[6]), math.type(numbers[7]) })
    assert.is_true(numbers[10] ~= numbers[10])
  end)

  it("gives dates and times in RFC 3339 form", function()
    assert.same({ "2024-02-29", "07:32:00", "1979-05-27T07:32:00.5Z", "1979-05-27T07:32:00-07:00" },
      toml.decode("t = [2024-02-29, 07:32, 1979-05-27t07:32:00.5z, 1979-05-27 07:32-07:00]").t)
  end)

  it("builds tables from headers, dotted keys and inline tables of several lines", function()
    assert.same({
      a = { b = { c = { d = false } }, ["x.y"] = { z = 1 } },
      list = { { point = { x = 1, y = { z = 2 } } }, { sub = {} } },
    }, toml.decode [=[
[a.b.c]
d = false
[a]
"x.y" . z = 1 # a comment
[[list]]
point = {
  x = 1, # a comment
  y.z = 2,
}
[[list]]
[list.sub]
]=])
  end)

  it("reads a file saved on Windows as it does a clean one", function()
    box:write("a.toml", '\239\187\191a = """é\r\nb"""\r\nc = 1')
    assert.same({ a = "é\nb", c = 1 }, toml.read "a.toml")
  end)

  it("agrees with tomllib on generated documents, whole and damaged", function()
    -- A value in the generator's form, which `expected` helps to choose where Lua has only strings.
    local function plain(value, expected)
      if type(value) == "table" then
        local copy = {}
        for key, item in pairs(value) do
          copy[key] = plain(item, type(expected) == "table" and expected[key])
        end
        return copy
      elseif math.type(value) == "float" then
        return ("float %.17g"):format(value):gsub("%-nan", "nan") .. ""
      elseif type(expected) == "string" and expected:find "^time " then
        return "time " .. value:gsub("Z$", "+00:00"):gsub("(%.%d-)0+%f[%D]", "%1"):gsub("%.%f[^%d.]", "")
      end
      return value
    end
    local generator = { sandbox.judge "python", sandbox.root .. "/tests/support/toml_cases.py" }
    local cases = json.decode(box:ok { generator, os.getenv "PKGRUN_CASES" or 4000, os.getenv "PKGRUN_SEED" or 1 })
    local valid = 0
    for _, case in ipairs(cases) do
      local ok, value = pcall(toml.decode, case.source)
      assert(ok == (case.value ~= nil), ("%q: %s"):format(case.source, ok and "tomllib refuses it" or value))
      if ok then
        valid = valid + 1
        assert.same(case.value, plain(value, case.value), case.source)
      end
    end
    assert.is_true(valid > #cases / 4 and valid < #cases * 3 / 4, valid)
  end)

  it("names the file, the line and the cause", function()
    for source, message in pairs {
      ["a = 1\na = 2"] = 'a.toml:2: "a" is already defined',
      ["[a]\n[a]"] = 'a.toml:2: "a" is already defined',
      ["a.b = 1\n[a]"] = '"a" is already defined',
      ["a = {}\na.b = 1"] = '"a" is already defined',
      ["a = []\n[[a]]"] = '"a" is already defined',
      ["[a.b]\n[a]\nb.c = 1"] = 'a.toml:3: "b" is already defined',
      ["\nv = 1.0.0"] = "a.toml:2: expected a value",
      ["a = 9223372036854775808"] = "fits 64 bits",
      ["a = 0x8000000000000000"] = "fits 64 bits",
      ["a =\u{A0}1"] = "found a no-break space",
      ["a = 01"] = "found `01`",
      ["a = 1__0"] = "found `1__0`",
      ["a = 2023-02-29"] = "2023-02-29 is not a date",
      ["a = 24:00"] = "24:00:00 is not a time of day",
      ['a = "C:\\dir"'] = "invalid escape",
      ['a = "\\uD800"'] = "invalid escape",
      ['\na = """x\n\n'] = 'a.toml:2: this string has no closing """',
      ["a = [1 2]"] = 'expected "," or "]", found `2]`',
      ["a = 1 b = 2"] = "expected the end of the line",
      ["a\n"] = 'expected "=" after the key, found the end of the line',
      ["# \1"] = "control character 0x01",
      ["\na = '\233'"] = "a.toml is not UTF-8 text (line 2)",
      ["a = " .. ("["):rep(100000)] = "nested more than 200 deep",
      [("a."):rep(100000) .. "a = 1"] = "nested more than 200 deep",
    } do
      box:write("a.toml", source)
      sandbox.raises(message, toml.read, "a.toml")
    end
  end)
end)
