-- Reads the scripts that `cmake --install` runs, for what must be known before they run below DESTDIR.
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.InstallScript
---@field prefix string the one in force, which the project may have set itself
---@field climb integer the most `..` in one command
---@field has_direct_code boolean whether install(CODE) or install(SCRIPT) may go to the prefix without DESTDIR

-- How CMake's own commands start where they name the prefix, and either add DESTDIR themselves or touch no file.
local GENERATED = {
  "set(CMAKE_INSTALL_PREFIX ", 'string(REGEX REPLACE "/$" ', "list(APPEND CMAKE_ABSOLUTE_DESTINATION_FILES",
  "file(INSTALL ", "file(RPATH_",
}

---A wrong yes costs only time.
---@param command string
---@param prefix string
---@return boolean
local function is_direct(command, prefix)
  if command:find "DESTDIR" then
    return false
  elseif command:lower():find "^execute_process" then
    return not text.ends(command, ' "${file}")') -- CMake's own call of strip
  end
  for _, start in ipairs(GENERATED) do
    if text.starts(command, start) then
      return false
    end
  end
  return command:find "CMAKE_INSTALL_PREFIX}" ~= nil or command:find(prefix, 1, true) ~= nil
end

---@param directory string the build directory
---@return pkgrun.InstallScript
function M.read(directory)
  local names, seen = { path.join(directory, "cmake_install.cmake") }, {}
  local prefix = file.stat(names[1]) and file.read(names[1]):match 'set%(CMAKE_INSTALL_PREFIX "([^\n]*)"%)'
  local script = { prefix = prefix or "/", climb = 0, has_direct_code = false }
  for _, name in ipairs(names) do
    local source = file.stat(name) and file.read(name):gsub("%f[^\n\0][ \t]*#[^\n]*", "") or ""
    for command in source:gmatch "%f[%w_][%w_]+%s*%b()" do
      local included = command:match '^include%("(/[^"]*)"'
      if not included then
        script.climb = math.max(script.climb, select(2, command:gsub("%.%.", "")))
        script.has_direct_code = script.has_direct_code or is_direct(command, script.prefix)
      elseif not seen[included] then
        names[#names + 1], seen[included] = included, true
      end
    end
  end
  return script
end

return M
