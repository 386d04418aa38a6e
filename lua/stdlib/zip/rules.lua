-- What an archive may hold, whether it is read or written: the rules for names, and the limits.
local failure = require "pkgrun.failure"
local text = require "pkgrun.text"

local M = {}

M.MAX_MEMBERS = 1000000

local MAX_UNPACKED_SIZE = 200 * 1000 * 1000 * 1000
local MAX_NAME_LENGTH = 4096

---Why a name is unsafe or ambiguous as a path below some directory.
---@param name string
---@return string?
function M.fault_of(name)
  if not name:find "^[^\0-\31\127\\]*$" then
    return name:find "\\" and "has a backslash in its name; names are separated by /"
      or "has a control character in its name"
  elseif name:find "^/" or name:find "^%a:/" then
    return "has an absolute name"
  elseif #name > MAX_NAME_LENGTH then
    return ("has a name of %d bytes; the limit is %d"):format(#name, MAX_NAME_LENGTH)
  elseif not utf8.len(name) then
    return "has a name that is not UTF-8"
  end
  local framed = "/" .. name .. "/"
  if framed:find("/../", 1, true) then
    return 'has ".." in its name'
  elseif framed:find("//", 1, true) or framed:find("/./", 1, true) then
    return 'has an empty or "." part in its name'
  end
  return nil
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

---Visits the directories that the members lie in, at any depth, some more than once. To remember them all would
---take memory by the square of a name's length.
---@param members { name: string }[]
---@param visit fun(directory: string)
function M.each_directory(members, visit)
  local done = {}
  for _, member in ipairs(members) do
    local own = member.name:match "^(.*)/"
    local directory = own
    while directory and not done[directory] do
      visit(directory)
      done[own], directory = true, directory:match "^(.*)/"
    end
  end
end

---Refuses a list of files that could not be unpacked safely and in one way only, or that is past a limit.
---@param archive string for messages
---@param members { name: string, size: integer }[]
function M.check_members(archive, members)
  if #members > M.MAX_MEMBERS then
    failure.raise("%s has %d members; the limit is %d", archive, #members, M.MAX_MEMBERS)
  end
  local seen, room = {}, MAX_UNPACKED_SIZE
  for _, member in ipairs(members) do
    M.check_name(archive, member.name)
    if seen[member.name] then
      M.refuse(archive, member.name, "appears twice")
    elseif member.size > room then
      M.refuse(archive, member.name, "takes the unpacked size over the limit of " .. text.size(MAX_UNPACKED_SIZE))
    end
    seen[member.name], room = true, room - member.size
  end
  M.each_directory(members, function(directory)
    if seen[directory] then
      M.refuse(archive, directory, "is both a file and a directory")
    end
  end)
end

return M
