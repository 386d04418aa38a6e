-- The commands that a project has added to its build, as a build.ninja or CMake's Makefiles have them.
local file = require "pkgrun.native.file"
local names = require "pkgrun.frontend.names"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local COMMAND_VARIABLES = tables.set { "COMMAND", "PRE_LINK", "POST_BUILD" }
local SCRIPT_EXTENSIONS = tables.set { ".py", ".sh", ".cmake" }
local GIT = "%f[%w][Gg][Ii][Tt]%f[%W]"

---@class pkgrun.CustomCommand
---@field words string
---@field named string[] the files and directories that its words may stand for
---@field outputs string[] absolute

---@param heading string the first line of a rule
---@param directory string where the build tool runs
---@return string[]
local function outputs_of(heading, directory)
  local targets = heading:gsub("^build ", ""):gsub("[$\\] ", "\0"):match "^[^:|]*"
  return tables.map(text.matches(targets, "%S+"), function(target)
    return path.tidy(path.join(directory, (target:gsub("\0", " "))))
  end)
end

---@param lines string
---@param project string absolute
---@param directory string where the build tool runs
---@return pkgrun.CustomCommand
local function parse(lines, project, directory)
  -- The project's own path may have spaces. Where a command starts, or looks for headers, says nothing.
  local words = (" " .. lines):gsub(project:gsub("%p", "%%%0"), "\0"):gsub("%scd %S+", " "):gsub("%s%-I ?%S+", " ")
  local named = {}
  for _, word in ipairs(tables.unique(text.matches(words, "[^%s\"'=;,]*[/.][^%s\"'=;,]*"))) do
    word = word:gsub("^.*\0/?", "")
    tables.append(named, { names.of(path.join(project, word)), names.of(path.join(directory, word)) })
  end
  return { words = words, named = named, outputs = {} }
end

---@param rules string the path of a build.ninja or a build.make
---@param project string absolute
---@return pkgrun.CustomCommand[]
local function read_rules(rules, project)
  local commands, heading, directory = {}, "", path.dirname(rules)
  while text.ends(rules, ".make") and directory ~= "/" and not file.stat(directory .. "/CMakeCache.txt") do
    directory = path.dirname(directory)
  end
  for line in file.read(rules):gmatch "[^\n]+" do
    local variable, value = line:match "^ +([%u_]+) = (.*)"
    local lines = COMMAND_VARIABLES[variable] and value:gsub("%$([ :$])", "%1") or line:match "^\t(.*)"
    if lines then
      local command = parse(lines, project, directory)
      command.outputs = outputs_of(heading, directory)
      commands[#commands + 1] = command
    elseif line:find "^%S" then
      heading = line
    end
  end
  return commands
end

---@param files pkgrun.Match[] of a build directory
---@param project string
---@return pkgrun.CustomCommand[]
function M.read(files, project)
  local commands = {}
  for _, match in ipairs(files) do
    if text.ends(match.path, "/build.ninja") or text.ends(match.path, "/build.make") then
      tables.append(commands, read_rules(match.path, path.absolute(project)))
    end
  end
  return commands
end

---@param command pkgrun.CustomCommand
---@return string # its words, and the scripts that it names
local function full_text(command)
  local texts = { command.words }
  for _, name in ipairs(command.named) do
    if SCRIPT_EXTENSIONS[path.extension(name)] and (file.stat(name) or {}).kind == "file" then
      texts[#texts + 1] = file.read(name)
    end
  end
  return table.concat(texts, " ")
end

---@param command pkgrun.CustomCommand
---@return boolean # whether it speaks of git, or makes a file with a version
function M.may_ask_git(command)
  local products = table.concat(tables.map(command.outputs, path.basename), " ")
  return full_text(command):find(GIT) ~= nil or products:lower():find "version" ~= nil
end

---@param command pkgrun.CustomCommand
---@return boolean # whether it speaks of a dirty checkout, as `git describe --dirty` does
function M.may_ask_for_edits(command)
  return full_text(command):lower():find "dirty" ~= nil
end

return M
