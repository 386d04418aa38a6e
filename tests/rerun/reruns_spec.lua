-- Each kind of change reruns the steps that it affects, and no others.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("a step reruns", function()
  local box = sandbox.each()

  local function reruns(arguments)
    return recipes.reruns(box, arguments)
  end

  local function edit(name, old, new)
    local text, count = box:read(name):gsub(old:gsub("%p", "%%%0"), new)
    assert.is_true(count > 0)
    box:write(name, text)
  end

  local PIPELINE = [[
    local count = step "count" {
      inputs = { "src/*.c" },
      outputs = { "build/count" },
      run = { "sh", "-c", "cat src/*.c | wc -l > build/count" },
    }
    return step "pack" { needs = { count }, run = function() fs.write("dist/count", fs.read "build/count") end }
  ]]

  it("for content and the executable bit, but not for a touch", function()
    recipes.settle(box, PIPELINE, { ["src/a.c"] = "a\n" })
    box:ok "touch -d 2001-01-01 src/a.c build/count dist/count"
    assert.equal("", reruns())
    box:write("src/a.c", "a\nb\n")
    assert.equal('count: src/a.c changed; pack: what step "count" made changed', reruns())
    box:ok "chmod +x src/a.c"
    assert.equal("count: src/a.c became executable", reruns())
  end)

  it("for an edit that keeps size and mtime, and stops at an unchanged result", function()
    recipes.settle(box, PIPELINE, { ["src/a.c"] = "a\n" })
    box:ok "cp -p src/a.c old && echo b > src/a.c && touch -r old src/a.c"
    assert.equal("count: src/a.c changed", reruns())
  end)

  it("for a change in any slice of a large wheel, whose plain SHA-256 a recipe still gets", function()
    recipes.settle(box, [[
      return step "sum" { run = function() fs.write("sum", fs.sha256 "large.whl") end }
    ]], { ["large.whl"] = ("a"):rep(5 << 20) })
    for _, offset in ipairs { 0, 2 << 20, (5 << 20) - 1 } do
      box:ok(("printf b | dd of=large.whl bs=1 seek=%d conv=notrunc"):format(offset))
      assert.equal("sum: large.whl changed", reruns())
      assert.equal(box:ok "sha256sum large.whl":sub(1, 64), box:read "sum")
    end
    box:ok "touch large.whl"
    assert.equal("", reruns())
  end)

  it("when an input appears or vanishes", function()
    recipes.settle(box, PIPELINE, { ["src/a.c"] = "a\n" })
    box:write { ["src/b.c"] = "", ["src/notes.txt"] = "" }
    assert.equal("count: src/b.c appeared", reruns())
    box:ok "rm src/b.c"
    assert.equal("count: src/b.c is gone", reruns())
  end)

  it("when its output is damaged or gone", function()
    recipes.settle(box, PIPELINE, { ["src/a.c"] = "a\n" })
    box:write("dist/count", "9\n")
    assert.equal("pack: its output dist/count changed", reruns())
    box:ok "rm -r build"
    assert.equal("count: its output build/count is gone", reruns())
  end)

  it("for a toolchain variable or another program, if it has inputs", function()
    recipes.settle(box, 'return step "s" { inputs = {}, run = { "true" } }')
    assert.equal("", reruns { env = { UNRELATED = "1" } })
    assert.equal("s: the variable CFLAGS changed", reruns { env = { CFLAGS = "-Oprivate" } })
    assert.equal(1, box:run("grep -r Oprivate .pkgrun").status)
    box:ok "mkdir bin && echo '#!/bin/sh' > bin/true && chmod +x bin/true"
    local shadowed = { env = { PATH = box:path "bin" .. ":" .. os.getenv "PATH", CFLAGS = "-Oprivate" } }
    assert.equal("s: the program true changed", reruns(shadowed))
    box:ok "echo : >> bin/true"
    assert.equal("s: bin/true changed", reruns(shadowed))
  end)

  it("every time if it starts a command and has no inputs, or says so", function()
    box:write("r.lua", [[
      local phony = step "phony" { outputs = "made", run = { "sh", "-c", "echo same > made" } }
      local shell = step "shell" { run = function() os.execute "true" end }
      local always = step "always" { always = true, run = function() return 1 end }
      return step "last" { needs = { phony, shell, always }, run = function() fs.read "made" end }
    ]])
    reruns()
    assert.equal("phony: it runs a command and has no inputs; shell: it runs a command and has no inputs; "
      .. "always: it always runs", reruns())
  end)

  it("for what the library was asked: globs, missing files and variables", function()
    recipes.settle(box, [[
      return {
        step "glob" { run = function() return fs.glob { "*.so", optional = true } end },
        step "exists" { run = function() return fs.exists "extra" end },
        step "env" { run = function() return env.get "FLAVOUR" end },
      }
    ]])
    box:write("a.so", "")
    assert.equal("glob: a.so appeared", reruns())
    box:write { ["a.so"] = "other content", extra = "" }
    assert.equal("exists: the presence of extra changed", reruns())
    assert.equal("env: the variable FLAVOUR changed", reruns { env = { FLAVOUR = "x" } })
  end)

  it("for a glob that also reaches into its own directories", function()
    recipes.settle(box, [[
      return step "s" { run = function(ctx)
        fs.write(ctx.tmp .. "/generated.py", "")
        fs.copy { "*.py", path.escape(ctx.tmp) .. "/*.py", into = ctx.out }
        fs.glob(path.escape(ctx.out))
      end }
    ]], { ["a.py"] = "" })
    box:write("b.py", "")
    assert.equal("s: b.py appeared", reruns())
  end)

  it("for what Lua's own library reads and writes", function()
    recipes.settle(box, [[
      return step "s" { run = function()
        local text = io.open("a"):read "a" .. io.lines "b"() .. dofile "c.lua" .. tostring(io.open "missing")
        io.open("unclosed", "w"):write(text, os.getenv "WHO" or "")
      end }
    ]], { a = "a", b = "b", ["c.lua"] = "return 'c'" })
    assert.equal("abcnil", box:read "unclosed")
    for name, text in pairs { a = "A", b = "B", ["c.lua"] = "return 'C'" } do
      box:write(name, text)
      assert.equal(("s: %s changed"):format(name), reruns())
    end
    box:write("missing", "")
    assert.equal("s: missing appeared", reruns())
    box:write("unclosed", "")
    assert.equal("s: its output unclosed changed", reruns())
    assert.equal("s: the variable WHO changed", reruns { env = { WHO = "me" } })
  end)

  it("for what is read through a required io or os, and for a file that os.remove did not find", function()
    recipes.settle(box, [[
      local io, os = require "io", require "os"
      return step "s" { run = function() os.remove "junk" return io.open("a"):read "a" .. (os.getenv "WHO" or "") end }
    ]], { a = "a" })
    box:write("a", "A")
    assert.equal("s: a changed", reruns())
    box:write("junk", "")
    assert.equal("s: junk appeared", reruns())
    assert.equal("s: the variable WHO changed", reruns { env = { WHO = "me" } })
  end)

  it("and warns, if it reads the output of a step that it does not need", function()
    box:write { lib = "old", ["r.lua"] = [[
      local lib = step "lib" { outputs = "lib", run = function() fs.write("lib", "new") end }
      local function read() fs.read "lib" end
      return { step "early" { run = read }, step "late" { needs = lib, run = read } }
    ]] }
    local printed = recipes.run(box, { "-q" }).stderr
    assert.matches('^warning: step "early" reads lib, [^\n]* add "lib" to its needs\n$', printed)
    assert.equal("early: lib changed", reruns())
  end)

  it("for its code, captured values and fields, but not for comments, layout or help", function()
    recipes.settle(box, [[
      local LIMIT <const> = 10
      local names = { first = "x" }
      local function helper(n) return n + 1 end
      return {
        step "f" { help = "one", run = function() return { helper(LIMIT), names.first } end },
        step "c" { inputs = {}, run = { "true", "a" } },
      }
    ]])
    edit("r.lua", "local LIMIT", "-- a comment\nlocal unused, more = 1, 2\n\nlocal LIMIT")
    edit("r.lua", "return { helper", "\n\n return   {\n helper")
    edit("r.lua", '"one"', '"two"')
    assert.equal("", reruns())
    edit("r.lua", "= 10", "= 11")
    assert.equal("f: its code changed", reruns())
    edit("r.lua", "n + 1", "n + 2")
    assert.equal('f: the captured value "helper" changed', reruns())
    edit("r.lua", '"x"', '"y"')
    edit("r.lua", '"a"', '"b"')
    assert.equal('f: the captured value "names" changed; c: its command changed', reruns())
  end)

  it("for a module's code, wherever it is required", function()
    recipes.settle(box, [[
      local top = require "lib.top"
      return {
        step "captured" { run = function() return top.f() end },
        step "again" { run = function() return require("lib.top").version end },
        step "late" { run = function() return require "late" end },
      }
    ]], {
      ["lib/top.lua"] = 'return { f = function() return 1 end, version = fs.read "version" }',
      ["late.lua"] = "return 1",
      version = "1",
    })
    box:ok "sed -i '1i -- a comment' lib/top.lua late.lua"
    assert.equal("", reruns())
    box:write("version", "2")
    assert.equal('captured: the captured value "top" changed; again: the module "lib.top" changed', reruns())
    box:write("late.lua", "return 2")
    assert.equal('late: the module "late" changed', reruns())
  end)

  it("for the result of an indirect need only if it reads it", function()
    recipes.settle(box, [[
      local a = step "a" { run = function() return fs.read "in" end }
      local b = step "b" { needs = a, run = function() end }
      return {
        step "reads" { needs = b, run = function() return a.result end },
        step "ignores" { needs = b, run = function() end },
      }
    ]], { ["in"] = "1" })
    box:write("in", "2")
    assert.equal('a: in changed; b: what step "a" made changed; reads: what step "a" made changed', reruns())
  end)

  it("for a stray file in its out directory, which starts empty", function()
    recipes.settle(box, 'return step "s" { run = function(ctx) fs.write(ctx.out .. "/a", "") return ctx.out end }')
    local out = recipes.steps(box).s.result
    box:write(out .. "/stray", "")
    assert.equal("s: its out directory changed", reruns())
    assert.same({ "a" }, box:files(out))
  end)

  it("for a grafted library, and for one that comes to hide it", function()
    box:cc("system/libdep.so", "int dep(void) { return 1; }", "-Wl,-soname,libdep.so")
    box:cc("pkg/libmain.so", "int dep(void); int f(void) { return dep(); }", "-Lsystem", "-ldep")
    recipes.settle(box, [[
      return rule.wheel "w" {
        name = "w", version = "1", files = { { "pkg" } }, repair = { search = { "near", "system" } },
      }
    ]])
    box:cc("system/libdep.so", "int dep(void) { return 2; }", "-Wl,-soname,libdep.so")
    assert.equal("w: system/libdep.so changed", reruns())
    box:cc("near/libdep.so", "int dep(void) { return 3; }", "-Wl,-soname,libdep.so")
    assert.matches("^w: .*libdep.so.* changed$", reruns())
  end)

  it("in a copy of the project, if its result or a question would lead back to the original", function()
    recipes.settle(box, [[
      return {
        step "returns" { run = function(ctx) return { ctx.out } end },
        step "asks" { run = function() return fs.exists(path.absolute "extra") end },
        step "portable" { run = function(ctx) fs.write(ctx.out .. "/a", fs.read "r.lua") end },
      }
    ]])
    local moved = "it last ran in another directory\n"
    box:ok "mkdir copy && cp -r .pkgrun r.lua copy"
    local printed = box:pkgrun({ "copy/r.lua", "-n" }).stdout
    assert.equal("  stale returns: " .. moved .. "  stale asks: " .. moved, printed)
  end)

  it("under a new pkgrun", function()
    recipes.settle(box, 'return step "s" { run = function() end }')
    local id = require("pkgrun.native.build").id
    box:write("other", (box:read(sandbox.pkgrun .. (sandbox.emulated and ".elf" or "")):gsub(id, id:reverse())))
    box:ok "chmod +x other"
    local emulator = sandbox.emulated and "qemu-" .. sandbox.cross.arch or false
    sandbox.contains(box:ok { emulator, "./other", "r.lua", "-n" }, "s: pkgrun changed")
  end)

  it("after an edit that lands while it runs, even one that is then undone", function()
    box:write { ["in"] = "old\n", ["r.lua"] = [[
      return step "s" { inputs = "in", outputs = "out", run = { "sh", "-c", "echo ready; cat gate; cp in out" } }
    ]] }
    box:ok "touch -d 2001-01-01 in && mkfifo gate"
    local run = recipes.start(box):await "ready"
    box:ok "echo new > in && : > gate"
    assert.equal("exit 0", run:wait())
    box:ok "echo old > in && rm gate && : > gate"
    assert.equal("s: in changed while it last ran", reruns())
    assert.equal("old\n", box:read "out")
  end)

  it("not because of its own doing", function()
    recipes.settle(box, [[
      return step "s" { inputs = { "tree" }, outputs = { "tree/made" }, run = function(ctx)
        fs.remove "stage"
        if not fs.exists "stage/a" then fs.copy { "tree/*", into = "stage" } end
        fs.glob "stage/**"
        fs.replace("config", "@X@", "x")
        fs.write(ctx.tmp .. "/scratch", fs.read "stage/a")
        fs.glob { "*", from = ctx.tmp }
        fs.copy { "config", as = "moved/away" }
        fs.remove "moved"
        exec { "sh", "-c", "ln tree/a linked; touch tree/made" }
      end }
    ]], { ["tree/a"] = "a", config = "@X@" })
  end)

  it("when what it removed comes back, or the directory that it made goes", function()
    recipes.settle(box, 'return step "s" { run = function() fs.remove "*.tmp" fs.mkdir "empty" end }')
    box:write("a.tmp", "")
    assert.equal("s: a.tmp appeared", reruns())
    box:ok "rmdir empty"
    assert.equal("s: the presence of empty changed", reruns())
  end)

  it("after a failure, with -B, and if its record is damaged", function()
    recipes.settle(box, 'return step "s" { run = function() assert(not fs.exists "break") end }')
    assert.equal("s: -B was given", reruns { "-B" })
    box:write("break", "")
    assert.equal(1, recipes.run(box).status)
    box:ok "rm break"
    assert.equal("s: its last run failed", reruns())
    box:ok "truncate -s -2 .pkgrun/r/records/* && echo junk >> .pkgrun/r/digests"
    assert.equal("s: it has not run before", reruns())
  end)

  it("every time if it captures an open file", function()
    box:write("r.lua", 'local f = io.open "r.lua"\nreturn step "s" { run = function() return f:read(1) end }')
    reruns()
    assert.equal('s: the captured value "f" holds an open file, which cannot be compared', reruns())
  end)
end)

