-- A stamp is what the system says of a file that changes whenever its contents do: "SIZE:MTIME:CTIME:INODE".
local file = require "pkgrun.native.file"

local M = {}

---@class pkgrun.Stamp
---@field size integer
---@field modified integer in nanoseconds
---@field changed integer the same for any change, also of its name or mode; no program can set it
---@field inode string

---@param stamp string
---@return pkgrun.Stamp
function M.parse(stamp)
  local size, modified, changed, inode = stamp:match "^(%d+):(%-?%d+):(%-?%d+):(%d+)$"
  return { size = tonumber(size), modified = tonumber(modified), changed = tonumber(changed), inode = inode }
end

---The present time as the file system gives it to files, which may lag behind the machine's clock.
---@param directory string on that file system
---@return integer # in nanoseconds
function M.now(directory)
  local mark = file.mkdtemp(directory .. "/clock-")
  local info = file.stat(mark)
  file.rmdir(mark)
  return M.parse(info.stamp).changed
end

return M
