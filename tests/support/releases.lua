-- The releases in released/commits.txt, each built from git's history into build/released/.
local assert = require "luassert"
local busted = require "busted"
local sandbox = require "support.sandbox"

local M = {}

local SUPPORT = sandbox.root .. "/tests/support/released/"

local Release = {}
Release.__index = Release

-- The sorted paths of the files in one of its directories.
function Release:files(directory)
  local box <close> = sandbox.new()
  local listing = box:ok { "git", "ls-tree", "--name-only", self.commit, directory .. "/", cwd = sandbox.root }
  local names = {}
  for name in listing:gmatch "[^\n]+" do
    names[#names + 1] = name
  end
  assert(#names > 0, ("release %s has no %s"):format(self.version, directory))
  return names
end

-- Declares a test that runs one of its spec files on today's program. It runs in the release's own test host, since it
-- may use modules that have other names now.
function Release:it_passes(spec)
  busted.it("passes its " .. spec, function()
    local box <close> = sandbox.new()
    -- The host is this machine's, and cannot load the modules of another.
    local clean = { "env", "-u", "LUA_PATH", "-u", "LUA_CPATH" }
    local result = box:run {
      sandbox.cross and clean or false,
      self.tree .. "/build/test-lua", box:ok("command -v busted"):match "[^\n]+", "-o", "TAP",
      "--lpath", self.tree .. "/tests/?.lua", "--helper", SUPPORT .. "any_wording.lua", spec,
      cwd = self.tree, env = { PKGRUN_ROOT = self.tree },
    }
    assert(result.status == 0 and result.stdout:find "%f[^\n%z]ok ", result.output)
    for skipped in result.stdout:gmatch "ok %d+ %- # SKIP [^\n]*" do
      print(skipped)
    end
  end)
end

local function is_in_history(commit)
  local box <close> = sandbox.new()
  return box:run({ "git", "cat-file", "-e", commit .. "^{commit}", cwd = sandbox.root }).status == 0
end

local function report_missing(release)
  local problem = ("needs commit %s, which this checkout lacks; clone the whole history"):format(release.commit)
  if os.getenv "CI" then
    busted.it("can be tested", function()
      error("the test " .. problem)
    end)
  else
    busted.pending(problem)
  end
end

-- A describe block for each release. Its body gets the release, whose program is `release.pkgrun`.
function M.describe(title, body)
  for line in io.lines(SUPPORT .. "commits.txt") do
    local version, commit = line:match "^(%S+) (%x+)$"
    local tree = sandbox.root .. "/build/released/" .. commit
    local release = setmetatable({ version = version, commit = commit, tree = tree }, Release)
    release.pkgrun = tree .. "/build/pkgrun"
    busted.describe(title:format(version), function()
      if not is_in_history(commit) then
        return report_missing(release)
      end
      busted.setup(function()
        local box <close> = sandbox.new()
        box:ok { SUPPORT .. "build.sh", commit, tree, cwd = sandbox.root }
      end)
      body(release)
    end)
  end
end

return M