describe("variants", function()
  local box = sandbox.each()

  local RECIPE = [[
    local flavour = option("FLAVOUR", "plain")
    option("UNRELATED", false)
    return step "s" { run = function() fs.write(("dist/%s-%s"):format(flavour, fs.read "revision"), flavour) end }
  ]]

  it("collect, stay fresh, and ignore an unrelated option", function()
    recipes.settle(box, RECIPE, { revision = "1" })
    assert.equal("s: the option FLAVOUR changed", recipes.reruns(box, { "-DFLAVOUR=cuda" }))
    for _, define in ipairs { "-DFLAVOUR=plain", "-DFLAVOUR=cuda", "-DUNRELATED" } do
      assert.equal("", recipes.reruns(box, { define }))
    end
    assert.same({ "cuda-1", "plain-1" }, box:files "dist")
  end)

  local KEEPER = [[
    local flavour = option("FLAVOUR", "plain")
    local built = step "built" { run = function(ctx)
      fs.write(ctx.out .. "/lib", flavour .. fs.read "revision")
      fs.write(ctx.out .. "/" .. flavour, "")
    end }
    return step "s" { needs = built, run = function() fs.copy { "*", from = built.out, into = "dist/" .. flavour } end }
  ]]

  it("each get their own out directory back, which -n foresees", function()
    recipes.settle(box, KEEPER, { revision = "1" })
    recipes.reruns(box, { "-DFLAVOUR=cuda" })
    local before = box:files()
    assert.equal("fresh", recipes.steps(box, { "-n" }).s.status)
    assert.same(before, box:files())
    for _, flavour in ipairs { "plain", "cuda", "plain" } do
      assert.equal("", recipes.reruns(box, { "-DFLAVOUR=" .. flavour }))
      assert.equal(flavour .. "1", box:read ".pkgrun/r/out/built/lib")
    end
    box:ok "rm -r .pkgrun/r/out"
    assert.equal("", recipes.reruns(box, { "built", "-DFLAVOUR=cuda" }))
    recipes.reruns(box)
    box:ok "for lib in .pkgrun/r/shelf/built/*/lib; do echo damaged > $lib; done"
    assert.matches("^built: its output .*lib changed$", recipes.reruns(box, { "-DFLAVOUR=cuda" }))
    recipes.run(box, { "--clean", "built" })
    assert.is_false(box:exists ".pkgrun/r/shelf/built")
  end)

  it("keep no out directory that a rerun has replaced, and only so many others", function()
    recipes.settle(box, KEEPER, { revision = "1" })
    recipes.reruns(box, { "-DFLAVOUR=cuda" })
    box:write("revision", "2")
    recipes.reruns(box)
    assert.equal("cuda1", box:ok "cat .pkgrun/r/shelf/built/*/lib")
    for number = 1, 9 do
      recipes.reruns(box, { "built", "-DFLAVOUR=" .. number })
    end
    assert.equal("8\n", box:ok "ls .pkgrun/r/shelf/built | wc -l")
  end)

  it("repeat a command whose effect no output shows, unless it says that it has none", function()
    recipes.settle(box, [[
      local flavour = option("FLAVOUR", "plain")
      return {
        step "configure" { inputs = {}, run = { "sh", "-c", "echo " .. flavour .. " > configured" } },
        step "test" { inputs = {}, outputs = {}, run = { "true", flavour } },
      }
    ]])
    recipes.reruns(box, { "-DFLAVOUR=cuda" })
    assert.equal("configure: it declares no outputs, and has since run with other options", recipes.reruns(box))
    assert.equal("plain\n", box:read "configured")
  end)

  it("replace only their own earlier output, also across a failure, and spare one that was changed", function()
    recipes.settle(box, RECIPE, { revision = "1" })
    recipes.reruns(box, { "-DFLAVOUR=cuda" })
    box:ok "rm revision"
    assert.equal(1, recipes.run(box).status)
    box:write("revision", "2")
    recipes.reruns(box)
    assert.same({ "cuda-1", "plain-2" }, box:files "dist")
    box:write { revision = "3", ["dist/plain-2"] = "signed" }
    recipes.reruns(box)
    assert.same({ "cuda-1", "plain-2", "plain-3" }, box:files "dist")
  end)
end)

