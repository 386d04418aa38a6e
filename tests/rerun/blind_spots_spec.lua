-- What a step depends on in a roundabout way is seen too.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("a step sees", function()
  local box = sandbox.each()

  it("every step's directory in a command, however it is embedded", function()
    recipes.settle(box, [[
      local a = step "a" { run = function(ctx) fs.write(ctx.out .. "/x", fs.read "in") end }
      local b = step "b" { needs = a, run = function() end }
      local first, second = b.out, a.out
      local function user(name, run)
        return step(name) { needs = b, inputs = {}, outputs = {}, run = run }
      end
      return {
        user("second", { "true", first .. ":" .. second }),
        user("variable", { "true", env = { BOTH = first .. " " .. second } }),
        user("relative", { "true", "-I" .. path.relative(second) }),
        user("sibling", { "true", "-I../a/x", cwd = first }),
        user("detour", { "true", first .. "/../a" }),
        user("script", function(ctx)
          fs.write(ctx.tmp .. "/script", "cat " .. second .. "/x")
          exec { "sh", ctx.tmp .. "/script" }
        end),
        user("unrelated", { "true", first }),
      }
    ]], { ["in"] = "1" })
    box:write("in", "2")
    assert.equal("a b second variable relative sibling detour script", (recipes.reruns(box):gsub(": [^;]*;?", "")))
  end)

  it("a program that comes first on PATH, wherever its command starts", function()
    box:write { ["old/tool"] = "#!/bin/sh\n", ["new/other"] = "" }
    box:ok "chmod +x old/tool"
    local settings = { env = { PATH = box:path "new:" .. box:path "old:" .. os.getenv "PATH" } }
    recipes.settle(box, [[
      return {
        step "out" { inputs = {}, run = function(ctx) exec { "tool", cwd = ctx.out } end },
        step "tmp" { inputs = {}, run = function(ctx) exec { "tool", cwd = ctx.tmp } end },
        step "path" { inputs = {}, run = function(ctx)
          exec { "tool", env = { PATH = ctx.tmp .. "/bin:" .. env.get "PATH" } }
        end },
      }
    ]], {}, settings)
    box:ok "cp old/tool new"
    assert.equal("out: the program tool changed; tmp: the program tool changed; path: the program tool changed",
      recipes.reruns(box, settings))
  end)

  it("a module, however it registers", function()
    recipes.settle(box, [[
      local returned = require "returned"
      require "silent"
      require "preloader"
      return {
        step "returned" { run = function() return returned.v end },
        step "silent" { run = function() return require("silent").v end },
        step "registry" { run = function() return package.loaded.silent.v end },
        step "preloaded" { run = function() return require("late").v end },
        step "unrelated" { run = function() end },
      }
    ]], {
      ["returned.lua"] = "local M = { v = 1 } package.loaded[...] = M return M",
      ["silent.lua"] = "package.loaded[...] = { v = 1 }",
      ["preloader.lua"] = "local v = 1 package.preload.late = function() return { v = v } end",
    })
    box:ok "sed -i s/1/2/ returned.lua silent.lua preloader.lua"
    local steps = recipes.steps(box)
    for _, name in ipairs { "returned", "silent", "registry", "preloaded" } do
      assert.equal(2, steps[name].result, name)
    end
    assert.equal("fresh", steps.unrelated.status)
  end)

  it("what a module adds to the library's tables or to the globals", function()
    recipes.settle(box, [[
      require "extras"
      return step "s" { run = function() return ("x"):flavour() .. fs.flavour() .. flavour end }
    ]], { ["extras.lua"] = [[
      function string.flavour() return "a" end
      function fs.flavour() return "b" end
      rawset(_G, "flavour", "c")
    ]] })
    for _, letter in ipairs { "a", "b", "c" } do
      box:ok(("sed -i 's/\"%s\"/\"-\"/' extras.lua"):format(letter))
      assert.matches("^s: what the recipe adds to", recipes.reruns(box))
    end
  end)

  it("that an absolute path ties its output to the checkout", function()
    recipes.settle(box, [[
      local function pack(fill)
        return function(ctx)
          local w = wheel.new { name = ctx.name, version = "1" }
          fill(w, ctx)
          w:write "dist"
        end
      end
      return {
        step "text" { run = function(ctx) fs.write("text", ctx.out) end },
        step "link" { run = function(ctx) fs.symlink(ctx.out, "link") end },
        step "command" { inputs = {}, outputs = "where", run = { "sh", "-c", "pwd > where" } },
        step "name" { run = function() fs.write("name", path.basename(path.absolute ".")) end },
        step "spelt" { run = function() fs.write("spelt", fs.read(fs.text "pointer")) end },
        step "member" { run = pack(function(w, ctx) w:put("a.py", ctx.out) end) },
        step "file" { run = pack(function(w, ctx)
          fs.write(ctx.tmp .. "/a.py", ctx.out)
          w:add { "a.py", from = ctx.tmp }
        end) },
        step "portable" { run = pack(function(w) w:add "r.lua" end) },
        step "sorted" { inputs = "r.lua", outputs = "sorted", run = { "sort", "r.lua", "-o", "sorted" } },
      }
    ]], { pointer = box:path "r.lua" })
    box:ok "cp -a . ../copy && mv ../copy ."
    local function stale()
      return (box:pkgrun({ "copy/r.lua", "-n" }).stdout:gsub("%s*stale (%w+): it last ran in another[^\n]*\n", "%1 "))
    end
    assert.equal("text link command name spelt member file ", stale())
    assert.equal(0, box:pkgrun({ "copy/r.lua" }).status)
    assert.equal("", stale())
  end)

  it("that its own command writes one of its inputs, and says what to do", function()
    box:write { ["src/same"] = "same\n", ["src/dated"] = "", ["r.lua"] = [[
      return {
        step "same" { inputs = "src/s*", run = { "sh", "-c", "sleep 0.02; echo same > src/same" } },
        step "dated" { inputs = "src/d*", run = { "sh", "-c", "date +%N > src/dated" } },
      }
    ]] }
    recipes.reruns(box)
    sandbox.contains(recipes.reruns(box), 'add "!src/same" to its inputs')
    sandbox.contains(recipes.reruns(box), 'add "!src/dated" to its inputs')
  end)
end)
