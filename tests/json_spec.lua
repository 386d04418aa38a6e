local json = require "pkgrun.json"
local sandbox = require "support.sandbox"

describe("json", function()
  it("writes sorted keys, and escapes text", function()
    assert.equal('{"a": [1, 2.5, true, null], "b": "\\"é\\n", "c": [], "d": {}}',
      json.encode { d = json.object(), c = {}, b = '"é\n', a = { 1, 2.5, true, json.null } })
  end)

  it("reads what it writes, and a file from Windows", function()
    local source = '{"a": [{}, [], null], "b": 9007199254740993}'
    assert.equal(source, json.encode(json.decode("\239\187\191" .. source .. "\r\n")))
  end)

  it("names the line of a mistake", function()
    sandbox.raises("x.json:2: not valid JSON", json.decode, "[1,\n]", "x.json")
  end)

  it("refuses what it has no form for", function()
    sandbox.raises("must be a table", json.object, "x")
    local circle = {}
    circle.self = circle
    sandbox.raises("contain themselves", json.encode, circle)
    sandbox.raises("is not UTF-8", json.encode, { "\233" })
    sandbox.raises("no form for function", json.encode, { print })
    sandbox.raises("only strings as keys", json.encode, { 1, a = 2 })
  end)
end)
