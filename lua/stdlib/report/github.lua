-- GitHub Actions' workflow commands: log groups, and errors that show on the recipe's line.
local path = require "pkgrun.path"
local secrets = require "pkgrun.output.secrets"
local terminal = require "pkgrun.output.terminal"

local M = {}

M.enabled = os.getenv "GITHUB_ACTIONS" == "true"

---Where pkgrun was started, and so where the paths in "FILE:LINE" start.
M.start_dir = path.absolute "."

---@param text string
---@param special string a class of characters
---@return string
local function escape(text, special)
  return (secrets.mask(text):gsub(special, function(character)
    return ("%%%02X"):format(character:byte())
  end))
end

---@param title string
function M.group(title)
  terminal.write(("::group::%s\n"):format(escape(title, "[%%\r\n]")))
end

function M.end_group()
  terminal.write "::endgroup::\n"
end

---Does nothing outside GitHub Actions.
---@param title string
---@param message string
---@param where? string
function M.annotate(title, message, where)
  if not M.enabled then
    return
  end
  local properties = "title=" .. escape(title, "[%%\r\n:,]")
  local file, line = (where or ""):match "^(.*):(%d+)$"
  if file then
    file = path.relative(path.join(M.start_dir, file), os.getenv "GITHUB_WORKSPACE" or M.start_dir)
    properties = ("file=%s,line=%s,%s"):format(escape(file, "[%%\r\n:,]"), line, properties)
  end
  terminal.write(("::error %s::%s\n"):format(properties, escape(message, "[%%\r\n]")))
end

return M
