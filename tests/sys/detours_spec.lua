-- After a symlink, ".." leads elsewhere than it seems to. Here `link/..` is real/, and every call must agree.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("a path through a symlink and ..", function()
  local box = sandbox.each()

  before_each(function()
    box:write("a.txt", "a")
    box:ok "mkdir -p real/sub && ln -s real/sub link"
  end)

  local function in_step(code)
    return ('return step "s" { run = function() %s end }'):format(code)
  end

  it("takes archives, wheels and copies", function()
    recipes.settle(box, in_step [[
      zip.pack("link/../x.zip", "a.txt")
      wheel.new { name = "a", version = "1" }:write "link/../dist"
      fs.copy { "a.txt", into = "link/../copies" }]])
    assert.same({ "copies/a.txt", "dist/a-1-py3-none-any.whl", "x.zip" }, box:files "real")
  end)

  it("takes the state and the trace", function()
    recipes.settle(box, in_step "", {}, { "--state-dir", "link/../state", "--trace", "link/../trace.json" })
    assert.is_true(box:exists "real/state" and box:exists "real/trace.json")
  end)

  it("takes a download and a clone", function()
    box:ok "git init -q real/up && git -C real/up -c user.name=t -c user.email=t@t commit -q --allow-empty -m 1"
    box:ok "git -C real/up tag v1 && tar cf a.tar a.txt"
    recipes.settle(box, ([[return {
      rule.fetch "f" { url = %q, sha256 = %q, into = "link/../sdk" },
      rule.git "g" { url = "link/../up", commit = "v1", into = "link/../clone" },
    }]]):format("file://" .. box:path "a.tar", box:ok "sha256sum a.tar":sub(1, 64)))
    assert.is_true(box:exists "real/sdk/a.txt" and box:exists "real/clone/.git")
  end)

  it("leads CMake to its sources, its tree and its prefix", function()
    box:write {
      ["real/src/CMakeLists.txt"] = "cmake_minimum_required(VERSION 3.15)\nproject(p NONE)\n"
        .. "install(FILES CMakeLists.txt DESTINATION .)\n",
      ["r.lua"] = 'return rule.cmake "c" { source = "link/../src", build = "link/../b", install = "link/../stage" }',
    }
    recipes.reruns(box)
    assert.is_true(box:exists "real/b/CMakeCache.txt" and box:exists "real/stage/CMakeLists.txt")
  end)

  it("gives a library a debug file of its own", function()
    box:cc("a.so", "int a;", "-g")
    box:cc("real/a.so", "int b;", "-g")
    box:pkgrun { "strip", "--debug-into", "debug", "a.so", "link/../a.so" }
    assert.same({ "a.so.debug", "real/a.so.debug" }, box:files "debug")
  end)

  it("leads from a SHA256SUMS in a linked directory to the files", function()
    recipes.settle(box, in_step 'release.checksums { "a.txt", into = "link" }')
    box:ok "cd link && sha256sum --strict -c SHA256SUMS"
  end)

  it("does not take fs.remove out of the base directory", function()
    box:write { ["../elsewhere/sub/b"] = "", ["r.lua"] = in_step 'fs.remove "out/../sub"' }
    box:ok "ln -s ../elsewhere/sub out"
    sandbox.contains(recipes.run(box).stderr, "a symlink leads from there")
    assert.is_true(box:exists "out/b")
  end)
end)
