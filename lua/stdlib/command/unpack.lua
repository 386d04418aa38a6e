-- pkgrun unpack: verifies a wheel against its RECORD, and extracts it.

local archive = require "pkgrun.zip.archive"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local log = require "pkgrun.log"
local open = require "pkgrun.wheel.open"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

---Every wheel of one version unpacks to the same directory, and `pack` would take what an earlier one left.
---@param before string[]
---@param written string[]
local function warn_of_leftovers(before, written)
  local left = tables.without(before, written)
  if left[1] then
    log.warn("the directory also holds %s that this wheel does not, such as %s", text.count(#left, "file"),
      text.printable(left[1]))
  end
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one wheel"
  end
  -- Names that disagree are let through, since unpacking and packing is how one mends them.
  local w = wheel.open(operands[1], { lenient = true })
  open.refuse(operands[1], w.record_problems)
  for _, problem in ipairs(w.name_problems) do
    log.warn(problem)
  end
  local destination = path.join(options.dir or ".", w.identity.name .. "-" .. w.identity.version)
  local before = fs.glob { "**", from = destination, optional = true }
  warn_of_leftovers(before, archive.extract(w.archive, destination))
  print(destination)
  return 0
end

return {
  summary = "Verify a wheel, and extract it into NAME-VERSION/",
  usage = "pkgrun unpack [-d DIR] WHEEL",
  example = "pkgrun unpack dist/demo-1.0-py3-none-any.whl -d work",
  flags = {
    { "-d", "--dest", key = "dir", value = "DIR", help = "where NAME-VERSION/ goes (default: .)" },
  },
  run = run,
}
