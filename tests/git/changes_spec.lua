-- After any change to a field of rule.git, the clone must be what a new one would be.
local sandbox = require "support.sandbox"

local contains = sandbox.contains

describe("a change to rule.git #slow", function()
  local box = sandbox.each()
  local env

  before_each(function()
    env = { GIT_CONFIG_GLOBAL = box.outer .. "/gitconfig", GIT_CEILING_DIRECTORIES = box.outer }
    box:write(env.GIT_CONFIG_GLOBAL, '[user]\nname = t\nemail = t@example.invalid\n[protocol "file"]\nallow = always\n'
      .. "[init]\ndefaultBranch = main\n[fetch]\nprune = true\n")
    box:write("wheel.lua", [[
local dep = rule.git "dep" { url = option("URL", "up"), commit = option("PIN", "v1"), into = option("INTO", "dep"),
  submodules = option("SUB", false) }
local list = "cd $0 && grep -r . --exclude=.git --exclude-dir=.git --exclude=.gitmodules | sort; git describe --tags"
return step "use" { needs = { dep }, inputs = {}, outputs = "seen", run = function()
  fs.write("seen", (exec.output { "sh", "-c", list, dep.result, check = false }:gsub("\n", " ")))
end }]])
  end)

  local function git(directory, ...)
    return (box:ok({ "git", "-C", directory, { ... }, env = env }):gsub("\n$", ""))
  end

  local function commit(directory, text, tag)
    box:write(directory .. "/f", text)
    git(directory, "init", "-q")
    git(directory, "add", ".")
    git(directory, "commit", "-qm", text)
    if tag then
      git(directory, "tag", "-f", "-am", tag, tag)
    end
    return git(directory, "rev-parse", "HEAD")
  end

  local function run(status, options)
    local arguments = { "wheel.lua", env = env }
    for option in (options or ""):gmatch "%S+" do
      arguments[#arguments + 1] = { "-D", option }
    end
    local result = box:pkgrun(arguments)
    assert.equal(status, result.status, result.output)
    return result.output
  end

  -- What the next step saw. Nothing may warn, and a second run must have nothing to do.
  local function seen(options)
    local output = run(0, options)
    assert.is_nil(output:find "warning", output)
    output = run(0, options)
    assert.is_nil(output:find " run ", output)
    return box:read "seen"
  end

  local function add_submodule(directory, url, name)
    git(directory, "submodule", "-q", "add", url, name)
  end

  it("takes the tags of a fork, and goes back without a network", function()
    commit("up", "up", "v1")
    git("up", "tag", "only-up")
    commit("fork", "fork", "v1")
    assert.equal("f:up v1", seen())
    git("dep", "tag", "mine")
    assert.equal("f:fork v1", seen "URL=fork")
    assert.equal("mine\nv1", git("dep", "tag"))
    assert.equal(box:path "fork", git("dep", "remote", "get-url", "origin"))
    contains(run(1, "URL=fork PIN=only-up"), 'has no commit or tag "only-up"')
    box:ok "rm -rf up fork"
    assert.equal("f:up v1", seen())
    assert.equal("mine\nonly-up\nv1", git("dep", "tag"))
    commit("up", "back", "v1")
    assert.equal("f:back v1", seen())
  end)

  it("fails for an address that lacks the commit, or that is not there", function()
    commit("up", "1", "v1")
    git(".", "clone", "-q", "up", "fork")
    local second = "PIN=" .. commit("up", "2")
    run(0, second)
    for _ = 1, 2 do
      contains(run(1, "URL=fork " .. second), "has no commit or tag")
    end
    contains(run(1, "URL=typo " .. second), "git fetch failed")
    git("fork", "fetch", "-q", "../up", "main:refs/pull/1/head")
    contains(seen("URL=fork " .. second), "f:2")
  end)

  it("follows a tag that moves, whether it is the pin or not", function()
    commit("up", "1", "v1")
    git("up", "tag", "nightly")
    seen()
    commit("up", "2", "nightly")
    commit("up", "3", "v3")
    assert.equal("f:3 v3", seen "PIN=v3")
    assert.equal("f:2 nightly", seen "PIN=nightly")
    git("up", "checkout", "-q", "--orphan", "rewritten")
    git("up", "branch", "-qD", "main")
    git("up", "tag", "-d", "v3")
    commit("up", "4", "nightly")
    assert.equal("f:4 nightly", seen "PIN=nightly")
    box:write("dep/f", "edited")
    commit("up", "5", "nightly")
    contains(run(1, "PIN=nightly"), "was not moved")
    assert.equal("edited", box:read "dep/f")
  end)

  it("warns of a pin that only the clone has, and of the clone that it leaves", function()
    commit("up", "1", "v1")
    seen()
    contains(run(0, "PIN=" .. commit("dep", "mine")), "is only in dep")
    contains(run(0, "INTO=other"), "earlier clone, dep, is still there")
    assert.equal("mine", box:read "dep/f")
    git("up", "tag", "-d", "v1")
    contains(run(0, "INTO=other"), 'the tag "v1" is only in other')
  end)

  describe("with submodules", function()
    local WITH = "f:up lib/deep/f:deep lib/f:lib v1"

    before_each(function()
      commit("deep", "deep")
      commit("lib", "old")
      add_submodule("lib", "../deep", "deep")
      commit("lib", "lib")
      commit("up", "old")
      add_submodule("up", "../lib", "lib")
      commit("up", "up", "v1")
    end)

    it("turns them on and off, also without a network", function()
      assert.same({ "f:up v1", WITH }, { seen(), seen "SUB=1" })
      git("dep/lib", "branch", "mine")
      box:ok "rm -rf up lib deep"
      assert.same({ "f:up v1", WITH }, { seen(), seen "SUB=1" })
      git("dep/lib", "rev-parse", "--verify", "mine")
      git("dep", "submodule", "-q", "deinit", "-f", "--all")
      assert.equal(WITH, seen "SUB=1")
    end)

    it("keeps local work when they are turned on or off", function()
      seen()
      box:write("dep/f", "edited")
      contains(run(0, "SUB=1"), "local changes on top of")
      box:write("dep/lib/deep/f", "mine")
      contains(run(0), "dep/lib is no longer wanted, but has local changes")
      assert.equal("f:edited lib/deep/f:mine lib/f:lib v1", box:read "seen")
      git("dep/lib/deep", "checkout", "-q", "f")
      run(0, "SUB=1")
      box:write("dep/lib/notes", "mine")
      contains(run(0), "its untracked files stay")
      assert.equal("f:edited lib/notes:mine v1", box:read "seen")
    end)

    it("follows a pin that removes one, or that has plain files in its place", function()
      assert.equal(WITH, seen "SUB=1")
      git("up/lib", "rm", "-q", "deep")
      commit("up/lib", "flat")
      git("up/lib", "push", "-q", "origin", "HEAD:refs/heads/flat")
      commit("up", "2", "v2")
      git("up", "rm", "-q", "lib")
      commit("up", "3", "v3")
      box:write("up/lib/f", "vendored")
      commit("up", "4", "v4")
      assert.equal("f:2 lib/f:flat v2", seen "SUB=1 PIN=v2")
      assert.equal("f:3 v3", seen "SUB=1 PIN=v3")
      assert.equal(WITH, seen "SUB=1")
      assert.equal("f:4 lib/f:vendored v4", seen "SUB=1 PIN=v4")
      assert.equal(WITH, seen "SUB=1")
    end)

    it("finds them beside a fork, and recovers from a commit that was missing", function()
      seen "SUB=1"
      seen()
      box:ok "mkdir forks"
      for _, name in ipairs { "up", "lib", "deep" } do
        git("forks", "clone", "-q", "../" .. name)
      end
      git("forks/up", "submodule", "-q", "update", "--init")
      commit("forks/up/lib", "forked")
      commit("forks/up", "fork", "v1")
      run(1, "SUB=1 URL=forks/up")
      git("forks/up/lib", "push", "-q", box:path "forks/lib", "HEAD:refs/heads/forked")
      assert.equal("f:fork lib/deep/f:deep lib/f:forked v1", seen "SUB=1 URL=forks/up")
    end)

    it("leaves those that someone else has checked out, and moves them with the pin", function()
      seen()
      git("dep", "submodule", "-q", "update", "--init")
      commit("up/lib", "newer")
      git("up/lib", "push", "-q", "origin", "HEAD:refs/heads/newer")
      commit("up", "2", "v2")
      assert.equal("f:2 lib/f:newer v2", seen "PIN=v2")
    end)

    it("takes over a clone that has no record of its address, without a network", function()
      git("up", "rm", "-q", "lib")
      commit("up", "2", "v2")
      git(".", "clone", "-q", "--recursive", "--branch", "v1", "up", "dep")
      git("dep", "checkout", "-q", "v2")
      git("dep", "tag", "mine", "v1")
      box:ok "mv up away"
      for _ = 1, 2 do
        contains(run(0, "SUB=1 PIN=v2 URL=mirror"), "unconfirmed")
      end
      assert.equal("f:2 v2", seen "SUB=1 PIN=v2")
      box:ok "mv away up"
      commit("up", "3", "v3")
      assert.equal("f:3 v3", seen "SUB=1 PIN=v3")
      assert.equal("mine\nv1\nv2\nv3", git("dep", "tag"))
    end)
  end)
end)
