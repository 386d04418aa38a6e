-- Versions, requirements and licence expressions, each compared with what `packaging` makes of the same text.
local json = require "pkgrun.json"
local license = require "pkgrun.metadata.license"
local name = require "pkgrun.metadata.name"
local requirement = require "pkgrun.metadata.requirement"
local sandbox = require "support.sandbox"
local version = require "pkgrun.metadata.version"

local JUDGE = [[
import json, sys
from packaging.licenses import canonicalize_license_expression
from packaging.requirements import Requirement
from packaging.version import Version

def attempt(text):
    try:
        return eval(sys.argv[1])
    except ValueError:
        return False

print(json.dumps([attempt(text) for text in json.load(open("texts.json"))]))
]]

-- Texts made of one random choice from each list.
local function combinations(count, parts)
  local texts = {}
  math.randomseed(7)
  for index = 1, count do
    texts[index] = ""
    for _, choices in ipairs(parts) do
      texts[index] = texts[index] .. choices[math.random(#choices)]
    end
  end
  return texts
end

describe("packaging syntax", function()
  local box = sandbox.each()

  local function agrees(texts, expression, ours)
    box:write("texts.json", json.encode(texts))
    local valid = 0
    for index, expected in ipairs(json.decode(box:ok { sandbox.judge "python", "-c", JUDGE, expression })) do
      assert.equal(expected, ours(texts[index]) or false, texts[index])
      valid = valid + (expected and 1 or 0)
    end
    assert.is_true(valid >= 100 and #texts - valid >= 100, "the sample must hold both kinds")
  end

  it("normalises versions", function()
    agrees(combinations(5000, {
      { "", "", "v", " V", "0!", "02!", "!" },
      { "1", "1.0", "01.020.0", "20240101120000123456789", "1.", "" },
      { "", "", "a", "-Alpha.1", "b02", "_beta", "c1", ".pre", "preview-3", "rc", "x1" },
      { "", "", "-1", ".post", "rev2", "_r_3", "-" },
      { "", "", ".dev", "-DEV04", "dev.", "dev1a" },
      { "", "", "+cu130", "+Ubuntu-01_foo01", "+", "+a..b", "+a+b", " ", "+é" },
    }), "str(Version(text))", version.normalise)
  end)

  it("tells valid requirements from invalid ones", function()
    agrees(combinations(5000, {
      { "a", "Foo.bar_2", "Foo.bar_2 ", "-a", "" },
      { "", "", "[x]", "[ x , y-z ]", "[]", "[x y]", "[x" },
      { "", "", ">=1.0", " == 1.*", "(>1, <2)", "~=1", "~=1.2", ">=1.*", "==1+x", ">1+x", "=1", "===any", ">=1 <2",
        " @ https://example.org/a.whl;b ", " @ ", "^1.0" },
      { "", "", "; os_name == 'a'", ";python_version<'3.9'and(extra=='b' or 'x' not in sys_platform)", ";",
        "; os_name = 'a'", "; osname == 'a'", "; (os_name == 'a'", "; os_name == 'a') and (os_name == 'b'",
        "; os_name == 'a' and", "; os_name == a", [[; ((platform_machine != "a;b"))]] },
    }), "bool(Requirement(text))", function(text)
      return not requirement.problem(text)
    end)
  end)

  it("normalises licence expressions", function()
    local term = { "MIT", "apache-2.0", "GPL-2.0+", "licenseref-My.1", "BSD", "gpl-3.0-only with gcc-exception-3.1" }
    local operator = { " AND ", " or ", " or ", " ", " WITH " }
    local parts = { { "", "", "(", "( " }, term, operator, term, { "", "", ")" }, { "", "", " OR 0bsd", " OR" } }
    agrees(combinations(1500, parts), "canonicalize_license_expression(text)", license.normalise)
  end)

  it("knows every SPDX identifier that packaging does", function()
    local known, script = require "pkgrun.metadata.spdx", "from packaging.licenses._spdx import *\n"
      .. "print(*(entry['id'].rstrip('+') for entry in [*LICENSES.values(), *EXCEPTIONS.values()]))"
    local ours = (" " .. known.LICENSES .. known.EXCEPTIONS):gsub("\n", " ")
    for identifier in box:ok({ sandbox.judge "python", "-c", script }):gmatch "%S+" do
      assert.truthy(ours:find(" " .. identifier .. " ", 1, true), identifier)
    end
  end)

  it("finds the extras in a marker, however a tool wrote it", function()
    for line, expected in pairs {
      ["a; extra == 'Dev_X'"] = { "a", { "dev-x" } },
      ['a ; (os_name == "x" or os_name == "y") and extra == "d"'] = { 'a; os_name == "x" or os_name == "y"', { "d" } },
      ['a (>1) ; (extra == "d") and os_name == "x"'] = { 'a (>1); os_name == "x"', { "d" } },
      ['a @ https://x/y;z ; os_name == "x" and extra == "d"'] = { 'a @ https://x/y;z ; os_name == "x"', { "d" } },
      ['a ; (os_name == "x") and (extra == "d" or extra == "e")'] = { 'a; os_name == "x"', { "d", "e" } },
      ['a; extra == "d" or os_name == "x"'] = { 'a; extra == "d" or os_name == "x"' },
      ['a; os_name == "x" or extra == "d"'] = { 'a; os_name == "x" or extra == "d"' },
    } do
      assert.same(expected, { requirement.without_extras(line) })
    end
  end)

  it("takes file names as older tools wrote them, and sorts their tags", function()
    assert.equal("Zope.Foo-1!2+x-3a-py2.py3-none-manylinux2014_i686.manylinux_2_17_i686.whl",
      name.format(name.parse "Zope.Foo-1!2+x-3a-py3.py2-none-manylinux_2_17_i686.manylinux2014_i686.whl"))
    for _, file in ipairs { "a-1-b-c.whl", "a-1-b-c-any.zip", "a-1-x-b-c-any-d.whl", "a-1-b-c-any (1).whl" } do
      sandbox.raises(file .. " is not named as a wheel", name.parse, file)
    end
  end)
end)
