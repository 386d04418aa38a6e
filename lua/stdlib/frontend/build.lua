-- Runs a project's own PEP 517 backend, in an environment and a build directory that are kept between runs.
local basis = require "pkgrun.frontend.basis"
local context = require "pkgrun.base.context"
local environments = require "pkgrun.frontend.environment"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local generated = require "pkgrun.frontend.generated"
local hooks = require "pkgrun.frontend.hooks"
local installer = require "pkgrun.python.installer"
local journal = require "pkgrun.frontend.journal"
local json = require "pkgrun.json"
local log = require "pkgrun.log"
local names = require "pkgrun.frontend.names"
local packages = require "pkgrun.python.packages"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local schema = require "pkgrun.base.schema"
local scratch = require "pkgrun.sys.scratch"
local scripts = require "pkgrun.frontend.scripts"
local sources = require "pkgrun.frontend.sources"
local stamps = require "pkgrun.sys.stamp"
local systems = require "pkgrun.frontend.system"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local trees = require "pkgrun.frontend.tree"
local workspaces = require "pkgrun.frontend.workspace"

local M = {}

---@class pkgrun.WheelBuildOptions: pkgrun.InstallerOptions
---@field [1]? string the project's directory, by default the base directory
---@field isolated? boolean false builds with what `python` already has installed
---@field config? table<string, string|string[]> the backend's config settings

---@internal
---@class pkgrun.Build
---@field options pkgrun.WheelBuildOptions
---@field project string
---@field system pkgrun.BuildSystem
---@field python pkgrun.Python
---@field given_path? string the recipe's PATH for it
---@field temporary string
---@field workspace pkgrun.Workspace
---@field environment? pkgrun.BuildEnvironment unless it is not isolated
---@field generated pkgrun.GeneratedFiles
---@field tool_settings table<string, string>

local FIELDS = tables.merge(installer.FIELDS, { ["..."] = "strings", isolated = "boolean", config = "named" })
local OLDEST_OBSERVABLE_MINOR = 8 -- which has audit hooks

---@param build pkgrun.Build
---@return pkgrun.HookCall
local function hook_call(build)
  local directory, python = build.workspace.directory, build.python.executable
  local variables = tables.merge(systems.variables(directory .. "/tree", build.temporary), build.options.env)
  local search_path = build.given_path or os.getenv "PATH" or ""
  if build.environment then
    variables.VIRTUAL_ENV = build.environment.directory
    python = variables.VIRTUAL_ENV .. "/bin/python"
  end
  if build.environment or build.python.is_venv then
    variables.PATH = path.dirname(python) .. ":" .. search_path
  else
    variables.PATH = search_path .. ":" .. path.dirname(python)
  end
  local request = {
    backend = build.system.backend,
    backend_path = build.system.backend_path,
    config = json.object(systems.config(build.system, directory .. "/tree", build.options.config --[[@as table]])),
    into = build.temporary .. "/dist",
    journal = build.temporary .. "/journal",
    tree = directory .. "/tree",
    objects = directory .. "/objects",
  }
  local temporary = build.temporary
  return { python = python, project = build.project, variables = variables, temporary = temporary, request = request }
end

---@param last pkgrun.BuildBasis
---@param changes pkgrun.SourceChanges
---@return string? # a new file that a compiler may take in place of one that it read before
local function shadowing_file(last, changes)
  local is_read = tables.set(tables.map(tables.keys(last.files), path.basename))
  return tables.filter(changes.added, function(name)
    return name:find "%.c?u?h[hpx]*$" and is_read[path.basename(name)]
  end)[1]
end

---@param build pkgrun.Build
---@param now pkgrun.BuildBasis
---@param tree pkgrun.BuildTree
---@param call pkgrun.HookCall
---@return string? reason why the last build's directory cannot be used
---@return boolean? spoils_objects
local function reason_to_start_over(build, now, tree, call)
  local last = assert(build.workspace.last)
  local settings, changes = basis.changes(last.settings, now.settings), basis.changes(last.files, now.files)
  local setting = settings.added[1] or settings.edited[1] or settings.gone[1]
  local shadowing = shadowing_file(last, changes)
  if setting or shadowing then
    return setting and setting .. " changed" or shadowing .. " may hide another header", true
  elseif build.environment and not build.environment:is_ready() then
    return "its environment does not have the present requirements", true
  end
  local script = tables.filter(tables.append({}, changes.edited, changes.gone), scripts.is_script)[1]
  return script and script .. " changed"
    or tree:doubt(changes, { project = build.project, search_path = call.variables.PATH, ended = last.ended })
end

---Removes all that earlier builds left, and that this one could not bring up to date.
---@param build pkgrun.Build
---@param now pkgrun.BuildBasis
---@param call pkgrun.HookCall
---@param checkout string
---@return boolean starts_over
local function clear_way(build, now, call, checkout)
  local last, tree = build.workspace.last, trees.open(call.request.tree)
  local reason, spoils_objects
  if last then
    reason, spoils_objects = reason_to_start_over(build, now, tree, call)
  end
  if reason and (tree.marks[1] or spoils_objects) then
    log.info("building from scratch: %s", text.printable(reason))
  end
  if spoils_objects then
    file.remove(call.request.objects)
  end
  if reason or not last then
    file.remove(tree.directory)
    build.generated:remove()
    return true
  end
  local is_anothers = build.generated.maker ~= path.basename(build.workspace.directory)
  if is_anothers or basis.changes(last.files, now.files).gone[1] then
    build.generated:remove()
  end
  if last.checkout ~= checkout or last.has_edits ~= now.has_edits then
    tree:remove_products_of_git(build.project, last.checkout ~= checkout)
  end
  tree:tidy(last.checkout ~= checkout)
  return false
