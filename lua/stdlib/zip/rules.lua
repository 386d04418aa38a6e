-- What an archive may hold, whether it is read or written: the rules for names, and the limits.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.zip"
local text = require "pkgrun.base.text"

local M = {}

M.MAX_MEMBERS = 1000000

local MAX_UNPACKED_SIZE = 200 * 1000 * 1000 * 1000
local MAX_NAME_LENGTH = 4096

---Why a name is unsafe or ambiguous as a path below some directory.
---@param name string
---@return string?
function M.fault_of(name)
  return native.name_fault(name)
    or #name > MAX_NAME_LENGTH and ("has a name of %d bytes; the limit is %d"):format(#name, MAX_NAME_LENGTH)
    or not utf8.len(name) and "has a name that is not UTF-8"
    or nil
end

---@param archive string
---@param name string
---@param fault string
function M.refuse(archive, name, fault)
  local shown = #name > 300 and name:sub(1, 300) .. "..." or name
  failure.raise('%s: member "%s" %s', archive, text.printable(shown), fault)
end

---@param archive string
---@param name string
function M.check_name(archive, name)
  local fault = M.fault_of(name)
  if fault then
    M.refuse(archive, name, fault)
  end
end

---Refuses a list of files that could not be unpacked safely and in one way only, or that is past a limit.
---@param archive string for messages
---@param members { name: string }[]
---@param size_of fun(member: any): integer
function M.check_members(archive, members, size_of)
  if #members > M.MAX_MEMBERS then
    failure.raise("%s has %d members; the limit is %d", archive, #members, M.MAX_MEMBERS)
  end
  local names, room = {}, MAX_UNPACKED_SIZE
  for index, member in ipairs(members) do
    local name, size = member.name, size_of(member)
    local fault = M.fault_of(name)
      or size > room and "takes the unpacked size over the limit of " .. text.size(MAX_UNPACKED_SIZE)
    if fault then
      M.refuse(archive, name, fault)
    end
    names[index], room = name, room - size
  end
  local name, fault = native.find_clash(names)
  if name then
    M.refuse(archive, name, fault)
  end
end

return M
