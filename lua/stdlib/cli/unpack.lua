-- pkgrun unpack: verifies a wheel against its RECORD, and extracts it.

local archive = require "pkgrun.zip.archive"
local failure = require "pkgrun.failure"
local log = require "pkgrun.log"
local open = require "pkgrun.wheel.open"
local path = require "pkgrun.path"
local wheel = require "pkgrun.wheel"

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
  archive.extract(w.archive, destination)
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
