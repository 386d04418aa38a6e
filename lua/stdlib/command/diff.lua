-- pkgrun diff: says how two wheels differ.

local diff = require "pkgrun.wheel.diff"
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

---A readme or a licence is summed up, not shown.
---@param value string
---@return string
local function shown(value)
  local first = value:match "^[^\n]*"
  return text.printable(first) .. (first == value and "" or (" ... (%s)"):format(text.size(#value)))
end

---@param changes pkgrun.FieldChange[]
---@param indent string
local function print_fields(changes, indent)
  for _, change in ipairs(changes) do
    for _, value in ipairs(change.removed) do
      print(("%s- %s: %s"):format(indent, change.field, shown(value)))
    end
    for _, value in ipairs(change.added) do
      print(("%s+ %s: %s"):format(indent, change.field, shown(value)))
    end
  end
end

---@param old integer
---@param new integer
---@return string
local function growth(old, new)
  if old == new then
    return "still " .. text.size(new)
  end
  local change = (new > old and "+" or "-") .. text.size(math.abs(new - old))
  return ("%s -> %s (%s)"):format(text.size(old), text.size(new), change)
end

---@param member pkgrun.MemberChange
---@return string
local function sizes(member)
  local old, new = member.old_size, member.new_size
  local unpacked = text.size(new or old or 0)
  local compressed = text.size(member.new_compressed or member.old_compressed or 0)
  if old and new then
    unpacked, compressed = growth(old, new), growth(member.old_compressed, member.new_compressed)
  end
  return math.max(old or 0, new or 0) < 1000 and unpacked or ("%s; compressed %s"):format(unpacked, compressed)
end

---@param member pkgrun.MemberChange
local function print_member(member)
  local sign = ({ added = "+", removed = "-", changed = "~" })[member.status]
  print(("  %s %s  %s"):format(sign, member.name, member.content == false and "same bytes" or sizes(member)))
  print_fields(member.fields, "      ")
end

---@param result pkgrun.WheelDiff
local function print_report(result)
  if result.same then
    print "The wheels have the same name, metadata and members."
  end
  if result.metadata[1] then
    print "Metadata"
    print_fields(result.metadata, "  ")
  end
  if result.members[1] then
    print "Members"
    for _, member in ipairs(result.members) do
      print_member(member)
    end
    print(("Unpacked: %s"):format(growth(result.old_size, result.new_size)))
  end
  if result.members[1] or result.old_compressed ~= result.new_compressed then
    print(("Compressed: %s"):format(growth(result.old_compressed, result.new_compressed)))
  end
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 2 then
    failure.usage "give two wheels, the old one first"
  end
  local result = diff.compare(wheel.open(operands[1], { lenient = true }), wheel.open(operands[2], { lenient = true }))
  if options.json then
    print(json.encode(result))
  else
    print_report(result)
  end
  return result.same and 0 or 1
end

return {
  summary = "Say how two wheels differ: metadata, members, sizes and dynamic entries",
  usage = "pkgrun diff [--json] OLD NEW",
  example = "pkgrun diff dist/demo-1.0-py3-none-any.whl dist/demo-1.1-py3-none-any.whl",
  flags = {
    { "--json", help = "print the differences as JSON" },
  },
  run = run,
}
