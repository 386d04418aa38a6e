-- What can be wrong with a member whatever the wheel's tags are.
local dedupe = require "pkgrun.repair.dedupe"
local image = require "pkgrun.elf.image"
local layout = require "pkgrun.loader.layout"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param link pkgrun.Link
---@param kind string
---@param message string
---@param advice string
---@return pkgrun.Problem
local function warning(link, kind, message, advice)
  return problems.at(link, { kind = kind, warning = true, message = message, advice = advice })
end

---@param entries string[] those that are not relative to $ORIGIN
---@return string
local function describe_rpath(entries)
  local named, faults = tables.without(entries, { "" }), {}
  if named[1] then
    faults[1] = ('the rpath "%s", which is not relative to $ORIGIN'):format(table.concat(named, ":"))
  end
  if #named < #entries then
    faults[#faults + 1] = "an empty entry in its rpath, which means the current directory"
  end
  return "has " .. table.concat(faults, ", and ")
end

---@param link pkgrun.Link
---@return pkgrun.Problem[]
local function warnings_of(link)
  local binary, found = link.binary, {}
  if binary.facts.execstack and binary.role ~= "executable" then
    local advice = "link with -Wl,-z,noexecstack, or patch with execstack = false (pkgrun elf --clear-execstack)"
    found[#found + 1] = warning(link, "execstack", "has an executable stack, which glibc 2.41 will not load", advice)
  elseif binary.facts.execstack then
    found[#found + 1] = warning(link, "execstack", "has an executable stack", "link with -Wl,-z,noexecstack")
  end
  local outside = tables.filter(process.entries(binary.facts), function(entry)
    return not entry:find "^%${?ORIGIN"
  end)
  if #outside > 0 then
    local advice = binary.frozen and "link it without that rpath" or "a repair removes such entries"
    found[#found + 1] = warning(link, "rpath", describe_rpath(outside), advice)
  end
  if layout.data_key(binary.label) == "purelib" then
    found[#found + 1] = warning(link, "purelib", "is a binary among the pure Python files", "move it to platlib")
  end
  return found
end

---The top of the wheel, .data/platlib and .data/purelib are all installed in site-packages.
---@param w pkgrun.Wheel
---@return pkgrun.Problem[]
local function collisions(w)
  local found, first_at = {}, {}
  for _, name in ipairs(w:files { ".data/{platlib,purelib}/**" }) do
    local below = select(2, layout.data_key(name))
    local other = first_at[below] or w:stat(below) and below
    if other and #tables.unique(w:sha256 { name, other }) > 1 then
      local message = ("%s and %s differ, and are installed as the same file"):format(other, name)
      found[#found + 1] = { kind = "collision", member = name, message = message, advice = "leave one of them out" }
    end
    first_at[below] = other or name
  end
  return found
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local w, binaries, links = subject.wheel, subject.binaries, subject.links
  local found = collisions(w)
  for _, binary in ipairs(binaries) do
    for _, fault in ipairs(image.problems(w:content(binary.member))) do
      found[#found + 1] = {
        kind = "layout",
        member = binary.member,
        message = ("%s is damaged: %s"):format(binary.label, fault),
        advice = "start again from the file as the linker wrote it",
      }
    end
    tables.append(found, warnings_of(links[binary]))
  end
  for _, copies in ipairs(dedupe.find(w, binaries)) do
    local first = table.remove(copies, 1)
    local message = ("is also there as %s, which wastes %s"):format(problems.some(tables.pluck(copies, "label")),
      text.size(first.size * #copies))
    found[#found + 1] = warning(links[first], "duplicate", message,
      "repair with dedupe (--dedupe), to ship and load one copy")
  end
  return found
end

return M
