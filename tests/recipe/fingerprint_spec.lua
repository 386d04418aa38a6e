local fingerprint = require "pkgrun.recipe.fingerprint"
local plain = require "pkgrun.base.plain"
local sandbox = require "support.sandbox"

describe("a fingerprint", function()
  local function of(source)
    return plain.encode(fingerprint.step(assert(load(source, "=test", "t", {}))(), {}))
  end

  it("ignores comments, layout, local names and the registers of the enclosing function", function()
    assert.equal(
      of "local a = 1 return function(x) return function() return a + x, 1.5, 'text', true end end",
      of("local y, z -- note\nlocal a = 1\nreturn function(n)\n  return function()\n"
        .. '    return a + n, 1.5, "text", true\n  end\nend'))
  end)

  it("tells apart what behaves differently", function()
    local seen = {}
    for _, source in ipairs {
      "local a, b = 1, 2 return function() return a - b end",
      "local a, b = 1, 2 return function() return b - a end",
      "local a, b = 1, 2.0 return function() return a - b end",
      "local a, b = 1, '2' return function() return a - b end",
      "return function(a, b) return function() return a end end",
      "return function(a, b) return function() return b end end",
      "local k <const> = 1e300 return function() return k end",
      "local k <const> = 2e300 return function() return k end",
      "local t = { {}, {} } return function() return t end",
      "local t = { {} } t[2] = t[1] return function() return t end",
      "local t = { {} } t[2] = t return function() return t end",
      "local t = { [{ 1 }] = 1, [{ 2 }] = 2 } return function() return t end",
      "local t = { [{ 1 }] = 2, [{ 2 }] = 1 } return function() return t end",
      ("return function() return %q end"):format(("long"):rep(100)),
      ("return function() return %q end"):format(("long"):rep(101)),
    } do
      assert.is_nil(seen[of(source)], source)
      seen[of(source)] = source
      assert.equal(of(source), of(source))
    end
  end)

  it("covers metatables", function()
    assert.are_not.equal(fingerprint.value(setmetatable({}, { __index = { a = 1 } })),
      fingerprint.value(setmetatable({}, { __index = { a = 2 } })))
  end)
end)

describe("plain data", function()
  local VALUE = { 1, 0.1, math.mininteger, math.huge, false, "\0\r\n\255\"", [8] = { {} }, [true] = 1, ["a b"] = -0.0 }

  local function saved(value)
    local box <close> = sandbox.new()
    plain.save(box:path "saved", value)
    return box:read "saved"
  end

  it("is saved whole where its text is megabytes long", function()
    local long = { names = {}, other = VALUE }
    for i = 1, 50000 do
      long.names[i] = ("name %d "):format(i):rep(6)
    end
    local text = saved(long)
    assert.is_true(text:sub(66) == plain.encode(long))
    assert.same(long, plain.unseal(text))
  end)

  it("comes back as it was", function()
    assert.same(VALUE, plain.unseal(saved(VALUE)))
    assert.equal("float", math.type(plain.decode(plain.encode(1.0))))
  end)

  it("is refused if any byte of its text is changed or cut off", function()
    local sealed = saved(VALUE)
    for i = 1, #sealed do
      assert.is_nil(plain.unseal(sealed:sub(1, i - 1)))
      assert.is_nil(plain.unseal(sealed:sub(1, i - 1) .. string.char(sealed:byte(i) ~ 1) .. sealed:sub(i + 1)))
    end
  end)

  it("has no functions, objects or cycles", function()
    local cycle = {}
    cycle[1] = cycle
    sandbox.raises("holds a function", plain.encode, { print })
    sandbox.raises("holds an object", plain.encode, setmetatable({}, { __index = {} }))
    sandbox.raises("contains itself", plain.encode, cycle)
  end)
end)
