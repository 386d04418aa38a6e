-- Whatever runs, reruns, is killed or is cleaned, no file of the user's is lost.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("a file of the user's", function()
  local box = sandbox.each()

  local function clean()
    local result = recipes.run(box, { "--clean" })
    assert.equal(0, result.status, result.output)
    local left = box:ok "find . -name .pkgrun -prune -o ! -type d ! -name r.lua -printf '%P\\n' | LC_ALL=C sort"
    return (left:gsub("\n$", ""):gsub("\n", " ")), result.stderr
  end

  it("stays the user's when a step overwrites it, by whatever way", function()
    box:write { blind = "0", piped = "0", renamed = "0", removed = "0", taken = "0", ["pkg/self"] = "0" }
    box:write("r.lua", [[
      return step "s" { inputs = "taken", run = function()
        fs.write("blind", "1")
        fs.write("piped", exec.output { "sed", "s/0/1/", "piped" })
        fs.write("new", "1")
        os.rename("new", "renamed")
        fs.remove "removed"
        fs.write("removed", "1")
        sh "rm taken"
        fs.write("taken", "1")
        fs.copy { "pkg", into = "stage" }
        fs.write("made", "")
      end }
    ]])
    box:ok "mkdir stage && ln -s ../pkg stage/pkg"
    recipes.reruns(box)
    recipes.reruns(box, { "-B" })
    assert.equal("blind piped pkg/self removed renamed stage/pkg taken", (clean()))
  end)

  it("is what an output becomes once it is edited, until it is deleted", function()
    box:write("r.lua", [[
      return {
        step "once" { inputs = {}, outputs = "config", run = { "sh", "-c", "test -f config || echo usual > config" } },
        step "grows" { run = function() fs.write("log", (fs.exists "log" and fs.read "log" or "") .. "run\n") end },
        step "again" { run = function() fs.write("replaced", "") fs.write("deleted", "") end },
      }
    ]])
    recipes.reruns(box)
    box:ok "for name in config log replaced deleted; do echo mine >> $name; done"
    recipes.reruns(box)
    box:ok "rm deleted"
    recipes.reruns(box)
    assert.equal("config log replaced", (clean()))
    assert.equal("run\nmine\nrun\n", box:read "log")
  end)

  it("is not reached through a symlink that a command made, or that has taken a directory's place", function()
    box:write { ["src/a"] = "same", ["r.lua"] = [[
      return {
        step "link" { outputs = "linked", run = { "sh", "-c", "mkdir -p linked; ln -sfn ../src linked/src" } },
        step "copy" { run = function() fs.copy { "src/*", into = "copied" } end },
      }
    ]] }
    recipes.reruns(box)
    box:ok "rm -r copied && ln -s src copied"
    assert.equal("copied src/a", (clean()))
  end)

  it("outlasts reruns and --clean wherever a step has moved it", function()
    box:write { a = "a", b = "b", c = "c", d = "d", e = "e", f = "f", ["r.lua"] = [[
      return {
        step "library" { run = function(ctx)
          fs.move { "a", optional = true, into = "stage" }
          fs.move { "b", optional = true, into = ctx.out }
          fs.move { "c", optional = true, into = ctx.tmp }
          fs.write(ctx.out .. "/" .. os.getenv "NAME", "")
        end },
        step "commands" { outputs = "out/*", run = function(ctx)
          sh { 'mkdir -p out; : > out/made; [ ! -e d ] || { mv d out; mv e "$1"; }', ctx.out }
        end },
        step "packs" { inputs = { "f", optional = true }, outputs = "f.gz", run = { "sh", "-c", "gzip -q f; true" } },
      }
    ]] }
    for _, name in ipairs { "first", "second" } do
      recipes.reruns(box, { "-B", env = { NAME = name } })
    end
    assert.same({ "second" }, box:files ".pkgrun/r/out/library")
    assert.equal("f.gz out/d stage/a", (clean()))
    clean()
    assert.equal("bce", box:ok "cd .pkgrun/r/rescued && cat library/1/b library/1/c commands/1/e")
  end)

  it("has been moved if it was copied and removed, put over an output, or taken along with its directory", function()
    box:write { a = "a", ["vendor/.git/HEAD"] = "", ["r.lua"] = [[
      return {
        step "copies" { run = function() fs.copy { "a", optional = true, into = "stage" } fs.remove "a" end },
        step "over" { outputs = "out", run = { "sh", "-c", "mv b out || echo made > out" } },
        step "whole" { run = function(ctx) sh { '[ ! -d vendor ] || mv vendor "$1"', ctx.tmp } end },
      }
    ]] }
    sandbox.contains(recipes.run(box).stderr, "it is now .pkgrun/r/rescued/whole/1/vendor")
    box:write("b", "mine")
    recipes.reruns(box, { "-B" })
    assert.equal("out stage/a", (clean()))
    assert.is_true(box:exists ".pkgrun/r/rescued/whole/1/vendor/.git/HEAD")
  end)

  it("is not overwritten through a symlink that another variant staged", function()
    box:write { ["src/a"] = "mine", ["src/sub/b"] = "mine", ["r.lua"] = [[
      local dev = option("DEV", false)
      return step "s" { run = function()
        if dev then
          fs.symlink("../src/a", "stage/a")
          fs.symlink("../src/sub", "stage/sub")
        else
          fs.write("stage/a", "built")
          fs.write("stage/sub/b", "built")
        end
      end }
    ]] }
    for _, arguments in ipairs { { "-DDEV" }, {}, { "-DDEV" }, { "-B" } } do
      recipes.reruns(box, arguments)
      assert.equal(arguments[1] == "-DDEV" and "minemine" or "builtbuilt", box:ok "cat stage/a stage/sub/b")
    end
    assert.equal("minemine", box:ok "cat src/a src/sub/b")
  end)

  it("includes debug data that was split from the user's library in place", function()
    local source = "int f(void) { return 1; }"
    box:cc("lib/liba.so", source, "-g")
    box:cc("lib/libb.so", source, "-g")
    box:cc("other/libc.so", source, "-g")
    box:cc("copied/libd.so", source, "-g")
    box:write("r.lua", [[
      return step "s" { inputs = {}, run = function(ctx)
        elf.strip("lib", { debug_into = "dbg" })
        elf.strip("other", { debug_into = ctx.out })
        if not fs.exists "made.so" then
          sh "cp copied/* made.so"
        end
        elf.strip("made.so", { debug_into = "dbg" })
        elf.strip(fs.copy { "copied/*", into = "stage" }, { debug_into = "dbg" })
      end }
    ]])
    recipes.reruns(box)
    box:cc("lib/libb.so", source, "-g", "-O2")
    box:ok "mv copied/libd.so copied/libe.so"
    recipes.reruns(box)
    assert.equal("", recipes.reruns(box))
    assert.same({ "lib/liba.so.debug", "lib/libb.so.debug", "made.so.debug", "stage/libe.so.debug" }, box:files "dbg")
    clean()
    assert.same({ "lib/liba.so.debug", "lib/libb.so.debug", "made.so.debug" }, box:files "dbg")
    assert.same({ "other/libc.so.debug" }, box:files ".pkgrun/r/out/s")
  end)

  it("gets a warning when it stays in a staging directory with what a step once wrote", function()
    box:write { ["stage/version"] = "default", ["r.lua"] = [[
      local release = option("RELEASE", false)
      local s = step "s" { run = function() if release then fs.write("stage/version", "1") end end }
      return step "user" { needs = s, run = function() end }
    ]] }
    recipes.reruns(box, { "-DRELEASE" })
    sandbox.contains(recipes.run(box, { "-q" }).stderr, 'step "s" no longer writes stage/version')
    box:write("stage/version", "default")
    assert.equal("", recipes.run(box, { "-q" }).stderr)
  end)

  describe("is told from what a killed step wrote", function()
    local RECIPE = [[
      return step "s" { outputs = "built/*", run = function()
        fs.write("written", "")
        sh "mkdir -p built; : > built/early; sleep 0.3; echo ready; sleep 30; : > built/late"
      end }
    ]]

    for _, case in ipairs { { "TERM", false }, { "KILL", false }, { "KILL", true } } do
      it(("by %s to the %s"):format(case[1], case[2] and "group" or "process"), function()
        box:write("r.lua", RECIPE)
        local run = recipes.start(box):await "ready"
        run:signal(case[1], case[2])
        run:wait()
        box:write("built/late", "mine")
        assert.equal("built/late", (clean()))
      end)
    end
  end)

  it("is safe from a ledger that is torn or damaged", function()
    box:write { mine = "", ["r.lua"] = 'return step "s" { run = function() fs.write("made", "") end }' }
    recipes.reruns(box)
    box:ok [[sed 's/"made"/"mine"/g' .pkgrun/r/ledger > forged && head -c -9 forged >> .pkgrun/r/ledger; rm forged]]
    recipes.reruns(box, { "-B" })
    assert.equal("mine", (clean()))
  end)

  it("is not confused with that of another checkout that shares a state directory", function()
    local recipe = 'return step "s" { run = function() fs.write("made", fs.read "in") end }'
    box:write { ["a/r.lua"] = recipe, ["a/in"] = "a", ["b/r.lua"] = recipe, ["b/in"] = "b", ["b/made"] = "mine" }
    for _, checkout in ipairs { "a", "b" } do
      assert.equal(0, box:pkgrun({ checkout .. "/r.lua", "--state-dir", "state" }).status)
    end
    box:pkgrun { "b/r.lua", "--state-dir", "state", "--clean", "s" }
    box:pkgrun { "a/r.lua", "--state-dir", "state", "--clean", "s" }
    assert.same({ false, true }, { box:exists "a/made", box:exists "b/made" })
  end)
end)