end

---@param build pkgrun.Build
---@param call pkgrun.HookCall
---@param starts_over boolean
---@return string output
local function call_backend(build, call, starts_over)
  if build.environment and starts_over then
    local _ <close> = context.enter { recorder = {} }
    build.environment:prepare(function()
      hooks.call(call, "get_requires_for_build_wheel")
      return journal.read(call.request.journal).requires
    end)
  end
  return hooks.call(call, "build_wheel")
end

---@param build pkgrun.Build
local function perform(build)
  local call, checkout = hook_call(build), plain.digest(sources.checkout(build.project))
  local run = { started = stamps.now(build.workspace.directory) }
  run.basis, run.listed = basis.before(build)
  local starts_over = clear_way(build, run.basis, call, checkout)
  run.listed = tables.filter(run.listed, file.lstat)
  build.workspace:save(run.basis)

  local ok, output = failure.try(call_backend, build, call, starts_over)
  local tree, search_path = trees.open(call.request.tree), call.variables.PATH
  run.seen = journal.read(call.request.journal)
  run.inputs, run.other_inputs = tree:inputs(search_path), tree:other_inputs(search_path)
  local after = basis.after(build, run)
  after.checkout, after.ended = ok and checkout or nil, stamps.now(build.workspace.directory)
  build.workspace:save(after)
  if not ok then
    error(output)
  elseif output ~= "" then
    hooks.warn(run.seen.warning, output)
  end
end

---@param project string
---@param key table
---@return pkgrun.Workspace
local function open_workspace(project, key)
  local sweeping = names.is_in(names.of(workspaces.parent()), project) and scripts.sweeping(project)
  if sweeping then
    log.info("nothing of the build is kept, since %s would find it in .pkgrun; give a --state-dir outside the project",
      sweeping)
    return workspaces.temporary()
  end
  return workspaces.open(project, key)
end

---@param options pkgrun.WheelBuildOptions
---@param builder pkgrun.Installer
---@param system pkgrun.BuildSystem
---@param temporary string
local function run_tracked(options, builder, system, temporary)
  local project, is_isolated = names.of(assert(file.realpath(options[1] or "."))), options.isolated ~= false
  local words = { builder.python.executable, options[1] or ".", env = options.env }
  trace.tracked_command(tables.append(words, plain.strings(options.config)))
  local workspace <close> = open_workspace(project, { words[1], is_isolated, options.config, options.env })
  local build = { options = options, project = project, system = system, python = builder.python }
  build.workspace, build.temporary, build.given_path = workspace, temporary, options.env and options.env.PATH or nil
  build.generated = generated.open(context.get().builds_dir --[[@as string]], project)
  if is_isolated then
    -- Meson refuses an include directory whose path is spelt as one in the project, such as numpy's would be.
    local detour = systems.uses(system, "meson-python") and file.stat(names.DETOUR) and names.DETOUR or ""
    build.environment = environments.open(detour .. workspace.directory .. "/env", builder, project, system.requires)
  end
  perform(build)
end

---uv or pip does the whole build, which is a command like any other.
---@param options pkgrun.WheelBuildOptions
---@param builder pkgrun.Installer
---@param temporary string
local function run_untracked(options, builder, temporary)
  builder.env = tables.merge(systems.variables(temporary, temporary), options.env)
  if options.isolated == false then
    packages.depend_on(builder.python)
  end
  sources.checkout(names.of(path.absolute(options[1] or ".")))
  hooks.warn({}, builder:build(options[1] or ".", temporary .. "/dist", options))
end

---@param options pkgrun.WheelBuildOptions
---@return string # the wheel
function M.run(options)
  options = schema.check("wheel.build", options, FIELDS)
  if #options > 1 then
    failure.raise("wheel.build takes one directory, not %d", #options)
  end
  options.config = tables.copy(options.config or {})
  for key, values in pairs(options.config) do
    options.config[key] = schema.value("config: " .. key, values, "strings")
  end
  local system, builder = systems.read(options[1] or "."), installer.choose(options)
  local temporary = assert(file.realpath(scratch.directory "build"))
  file.mkdir(temporary .. "/dist")
  log.info("running the build backend; -v shows its output")
  if builder:minor() < OLDEST_OBSERVABLE_MINOR or builder.uv and system.needs_uv then
    run_untracked(options, builder, temporary)
  else
    run_tracked(options, builder, system, temporary)
  end
  local wheels = file.find(temporary .. "/dist", "*.whl")
  if #wheels ~= 1 then
    failure.raise("wheel.build: the backend of %s made %d wheels, not one", options[1] or ".", #wheels)
  end
  return wheels[1].path
end

return M