describe("--clean and -n", function()
  local box = sandbox.each()

  local RECIPE = [[
    local name = option("NAME", "a")
    local built = step "built" { outputs = "build", run = { "sh", "-c", "mkdir -p build/sub; : > build/sub/made" } }
    return step "s" { needs = built, run = function(ctx)
      fs.write("dist/" .. name, "")
      fs.write("source", fs.read "source" .. "x")
      fs.write(ctx.out .. "/kept", "")
    end }
  ]]

  it("remove what steps made under any options, and nothing else", function()
    box:write { ["r.lua"] = RECIPE, source = "", ["build/mine"] = "" }
    for _, name in ipairs { "a", "b", "c" } do
      recipes.reruns(box, { "-DNAME=" .. name })
    end
    box:write("dist/c", "changed")
    local before = box:files()
    sandbox.contains(recipes.run(box, { "--clean", "-n" }).stdout, "dist/b")
    assert.same(before, box:files())
    sandbox.contains(recipes.run(box, { "--clean" }).stderr, "keeping dist/c")
    assert.same({ ".pkgrun/.gitignore", ".pkgrun/r/lock", "build/mine", "dist/c", "r.lua", "source" }, box:files())
    assert.is_false(box:exists "build/sub")
  end)

  it("keep the user's files that steps edited or moved", function()
    box:write { sed = "a", top = "a", moved = "a", renamed = "a", ["r.lua"] = [[
      local top = fs.read "top"
      return {
        step "sed" { outputs = "sed", run = { "sed", "-i", "s/a/b/", "sed" } },
        step "lua" { run = function(ctx)
          fs.write("top", top .. "b")
          fs.write("written", "")
          fs.write(ctx.tmp .. "/scratch", "")
          sh ": > built"
          fs.move { "moved", "written", "built", path.escape(ctx.tmp) .. "/scratch", into = "stage" }
          os.rename("renamed", "once")
          os.rename("once", "twice")
        end },
      }
    ]] }
    box:ok "touch -d 2001-01-01 moved renamed"
    recipes.reruns(box)
    recipes.run(box, { "--clean" })
    box:ok "rm -r .pkgrun"
    assert.same({ "r.lua", "sed", "stage/moved", "top", "twice" }, box:files())
  end)

  it("clean only the steps that are named", function()
    box:write { ["r.lua"] = RECIPE, source = "" }
    recipes.reruns(box)
    recipes.run(box, { "--clean", "s" })
    assert.same({ true, false }, { box:exists "build/sub/made", box:exists "dist" })
  end)

  it("change nothing before a first run", function()
    box:write("r.lua", RECIPE)
    sandbox.contains(recipes.run(box, { "-n" }).stdout, "built: it has not run before")
    assert.equal("stale", recipes.steps(box, { "-n" }).s.status)
    assert.equal(0, recipes.run(box, { "--clean" }).status)
    assert.equal("r.lua\n", box:ok "ls -A")
  end)
end)
