-- The C library to assume for a binary that names none.
local file = require "pkgrun.native.file"
local host = require "pkgrun.host"
local image = require "pkgrun.elf.image"
local process = require "pkgrun.loader.process"

local M = {}

---That of the machine's own programs. pkgrun's may be the other: the build for musl runs wherever musl is installed.
---@return pkgrun.LibcName
function M.name()
  local shell = host.libc.name == "musl" and file.stat "/bin/sh"
  local facts = shell and image.read(shell)
  return facts and process.libc_of(facts) or host.libc.name
end

return M
