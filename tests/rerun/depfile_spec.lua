local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("depfile", function()
  local box = sandbox.each()

  local COMPILE = [[
    return step "cc" { outputs = "out/a.o", depfile = "out/a.d",
      run = { "cc", "-c", "a.c", "-MD", "-MP", "-MF", "../out/a.d", "-o", "../out/a.o", cwd = "src" } }
  ]]

  it("reruns for the headers that the compiler read, whatever their names, and for no other file", function()
    local names = { "plain.h", "a space.h", "hash#.h", "dollar$.h", "colon:.h", "größe.h" }
    local files = { ["src/a.c"] = "", ["src/unused.h"] = "" }
    for _, name in ipairs(names) do
      files["src/" .. name], files["src/a.c"] = "", files["src/a.c"] .. ('#include "%s"\n'):format(name)
    end
    recipes.settle(box, COMPILE, files)
    box:write("src/unused.h", "int unused;")
    assert.equal("", recipes.reruns(box))
    for _, name in ipairs(names) do
      box:write("src/" .. name, "// " .. name)
      assert.equal(("cc: src/%s changed"):format(name), recipes.reruns(box))
    end
    box:write("src/a.c", "")
    assert.equal("cc: src/a.c changed", recipes.reruns(box))
    box:ok "rm src/plain.h"
    assert.equal("", recipes.reruns(box))
    recipes.run(box, { "--clean" })
    assert.is_false(box:exists "out")
  end)

  it("reruns for a header that was edited while the compiler ran", function()
    box:write { ["a.c"] = '#include "a.h"', ["a.h"] = "", ["once"] = "" }
    box:write("r.lua", [[return step "cc" { depfile = "*.d", outputs = "a.o", run = function()
      sh "cc -c -MD a.c; if rm once; then sleep 0.05; echo 'int a;' > a.h; fi"
    end }]])
    recipes.reruns(box)
    assert.equal("cc: a.h changed while it last ran", recipes.reruns(box))
    assert.equal("", recipes.reruns(box))
  end)

  it("trusts no list that is missing, is something else, or names what is not there", function()
    local function with(script)
      box:write("r.lua", ('return step "cc" { depfile = "a.d", run = { "sh", "-c", %q } }'):format(script))
      return recipes.run(box).output
    end
    sandbox.contains(with "true", "it did not make its depfile a.d")
    sandbox.contains(with "echo int a > a.d", 'a.d is no depfile: the line "int a" has no colon')
    with [[printf 'a.o: \\\r\n elsewhere.h\r\n' > a.d]]
    assert.equal("cc: its depfile names elsewhere.h, which does not exist", recipes.reruns(box))
  end)
end)
