-- pkgrun prune: writes a copy of a wheel with the CUDA code of some GPUs only.

local compression = require "pkgrun.cli.compression"
local destination = require "pkgrun.cli.destination"
local failure = require "pkgrun.base.failure"
local log = require "pkgrun.log"
local prune = require "pkgrun.wheel.prune"
local stale_tags = require "pkgrun.cli.stale_tags"

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one wheel"
  elseif not options.gpus then
    failure.usage "say which GPUs to keep, as in --gpus 8.0,9.0"
  elseif not options.dir then
    failure.usage "say where the new wheel goes, with -w DIR"
  end
  local gpus, level = prune.targets("--gpus", options.gpus), compression.level(options.level)
  local w = stale_tags.open(operands[1])
  w:set { variant = options.variant }
  destination.spare_original(operands[1], w, options.dir, "the pruned wheel", ", or --variant")
  if w.variant_label and not options.variant then
    log.warn("the variant %s keeps its properties; with --variant, they follow the pruned code", w.variant_label)
  end
  prune.run(w, { "**", optional = true }, gpus)
  print(w:write(options.dir, { level = level, check = { needs = false } }))
  return 0
end

return {
  summary = "Copy a wheel with only the CUDA code that some GPUs run",
  usage = "pkgrun prune WHEEL --gpus LIST [OPTION]... -w DIR",
  example = "pkgrun prune dist/demo-1.0-cp312-cp312-linux_x86_64.whl --gpus 9.0 -w hopper",
  flags = {
    { "--gpus", value = "LIST", many = true, help = "the GPUs to keep, such as 8.0,9.0" },
    { "--variant", value = "LABEL", help = "make it the wheel variant of this label (a preview)" },
    { "-w", "--wheel-dir", key = "dir", value = "DIR", help = "where the new wheel goes" },
    { "-z", "--level", value = "N", help = "the compression level, 0 to 12" },
  },
  run = run,
}
