-- Installs a CMake project below DESTDIR, and then moves the files to where the step may write.
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local install_script = require "pkgrun.cmake.install_script"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local staging = require "pkgrun.cmake.staging"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Installation
---@field components? string[]
---@field strip? boolean
---@field out string the step's own directory

local MOST_NAMED = 10

---@param name string an absolute path, which need not exist
---@return string # without symlinks
local function resolved(name)
  return file.realpath(name) or path.join(resolved(path.dirname(name)), path.basename(name))
end

---@param name string
---@param directory string
---@return boolean
local function lies_in(name, directory)
  return directory == "/" or text.starts(name .. "/", directory .. "/")
end

---@param place string
---@param top string a directory above it, where the search ends
---@return boolean
local function is_in_python_environment(place, top)
  if place == top then
    return false
  elseif place:find "/site%-packages$" or place:find "/dist%-packages$" then
    return true
  elseif file.stat(place .. "/pyvenv.cfg") or file.stat(place .. "/conda-meta") then
    return true
  end
  return is_in_python_environment(path.dirname(place), top)
end

---@param tree pkgrun.CMakeTree
---@param entry pkgrun.StagedEntry
---@return "prefix"|"project"|"elsewhere"
local function region_of(tree, entry)
  if lies_in(entry.destination, tree.prefix) then
    return "prefix"
  end
  local place = path.join(resolved(path.dirname(entry.destination)), path.basename(entry.destination))
  if lies_in(place, resolved(tree.prefix)) then
    return "prefix"
  end
  for _, top in ipairs { file.cwd(), resolved(tree.directory) } do
    if lies_in(place, top) and not is_in_python_environment(place, top) then
      return "project"
    end
  end
  return "elsewhere"
end

---@param name string
---@return string # as a recipe would spell it
local function shortened(name)
  return path.is_within(name, ".") and path.relative(name) or name
end

