-- A copy of the working tree, for tests that build or install pkgrun itself.
local sandbox = require "support.sandbox"

local M = {}

local COPY = [[cd "$1" && git ls-files -z --cached --others --exclude-standard |
  tar --null --ignore-failed-read -T - -c | tar -x -C "$2"]]

function M.copy(box, directory)
  box:ok { "mkdir", directory }
  box:ok { "sh", "-c", COPY, "sh", sandbox.root, box:path(directory) }
end

-- The same with the objects that are compiled already, so that make has little left to do.
function M.copy_built(box, directory)
  M.copy(box, directory)
  local build = sandbox.cross and sandbox.root .. "/build" or os.getenv "PKGRUN_BUILD"
  if build:find "/build$" then -- the builds below it are instrumented, and would not link
    box:ok { "mkdir", directory .. "/build" }
    box:ok { "cp", "-r", build .. "/src", directory .. "/build" }
  end
end

-- Builds pkgrun's own wheel into wheelhouse/, and leaves no checkout behind.
function M.wheel(box)
  M.copy_built(box, "checkout")
  box:ok { sandbox.pkgrun, "checkout/wheel.lua" }
  box:ok "mv checkout/build/wheel wheelhouse && rm -rf checkout"
  return box:path("wheelhouse/" .. box:files("wheelhouse")[1])
end

function M.commit(box, directory)
  local git = { "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false" }
  box:ok { git, "init", "-q", cwd = directory }
  box:ok { git, "add", "-A", cwd = directory }
  box:ok { git, "commit", "-q", "-m", "test", cwd = directory }
end

return M
