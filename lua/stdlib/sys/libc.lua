-- Tells which C library a machine has, without starting a program.
local file = require "pkgrun.native.file"
local native = require "pkgrun.native.host"

local M = {}

---@class pkgrun.Libc
---@field name "glibc"|"musl"
---@field version? string such as "2.36"

---musl has no call for its version, but its loader holds it as a string, to print when it is run.
---@param loader string
---@return string?
function M.musl_version(loader)
  return file.read(loader):match "%z(1%.%d+%.%d+)[%w._-]*%z"
end

---@return pkgrun.Libc
function M.detect()
  local glibc = native.glibc()
  if glibc then
    return { name = "glibc", version = glibc:match "^%d+%.%d+" }
  end
  local loader = file.find("/lib", "ld-musl-*.so.1")[1]
  return { name = "musl", version = loader and M.musl_version(loader.path) }
end

return M
