-- pkgrun smoke: installs finished wheels into clean environments, and imports them there.
local archive = require "pkgrun.zip.archive"
local context = require "pkgrun.base.context"
local dependencies = require "pkgrun.loader.dependencies"
local distributions = require "pkgrun.loader.distributions"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local inventory = require "pkgrun.loader.inventory"
local offers = require "pkgrun.check.offer"
local path = require "pkgrun.path"
local smoke = require "pkgrun.python.smoke"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"
local wheel_name = require "pkgrun.metadata.name"

---@class pkgrun.Trial
---@field file string
---@field modules string[] what it offers to import
---@field required string[] the other operands that it requires

---The outermost modules, and then every extension module. Others may need what only some users have.
---@param offer pkgrun.Offer
---@return string[]
local function modules_to_import(offer)
  local outermost = tables.filter(tables.keys(offer.modules), function(name)
    for dot in name:gmatch "()%." do
      if offer.modules[name:sub(1, dot - 1)] then
        return false
      end
    end
    return not name:find "__main__$"
  end)
  return tables.unique(tables.append(outermost, tables.keys(offer.extensions)))
end

---@param distribution pkgrun.Distribution
---@param operands string[] one of which it was read from
---@return string
local function file_of(distribution, operands)
  local function key(other)
    return table.concat({ other.name, other.version, wheel_name.format_tags(other.tags) }, " ")
  end
  return tables.filter(operands, function(operand)
    return key(distributions.of_file(operand)) == key(distribution)
  end)[1]
end

---@param operand string
---@param operands string[]
---@return pkgrun.Trial
local function prepare(operand, operands)
  local w = wheel.open(operand, { lenient = true })
  local trial = {
    file = operand,
    modules = modules_to_import(offers.of_wheel(w, (inventory.read(w)))),
    required = tables.map(dependencies.read(w, nil, operands).required, function(distribution)
      return file_of(distribution, operands)
    end),
  }
  archive.close(w.archive)
  return trial
end

---A wheel that another one requires is tried with that one, so those that require the most come first.
---@param operands string[]
---@return pkgrun.Trial[][] groups that are each installed together
local function groups_of(operands)
  local by_file, groups, is_covered = {}, {}, {}
  local trials = tables.map(operands, function(operand)
    by_file[operand] = prepare(operand, operands)
    return by_file[operand]
  end)
  table.sort(trials, function(a, b)
    return #a.required > #b.required or #a.required == #b.required and a.file < b.file
  end)
  for _, trial in ipairs(trials) do
    if not is_covered[trial.file] then
      groups[#groups + 1] = tables.map(tables.append({ trial.file }, trial.required), function(name)
        is_covered[name] = true
        return by_file[name]
      end)
    end
  end
  return groups
end

---@param group pkgrun.Trial[]
---@param options table
---@return string # what was done
local function try(group, options)
  local modules = options.import or {}
  if not (options.import or options.code or options.command) then
    modules = tables.unique(tables.append({}, table.unpack(tables.pluck(group, "modules"))))
  end
  local directory = file.mkdtemp(path.join(env.get "TMPDIR" or "/tmp", "pkgrun-smoke-"))
  local _ <close> = context.enter { tmp_dir = directory }
  local is_ok, fault = failure.try(smoke.run, {
    wheel = tables.pluck(group, "file"),
    import = modules,
    code = options.code or not (modules[1] or options.command) and "pass" or nil,
    command = options.command and { "sh", "-c", options.command },
    python = options.python,
    installer = options.installer,
    packages = options.package,
    deps = not options.no_deps,
  })
  file.remove(directory)
  if not is_ok then
    error(fault, 0)
  end
  return (options.code or options.command) and "ok" or ("ok, %s imported"):format(text.count(#modules, "module"))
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
  for _, group in ipairs(groups_of(tables.unique(operands))) do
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
