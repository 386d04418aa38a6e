-- Calls the hooks of a PEP 517 backend through hook.py, and passes its warnings on. Untraced.
local context = require "pkgrun.base.context"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local json = require "pkgrun.json"
local log = require "pkgrun.log"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local PYTHON_FILES = { "hook", "objects", "observer" }

local MOST_WARNINGS, LONGEST_WARNING = 10, 400
-- The first is pkgrun's own doing. The others say that MANIFEST.in excludes what is not there.
local IDLE_WARNINGS = { "byte%-compiling is disabled", "no previously%-included", "^no directories found matching" }

---@class pkgrun.HookCall
---@field python string
---@field project string
---@field variables table
---@field temporary string a directory
---@field request table what hook.py reads

---@param call pkgrun.HookCall
---@param hook string
---@return string output empty if it was shown as it came
function M.call(call, hook)
  for _, name in ipairs(PYTHON_FILES) do
    file.write(("%s/%s.py"):format(call.temporary, name), (require("pkgrun.frontend." .. name)))
  end
  local request = call.temporary .. "/request.json"
  file.write(request, json.encode(tables.merge(call.request, { hook = hook })))
  local command = { call.python, call.temporary .. "/hook.py", request, cwd = call.project, env = call.variables }
  command.check = false
  local _ <close> = context.enter { recorder = {} }
  local outcome = log.is_shown "debug" and { status = exec(command), stderr = "" } or exec.query(command)
  local output = text.trim(outcome.stderr)
  if output ~= "" then
    log.debug(output)
  end
  if outcome.status ~= 0 then
    failure.raise("the build backend of %s, %s, failed with status %d%s", call.project, call.request.backend,
      outcome.status, output ~= "" and ":\n" .. output or "")
  end
  return output
end

---@param output string
---@return string[] # those of setuptools, CMake, Meson and the like, and then those of compilers
local function warnings_in(output)
  local own, compilers = {}, {}
  output = "\n" .. output:gsub("\27%[[%d;]*[mK]", "") .. "\n"
  for heading, body in output:gmatch "\n(CMake[%a ]* Warning[^\n]*)\n(.-)\n%f[%S\0]" do
    own[#own + 1] = heading .. " " .. body
  end
  for line in output:gmatch "[^\n]+" do
    local message = line:match "^[Ww][Aa][Rr][Nn][Ii][Nn][Gg]:?%s+(.*)" or line:match "^%S+ %- WARNING %- (.*)"
    if message or line:find "^%S*:? WARNING:? " then
      own[#own + 1] = message or line
    elseif line:find "^%S.*: warning[: ]" then
      compilers[#compilers + 1] = line
    end
  end
  return tables.append(own, compilers)
end

---setuptools draws a frame around its warnings.
---@param warning string
---@return string
local function one_line(warning)
  local line = text.trim((warning:gsub("%*%*%*+", ""):gsub("!!", ""):gsub("%s+", " ")))
  return #line > LONGEST_WARNING and text.head(line, LONGEST_WARNING) .. "..." or line
end

---@param raised string[] Python's own warnings
---@param output string
function M.warn(raised, output)
  local warnings = tables.unique(tables.map(tables.append({}, raised, warnings_in(output)), one_line))
  for _, idle in ipairs(IDLE_WARNINGS) do
    warnings = tables.filter(warnings, function(warning)
      return not warning:find(idle)
    end)
  end
  for i = 1, math.min(#warnings, MOST_WARNINGS) do
    log.warn("the build backend says: %s", text.printable(warnings[i]))
  end
  if #warnings > MOST_WARNINGS then
    log.warn("the step's log has %d more of the backend's warnings", #warnings - MOST_WARNINGS)
  end
end

return M
