-- Messages and reasons that must name the true cause.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("a message", function()
  local box = sandbox.each()

  local function output_of(recipe, arguments)
    box:write("r.lua", recipe)
    return recipes.run(box, arguments).output
  end

  it("starts a run with the options that are set, and their sources", function()
    local output = output_of([[
      option("A", false) option("B", "x", { env = "BEE" }) option("C", "same") secret(option("TOKEN", ""))
      return step "s" { run = function() end }
    ]], { "-DA", "-DC=same", env = { BEE = "y z", TOKEN = "hunter2" } })
    assert.equal(" option A=true (from -D)\n option B='y z' (from $BEE)\n option TOKEN='***' (from $TOKEN)\n",
      output:match "^(.-) +run s")
  end)

  it("says that a bad value came from the environment, when the recipe loads and in a step", function()
    for _, version in ipairs { "v", "function() return v end" } do
      local recipe = ('local v = option("VERSION", "1") return rule.wheel "w" { name = "a", version = %s }')
        :format(version)
      sandbox.contains(output_of(recipe, { "-q", env = { VERSION = "2565/merge" } }),
        '"2565/merge" comes from the environment variable VERSION')
      assert.is_nil(output_of(recipe, { "-DVERSION=2565/merge" }):find "environment")
    end
  end)

  it("names the option that is set now", function()
    recipes.settle(box, [[local kind = option.one_of { CU13_BUILD = "a", NON_CUDA_BUILD = "b" }
      return step "s" { run = function() return kind end }]], {}, { "-DCU13_BUILD=1" })
    assert.equal("s: the option NON_CUDA_BUILD changed", recipes.reruns(box, { "-DNON_CUDA_BUILD=1" }))
  end)

  it("does not say of a step with inputs that it has none", function()
    output_of 'return step "s" { run = { "true" } }'
    assert.equal("s: it runs a command and has no inputs", recipes.reruns(box))
    box:write("r.lua", 'return step "s" { run = { "true" }, inputs = {} }')
    assert.equal('s: its field "inputs" changed', recipes.reruns(box))
  end)

  it("blames the move of a checkout, and not the field that holds a step's directory", function()
    recipes.settle(box, [[local a = step "a" { run = function(ctx) fs.write(ctx.out .. "/a.py", "") end }
      return rule.wheel "w" { needs = a, name = "a", version = "1", files = { { "*", from = a.out } } }]])
    box:ok "cp -a . ../moved"
    sandbox.contains(box:pkgrun({ "r.lua", cwd = "../moved" }).output, "run w: it last ran in another directory\n")
  end)

  it("names a file that a pattern nearly matches", function()
    box:write { ["b/engine.cpython-311-x86_64-linux-gnu.so"] = "", ["b/libasio.so"] = "" }
    for wanted, advice in pairs {
      ["engine.cpython-312-x86_64-linux-gnu.so"] = "there is b/engine.cpython-311-x86_64-linux-gnu.so",
      ["**/engine.cpython-39-*.so"] = "there is b/engine.cpython-311-x86_64-linux-gnu.so",
      ["libaiso.so"] = "there is b/libasio.so",
      ["store.so"] = "set optional = true",
    } do
      local recipe = 'return rule.wheel "w" { name = "a", version = "1", files = { { %q, from = "b" } } }'
      sandbox.contains(output_of(recipe:format(wanted)), advice)
    end
  end)

  it("calls JSON's null by its name", function()
    sandbox.contains(output_of 'return rule.wheel "w" { name = json.decode("[null]")[1] }', "a string, not null")
    sandbox.contains(output_of 'return step "s" { run = function() return { json.null } end }', "holds null")
  end)

  it("warns that check = false does nothing", function()
    for _, recipe in ipairs {
      'return rule.wheel "w" { name = "a", version = "1", files = {}, check = false }',
      'return step "s" { run = function() wheel.new { name = "a", version = "1" }:write("d", { check = false }) end }',
    } do
      assert.matches("warning: check = false does nothing.*check = { needs = false }", output_of(recipe, { "-q" }))
    end
  end)

  it("puts the recipe's own steps and options first in its help", function()
    assert.matches("^Steps:.*Options:.*FAST.*Usage: pkgrun",
      output_of('option("FAST", false) return step "s" {}', { "--help" }))
  end)
end)
