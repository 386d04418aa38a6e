-- What fs.remove and --clean will not touch. Every directory at stake here, the home too, is inside the sandbox.
local removal = require "pkgrun.sys.removal"
local sandbox = require "support.sandbox"

describe("the guards", function()
  local box = sandbox.each()

  local function run(body, ...)
    box:write("project/ci/r.lua", ('return step "s" { run = function() %s end }'):format(body))
    return box:pkgrun { "project/ci/r.lua", "-C", "project/base", { ... }, env = { HOME = box:path "users/me" } }
  end

  before_each(function()
    box:write { ["users/me/letter"] = "", ["project/base/source"] = "" }
  end)

  it("keep fs.remove from the home, the recipe's directory, and whatever holds them", function()
    box:ok "ln -s ../../users project/base/people"
    for name, what in pairs {
      [box:path "users/me"] = "the home directory",
      ["../../users/me/"] = "the home directory",
      ["../../users/*"] = "the home directory",
      ["../../{users,none}"] = "the home directory",
      ["people/me"] = "the home directory",
      ["../ci"] = "the recipe's directory",
      ["../c?/."] = "the recipe's directory",
      [".."] = "the base directory",
      [""] = "an empty path",
    } do
      local result = run(('fs.remove { "source", %q }'):format(name))
      assert.equal(1, result.status)
      sandbox.contains(result.stderr, what)
      assert(box:exists "users/me/letter" and box:exists "project/base/source" and box:exists "project/ci/r.lua", name)
    end
  end)

  -- `expand` only lists what fs.remove would take, so a broken guard costs nothing here.
  it("refuse the root", function()
    for _, name in ipairs { "/", "//", "/.", "/usr/.." } do
      sandbox.raises("the root directory", removal.expand, { name })
    end
  end)

  it("keep --clean to the files that steps made, even when the home is among their directories", function()
    box:ok "rm users/me/letter && mkdir project/base/home"
    local env = { HOME = box:path "project/base/home" }
    box:write("project/base/r.lua", 'return step "s" { outputs = "home", run = { "touch", "home/made" } }')
    assert.equal(0, box:pkgrun({ "project/base/r.lua", env = env }).status)
    assert.equal(0, box:pkgrun({ "project/base/r.lua", "--clean", env = env }).status)
    assert.same({ true, false }, { box:exists "project/base/home", box:exists "project/base/home/made" })
  end)

  it("keep --clean from following an output's directory that has become a symlink", function()
    assert.equal(0, run('fs.write("dist/letter", "")').status)
    box:ok "rm -r project/base/dist && ln -s ../../users/me project/base/dist"
    sandbox.contains(run("", "--clean").stderr, "a symlink puts outside")
    assert.is_true(box:exists "users/me/letter")
  end)

  it("keep --clean from following a symlink in place of the state", function()
    box:write("r.lua", 'return step "s" { run = function() end }')
    box:ok "mkdir .pkgrun && ln -s ../users/me .pkgrun/r"
    sandbox.contains(box:pkgrun({ "r.lua", "--clean" }).stderr, "is a symlink")
    assert.same({ "letter" }, box:files "users/me")
  end)

  it("refuse an empty path after -C or --state-dir", function()
    sandbox.contains(run("", "--clean", "--state-dir", "").stderr, "is empty")
    sandbox.contains(run("", "--clean", "-C", "").stderr, "is empty")
  end)
end)
