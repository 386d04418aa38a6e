-- pkgrun tags: writes a copy of each wheel with other tags, beside the original.

local archive = require "pkgrun.zip.archive"
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.file"
local path = require "pkgrun.path"
local stale_tags = require "pkgrun.cli.stale_tags"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

---"a.b" replaces the tags, "+a.b" adds to them and "-a.b" takes from them.
---@param current string[]
---@param change? string
---@return string[]?
local function changed(current, change)
  if not change then
    return nil
  end
  local sign, rest = change:match "^([+-]?)(.*)"
  local listed = text.split(rest, ".")
  if sign ~= "-" then
    return sign == "+" and tables.append(listed, current) or listed
  end
  local kept = tables.without(current, listed)
  return kept[1] and kept or failure.raise("removing %s would leave no tag: give the new one instead", rest)
end

---@param w pkgrun.Wheel
---@param file string
---@param options table
---@param taken table<string, true> The real paths of the operands and of the copies so far.
---@param is_stale boolean Whether WHEEL must be mended even if the name stays.
---@return string file_name
local function retag(w, file, options, taken, is_stale)
  local old, old_name = w:tags(), w:file_name()
  w:set {
    python_tag = changed(old.python, options.python),
    abi_tag = changed(old.abi, options.abi),
    platform = changed(old.platform, options.platform),
    build_tag = options.build,
  }
  if w:file_name() == old_name and is_stale then
    return path.basename(w:write(path.dirname(file), { check = { needs = false } }))
  elseif w:file_name() == old_name then
    return path.basename(file)
  end
  local target = path.join(path.dirname(file), w:file_name())
  if taken[native.realpath(target)] then
    failure.raise("%s would overwrite %s, which this command was given or has just made", file, target)
  end
  local written = w:write(path.dirname(file), { check = { needs = false } })
  taken[native.realpath(written)] = true
  if options.remove then
    native.remove(file)
  end
  return path.basename(written)
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if not operands[1] then
    failure.usage "give one or more wheels"
  end
  local taken = tables.set(tables.map(operands, function(file)
    return native.realpath(file) or file
  end))
  for _, file in ipairs(operands) do
    local w, is_stale = stale_tags.open(file)
    print(retag(w, file, options, taken, is_stale))
    archive.close(w.archive)
  end
  return 0
end

return {
  summary = "Copy wheels with other tags, without compressing them again",
  usage = "pkgrun tags [OPTION]... WHEEL...",
  example = "pkgrun tags --python-tag cp39 --abi-tag abi3 --remove dist/*.whl",
  flags = {
    { "--python-tag", key = "python", value = "TAGS", help = "A.B replaces the tags, +A adds one, -A removes one" },
    { "--abi-tag", key = "abi", value = "TAGS", help = "the same, for the ABI" },
    { "--platform-tag", key = "platform", value = "TAGS", help = "the same, for the platform" },
    { "--build", value = "TAG", help = 'the build tag; "" removes it' },
    { "--remove", help = "delete each original once its copy is written" },
  },
  run = run,
}
