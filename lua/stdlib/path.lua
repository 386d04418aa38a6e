-- Path arithmetic. The disk is asked only for the current directory, and for where `..` leads.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local schema = require "pkgrun.base.schema"

local M = {}

---@param path any
---@return string
local function checked(path)
  return type(path) == "string" and path or schema.value("a path", path, "string")
end

---@param path string
---@return boolean
function M.is_absolute(path)
  return checked(path):sub(1, 1) == "/"
end

---Joins with slashes. An absolute part starts over.
---@param ... string
---@return string
function M.join(...)
  local joined = ""
  for i = 1, select("#", ...) do
    local part = checked((select(i, ...)))
    if joined == "" or joined == "." and part ~= "" or part:sub(1, 1) == "/" then
      joined = part
    elseif part ~= "" then
      joined = joined .. (joined:sub(-1) == "/" and "" or "/") .. part
    end
  end
  return joined
end

---@param path string
---@return string[]
local function normal_parts(path)
  local parts, absolute = {}, M.is_absolute(path)
  for part in path:gmatch "[^/]+" do
    if part == ".." and #parts > 0 and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." and not (part == ".." and absolute) then
      parts[#parts + 1] = part
    end
  end
  return parts
end

---Drops `.`, repeated slashes and a final slash, and resolves `..` without regard to symlinks.
---@param path string
---@return string
function M.normalize(path)
  local joined = table.concat(normal_parts(path), "/")
  if M.is_absolute(path) then
    return "/" .. joined
  end
  return joined == "" and "." or joined
end

---As `normalize`, but the result leads to the same place: `..` after a symlink starts from the link's target.
---@param path string
---@return string
---@internal
function M.tidy(path)
  if not checked(path):find("..", 1, true) then
    return M.normalize(path)
  end
  local reached = M.is_absolute(path) and "/" or "."
  for part in path:gmatch "[^/]+" do
    local target = part == ".." and file.readlink(reached) and file.realpath(reached)
    reached = M.normalize((target or reached) .. "/" .. part)
  end
  return reached
end

---The same place from the root, without `.` or `..`. A symlink stays in it unless `..` follows.
---@param path string
---@return string
function M.absolute(path)
  return M.tidy(M.is_absolute(path) and path or file.cwd() .. "/" .. path)
end

---The way to `path` from the directory `start`, by default the base directory.
---@param path string
---@param start? string
---@return string
function M.relative(path, start)
  local to, from = normal_parts(M.absolute(path)), normal_parts(M.absolute(start or "."))
  local shared = 0
  while from[shared + 1] and from[shared + 1] == to[shared + 1] do
    shared = shared + 1
  end
  return M.normalize(("../"):rep(#from - shared) .. table.concat(to, "/", shared + 1))
end

---Whether `path` is `directory` or lies below it.
---@param path string
---@param directory string
---@return boolean
function M.is_within(path, directory)
  return not (M.relative(path, directory) .. "/"):find "^%.%./"
end

---@param path string
---@return string # "a/b" for "a/b/c", and "." for "c"
function M.dirname(path)
  local parent = checked(path):match "^(.*[^/])/+[^/]+/*$"
  return parent or (M.is_absolute(path) and "/" or ".")
end

---@param path string
---@return string # "c.so" for "a/b/c.so"
function M.basename(path)
  return checked(path):match "^.*/([^/]+)/*$" or path:match "^[^/]*"
end

---@param path string
---@return string # ".gz" for "a.tar.gz", and "" for ".profile"
function M.extension(path)
  return M.basename(path):match "^.+(%.[^.]+)$" or ""
end

---@param path string
---@return string # the last name without its extension
function M.stem(path)
  return M.basename(path):sub(1, -#M.extension(path) - 1)
end

---The pattern that matches exactly this path.
---@param path string
---@return string
function M.escape(path)
  return (checked(path):gsub("[\\*?%[%]{},]", "\\%0"):gsub("^!", "\\!"))
end

return failure.public(M)
