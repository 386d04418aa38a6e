-- pkgrun pack: makes a wheel from an unpacked one.

local compression = require "pkgrun.cli.compression"
local failure = require "pkgrun.base.failure"
local open = require "pkgrun.wheel.open"
local path = require "pkgrun.path"
local value = require "pkgrun.wheel.value"

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one directory, the one that holds NAME-VERSION.dist-info"
  end
  local level = compression.level(options.level)
  local w, dir = value.empty(), options.dir or "."
  open.directory(w, operands[1])
  if path.is_within(dir, operands[1]) then
    local earlier = path.join(path.relative(dir, operands[1]), w.identity.name .. "-" .. w.identity.version)
    w:remove { path.escape(earlier) .. "[-+]*.whl", optional = true }
  end
  w:set { build_tag = options.build, local_version = options.local_version }
  print(w:write(dir, { level = level, check = { needs = false } }))
  return 0
end

return {
  summary = "Make a wheel from an unpacked one, with a new RECORD",
  usage = "pkgrun pack [OPTION]... DIRECTORY",
  example = "pkgrun pack demo-1.0 -d dist",
  flags = {
    { "-d", "--dest-dir", key = "dir", value = "DIR", help = "where the wheel goes (default: .)" },
    { "--build-number", key = "build", value = "TAG", help = 'the build tag; "" removes it' },
    { "--local-version", value = "LABEL", help = 'what follows "+" in the version; "" removes it' },
    { "-z", "--level", value = "N", help = "the compression level, 0 to 12" },
  },
  run = run,
}
