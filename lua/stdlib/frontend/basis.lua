-- What a build is made from: comparing that with the last build's, and making the step depend on it.
local file = require "pkgrun.native.file"
local file_states = require "pkgrun.native.file_states"
local generated = require "pkgrun.frontend.generated"
local names = require "pkgrun.frontend.names"
local packages = require "pkgrun.python.packages"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local scripts = require "pkgrun.frontend.scripts"
local sources = require "pkgrun.frontend.sources"
local stamps = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local toolchain = require "pkgrun.sys.toolchain"
local trace = require "pkgrun.base.trace"

local M = {}

---@param files string[]
---@return table<string, string> # for those that are there
local function digests_of(files)
  local digests = {}
  for i, digest in ipairs(assert(trace.sha256(files))) do
    digests[files[i]] = digest or nil
  end
  return digests
end

---@param build pkgrun.Build
---@return table<string, string>
local function settings_of(build)
  local settings = { ["the Python"] = plain.digest(build.python) }
  if not build.environment then
    settings["the list of installed packages"] = plain.digest(packages.depend_on(build.python))
  end
  local found = scripts.find_programs(scripts.tools(build.options.env), build.given_path)
  for name, executable in pairs(found) do
    trace.read(executable)
    settings["the program " .. name] = executable .. (digests_of { executable }[executable] or "")
  end
  return settings
end

---@param settings table<string, string>
---@param variables table<string, string>
---@return table<string, string>
local function with_variables(settings, variables)
  local all = tables.copy(settings)
  for name, digest in pairs(tables.merge(variables, toolchain.digests)) do
    all["the variable " .. name] = digest
  end
  return all
end

---The basis as far as it is known before the build: what only a build shows is taken from the last one.
---@param build pkgrun.Build
---@return pkgrun.BuildBasis
---@return string[] listed the project's files
function M.before(build)
  local last = build.workspace.last or { root = build.project, others = {}, observed = {}, programs = {}, touched = {} }
  local basis, listed = tables.copy(last), sources.list(last.root)
  if basis.root == build.project and scripts.go_up(listed) then
    basis.root = sources.surroundings(build.project)
    listed = basis.root == build.project and listed or sources.list(basis.root)
  end
  basis.files = digests_of(build.generated:without(tables.append({}, listed, last.others)))
  build.tool_settings = settings_of(build)
  basis.settings = with_variables(build.tool_settings, scripts.variables(scripts.among(listed), last.observed))
  basis.checkout, basis.ended, basis.has_edits = nil, nil, sources.has_edits(build.project)
  return basis, listed
end

---@param old table<string, string>
---@param new table<string, string>
---@return pkgrun.SourceChanges
function M.changes(old, new)
  local changes = { added = {}, edited = {}, gone = {} }
  for name in tables.sorted(tables.merge(old, new)) do
    if old[name] ~= new[name] then
      table.insert(not old[name] and changes.added or new[name] and changes.edited or changes.gone, name)
    end
  end
  return changes
end

---@param build pkgrun.Build
---@param reached string[]
---@return boolean # whether the build has left the project's directory, for its surroundings
local function has_reached_out(build, reached)
  local outside = tables.filter(reached, function(name)
    local real = file.realpath(name)
    return real and not name:find "%.pkgrun/" and not names.is_in(names.of(real), build.project)
  end)
  local surroundings = outside[1] and sources.surroundings(build.project)
  return tables.filter(outside, function(name)
    return names.is_in(names.of(file.realpath(name) or name), surroundings)
  end)[1] ~= nil
end

---Of the files that it only looked for, those count that the user might add to the project.
---@param build pkgrun.Build
---@param reached string[]
---@param seen pkgrun.Observations
---@return string[]
local function files_among(build, reached, seen)
  local workspace, temporary = names.of(build.workspace.directory), names.of(build.temporary)
  return tables.filter(reached, function(name)
    local info = file.stat(name)
    local is_own = seen.wrote[name] ~= nil or names.is_in(name, workspace) or names.is_in(name, temporary)
    if is_own or name:find "%f[^/\0]%.git/" then
      return false
    end
    return info and info.kind == "file" or not info and seen.read[name] == false and names.is_in(name, build.project)
  end)
end

