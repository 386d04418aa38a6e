-- Finds a program as a shell does, untraced.
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local text = require "pkgrun.base.text"

local M = {}

local getenv = os.getenv

---@param name string searched for, unless it has a slash
---@param search_path? string by default PATH
---@param cwd? string where the program will start, and so where relative paths do
---@return string? # an absolute path; symlinks are kept, since programs go by their own name
function M.find(name, search_path, cwd)
  local directories = name:find "/" and { "" } or text.split(search_path or getenv "PATH" or "/usr/bin:/bin", ":")
  for _, directory in ipairs(directories) do
    local candidate = path.join(cwd or "", directory, name)
    local info = file.stat(candidate)
    if info and info.kind == "file" and info.executable then
      return path.join(path.is_absolute(candidate) and "" or file.cwd(), candidate)
    end
  end
  return nil
end

return M
