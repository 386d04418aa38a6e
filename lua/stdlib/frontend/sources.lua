-- The files of a project, as git or an sdist sees them, and the state of its checkout.
local file = require "pkgrun.native.file"
local file_states = require "pkgrun.native.file_states"
local names = require "pkgrun.frontend.names"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local program = require "pkgrun.sys.program"
local query = require "pkgrun.git.query"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

-- What is no source, unless git tracks it.
local LITTER_FILES = { "%.py[co]$", "~$", "%.sw[op]$", "/%.?#[^/]*$", "/%.coverage$" }
local PRODUCT_EXTENSIONS = tables.set { ".whl", ".log", ".out" }
local LITTER_DIRECTORIES = tables.set { "__pycache__", ".cache", ".eggs", ".hg", ".idea", ".nox", ".tox", ".vscode" }
local PRODUCT_DIRECTORIES = tables.set { "build", "dist", "wheelhouse" }
local LITTER_MARKS = { "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private" }

---@param directory string
---@param arguments table
---@return string? # nil without git, or without a repository that it will read
local function ask_git(directory, arguments)
  return program.find "git" and query.try(directory, arguments)
end

---@param directory string
---@param flags string[]
---@return string[]
local function git_files(directory, flags)
  return text.matches(ask_git(directory, { "ls-files", "-z", flags }) or "", "[^\0]+")
end

---@param directory string
---@param root string
---@return boolean # whether it is a Python package, or lies in one, below the root
function M.is_packaged(directory, root)
  while directory ~= root and directory ~= "." and directory ~= "/" do
    if file.stat(directory .. "/__init__.py") then
      return true
    end
    directory = path.dirname(directory)
  end
  return false
end

---@class pkgrun.SourceWalk
---@field root string
---@field found table<string, true>
---@field littered table<string, boolean> for each directory that was asked about
local Walk = {}
Walk.__index = Walk

---@param directory string
---@return boolean
function Walk:is_litter(directory)
  if directory == self.root or directory == "." or directory == "/" then
    return false
  elseif self.littered[directory] == nil then
    local last = path.basename(directory)
    local is_marked = tables.filter(LITTER_MARKS, function(mark)
      return file.stat(directory .. "/" .. mark)
    end)[1] and not file.stat(directory .. "/CMakeLists.txt")
    self.littered[directory] = is_marked or LITTER_DIRECTORIES[last] or text.ends(last, ".egg-info")
      or PRODUCT_DIRECTORIES[last] and not M.is_packaged(directory, self.root)
      or self:is_litter(path.dirname(directory))
  end
  return self.littered[directory]
end

---@param name string
function Walk:add_file(name)
  for _, shape in ipairs(LITTER_FILES) do
    if ("/" .. name):find(shape) then
      return
    end
  end
  local directory = path.dirname(name)
  local is_product = PRODUCT_EXTENSIONS[path.extension(name)] and not M.is_packaged(directory, self.root)
  if not is_product and not self:is_litter(directory) then
    self.found[name] = true
  end
end

---A link to a directory may lead anywhere, as to a data set. It is followed only where its files could be shipped.
---@param name string that git does not track
---@param info? pkgrun.FileInfo
function Walk:add(name, info)
  info = info or file.stat(name)
  if info and info.kind == "file" then
    self:add_file(name)
  elseif not info or info.kind ~= "directory" or self:is_litter(name) or not file.can_list(name) then
    return
  elseif file.lstat(name .. "/.git") and not file.readlink(name) then
    self:add_checkout(name)
  elseif not file.readlink(name) then
    self:add_children(name)
  elseif M.is_packaged(name, self.root) then
    for _, match in ipairs(file.find(name, "**", false, true)) do
      self:add_file(match.path)
    end
  end
end

---@param directory string
function Walk:add_children(directory)
  for _, match in ipairs(file.find(directory, "*", true)) do
    self:add(path.join(directory, match.name), match)
  end
end

