-- Runs git on a directory, untraced.
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local program = require "pkgrun.sys.program"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local ENVIRONMENT = {
  -- Inside a git hook these would point every command at the hook's repository.
  GIT_DIR = false,
  GIT_INDEX_FILE = false,
  GIT_WORK_TREE = false,
  -- `git status` must not write, since it may run under -n.
  GIT_OPTIONAL_LOCKS = "0",
  LC_ALL = "C",
}

---@param directory string
---@param arguments table with a `timeout` in seconds for a command that must not wait, not even for a password
---@return pkgrun.Outcome
local function git(directory, arguments)
  local words = table.move(arguments, 1, #arguments, 1, {})
  local environment = tables.merge(ENVIRONMENT, arguments.timeout and { GIT_TERMINAL_PROMPT = "0" })
  return exec.query { "git", "-C", directory, words, env = environment, check = false, timeout = arguments.timeout }
end

---@param directory string
---@param arguments table
---@param outcome pkgrun.Outcome
local function fail(directory, arguments, outcome)
  failure.raise("git %s failed in %s:\n%s", arguments[1], directory, text.trim(outcome.stderr))
end

---@param directory string
---@param arguments table
---@return string? # the output less its last newline, or nil if git failed
function M.try(directory, arguments)
  local outcome = git(directory, arguments)
  return outcome.status == 0 and outcome.stdout:gsub("\n$", "") or nil
end

---@param directory string
---@param arguments table
---@return string # the output less its last newline
function M.run(directory, arguments)
  local outcome = git(directory, arguments)
  if outcome.status ~= 0 then
    fail(directory, arguments, outcome)
  end
  return (outcome.stdout:gsub("\n$", ""))
end

---@param directory string
---@param name string
---@return string? # the value in the clone's own configuration
function M.setting(directory, name)
  return M.try(directory, { "config", "--local", "--get", name })
end

---The commit that is checked out. A repository that git refuses to read, as it does another user's, is an error:
---taking it for an export would give the wheel a wrong version.
---@param directory string
---@return string? # nil without git, a repository or a commit
function M.head(directory)
  if not (program.find "git" and file.stat(directory)) then
    return nil
  end
  local arguments = { "rev-parse", "--verify", "--quiet", "HEAD" }
  local outcome = git(directory, arguments)
  if outcome.status > 1 and not outcome.stderr:find "not a git repository" then
    fail(directory, arguments, outcome)
  end
  return outcome.stdout:match "^%x+"
end

---Whether tracked files are changed, in submodules too. A submodule that is merely at another commit counts
---unless `edits_only`.
---@param directory string
---@param edits_only? boolean
---@return boolean
function M.is_dirty(directory, edits_only)
  local tracked_only = { "--untracked-files=no", "--ignore-submodules=untracked" }
  local status = M.run(directory, { "status", "--porcelain=v2", tracked_only })
  return (edits_only and status:gsub("1 %.M SC%.%.[^\n]*\n?", "") or status) ~= ""
end

return M
