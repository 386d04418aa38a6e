-- A step comes from a shared cache exactly when it would be fresh, and brings all that it made.
local checkouts = require "support.checkouts"
local codec = require "pkgrun.cache.codec"
local content = require "pkgrun.sys.content"
local sandbox = require "support.sandbox"

describe("a shared cache", function()
  local box = sandbox.each()

  local function write(checkout, ...)
    return checkouts.run(box, checkout, { "--cache", "cache", "--cache-write", ... })
  end

  local function read(checkout, ...)
    return checkouts.run(box, checkout, { "--cache", "cache", ... })
  end

  local PIPELINE = {
    ["project/src/a.py"] = "a",
    ["project/r.lua"] = [[
      local flavour = option("FLAVOUR", "plain")
      local built = step "built" { inputs = "src", outputs = "build/**", run = { "sh", "-c",
        "mkdir -p build/lib; cp src/* build/lib; echo " .. flavour .. " > build/tool; chmod 750 build/tool; "
        .. "ln -sf tool build/alias; ln -sfn lib build/lib64" } }
      local staged = step "staged" { needs = built, run = function(ctx)
        fs.copy { "build/lib/*", into = ctx.out .. "/pkg" }
        fs.mkdir(ctx.out .. "/empty")
        fs.mkdir "stage/empty"
        fs.write("stage/mood", env.get("MOOD", "calm") .. #fs.glob "src/*")
        return { directory = ctx.out .. "/pkg", [2.5] = 0.1, bytes = "\0\255" }
      end }
      return rule.wheel "w" { needs = staged, name = "a", version = "1", local_version = flavour,
        files = { { "**", from = staged.out }, "stage" } }
    ]],
  }

  it("gives another checkout the same files and results, which are fresh and pkgrun's there", function()
    box:write(PIPELINE)
    assert.equal("built ran, staged ran, w ran", (write "one"))
    local statuses, steps = read "the other"
    assert.equal("built cached, staged cached, w cached", statuses)
    assert.equal(checkouts.listing(box, "one"), checkouts.listing(box, "the other"))
    assert.equal(box:path "the other/.pkgrun/r/out/staged/pkg", steps.staged.result.directory)
    assert.equal("built fresh, staged fresh, w fresh", (checkouts.run(box, "the other", {})))
    box:pkgrun { "the other/r.lua", "--clean" }
    assert.same({ ".pkgrun/.gitignore", ".pkgrun/r/lock", "r.lua", "src/a.py" }, box:files "the other")
  end)

  it("is only read unless --cache-write is given, and not under -B", function()
    box:write(PIPELINE)
    read "one"
    assert.is_false(box:exists "cache")
    write("one", "-B")
    assert.equal("built ran, staged ran, w ran", (read("two", "-B")))
    assert.equal("built cached, staged cached, w cached",
      (checkouts.run(box, "three", { env = { PKGRUN_CACHE = box:path "cache" } })))
    sandbox.contains(box:pkgrun({ "one/r.lua", "--cache-write" }).stderr, "needs a cache")
  end)

  it("keeps every state of the sources and every variant, and clears away the last one's files", function()
    box:write(PIPELINE)
    write "one"
    box:write("one/src/b.py", "b")
    write "one"
    write("one", "-DFLAVOUR=cuda")
    box:write("project/src/b.py", "b")
    assert.equal("built cached, staged cached, w cached", (read("two", "-DFLAVOUR=cuda")))
    box:ok "rm two/src/b.py"
    assert.equal("built cached, staged cached, w cached", (read "two"))
    assert.same({ "a.py" }, box:files "two/build/lib")
  end)

  it("says why it has no entry", function()
    box:write(PIPELINE)
    assert.equal("it has no entry for this step", select(2, write "one").built.cache_miss)
    local function miss(checkout, step, arguments)
      local _, steps, messages = checkouts.run(box, checkout, { "--cache", "cache", arguments, env = arguments.env })
      sandbox.contains(messages, "not in the cache: " .. steps[step].cache_miss)
      return steps[step].cache_miss
    end
    assert.equal("the variable CFLAGS changed", miss("flags", "built", { env = { CFLAGS = "-O3" } }))
    assert.equal("the variable MOOD changed", miss("mood", "staged", { env = { MOOD = "wild" } }))
    assert.equal("its command changed", miss("option", "built", { "-DFLAVOUR=x" }))
    box:write("project/src/a.py", "edited")
    assert.equal("src/a.py changed", miss("edit", "built", {}))
    box:write("project/src/a.py", "a")
    box:write("project/build/tool", "mine")
    sandbox.contains(miss("mine", "built", {}), "would replace build/tool")
  end)

  it("leaves out the steps whose outputs do not show all that they did", function()
    box:write { ["project/source"] = "", ["project/r.lua"] = [[
      return {
        step "refuses" { cache = false, run = function() end },
        step "phony" { outputs = "phony", run = { "touch", "phony" } },
        step "blind" { inputs = {}, run = { "touch", "undeclared" } },
        step "edits" { run = function() fs.write("source", fs.read "source" .. "x") end },
        step "counts" { run = function() fs.write("count", (fs.exists "count" and fs.read "count" or "") .. "x") end },
        step "removes" { run = function() fs.remove "junk" end },
        step "outside" { run = function() fs.write("../outside", "") end },
        step "secret" { run = function() return secret "hunter2" end },
        step "placed" { run = function(ctx) fs.write("placed", ctx.out) end },
        step "tests" { inputs = {}, outputs = {}, run = { "true" } },
      }
    ]] }
    write "one"
    local statuses, steps = read "two"
    assert.equal("tests", statuses:match "(%w+) cached")
    assert.equal("its entry holds the path of another checkout", steps.placed.cache_miss)
    assert.equal(1, box:run("grep -r hunter2 cache").status)
    box:ok "rm -r one"
    assert.equal("cached", select(2, read "one").placed.status)
  end)

  it("has a CMake build that names its inputs, and the wheel with its graft", function()
    box:cc("system/libdep.so", "int dep(void) { return 1; }", "-Wl,-soname,libdep.so")
    box:write {
      ["project/a.c"] = "int dep(void); int f(void) { return dep(); }",
      ["project/CMakeLists.txt"] = ([[cmake_minimum_required(VERSION 3.15)
        project(a C)
        add_library(a SHARED a.c)
        target_link_libraries(a %s)
        install(TARGETS a DESTINATION pkg)]]):format(box:path "system/libdep.so"),
      ["project/r.lua"] = ([[
        local built = rule.cmake "c" { inputs = { "a.c", "CMakeLists.txt" } }
        return rule.wheel "w" { name = "a", version = "1", files = { { "**", from = built } },
          repair = { search = %q } }
      ]]):format(box:path "system"),
    }
    write "one"
    assert.equal("c cached, w cached", (checkouts.run(box, "two", { "--cache", "cache", env = { MAX_JOBS = 1 } })))
    assert.is_false(box:exists "two/build")
    box:cc("system/libdep.so", "int dep(void) { return 2; }", "-Wl,-soname,libdep.so")
    assert.equal("c cached, w ran", (read "three"))
  end)

  it("costs one warning if it is damaged anywhere, and is mended by the next writer", function()
    box:write(PIPELINE)
    write "one"
    box:ok "cp -a cache whole"
    local expected = checkouts.listing(box, "one")
    for number, pattern in ipairs { "ac/*", "cas/*", "cas/" .. content.sha256_text "a" } do
      box:ok "rm -r cache; cp -a whole cache"
      box:ok("for f in cache/" .. pattern .. "; do printf X | dd of=$f conv=notrunc; done")
      local _, _, messages = write("damaged" .. number)
      assert.equal(1, select(2, messages:gsub("warning: ", "")), messages)
      assert.equal(expected, checkouts.listing(box, "damaged" .. number))
      assert.equal("built cached, staged cached, w cached", (read("mended" .. number)))
    end
    box:ok("rm cache/cas/" .. content.sha256_text "a")
    assert.equal("it has dropped a file of the entry", select(2, read "evicted").built.cache_miss)
  end)

  it("may be written by several machines at once", function()
    box:write(PIPELINE)
    box:ok(("for n in 1 2 3 4; do cp -a project c$n; echo $((n %% 2)) > c$n/src/a.py; "
      .. "%s c$n/r.lua -q --cache cache --cache-write & done; wait"):format(sandbox.quote(sandbox.pkgrun)))
    box:write("project/src/a.py", "1\n")
    assert.equal("built cached, staged cached, w cached", (read "reader"))
    assert.equal(checkouts.listing(box, "c1"), checkouts.listing(box, "reader"))
  end)

  it("cannot put a file anywhere but among the step's outputs, or have its data run", function()
    box:write { ["project/.git/config"] = "", ["project/r.lua"] = [[
      return {
        step "command" { inputs = {}, outputs = "out/*", run = { "sh", "-c", "mkdir -p out; echo made > out/a" } },
        step "function" { run = function() fs.write("written", "made") end },
      }
    ]] }
    write "one"
    box:ok "cp -a cache whole"
    local function forge(change)
      box:ok "rm -rf cache two; cp -a whole cache"
      for _, name in ipairs(box:files "cache/ac") do
        local index = codec.decode(box:read("cache/ac/" .. name))
        local entry = codec.decode(box:read("cache/cas/" .. index.entries[1].digest))
        local bytes = change(entry) or codec.encode(entry)
        index.entries[1].digest = content.sha256_text(bytes)
        box:write { ["cache/cas/" .. index.entries[1].digest] = bytes, ["cache/ac/" .. name] = codec.encode(index) }
      end
      local statuses = read "two"
      assert.same({ "cache", "one", "project", "two", "whole" }, { box:ok "ls":match(("(%w+)\n"):rep(5) .. "$") })
      return statuses
    end
    assert.equal("command cached, function cached", forge(function() end))
    for _, name in ipairs { "../escaped", box:path "escaped", ".git/hooks/x", ".pkgrun/r/ledger", "r.lua" } do
      assert.equal("command ran, function ran", forge(function(entry)
        entry.files[1].name = name
      end))
    end
    assert.equal("command ran, function cached", forge(function(entry)
      entry.files[1].name = "undeclared"
    end))
    assert.equal("command ran, function ran", forge(function(entry)
      entry.files[2] = { name = "out/link", link = "../..", is_written = true }
      entry.files[1].name = "out/link/escaped"
    end))
    assert.equal("command ran, function ran", forge(function()
      local text = 'io.open("../escaped", "w")'
      return content.sha256_text(text) .. text
    end))
    assert.equal("command ran, function ran", forge(function(entry)
      entry.record.facts = { { kind = "probe", module = "r", arguments = 7 } }
    end))
  end)
end)
