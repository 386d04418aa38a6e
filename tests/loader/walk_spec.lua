-- The loader's walk, on made-up binaries that would be slow or impossible to link.
local process = require "pkgrun.loader.process"
local sandbox = require "support.sandbox"

-- Loads "1", where each library needs the one whose number `successor` gives.
local function load(successor)
  local function binary(name)
    local number = successor(tonumber(name))
    return { label = name, origin = "/", facts = { soname = name, needed = { number and tostring(number) } } }
  end
  return process.load(binary "1", function(name, _, loaded)
    return loaded or binary(name)
  end)
end

describe("the loader's walk", function()
  it("ends when libraries need each other in a circle", function()
    local links = load(function(number)
      return number % 3 + 1
    end)
    assert.same({ "1", "2", "3" }, process.chain(links[#links]))
  end)

  it("goes 200 levels deep, and refuses more", function()
    assert.equal(200, #load(function(number)
      return number < 200 and number + 1 or nil
    end))
    sandbox.raises("more than 200 levels deep", load, function(number)
      return number + 1
    end)
  end)

  it("expands whole tokens only, and takes an origin as plain text", function()
    assert.same({ "/a%1/x/$ORIGINAL/s390x" }, process.expand("${ORIGIN}/x/$ORIGINAL/$PLATFORM", "/a%1", "s390x"))
    assert.same({ "." }, process.expand("", "/a"))
  end)
end)
