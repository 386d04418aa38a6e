-- pkgrun smoke: installs finished wheels into clean environments, and imports them there.
local archive = require "pkgrun.zip.archive"
local context = require "pkgrun.base.context"
local distributions = require "pkgrun.loader.distributions"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local inventory = require "pkgrun.loader.inventory"
local manifest = require "pkgrun.zip.split_manifest"
local offers = require "pkgrun.check.offer"
local path = require "pkgrun.path"
local requirement = require "pkgrun.metadata.requirement"
local smoke = require "pkgrun.python.smoke"
local specifier = require "pkgrun.metadata.specifier"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

---@class pkgrun.Trial
---@field file string
---@field name string in normal form
---@field version string
---@field tags pkgrun.Tags
---@field modules string[] what it offers to import
---@field optional string[] the same, where that may need a package of one of its extras
---@field requirements pkgrun.Requirement[]

---Only these are imported, since Python modules further in may need what only some users have.
---@param offer pkgrun.Offer
---@return string[] outermost
---@return string[] inner_extensions
local function modules_to_import(offer)
  local outermost = tables.filter(tables.keys(offer.modules), function(name)
    for dot in name:gmatch "()%." do
      if offer.modules[name:sub(1, dot - 1)] then
        return false
      end
    end
    return not name:find "__main__$"
  end)
  return outermost, tables.without(tables.keys(offer.extensions), outermost)
end

---@param operand string
---@return pkgrun.Trial
local function prepare(operand)
  local w = wheel.open(operand, { lenient = true })
  local distribution = distributions.of_value(w)
  local requirements = tables.map(distribution.requirements(), requirement.parse)
  local has_extras = tables.filter(requirements, function(wanted) return wanted.only_for end)[1]
  local outermost, inner = modules_to_import(offers.of_wheel(w, (inventory.read(w))))
  local trial = {
    file = operand,
    name = distribution.name,
    version = distribution.version,
    tags = w:tags(),
    modules = has_extras and outermost or tables.append(outermost, inner),
    optional = has_extras and inner or {},
    requirements = requirements,
  }
  archive.close(w.archive)
  return trial
end

---@param trial pkgrun.Trial
---@return string? abi if it is for one Python only
local function exact_abi(trial)
  return trial.tags.abi[1]:match "^[cp]%l+%d.*"
end

---A wheel, and those of the others that it requires. One that needs a certain Python comes first, and so chooses it.
---@param first pkgrun.Trial
---@param trials pkgrun.Trial[]
---@return pkgrun.Trial[]
local function with_required(first, trials)
  local group, names, leader = { first }, { [first.name] = true }, first
  for _, trial in ipairs(group) do
    for _, wanted in ipairs(trial.requirements) do
      local suitable = tables.filter(trials, function(other)
        return other.name == wanted.name and specifier.admits(wanted.specifiers, specifier.release(other.version))
          and (not exact_abi(other) or not exact_abi(leader) or exact_abi(other) == exact_abi(leader))
      end)
      local chosen = tables.filter(suitable, function(other)
        return other.tags.platform[1] == trial.tags.platform[1]
      end)[1] or suitable[1]
      if chosen and not wanted.only_for and not names[chosen.name] then
        group[#group + 1], names[chosen.name] = chosen, true
        leader = not exact_abi(leader) and exact_abi(chosen) and chosen or leader
      end
    end
  end
  return tables.unique(tables.append({ leader }, group))
end

---A wheel that another one requires is tried with that one, and not again.
---@param trials pkgrun.Trial[]
---@return pkgrun.Trial[][] groups that are each installed together
local function groups_of(trials)
  local groups = tables.map(trials, function(trial) return with_required(trial, trials) end)
  local kept = {}
  for position, group in ipairs(groups) do
    local is_covered = false
    for other_position, other in ipairs(groups) do
      local is_preferred = #other > #group or other_position < position
      is_covered = is_covered or is_preferred and #tables.without(group, other) == 0
    end
    if not is_covered then
      kept[#kept + 1] = group
    end
  end
  return kept
end

---@param count integer of the modules that were tried
---@param lacking table<string, string>
---@return string
local function describe_imports(count, lacking)
  local lines = {}
  for module, package in tables.sorted(lacking) do
    lines[#lines + 1] = text.printable(("  %s needs %s, which an extra may install; to try it, use --package"):format(
      module, package))
  end
  local rest = lines[1] and (", %d not:"):format(#lines) or ""
  table.insert(lines, 1, ("ok, %s imported%s"):format(text.count(count - #lines, "module"), rest))
  return table.concat(lines, "\n")
end

---@param group pkgrun.Trial[]
---@param options table
---@return string # what was done
local function try(group, options)
  local modules, optional = options.import or {}, {}
  if not (options.import or options.code or options.command) then
    modules = tables.unique(tables.append({}, table.unpack(tables.pluck(group, "modules"))))
    optional = tables.unique(tables.append({}, table.unpack(tables.pluck(group, "optional"))))
  end
  local directory = file.mkdtemp(path.join(env.get "TMPDIR" or "/tmp", "pkgrun-smoke-"))
  local _ <close> = context.enter { tmp_dir = directory }
  local is_ok, result = failure.try(smoke.try, {
    wheel = tables.pluck(group, "file"),
    import = modules,
    code = options.code or not (modules[1] or options.command) and "pass" or nil,
    command = options.command and { "sh", "-c", options.command },
    python = options.python,
    installer = options.installer,
    packages = options.package,
    deps = not options.no_deps,
  }, optional)
  file.remove(directory)
  if not is_ok then
    error(result, 0)
  end
  return (options.code or options.command) and "ok" or describe_imports(#modules + #optional, result)
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands == 0 then
    failure.usage "give a wheel to try"
  elseif options.installer and options.installer ~= "uv" and options.installer ~= "pip" then
    failure.usage('--installer is uv or pip, not "%s"', options.installer)
  end
  local status = 0
  for _, group in ipairs(groups_of(tables.map(manifest.with_parts(operands), prepare))) do
    local is_ok, result = failure.try(try, group, options)
    if not is_ok then
      terminal.write("pkgrun: " .. failure.describe(result) .. "\n")
      status = 1
    end
    local names = text.printable(table.concat(tables.pluck(group, "file"), " with "))
    print(("%s: %s"):format(names, is_ok and result or "failed"))
  end
  return status
end

return {
  summary = "Install wheels into clean environments, and import them",
  usage = "pkgrun smoke [FLAGS] WHEEL...",
  example = "pkgrun smoke wheelhouse/*.whl\npkgrun smoke wheelhouse/*.whl --no-deps --import demo",
  flags = {
    { "--import", value = "MODULE", many = true, help = "import this (the top packages and all extension modules)" },
    { "--code", value = "PYTHON", help = "run this source" },
    { "--command", value = "LINE", help = "run this in a shell, with the environment first on PATH" },
    { "--package", value = "REQUIREMENT", many = true, help = "install this too" },
    { "--no-deps", help = "leave out the dependencies that are not named" },
    { "--python", value = "PYTHON", help = "a version or a path (the one that each wheel is tagged for)" },
    { "--installer", value = "NAME", help = "uv or pip ($PKGRUN_INSTALLER, or uv if it is on PATH)" },
  },
  run = run,
}
