-- Follows the tutorial word for word.
local manual = require "support.manual"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

describe("the tutorial #slow", function()
  local box = sandbox.each()

  it("leads from an empty folder to a checked wheel, and prints what it shows", function()
    local env, commands = pythons.offline(box), 0
    env.PATH = sandbox.pkgrun:match "(.*)/" .. ":" .. sandbox.judge "" .. ":" .. env.PATH
    for _, block in ipairs(manual.blocks(manual.pages()["tutorial.md"])) do
      if block.file then
        box:write(block.file, block.text)
      else
        assert.equal("console", block.language)
        for _, shown in ipairs(manual.session(block.text)) do
          local output = box:ok { "bash", "-c", "exec 2>&1; " .. shown.command, env = env }
          assert(manual.printed(output, shown.output), ("$ %s\n%s"):format(shown.command, output))
          commands = commands + 1
        end
      end
    end
    assert.is_true(commands >= 10)
  end)
end)
