-- pkgrun edit: writes a copy of a wheel with another name or version.

local failure = require "pkgrun.base.failure"
local stale_tags = require "pkgrun.cli.stale_tags"

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one wheel"
  elseif not (options.name or options.version or options.local_version or options.variant) then
    failure.usage "say what to change, with --name, --version, --local-version or --variant"
  elseif not options.dir then
    failure.usage "say where the new wheel goes, with -w DIR"
  end
  local w = stale_tags.open(operands[1])
  w:set { name = options.name, version = options.version, local_version = options.local_version }
  w:set { variant = options.variant }
  print(w:write(options.dir, { check = { needs = false } }))
  return 0
end

return {
  summary = "Copy a wheel under another name or version, without compressing it again",
  usage = "pkgrun edit WHEEL [--name NAME] [--version VERSION] [--local-version LABEL] [--variant LABEL] -w DIR",
  example = "pkgrun edit dist/demo-1.0-py3-none-any.whl --local-version cu130 -w wheelhouse",
  flags = {
    { "--name", value = "NAME", help = "the project's new name" },
    { "--version", value = "VERSION", help = "the new version" },
    { "--local-version", value = "LABEL", help = 'what follows "+" in the version; "" removes it' },
    { "--variant", value = "LABEL", help = 'make it the wheel variant of this label (a preview); "" undoes that' },
    { "-w", "--wheel-dir", key = "dir", value = "DIR", help = "where the new wheel goes" },
  },
  run = run,
}