---@param entries pkgrun.StagedEntry[]
---@return string
local function listing(entries)
  local lines = {}
  for i = 1, math.min(#entries, MOST_NAMED) do
    lines[i] = "\n  " .. text.printable(shortened(entries[i].destination))
  end
  if #entries > MOST_NAMED then
    lines[#lines + 1] = ("\n  and %d more"):format(#entries - MOST_NAMED)
  end
  return table.concat(lines)
end

---@param tree pkgrun.CMakeTree
---@param script pkgrun.InstallScript
---@param strays pkgrun.StagedEntry[]
local function refuse(tree, script, strays)
  local remedy = "Make each DESTINATION a relative path that stays below the prefix."
  if path.absolute(script.prefix) ~= tree.prefix then
    remedy = ("The project sets its own prefix, %s; have it do so only if CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT.")
      :format(script.prefix)
  end
  failure.raise("the project would install %s outside its prefix:%s\n%s\n"
    .. 'Or give the step env = { DESTDIR = "stage" }, and take the files from there, such as stage%s',
    text.count(#strays, "file"), listing(strays), remedy, text.printable(strays[1].destination))
end

---Raises, before anything has moved, if a file would go where it must not.
---@param tree pkgrun.CMakeTree
---@param script pkgrun.InstallScript
---@param entries pkgrun.StagedEntry[]
---@return pkgrun.StagedEntry[] admitted
---@return pkgrun.StagedEntry[] strays those of them that are files outside the prefix
local function admit(tree, script, entries)
  local admitted, files = {}, { prefix = {}, project = {}, elsewhere = {} }
  for _, entry in ipairs(entries) do
    local region = region_of(tree, entry)
    if entry.kind ~= "directory" then
      table.insert(files[region], entry)
    elseif region == "elsewhere" and entry.is_empty and not file.stat(entry.destination) then
      log.warn("the empty directory %s lies outside the prefix, so it is not made", text.printable(entry.destination))
    end
    if region ~= "elsewhere" then
      admitted[#admitted + 1] = entry
    end
  end
  if files.elsewhere[1] then
    refuse(tree, script, files.elsewhere)
  end
  return admitted, files.project
end

---@param destdir pkgrun.DestDir
---@param entries pkgrun.StagedEntry[]
---@return string[] # the files among them
local function deliver(destdir, entries)
  local targets = {}
  for _, entry in ipairs(entries) do
    if entry.kind ~= "directory" then
      targets[#targets + 1] = shortened(entry.destination)
    elseif entry.is_empty then
      trace.will_make_directory(shortened(entry.destination))
    end
  end
  trace.will_write(targets)
  staging.deliver(destdir, entries)
  trace.wrote(targets)
  return targets
end

---@param tree pkgrun.CMakeTree
---@param installation pkgrun.Installation
---@param destdir string|false
---@param quietly? boolean
local function run_cmake(tree, installation, destdir, quietly)
  local start = quietly and exec.query or exec
  -- CMake would otherwise take a file with the same time stamp for the same file.
  local environment = tables.merge({ CMAKE_INSTALL_ALWAYS = "1" }, tree.env, { DESTDIR = destdir })
  for _, component in ipairs(installation.components or { false }) do
    local flags = { component and { "--component", component }, installation.strip == true and "--strip" }
    start { tree.cmake, "--install", tree.directory, "--config", tree.build_type, flags, env = environment }
  end
end

---The recipe has named a DESTDIR of its own, and whatever goes below that is wanted there.
---@param tree pkgrun.CMakeTree
---@param script pkgrun.InstallScript
---@param installation pkgrun.Installation
---@param root string
local function install_below(tree, script, installation, root)
  local destdir = staging.new(script.climb)
  run_cmake(tree, installation, destdir.path)
  local entries = staging.list(destdir)
  for _, entry in ipairs(entries) do
    entry.destination = path.normalize(root .. entry.destination)
  end
  table.remove(entries, 1) -- the top, whose mode is private
  deliver(destdir, entries)
end

---@param tree pkgrun.CMakeTree
---@param script pkgrun.InstallScript
---@param installation pkgrun.Installation
---@return pkgrun.StagedEntry[] strays
local function install_staged(tree, script, installation)
  local destdir = staging.new(script.climb)
  -- Code that ignores DESTDIR then finds the files, and its changes to them last.
  staging.with_alias(destdir, installation.out, function()
    run_cmake(tree, installation, destdir.path)
  end)
  local entries, strays = admit(tree, script, staging.list(destdir))
  deliver(destdir, entries)
  return strays
end

---Code that ignores DESTDIR needs the files in the prefix itself, and a directory that may hold other files cannot be
---aliased. So the installation is rehearsed below DESTDIR until it passes, and only then runs in place.
---@param tree pkgrun.CMakeTree
---@param script pkgrun.InstallScript
---@param installation pkgrun.Installation
---@return pkgrun.StagedEntry[] strays
local function install_in_place(tree, script, installation)
  local reached = -1
  local entries, strays, targets
  repeat
    local destdir = staging.new(script.climb)
    local passed, problem = failure.try(run_cmake, tree, installation, destdir.path, true)
    entries, strays = admit(tree, script, staging.list(destdir))
    if not passed and #entries <= reached then
      error(problem)
    end
    reached, targets = #entries, deliver(destdir, entries)
  until passed
  run_cmake(tree, installation, false)
  trace.wrote(targets)
  return strays
end

---@param tree pkgrun.CMakeTree
---@param installation pkgrun.Installation
function M.run(tree, installation)
  local script, root = install_script.read(tree.directory), tostring(tree.env.DESTDIR or "")
  if root ~= "" then
    return install_below(tree, script, installation, path.absolute(root))
  end
  local needs_prefix = script.has_direct_code and path.absolute(script.prefix) ~= installation.out
  local strays = (needs_prefix and install_in_place or install_staged)(tree, script, installation)
  if strays[1] then
    log.warn("the project installs %s outside its prefix, %s, where a wheel that is made from the prefix misses it:%s",
      text.count(#strays, "file"), shortened(tree.prefix), listing(strays))
  end
end

return M