---Backends ship what lies in a package whether git ignores it or not, such as a library that was copied there.
---@param directory string
function Walk:add_checkout(directory)
  local tracked = git_files(directory, { "--stage" })
  if not tracked[1] then
    return self:add_children(directory)
  end
  for _, line in ipairs(tracked) do
    local name = path.join(directory, line:match "\t(.*)")
    if text.starts(line, "100") then
      self.found[name] = true
    else
      self:add(name) -- a symlink or a submodule
    end
  end
  for _, entry in ipairs(git_files(directory, { "--others", "--exclude-standard" })) do
    self:add(path.join(directory, (entry:gsub("/$", ""))))
  end
  for _, entry in ipairs(git_files(directory, { "--others", "--exclude-standard", "--ignored", "--directory" })) do
    local name = path.normalize(path.join(directory, entry))
    if not (name .. "/"):find "%.pkgrun/" and M.is_packaged(name, self.root) then
      self:add(name)
    end
  end
end

---@param root string
---@param with_ignored? boolean
---@return string[]
local function list(root, with_ignored)
  local walk = setmetatable({ root = root, found = {}, littered = {} }, Walk)
  if with_ignored then
    walk:add_children(root)
  else
    walk:add_checkout(root)
  end
  local found, present = tables.keys(walk.found), {}
  if text.starts(root, "/") then
    found = tables.map(found, names.of) -- the base directory may lie below it
  end
  for i, stamp in ipairs(file_states.stamps(found)) do
    if stamp then
      present[#present + 1] = found[i]
    end
  end
  return present
end

local traced_list = trace.probe("project files", function(root)
  return "the list of files in " .. root
end, list, "sources")

---Untraced.
---@param root string
---@return string[]
function M.list(root)
  return trace.sources(list(root))
end

---The same, and from now on the step depends on which they are.
---@param root string
---@param with_ignored? boolean whether those that git ignores count
---@return string[]
function M.depend_on_list(root, with_ignored)
  return trace.sources(traced_list(root, with_ignored or false))
end

---@param project string
---@return table<string, true> # the files that git tracks
function M.tracked(project)
  return tables.set(tables.map(git_files(project, {}), function(entry)
    return path.join(project, entry)
  end))
end

---@param project string
---@return boolean # whether git would call the checkout dirty
function M.has_edits(project)
  return (ask_git(project, { "status", "--porcelain", "--untracked-files=no" }) or "") ~= ""
end

---Where a project's build may reach when it leaves its own directory: its repository, or else the base directory.
---@param project string
---@return string
function M.surroundings(project)
  local top = git_files(project, {})[1] and ask_git(project, { "rev-parse", "--show-toplevel" })
  if top then
    return names.of(top)
  elseif names.is_in(project, ".") and not project:find "%.pkgrun/" then
    return "."
  end
  return project
end

---git refuses a repository of another user, as a checkout mounted in a container is. A backend may read it even so.
---@param project string
---@return table<string, string>
local function unread_checkout(project)
  local references = {}
  for _, directory in ipairs { path.join(project, ".git"), ".git" } do
    local names_in = tables.pluck(file.find(directory .. "/refs", "**"), "path")
    for _, name in ipairs(tables.append(names_in, { directory .. "/HEAD", directory .. "/packed-refs" })) do
      references[name] = file.stat(name) and file.read(name)
    end
  end
  return { ["the git commit or tags"] = next(references) and plain.digest(references) }
end

---What a version, or a list of files, may be taken from. Edits inside the project are seen in its files.
---@type fun(project: string): table<string, string>
M.checkout = trace.probe("checkout", function(aspect)
  return aspect
end, function(project)
  local commit = ask_git(project, { "rev-parse", "--verify", "--quiet", "HEAD" })
  if not commit then
    return unread_checkout(project)
  end
  local tracked = git_files(project, {})
  local edits = tracked[1] and ask_git(project, { "status", "--porcelain", "--untracked-files=no", "--", ":/", ":!." })
  return {
    ["the git commit"] = commit,
    ["the git tags"] = plain.digest {
      tags = ask_git(project, { "for-each-ref", "--merged=HEAD", "refs/tags" }),
      nearest = ask_git(project, { "describe", "--tags", "--always" }),
    },
    ["which files git tracks"] = plain.digest(tracked),
    ["whether the rest of the repository has edits"] = tostring((edits or "") ~= ""),
  }
end, "named")

return M
