-- The files below a directory, as a table from each path to its content behind "x" (executable) or "-".
local lfs = require "lfs"

local M = {}

local function walk(root, directory, visit)
  for name in lfs.dir(root .. "/" .. directory) do
    if name ~= "." and name ~= ".." then
      local attributes = lfs.symlinkattributes(root .. "/" .. directory .. name)
      visit(directory .. name, attributes)
      if attributes.mode == "directory" then
        walk(root, directory .. name .. "/", visit)
      end
    end
  end
end

function M.read(root)
  local files = {}
  walk(root, "", function(name, attributes)
    if attributes.mode == "file" then
      local file <close> = assert(io.open(root .. "/" .. name, "rb"))
      files[name] = attributes.permissions:sub(3, 3) .. file:read "a"
    end
  end)
  return files
end

-- The same with directories and inodes, so that a file which is replaced by an equal one differs too.
function M.read_exactly(root)
  local files = M.read(root)
  walk(root, "", function(name, attributes)
    files[name] = ("%d %d %s"):format(attributes.ino, attributes.change, files[name])
  end)
  return files
end

function M.is_state(name)
  return name:find "^%.pkgrun/" ~= nil
end

function M.is_below(name, prefixes)
  for _, prefix in ipairs(prefixes) do
    if name:sub(1, #prefix) == prefix then
      return true
    end
  end
  return false
end

-- The sorted paths, or those that start with one of the prefixes.
function M.names(files, prefixes)
  local names = {}
  for name in pairs(files) do
    if not prefixes or M.is_below(name, prefixes) then
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names
end

-- The sorted paths that are not the same in both.
function M.differences(old, new)
  local different = {}
  for _, files in ipairs { old, new } do
    for name in pairs(files) do
      if old[name] ~= new[name] then
        different[name] = true
      end
    end
  end
  return M.names(different)
end

return M
