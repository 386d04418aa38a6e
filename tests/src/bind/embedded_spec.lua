local build = require "pkgrun.native.build"

describe("an embedded module", function()
  it("is the code that its source compiles to, with the same lines and names", function()
    local from_source = assert(load(build.sources()["pkgrun.base.text"], "=pkgrun.base.text", "t"))()
    local embedded = require "pkgrun.base.text"
    for _, name in ipairs { "split", "trim", "printable" } do
      assert.same(debug.getinfo(from_source[name], "SL"), debug.getinfo(embedded[name], "SL"))
      assert.equal(debug.getlocal(from_source[name], 1), debug.getlocal(embedded[name], 1))
    end
  end)
end)
