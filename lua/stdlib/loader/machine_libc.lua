-- The C library to assume for a binary that names none.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local host = require "pkgrun.host"
local image = require "pkgrun.elf.image"
local process = require "pkgrun.loader.process"

local M = {}

---That of the machine's own programs. pkgrun's may be the other: the build for musl runs wherever musl is installed.
---@return pkgrun.LibcName
function M.name()
  local own = host.libc.name
  local is_read, shell = failure.try(function()
    return image.read(content.of_file "/bin/sh")
  end)
  return is_read and shell and process.libc_of(shell) or own
end

return M
