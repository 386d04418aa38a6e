-- A backend's build directory: what its build tool knows, and whether that is enough to bring it up to date.
local custom_commands = require "pkgrun.frontend.custom_commands"
local exec = require "pkgrun.exec"
local file = require "pkgrun.native.file"
local names = require "pkgrun.frontend.names"
local path = require "pkgrun.path"
local prerequisites = require "pkgrun.sys.prerequisites"
local program = require "pkgrun.sys.program"
local sources = require "pkgrun.frontend.sources"
local stamps = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- Where setuptools collects what it ships. It never takes anything out of these.
local STAGING = { "lib", "lib.*", "bdist.*", "scripts-*" }
local MARKS = tables.set { "build.ninja", "CMakeCache.txt", "CACHEDIR.TAG" }

-- Files that nothing is compiled from, unless the build says so or a command of it names them.
local INERT_EXTENSIONS = tables.set { "", ".py", ".pyi", ".typed", ".md", ".rst", ".lua", ".so" }
local INERT_DIRECTORIES = tables.set { "test", "tests", "doc", "docs", "examples", "benchmarks", ".github" }

---@class pkgrun.BuildTree
---@field directory string
---@field files pkgrun.Match[]
---@field marks string[] the files that show a build tool at work, which can use what it left
local Tree = {}
Tree.__index = Tree

---@param directory string absolute
---@return pkgrun.BuildTree
function M.open(directory)
  local files = file.find(directory, "**")
  local marks = tables.filter(tables.pluck(files, "path"), function(name)
    return MARKS[name:match "[^/]*$"]
  end)
  return setmetatable({ directory = directory, files = files, marks = marks }, Tree)
end

---@param search_path string where the backend looks for ninja; another version might start its logs anew
---@param tool string[] what follows `ninja -t`
---@param shape string that of a file in its answer
---@return table<string, true>
function Tree:ask_ninja(search_path, tool, shape)
  local ninja, found = program.find("ninja", search_path) or program.find("ninja-build", search_path), {}
  for _, mark in ipairs(self.marks) do
    if ninja and text.ends(mark, "/build.ninja") then
      local directory = path.dirname(mark)
      local answer = exec.query({ ninja, "-C", directory, "-t", tool, check = false }).stdout
      for _, name in ipairs(tables.unique(text.matches(answer, shape))) do
        found[names.of(path.join(directory, name))] = true
      end
    end
  end
  return found
end

---@param search_path string
---@return table<string, true> # the sources, headers and libraries that ninja or CMake's Makefiles watch
function Tree:inputs(search_path)
  local listed = {}
  for _, match in ipairs(self.files) do
    for _, name in ipairs(match.name:find "CMakeFiles/.*%.o%.d$" and prerequisites.read(match.path) or {}) do
      listed[name] = text.starts(name, "/") or nil
    end
  end
  return tables.merge(tables.set(tables.map(tables.keys(listed), names.of)),
    self:ask_ninja(search_path, { "targets", "rule" }, "[^\n]+"),
    self:ask_ninja(search_path, { "deps" }, "\n    ([^\n]+)"))
end

---git may ignore these, as it does a local config.cmake or a library that was built elsewhere.
---@param search_path string
---@return table<string, true> # what the project was configured from, and the files and directories that CMake installs
function Tree:other_inputs(search_path)
  local found = self:ask_ninja(search_path, { "query", "build.ninja" }, "\n    [| ]*([^\n]+)")
  for _, match in ipairs(self.files) do
    if text.ends(match.path, "/cmake_install.cmake") then
      for listed in file.read(match.path):gmatch "file%(INSTALL [^\n]- FILES(%s.-)%)\n" do
        for name in listed:gsub(' REGEX "[^"]*"', ""):gmatch '%s"(/[^"]*)"' do
          found[names.of(name)] = true
        end
      end
    end
  end
  return found
end

---@param name string
---@param project string
---@param named table<string, true>
---@return boolean # whether a command names it, a directory above it, or a script that may import it
local function is_used_by_command(name, project, named)
  local directory = path.dirname(name)
  if text.ends(name, ".py") and not sources.is_packaged(directory, project) then
    for other in pairs(named) do
      if text.ends(other, ".py") and file.stat(path.join(directory, path.basename(other))) then
        return true
      end
    end
  end
  while not names.is_in(project, name) and name ~= "/" and name ~= "." do
    if named[name] then
      return true
    end
    name = path.dirname(name)
  end
  return false
