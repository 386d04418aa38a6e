local sandbox = require "support.sandbox"

describe("git #slow", function()
  local box = sandbox.each()
  local env

  before_each(function()
    env = { GIT_CONFIG_GLOBAL = box.outer .. "/gitconfig", GIT_CEILING_DIRECTORIES = box.outer }
    box:write(env.GIT_CONFIG_GLOBAL, '[user]\nname = t\nemail = t@example.invalid\n[protocol "file"]\nallow = always\n'
      .. "[init]\ndefaultBranch = main\n")
  end)

  local function git(directory, ...)
    return (box:ok({ "git", "-C", directory, { ... }, env = env }):gsub("\n$", ""))
  end

  local function commit(directory, name, text)
    box:write(directory .. "/" .. name, text)
    git(directory, "init", "-q")
    git(directory, "add", ".")
    git(directory, "commit", "-qm", name)
    return git(directory, "rev-parse", "HEAD")
  end

  local function run(status, recipe, ...)
    box:write("wheel.lua", recipe)
    local result = box:pkgrun { "wheel.lua", { ... }, env = env }
    assert.equal(status, result.status, result.output)
    return result.output
  end

  local function pin(status, revision, ...)
    return run(status, ('return rule.git "dep" { url = "up stream", commit = %q, into = "dep", submodules = true }')
      :format(revision), ...)
  end

  it("reports the revision and dirtiness, and reruns a step when they change", function()
    local recipe = [[return step "v" { run = function()
      fs.write("v", ("%s %s"):format(git.revision "r", git.is_dirty "r"))
    end }]]
    box:write("r/a", "")
    run(0, recipe)
    assert.equal("nil nil", box:read "v")
    local first = commit("r", "a", "1")
    run(0, recipe)
    assert.equal(first .. " false", box:read "v")
    box:write("r/untracked", "")
    sandbox.contains(run(0, recipe, "--json"), '"fresh"')
    box:write("r/a", "2")
    sandbox.contains(run(0, recipe), "the git dirtiness of r")
    assert.equal(first .. " true", box:read "v")
  end)

  it("describes a commit, gives its time and lists its files", function()
    commit("r", "é b", "1")
    git("r", "tag", "v1")
    local second = commit("r", "sub/c", "2")
    local output = run(0, [[
      log.info("[%s|%d|%s]", git.describe "r", git.timestamp "r", table.concat(git.files "r", ","))
      return step "x" {}]])
    local time = git("r", "log", "-1", "--format=%ct")
    sandbox.contains(output, ("[v1-1-g%s|%s|sub/c,é b]"):format(second:sub(1, 7), time))
  end)

  it("clones at a pin, follows the pin, and needs the remote only for a commit that it lacks", function()
    local first, second = commit("up stream", "a", "1"), commit("up stream", "a", "2")
    pin(0, first:sub(1, 7))
    assert.equal("1", box:read "dep/a")
    box:write("dep/build/product", "kept")
    sandbox.contains(pin(0, first:sub(1, 7), "--json"), '"fresh"')
    git("dep", "checkout", "-q", second)
    pin(0, first:sub(1, 7))
    assert.equal("1", box:read "dep/a")
    commit("up stream", "a", "3")
    git("up stream", "tag", "v3")
    pin(0, "v3")
    assert.equal("3", box:read "dep/a")
    box:ok { "rm", "-rf", "up stream" }
    pin(0, second)
    assert.equal("2", box:read "dep/a")
    assert.equal("kept", box:read "dep/build/product")
  end)

  it("spares local edits and commits, and will not pass them off as another pin", function()
    local first, second = commit("up stream", "a", "1"), commit("up stream", "b", "2")
    pin(0, first)
    box:write("dep/a", "edited")
    sandbox.contains(pin(0, first), "local changes on top of")
    sandbox.contains(pin(1, second), "was not moved")
    local own = commit("dep", "a", "committed")
    sandbox.contains(pin(0, first), "local changes on top of")
    sandbox.contains(pin(1, second), "was not moved")
    assert.equal(own, git("dep", "rev-parse", "HEAD"))
    assert.equal("committed", box:read "dep/a")
  end)

  it("reruns the steps that need it for another pin, and for each edit", function()
    local function reads(revision)
      run(0, ([[local dep = rule.git "dep" { url = "up stream", commit = %q, into = "dep" }
return step "use" { needs = { dep }, inputs = {}, run = { "cp", "dep/a", "seen" } }]]):format(revision))
      return box:read "seen"
    end
    local first, second = commit("up stream", "a", "1"), commit("up stream", "a", "2")
    assert.same({ "1", "2" }, { reads(first), reads(second) })
    box:ok "touch -d 2001-02-03 dep/a"
    assert.is_nil(box:pkgrun({ "wheel.lua", "--json", env = env }).stdout:find '"ran"')
    for _, edit in ipairs { "3", "4" } do
      box:write("dep/a", edit)
      assert.equal(edit, reads(second))
    end
  end)

  it("does not overwrite an ignored file that the next pin tracks", function()
    pin(0, commit("up stream", ".gitignore", "config"))
    box:write { ["dep/config"] = "mine", ["up stream/config"] = "theirs" }
    sandbox.contains(pin(1, commit("up stream", ".gitignore", "")), "would be overwritten")
    assert.equal("mine", box:read "dep/config")
  end)

  it("leaves nothing for a bad pin, and does not touch a directory that is no clone", function()
    local first = commit("up stream", "a", "1")
    sandbox.contains(pin(1, "abcdef0"), 'has no commit or tag "abcdef0"')
    sandbox.contains(pin(1, "main"), 'has no commit or tag "main"')
    sandbox.contains(pin(1, "--force"), "is not a commit hash or a tag")
    assert.is_false(box:exists "dep" or box:exists ".dep.partial")
    box:write("dep/mine", "")
    sandbox.contains(pin(1, first), "is not a git clone")
    assert.same({ "mine" }, box:files "dep")
  end)

  it("checks out submodules, and says so when an export lacks them", function()
    commit("inner", "i", "1")
    commit("up stream", "a", "1")
    git("up stream", "submodule", "-q", "add", box:path "inner", "third party/inner")
    local pinned = commit("up stream", "a", "2")
    pin(0, pinned)
    assert.equal("1", box:read "dep/third party/inner/i")
    commit("dep/third party/inner", "i", "my work")
    sandbox.contains(pin(0, pinned), "local changes on top of")
    assert.equal("my work", box:read "dep/third party/inner/i")

    local recipe = 'return step "s" { run = function() fs.write("list", git.submodules("plain")[1]) end }'
    git(".", "clone", "-q", "up stream", "plain")
    git("plain", "config", "--file", ".gitmodules", "submodule.gone.path", "removed/long/ago")
    run(0, recipe)
    assert.equal("1", box:read(box:read "list" .. "/i"))
    box:ok "rm -rf plain/.git plain/third*"
    sandbox.contains(run(1, recipe), "the submodule plain/third party/inner is empty")
  end)

  describe("with a .gitmodules from another system", function()
    local LIST = 'return step "s" { run = function() fs.write("list", table.concat(git.submodules(%q))) end }'

    local function upstream(start, ending)
      commit("inner", "i", "1")
      commit("up stream", "a", "1")
      git("up stream", "submodule", "-q", "add", box:path "inner", "inner")
      local pinned = commit("up stream", ".gitmodules", start .. box:read "up stream/.gitmodules":gsub("\n", ending))
      git(".", "clone", "-q", "up stream", "plain")
      return pinned
    end

    it("takes CRLF and a byte-order mark", function()
      pin(0, upstream("\u{FEFF}", "\r\n"))
      run(0, LIST:format "plain")
      assert.same({ "plain/inner", "1", "1" }, { box:read "list", box:read "plain/inner/i", box:read "dep/inner/i" })
    end)

    it("lists the submodules despite CR, and says why git cannot check them out", function()
      sandbox.contains(pin(1, upstream("", "\r")), "ends its lines with CR alone")
      sandbox.contains(run(1, LIST:format "plain"), "plain/.gitmodules ends its lines with CR alone")
      run(0, LIST:format "up stream")
      assert.equal("up stream/inner", box:read "list")
    end)
  end)
end)
