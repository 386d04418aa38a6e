-- rule.cmake: configures, builds and installs a CMake project.
local configure = require "pkgrun.cmake.configure"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local glob = require "pkgrun.sys.glob"
local host = require "pkgrun.host"
local install = require "pkgrun.cmake.install"
local leftovers = require "pkgrun.cmake.leftovers"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local product_notes = require "pkgrun.sys.products"
local removal = require "pkgrun.sys.removal"
local rule = require "pkgrun.recipe.rule"
local schema = require "pkgrun.base.schema"
local scratch = require "pkgrun.sys.scratch"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

---@class pkgrun.CMakeOptions
---@field source? string by default the base directory
---@field build? string by default build/ and the step's name; steps may share one
---@field build_type? string by default "Release"
---@field generator? string by default CMAKE_GENERATOR, else Ninja if it is installed, else Make
---@field defines? table<string, string|number|boolean|string[]>
---@field python? pkgrun.PythonSpec defines the variables by which CMake's modules find this interpreter
---@field flags? string[] more arguments for configuring
---@field env? table<string, string|number|false|nil>
---@field min_version? string
---@field targets? string[]
---@field jobs? integer by default MAX_JOBS, CMAKE_BUILD_PARALLEL_LEVEL or the number of processors
---@field discard? string[] patterns in the build directory, removed first so that they are made afresh
---@field never_rebuild? string[] patterns in the build directory; building one of these a second time is an error
---@field install? boolean|string a directory; by default the step's own
---@field components? string[] what to install
---@field copy? pkgrun.Selection[] files to copy from the build directory into the step's own

local FIELDS = {
  source = "string",
  build = "string",
  build_type = "string",
  generator = "string",
  defines = "named",
  python = "string|table",
  flags = "strings",
  env = "variables",
  min_version = "string",
  targets = "strings",
  jobs = "integer",
  discard = "strings",
  never_rebuild = "strings",
  install = "boolean|string",
  components = "strings",
  copy = "string|table",
}

---@return string|integer
local function default_jobs()
  for _, name in ipairs { "MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL" } do
    local value = os.getenv(name) or "" -- untraced, since it changes nothing that is built
    if value ~= "" and not value:find "^[1-9]%d*$" then
      failure.raise('%s must be a number of jobs, not "%s"', name, value)
    elseif value ~= "" then
      return value
    end
  end
  return host.cpus
end

---Asks Ninja what it would do, before an hour goes into compiling the same kernels again.
---@param tree pkgrun.CMakeTree
---@param goals string[]
---@param patterns string[]
local function guard_against_rebuilding(tree, goals, patterns)
  if tree.generator ~= "Ninja" then
    failure.raise('never_rebuild needs the Ninja generator, not "%s"', tree.generator)
  end
  -- A dry run of build.ninja itself stops at a pending check of globs. Under another name it goes on.
  local manifest = path.join(scratch.directory "ninja", "dry.ninja")
  file.write(manifest, "include build.ninja\n")
  local dry_run = { "-f", manifest, "-n", "-d", "explain", goals }
  local outcome = exec.query { tree.cmake, "--build", tree.directory, "--", dry_run, env = tree.env }
  local explanation = outcome.stderr .. outcome.stdout
  for name in explanation:gmatch "ninja explain: ([^\n]+) is dirty\n" do
    if pattern.matches(patterns, name) and file.stat(path.join(tree.directory, name)) then
      local reason = explanation:match("ninja explain: ([^\n]*" .. name:gsub("%p", "%%%0") .. "[^\n]*)")
      failure.raise("%s would be built again, which never_rebuild forbids\n  ninja says: %s", name, reason)
    end
  end
end

---@param directory string
---@param patterns string[]
---@return string[] # the same, starting in the directory
local function below(directory, patterns)
  return tables.map(patterns, function(item)
    local sign, rest = item:match "^(!?)(.*)$"
    if rest == "" or path.is_absolute(rest) or ("/" .. rest .. "/"):find "/%.%./" then
      failure.raise('"%s" must be a pattern below the build directory', item)
    end
    return sign .. path.join(path.escape(directory), rest)
  end)
end

