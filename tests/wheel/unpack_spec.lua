local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local wheel = require "pkgrun.wheel"

describe("w:unpack", function()
  local box = sandbox.each { enter = true }

  it("gives the tree of the wheel that would be written, whose programs run", function()
    box:cc("far/libfar.so", "int far(void) { return 42; }")
    box:cc("tool", "int far(void); int main(void) { return far(); }", "-Lfar", "-lfar", "-Wl,-rpath," .. box:path "far")
    recipes.settle(box, [[
      return step "sdk" { run = function()
        local w = wheel.new { name = "demo", version = "1" }
        w:add { "tool", into = "demo" }
        w:repair()
        w:set { version = "2" }
        w:unpack "tree"
        return w:write "dist"
      end }]])
    box:ok "unzip -q dist/*.whl -d written && diff -r written tree && rm -r far"
    assert.equal(42, box:run("tree/demo/tool").status)
  end)

  it("writes an opened wheel's members under their new names", function()
    local w = wheel.new { name = "demo", version = "1" }
    w:put("demo/a.py", "a")
    w:put("demo/empty", "")
    w = wheel.open(w:write "dist")
    w:rename("demo/a.py", "demo/b.py")
    assert.equal("tree/demo/b.py", w:unpack("tree")[1])
    assert.equal("a", box:read "tree/demo/b.py")
    box:ok { sandbox.judge "wheel", "unpack", w:write "dist" }
    box:ok "diff -r demo-1 tree"
  end)

  it("gives a split wheel as it was before, with the members of its parts", function()
    local w = wheel.new { name = "demo", version = "1" }
    w:put("demo/a.py", "a")
    w:put(".data/scripts/tool", "#!/bin/sh\n")
    w:unpack "before"
    w:split ".data"
    w:unpack "after"
    box:ok "diff -r before after"
  end)

  it("writes neither over its sources nor through a link", function()
    box:write("demo/a.py", "mine")
    box:ok "mkdir tree elsewhere && ln -s ../elsewhere tree/demo"
    local w = wheel.new { name = "demo", version = "1" }
    w:add "demo"
    sandbox.raises("would overwrite demo/a.py", w.unpack, w, ".")
    sandbox.raises("through the symbolic link tree/demo", w.unpack, w, "tree")
    sandbox.raises("is empty", w.unpack, w, "")
    assert.same({ "demo/a.py", "tree/demo" }, box:files())
  end)
end)
