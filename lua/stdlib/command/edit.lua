-- pkgrun edit: writes a copy of a wheel with another name or version, or a smaller one.

local compression = require "pkgrun.cli.compression"
local destination = require "pkgrun.cli.destination"
local failure = require "pkgrun.base.failure"
local stale_tags = require "pkgrun.cli.stale_tags"

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  local level = compression.level(options.level)
  local shrinks = options.strip or options.level
  if #operands ~= 1 then
    failure.usage "give one wheel"
  elseif not (options.name or options.version or options.local_version or options.variant or shrinks) then
    failure.usage "say what to change, with --name, --version, --local-version, --variant, --strip or --level"
  elseif not options.dir then
    failure.usage "say where the new wheel goes, with -w DIR"
  end
  local w = stale_tags.open(operands[1])
  w:set { name = options.name, version = options.version, local_version = options.local_version }
  w:set { variant = options.variant }
  if options.strip then
    destination.spare_original(operands[1], w, options.dir, "the stripped wheel")
    w:strip()
  end
  print(w:write(options.dir, { level = level, check = { needs = false } }))
  return 0
end

return {
  summary = "Copy a wheel under another name or version, stripped, or compressed harder",
  usage = "pkgrun edit WHEEL [--name NAME] [--version VERSION] [OPTION]... -w DIR",
  example = "pkgrun edit dist/demo-1.0-py3-none-any.whl --local-version cu130 -w wheelhouse",
  flags = {
    { "--name", value = "NAME", help = "the project's new name" },
    { "--version", value = "VERSION", help = "the new version" },
    { "--local-version", value = "LABEL", help = 'what follows "+" in the version; "" removes it' },
    { "--variant", value = "LABEL", help = 'make it the wheel variant of this label (a preview); "" undoes that' },
    { "--strip", help = "strip symbols and debug data from the binaries" },
    { "-z", "--level", value = "N", help = "the compression level; above 6, every member is compressed again" },
    { "-w", "--wheel-dir", key = "dir", value = "DIR", help = "where the new wheel goes" },
  },
  run = run,
}