---@param spec any a selection, with patterns that start in the build directory
---@param directory string
---@param out string
---@param foreign table<string, true> the absolute paths of files to leave out
local function copy(spec, directory, out, foreign)
  spec = schema.check("each item of copy", spec, selection.FIELDS)
  if spec.from then
    spec.from = path.join(directory, spec.from)
  else
    spec = tables.merge(spec, below(directory, spec))
  end
  if next(foreign) then
    for _, match in ipairs(glob.find(spec, { from = spec.from })) do
      if foreign[path.absolute(match.path)] then
        spec[#spec + 1] = "!" .. path.escape(spec.from and match.name or match.path)
      end
    end
  end
  spec.into = path.join(out, spec.into or "")
  fs.copy(spec)
end

---The target `install` would write wherever the project likes, so it is built as `all`, and installed afterwards.
---@param options pkgrun.CMakeOptions
---@param out string
---@return string[] goals
---@return pkgrun.Installation?
local function plan(options, out)
  local goals, installation = {}, nil
  if options.install ~= false then
    installation = { components = options.components, out = out }
  end
  for i, goal in ipairs(options.targets or { "all" }) do
    goals[i] = goal
    if goal == "install" or goal == "install/strip" then
      goals[i], installation = "all", { strip = goal == "install/strip", out = out }
    end
  end
  return goals, installation
end

---CMake starts them, where pkgrun cannot see it. On another machine they may well be others.
---@param tree pkgrun.CMakeTree
local function depend_on_compilers(tree)
  local cache = file.read(path.join(tree.directory, "CMakeCache.txt"))
  trace.read(tables.filter(text.matches(cache, "\nCMAKE_%u+_COMPILER:%u+=(/[^\n]+)"), file.stat))
end

---Later steps read the tree itself, so this step must run again if another takes its products away.
---@param directory string
---@param products string[]
---@param foreign string[]
local function hand_over(directory, products, foreign)
  trace.did_locally "its products stay in the build directory"
  for _, place in ipairs(products) do
    fs.exists(path.relative(place))
  end
  if foreign[1] then
    log.warn("%s also holds what another step has built there, such as %s; a wildcard would take that too, so name "
      .. "the files exactly, or use `copy`", directory, text.printable(path.relative(foreign[1], directory)))
  end
end

---@param options pkgrun.CMakeOptions
---@param ctx pkgrun.Context
---@return string # where the products are
local function run(options, ctx)
  local source, directory = options.source or ".", options.build or ("build/" .. ctx.name:gsub("[^%w._-]", "_"))
  local prefix = type(options.install) == "string" and options.install or ctx.out --[[@as string]]
  local jobs, copies = options.jobs or default_jobs(), schema.calls("copy", options.copy)
  local goals, installation = plan(options, path.absolute(ctx.out))
  if not fs.exists(path.join(source, "CMakeLists.txt")) then
    failure.raise("there is no CMakeLists.txt in %s; set `source` to the project's directory", text.quote(source))
  end
  local earlier = leftovers.open(directory, source)
  removal.remove(removal.expand(below(directory, options.discard or {})))
  local tree = configure.run(options, directory, prefix)
  depend_on_compilers(tree)
  earlier:before_build(tree, goals)
  if options.never_rebuild then
    guard_against_rebuilding(tree, goals, options.never_rebuild)
  end
  local flags = { "--config", tree.build_type, "--parallel", jobs, options.targets ~= nil and { "--target", goals } }
  exec { tree.cmake, "--build", tree.directory, flags, env = tree.env }
  local products, foreign = earlier:after_build(tree), earlier:of_other_steps(tree)
  if installation then
    install.run(tree, installation)
  end
  for _, spec in ipairs(copies) do
    copy(spec, directory, ctx.out, tables.set(foreign))
  end
  local is_handed_over = options.install ~= false or options.copy
  product_notes.record(is_handed_over and prefix or directory, products)
  if is_handed_over then
    return prefix
  end
  hand_over(directory, products, foreign)
  return directory
end

return rule.define {
  fields = FIELDS,
  step = function(fields)
    -- A directory that a function gives is not known yet, so all such steps take turns.
    local directory = type(fields.build) == "string" and path.absolute(fields.build) or ""
    return { lock = fields.build and "cmake " .. directory }
  end,
  run = run,
}
