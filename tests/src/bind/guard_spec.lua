local content = require "pkgrun.sys.content"
local image = require "pkgrun.elf.image"

describe("a binding that closes guards in a loop", function()
  -- Each new coroutine has a small stack, so at some depth closing a guard is what makes it grow.
  it("survives a Lua stack that moves meanwhile", function()
    local contents = { content.of_text "one", content.of_text "two", content.of_text "three" }
    local function detect_below(...)
      local found = image.detect(contents)
      return found, ...
    end
    for depth = 0, 400 do
      local found = coroutine.wrap(detect_below)(table.unpack({}, 1, depth))
      assert.same({ false, false, false }, found)
    end
  end)
end)