---A file that changed during the build counts as it is now if the backend wrote it, or first came to it afterwards, or
---if each build writes it with the same content. Otherwise the user may have edited it too late for this build.
---@param before pkgrun.BuildBasis
---@param after pkgrun.BuildBasis
---@param evidence { seen: pkgrun.Observations, inputs: table<string, true>, is_listed: table<string, true> }
---@param name string
---@return boolean
local function is_settled(before, after, evidence, name)
  local seen, info = evidence.seen, file.stat(name)
  if seen.wrote[name] ~= nil or before.touched[name] and before.files[name] == after.files[name] then
    return true
  elseif not info or evidence.inputs[name] or seen.unsteady[name] ~= nil then
    return false
  elseif seen.read[name] == nil then
    return not evidence.is_listed[name]
  end
  return seen.read[name] == stamps.parse(info.stamp).changed
end

---@class pkgrun.BuildRun
---@field basis pkgrun.BuildBasis as `before` gave it
---@field listed string[] the same
---@field started integer
---@field seen pkgrun.Observations
---@field inputs table<string, true> of its build tool
---@field other_inputs table<string, true> which may be directories

---@param build pkgrun.Build
---@param inputs table<string, true>
---@return string[] # those, and the files below them; the step depends on which these are
local function with_files_below(build, inputs)
  local found, workspace = tables.keys(inputs), names.of(build.workspace.directory)
  for name in tables.sorted(inputs) do
    local is_own = names.is_in(name, workspace) or names.is_in(build.project, name)
    if not is_own and (file.stat(name) or {}).kind == "directory" then
      tables.append(found, sources.depend_on_list(name, true))
    end
  end
  return found
end

---Makes the step depend on all that a build has used.
---@param build pkgrun.Build
---@param run pkgrun.BuildRun
---@return pkgrun.BuildBasis
function M.after(build, run)
  local before, seen = run.basis, run.seen
  local reached = tables.keys(tables.merge(seen.read, seen.module, seen.passed, seen.unsteady, run.inputs))
  tables.append(reached, with_files_below(build, run.other_inputs))
  local basis = { root = before.root, has_edits = before.has_edits, touched = {} }
  if basis.root == build.project and has_reached_out(build, reached) then
    basis.root = sources.surroundings(build.project)
  end
  local listed = sources.depend_on_list(basis.root)
  local known = run.listed
  if basis.root ~= before.root then
    known = tables.append(tables.without(listed, sources.list(before.root)), known)
  end
  build.generated:add_new(known, listed, run)

  basis.observed = tables.keys(tables.set(tables.append({}, before.observed, seen.variable)))
  basis.programs = tables.keys(tables.set(tables.append(tables.filter(seen.program, function(name)
    return not name:find "/"
  end), before.programs)))
  for _, executable in pairs(scripts.find_programs(basis.programs, build.given_path)) do
    reached[#reached + 1] = names.of(executable)
  end
  basis.others = tables.without(files_among(build, tables.unique(tables.append(reached, before.others)), seen), listed)
  local found_scripts = scripts.among(listed)
  basis.settings = with_variables(build.tool_settings, scripts.variables(found_scripts, basis.observed))
  scripts.depend_on_variables(found_scripts, basis.observed)

  local all = tables.unique(tables.append({}, listed, known, basis.others))
  local was_known, is_listed = tables.set(known), tables.set(listed)
  trace.read(all)
  basis.files = digests_of(all)
  for i, stamp in ipairs(file_states.stamps(all)) do
    local name, digest = all[i], before.files[all[i]]
    local has_moved = is_listed[name] ~= was_known[name] or digest and digest ~= basis.files[name]
    basis.touched[name] = (has_moved or stamp and stamps.parse(stamp).changed > run.started) or nil
  end
  local evidence = { seen = seen, inputs = run.inputs, is_listed = is_listed }
  for name in pairs(basis.touched) do
    if is_settled(before, basis, evidence, name) then
      trace.reread(name)
    else
      trace.distrust(name)
      basis.files[name] = before.files[name] and "unsteady"
    end
  end
  build.generated:disown_backups(before.files, basis.files, digests_of(tables.keys(build.generated.files)))
  build.generated:save(path.basename(build.workspace.directory), function(name)
    return seen.wrote[name] ~= nil or basis.touched[name] and generated.is_library(name)
  end, seen)
  for name in pairs(build.generated.files) do
    basis.files[name] = nil
  end
  return basis
end

return M