end

---@param name string
---@param project string
---@return boolean
local function is_inert(name, project)
  return INERT_EXTENSIONS[path.extension(name)]
    or INERT_DIRECTORIES[path.relative(name, project):match "^[^/]*"] or false
end

---@param name string
---@param is_copied_only boolean
---@return boolean # whether the tree has a file that may have been made from it, as a.c.o or a_pb2.py from a.proto
function Tree:may_hold_product_of(name, is_copied_only)
  local whole, stem = path.basename(name), "^" .. path.stem(name):gsub("%p", "%%%0") .. "%f[%W]"
  for _, match in ipairs(self.files) do
    local last = match.name:match "[^/]*$"
    if last == whole or not is_copied_only and (last:find(stem) or last:gsub("^lib", ""):find(stem)) then
      return true
    end
  end
  return false
end

---@return integer # when the last of its files was written
function Tree:last_written()
  local latest = 0
  for _, match in ipairs(self.files) do
    latest = math.max(latest, stamps.parse(match.stamp).modified)
  end
  return latest
end

---@class pkgrun.SourceChanges
---@field added string[]
---@field edited string[]
---@field gone string[]

---Build tools go by time stamps and by the dependencies that a project has declared, and remove nothing.
---@param changes pkgrun.SourceChanges
---@param build { project: string, search_path: string, ended?: integer }
---@return string? # why what is in the tree, or what was generated beside the sources, might outlast the changes
function Tree:doubt(changes, build)
  if not (changes.added[1] or changes.edited[1] or changes.gone[1]) then
    return nil
  end
  local inputs, named = self:inputs(build.search_path), {}
  for _, command in ipairs(custom_commands.read(self.files, build.project)) do
    for _, name in ipairs(command.named) do
      named[name] = true
    end
  end
  local ended = build.ended or self:last_written()
  for _, name in ipairs(tables.append({}, changes.edited, changes.added, changes.gone)) do
    if not inputs[name] and is_used_by_command(name, build.project, named) then
      return ("a command of the build may use %s, and does not depend on it"):format(name)
    end
  end
  for _, name in ipairs(changes.edited) do
    local info, is_watched = file.stat(name), inputs[name] or text.ends(name, ".rs") or not self.marks[1]
    if not inputs[name] and is_inert(name, build.project) then
      info = nil
    elseif not is_watched then
      return ("%s changed, and the build does not say what depends on it"):format(name)
    end
    if info and stamps.parse(info.stamp).modified <= ended then
      return ("%s changed, but is not newer than the last build"):format(name)
    end
  end
  for _, name in ipairs(self.marks[1] and changes.gone or {}) do
    if self:may_hold_product_of(name, not inputs[name] and is_inert(name, build.project)) then
      return name .. " is gone"
    end
  end
end

---Not every project declares that the file with its version depends on git's tags.
---@param project string
---@param has_moved boolean false if only its edits have come or gone
function Tree:remove_products_of_git(project, has_moved)
  local is_affected = has_moved and custom_commands.may_ask_git or custom_commands.may_ask_for_edits
  for _, command in ipairs(tables.filter(custom_commands.read(self.files, project), is_affected)) do
    for _, output in ipairs(command.outputs) do
      if text.starts(output, self.directory .. "/") and (file.lstat(output) or {}).kind == "file" then
        file.remove(output)
      end
    end
  end
end

---Removes all that no build tool would bring up to date.
---@param is_reconfigured boolean whether CMake is to forget what it has cached; it keeps its objects
function Tree:tidy(is_reconfigured)
  if not self.marks[1] then
    file.remove(self.directory)
  end
  for _, staging in ipairs(STAGING) do
    for _, match in ipairs(file.find(self.directory .. "/setuptools", staging, true)) do
      file.remove(match.path)
    end
  end
  for _, mark in ipairs(self.marks) do
    local is_cache = text.ends(mark, "/CMakeCache.txt") and file.stat(mark)
    if is_cache and is_reconfigured then
      file.remove(mark)
    elseif is_cache then
      -- From its cache, FindPkgConfig gives other flags than it did at first, and all would be compiled again.
      file.write(mark, (file.read(mark):gsub("\n__pkg_config_checked_[^\n]*", "")))
    end
  end
end

return M
