local plain = require "pkgrun.base.plain"

describe("plain data as text", function()
  -- Digests of this text are kept in the state, so it may not change.
  it("has its keyed fields in order, and then its leading scalars", function()
    local value = { "a", false, { 1 }, 4, z = { y = {} }, ["a b"] = 2, [{ 2 }] = true }
    assert.equal('{["a b"]=2,["z"]={["y"]={},},[3]={1,},[4]=4,[{2,}]=true,"a",false,}', plain.encode(value))
  end)

  it("keeps every item of a long list", function()
    for _, count in ipairs { 999, 1000, 1001, 2500 } do
      local list = {}
      for i = 1, count do
        list[i] = "item " .. i
      end
      assert.same({ list = list }, plain.decode(plain.encode { list = list }))
    end
  end)
end)
