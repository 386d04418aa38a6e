-- rule.cmake: configures, builds and installs a CMake project.
local configure = require "pkgrun.cmake.configure"
local env = require "pkgrun.env"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local host = require "pkgrun.host"
local path = require "pkgrun.path"
local pattern = require "pkgrun.pattern"
local removal = require "pkgrun.removal"
local rule = require "pkgrun.recipe.rule"
local schema = require "pkgrun.schema"
local scratch = require "pkgrun.scratch"
local selection = require "pkgrun.selection"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"
local trace = require "pkgrun.trace"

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
    local value = env.get(name)
    if value and not value:find "^[1-9]%d*$" then
      failure.raise('%s must be a number of jobs, not "%s"', name, value)
    elseif value then
      return value
    end
  end
  return host.cpus
end

---Asks Ninja what it would do, before an hour goes into compiling the same kernels again.
---@param tree pkgrun.CMakeTree
---@param options pkgrun.CMakeOptions
local function guard_against_rebuilding(tree, options)
  if tree.generator ~= "Ninja" then
    failure.raise('never_rebuild needs the Ninja generator, not "%s"', tree.generator)
  end
  -- A dry run of build.ninja itself stops at a pending check of globs. Under another name it goes on.
  local manifest = path.join(scratch.directory "ninja", "dry.ninja")
  file.write(manifest, "include build.ninja\n")
  local dry_run = { "-f", manifest, "-n", "-d", "explain", options.targets or "all" }
  local outcome = exec.query { tree.cmake, "--build", tree.directory, "--", dry_run, env = tree.env }
  local explanation = outcome.stderr .. outcome.stdout
  for name in explanation:gmatch "ninja explain: ([^\n]+) is dirty\n" do
    if pattern.matches(options.never_rebuild, name) and file.stat(path.join(tree.directory, name)) then
      local reason = explanation:match("ninja explain: ([^\n]*" .. name:gsub("%p", "%%%0") .. "[^\n]*)")
      failure.raise("%s would be built again, which never_rebuild forbids\n  ninja says: %s", name, reason)
    end
  end
end

---@param tree pkgrun.CMakeTree
---@param component? string
local function install(tree, component)
  -- CMake would otherwise take a file with the same time stamp for the same file.
  local environment = tables.merge({ CMAKE_INSTALL_ALWAYS = "1", DESTDIR = false }, tree.env)
  local only = component and { "--component", component } or false
  exec { tree.cmake, "--install", tree.directory, "--config", tree.build_type, only, env = environment }
  local manifest = path.join(tree.directory, ("install_manifest%s.txt"):format(component and "_" .. component or ""))
  trace.wrote(file.stat(manifest) and tables.map(text.lines(file.read(manifest)), function(name)
    return path.is_within(name, ".") and path.relative(name) or name
  end) or {})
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
local function copy(spec, directory, out)
  spec = schema.check("each item of copy", spec, selection.FIELDS)
  if spec.from then
    spec.from = path.join(directory, spec.from)
  else
    spec = tables.merge(spec, below(directory, spec))
  end
  spec.into = path.join(out, spec.into or "")
  fs.copy(spec)
end

---@param options pkgrun.CMakeOptions
---@param ctx pkgrun.Context
---@return string # where the products are
local function run(options, ctx)
  local directory = options.build or ("build/" .. ctx.name:gsub("[^%w._-]", "_"))
  local prefix = type(options.install) == "string" and options.install or ctx.out --[[@as string]]
  local jobs, copies = options.jobs or default_jobs(), schema.calls("copy", options.copy)
  removal.remove(removal.expand(below(directory, options.discard or {})))
  local tree = configure.run(options, directory, prefix)
  if options.never_rebuild then
    guard_against_rebuilding(tree, options)
  end
  local targets = options.targets and { "--target", options.targets } or false
  local flags = { "--config", tree.build_type, "--parallel", jobs }
  exec { tree.cmake, "--build", tree.directory, flags, targets, env = tree.env }
  if options.install ~= false then
    for _, component in ipairs(options.components or { false }) do
      install(tree, component or nil)
    end
  end
  for _, spec in ipairs(copies) do
    copy(spec, directory, ctx.out)
  end
  return (options.install ~= false or options.copy) and prefix or directory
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
