-- Looks at a project's files to tell how it is built, what it is called, and where its Python code is.
local fs = require "pkgrun.fs"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local toml = require "pkgrun.toml"

local M = {}

---@class pkgrun.ProjectSurvey
---@field kind? "backend"|"cmake"|"make"|"pure" nil if there is nothing to package
---@field evidence? string the file that tells
---@field project? table the `[project]` table of its pyproject.toml
---@field name string
---@field version string
---@field version_file? string the Python file that sets `__version__`
---@field packages string[] the directories of its top-level Python packages
---@field module? string without packages, the file of its one module
---@field build_text string its CMake files or its Makefile, in lower case and without comments

local SOURCE_ROOTS = "{python,src,.}"
local NOT_SHIPPED = tables.set {
  "bench", "benchmarks", "build", "doc", "docs", "examples", "scripts", "test", "tests", "tools",
}
local VENDORED = { "pybind11", "nanobind", "third.?party", "3rd.?party", "extern", "external", "vendor", "deps" }
-- Not deep enough to reach the packages of a virtual environment.
local NATIVE_SOURCES = "{.,*,*/*,*/*/*}/*.{c,cc,cpp,cxx,cu,f,f90,go,pyx,rs,zig}"

M.VERSION_PATTERN = [[__version__[:%w ]*=%s*["'](%d[^"']*)]]

---@param pattern string
---@return string[]
local function existing(pattern)
  return tables.map(fs.glob { pattern, optional = true }, path.normalize)
end

---@param directory string
---@return boolean
local function is_shipped(directory)
  return not NOT_SHIPPED[path.basename(directory)]
end

---@return string[]
local function find_packages()
  local directories = tables.map(existing(SOURCE_ROOTS .. "/*/__init__.py"), path.dirname)
  local packages = tables.filter(directories, function(directory)
    return is_shipped(directory) and not tables.contains(directories, path.dirname(directory))
  end)
  if packages[1] then
    return packages
  end
  local namespaces = tables.map(tables.map(existing "{python,src}/*/*/__init__.py", path.dirname), path.dirname)
  return tables.filter(tables.unique(namespaces), is_shipped)
end

---@param file string
---@return string
local function without_comments(file)
  return (text.clean(fs.read(file)):gsub("#[^\n]*", ""))
end

---Other people's code has install rules of its own, which say nothing of the project.
---@param directory string
---@return boolean
local function is_vendored(directory)
  return #tables.filter(VENDORED, function(name)
    return directory:lower():find("%f[%w]" .. name .. "%f[%W]") ~= nil
  end) > 0
end

---A CMakeLists.txt, followed by those that it adds.
---@param directory string
---@param seen table<string, true>
---@return string
local function cmake_text(directory, seen)
  local file = path.tidy(directory .. "/CMakeLists.txt")
  if seen[file] or not fs.exists(file) then
    return ""
  end
  seen[file] = true
  local parts = { without_comments(file) }
  for command, below in parts[1]:gmatch '([%a_]+)%s*%(%s*"?([^%s")]+)' do
    local is_own = command:lower() == "add_subdirectory" and not is_vendored(below)
    if is_own then
      parts[#parts + 1] = cmake_text(directory .. "/" .. below, seen)
    end
  end
  return table.concat(parts, "\n")
end

---@param word any
---@return string? # the nearest valid name of a distribution
local function as_name(word)
  return type(word) == "string" and word:gsub("[^%w._]+", "-"):match "%f[%w].*%f[^%w]" or nil
end

---@param cmake string
---@return string? name
---@return string? version
local function cmake_project(cmake)
  local start = select(2, cmake:lower():find "%f[%w_]project%s*%(")
  local arguments = start and cmake:match("[^)]*", start + 1) or ""
  return arguments:match '^%s*"?([%w._-]+)', arguments:match '%sVERSION%s+"?(%d[%d.]*)'
end

---@param pyproject table
---@return string? # the file that shows it
local function own_backend(pyproject)
  local system = pyproject["build-system"]
  local backend = type(system) == "table" and system["build-backend"]
  if backend then
    return backend ~= "pkgrun" and "pyproject.toml" or nil
  end
  return fs.exists "setup.py" and "setup.py" or nil
end

---@param name string
---@return string?
local function find_module(name)
  return existing(("%s/%s.py"):format(SOURCE_ROOTS, name:gsub("[.-]", "_"):lower()))[1]
end

---@param file? string
---@return string? # the same file, if it sets `__version__`
local function with_version(file)
  return file and fs.exists(file) and fs.read(file):find(M.VERSION_PATTERN) and file or nil
end

---Many Python projects keep a Makefile of chores, whose first target may clean, test or even publish.
---@param makefile string
---@return boolean
local function compiles(makefile)
  return without_comments(makefile):find "%.so%f[%W]" ~= nil or existing(NATIVE_SOURCES)[1] ~= nil
end

---Surveys the current directory.
---@return pkgrun.ProjectSurvey
function M.run()
  local pyproject = fs.exists "pyproject.toml" and toml.read "pyproject.toml" or {}
  local project = type(pyproject.project) == "table" and pyproject.project or nil
  local backend, cmake, packages = own_backend(pyproject), cmake_text(".", {}), find_packages()
  local makefile = existing("{GNUmakefile,Makefile,makefile}")[1] ---@type string?
  local cmake_name, cmake_version = cmake_project(cmake)
  local name = as_name(project and project["name"]) or as_name(#packages == 1 and path.basename(packages[1]))
    or as_name(cmake_name) or as_name(path.basename(path.absolute ".")) or "project"
  local module = not packages[1] and find_module(name) or nil
  local python_code = packages[1] or module
  if makefile and python_code and not compiles(makefile) then
    makefile = nil
  end
  return {
    kind = backend and "backend" or cmake ~= "" and "cmake" or makefile and "make" or python_code and "pure" or nil,
    evidence = backend or cmake ~= "" and "CMakeLists.txt" or makefile or python_code,
    project = project,
    name = name,
    version = cmake_version or "0.1.0",
    version_file = with_version(#packages == 1 and packages[1] .. "/__init__.py" or module),
    packages = packages,
    module = module,
    build_text = (cmake == "" and makefile and without_comments(makefile) or cmake):lower(),
  }
end

return M
