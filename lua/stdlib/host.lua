-- The machine that pkgrun runs on.
local failure = require "pkgrun.base.failure"
local libc = require "pkgrun.sys.libc"
local native = require "pkgrun.native.host"
local program = require "pkgrun.sys.program"
local schema = require "pkgrun.base.schema"
local trace = require "pkgrun.base.trace"

---@class pkgrun.Host
---@field arch string as wheel tags spell it
---@field libc pkgrun.Libc
---@field manylinux? string the tag of this machine's glibc, such as "manylinux_2_36_x86_64"
---@field cpus integer honours affinity and the cgroup's quota
local M = {}

-- A 32-bit container on a 64-bit kernel still gets the kernel's name from uname.
local NARROW = { x86_64 = "i686", i386 = "i686", aarch64 = "armv7l", armv8l = "armv7l" }

---@return string
local function arch()
  local machine = native.machine()
  return native.bits == 32 and NARROW[machine] or machine
end

---@return string?
local function manylinux()
  local found = libc.detect()
  return found.name == "glibc" and ("manylinux_%s_%s"):format(found.version:gsub("%.", "_"), arch()) or nil
end

local FACTS = { arch = arch, libc = libc.detect, manylinux = manylinux }

local ask = trace.probe("host", function(name)
  return "host." .. name
end, function(name)
  return FACTS[name]()
end)

local which = trace.probe("which", function(name)
  return "the program " .. name
end, program.find)

---The path of a program on PATH.
---@param name string
---@return string?
function M.which(name)
  return which(schema.value("host.which: the name", name, "string"))
end

return setmetatable(failure.public(M), {
  __index = function(_, name)
    -- The number of processors is not traced: it sets how fast a step runs, not what it makes.
    return name == "cpus" and native.cpus() or FACTS[name] and ask(name)
  end,
})
