-- pkgrun split: writes a wheel as several, of which the main one requires the others.

local archive = require "pkgrun.zip.archive"
local check = require "pkgrun.check.check"
local compression = require "pkgrun.cli.compression"
local destination = require "pkgrun.cli.destination"
local failure = require "pkgrun.base.failure"
local library_flags = require "pkgrun.cli.library_flags"
local packing = require "pkgrun.wheel.packing"
local path = require "pkgrun.path"
local stale_tags = require "pkgrun.cli.stale_tags"
local tables = require "pkgrun.base.tables"
local wheel_name = require "pkgrun.metadata.name"

---The calls of `w:split`. Patterns that have one name, or none, make one part.
---@param options table
---@return pkgrun.WheelSplitOptions[]
local function calls_of(options)
  local calls, by_name = {}, {}
  for _, given in ipairs(options.part or {}) do
    local name, patterns = given:match "^([%w._-]+)=(.*)$"
    if not by_name[name or ""] then
      calls[#calls + 1] = { name = name, shared = not options.unshared }
      by_name[name or ""] = calls[#calls]
    end
    table.insert(by_name[name or ""], patterns or given)
  end
  local limit = check.size_limit { max_size = options.max_size, pypi = options.pypi }
  if limit then
    calls[#calls + 1] = { max_size = limit, shared = not options.unshared }
  end
  return calls
end

---@param file string
---@return string
local function normal_name(file)
  return wheel_name.format(wheel_name.parse(path.basename(file)))
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  local calls = calls_of(options)
  if #operands == 0 then
    failure.usage "give a wheel to split"
  elseif not calls[1] then
    failure.usage "say how to split it, with --max-size SIZE or --part NAME=GLOB"
  elseif not options.dir then
    failure.usage "say where the new wheels go, with -w DIR"
  end
  local checks = { strict = options.strict, pypi = options.pypi, max_size = options.max_size }
  local how = {
    level = compression.level(options.level),
    check = tables.merge(library_flags.rules(options), checks),
    upcoming = tables.set(tables.map(operands, normal_name)),
  }
  local printed = {}
  for _, file in ipairs(operands) do
    local w = stale_tags.open(file)
    destination.spare_original(file, w, options.dir, "the main wheel")
    for _, call in ipairs(calls) do
      w:split(call)
    end
    how.upcoming[normal_name(file)] = nil
    for _, written in ipairs(packing.write(w, options.dir, how)) do
      if not printed[written] then
        print(written)
      end
      printed[written] = true
    end
    archive.close(w.archive)
  end
  return 0
end

return {
  summary = "Split wheels by pattern or to a size, without compressing them again",
  usage = "pkgrun split WHEEL... [--max-size SIZE] [--part NAME=GLOB]... [OPTION]... -w DIR",
  example = "pkgrun split dist/demo-1.0-cp312-cp312-linux_x86_64.whl --max-size 100MB -w wheelhouse",
  flags = tables.append({
    { "--max-size", value = "SIZE", help = "make as many parts as it takes, such as for 100MB" },
    { "--part", value = "[NAME=]GLOB", many = true, help = "move these members into the part NAME (PROJECT-libs)" },
    { "--unshared", help = "give the parts the wheel's Python tag, if each Python has other libraries" },
    { "-w", "--wheel-dir", key = "dir", value = "DIR", help = "where the new wheels go" },
    { "-z", "--level", value = "N", help = "the compression level; above 6, every member is compressed again" },
    { "--pypi", help = "check the rules of PyPI, and split to its limit" },
    { "--strict", help = "make the check's warnings errors" },
  }, library_flags.RULES),
  run = run,
}
