local failure = require "pkgrun.base.failure"

describe("a failure", function()
  local function try(source)
    local ok, problem = failure.try(assert(load(source, "@recipe.lua")))
    assert.is_false(ok)
    return tostring(problem)
  end

  it("has the recipe's line, also after a tail call", function()
    assert.equal("recipe.lua:2: cannot read /no/such: No such file or directory",
      try 'local fs = require "pkgrun.fs"\nreturn fs.read "/no/such"')
  end)

  it("has the path of the file that could not be used, and otherwise none", function()
    local function path_of(...)
      return select(2, failure.try(...)).path
    end
    assert.equal("/no/such", path_of(require("pkgrun.fs").read, "/no/such"))
    assert.equal("/", path_of(require("pkgrun.fs").read, "/"))
    assert.is_nil(path_of(require("pkgrun.json").decode, "{"))
  end)

  it("is short for a mistake in the recipe's own Lua", function()
    assert.equal("recipe.lua:2: attempt to index a nil value (local 'a')", try "local a\nreturn a.b")
    assert.equal("recipe.lua:1: stop", try 'error "stop"')
  end)

  it("shows control characters from the input as escapes", function()
    assert.equal("recipe.lua:1: cannot read /\\x1b[2J\\x0d: No such file or directory",
      try 'require("pkgrun.fs").read "/\\27[2J\\r"')
  end)

  it("has a traceback for a bug in pkgrun", function()
    local message = try 'require("pkgrun.base.text").split(nil)'
    assert.matches("internal error", message)
    assert.matches("stack traceback", message)
  end)
end)
