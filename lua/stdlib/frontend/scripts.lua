-- A project's build scripts, and what they and the tools that they start may take from the environment.
local file = require "pkgrun.native.file"
local host = require "pkgrun.native.host"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local program = require "pkgrun.sys.program"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local SCRIPT_NAMES = tables.set {
  "pyproject.toml", "setup.py", "setup.cfg", "CMakeLists.txt", "CMakePresets.json", "meson.build", "meson.options",
  "meson_options.txt", "Makefile", "GNUmakefile", "configure", "Cargo.toml", "build.rs",
}
local SCRIPT_EXTENSIONS = tables.set { ".cmake", ".wrap", ".mk" }

-- Build tools read these out of sight.
local TOOL_VARIABLES = { "^CMAKE_", "^MESON", "^NINJA$", "^CARGO_", "^RUST", "^PKG_CONFIG", "^%u+_LD$", "^SKBUILD_" }
-- These say where a build runs, how fast, or how it talks, and not what it makes.
local IDLE_VARIABLES = {
  "^_$", "^PATH$", "^PWD$", "^OLDPWD$", "^SHLVL$", "^SHELL$", "^HOME$", "^USER$", "^LOGNAME$", "^HOSTNAME$", "^TE?MP$",
  "^TE?MPDIR$", "^XDG_", "^LANG$", "^LANGUAGE$", "^LC_", "^TERM$", "^COLORTERM$", "^COLUMNS$", "^LINES$", "^NO_COLOR$",
  "^FORCE_COLOR$", "^CLICOLOR", "^PY%u*_COLORS$", "^CMAKE_COLOR_", "^CARGO_TERM_", "^VERBOSE$",
  "^CMAKE_VERBOSE_MAKEFILE$", "^SKBUILD_.*VERBOSE$", "%f[%w]JOBS$", "PARALLEL_LEVEL$", "^MAKEFLAGS$", "^MAKELEVEL$",
  "^MFLAGS$", "^PKGRUN_", "^PIP_", "^UV_", "^HTTPS?_PROXY$", "^ALL_PROXY$", "^NO_PROXY$", "_proxy$", "^PYENV_", "^SSH_",
}

local SWEEPS = { 'GLOB_RECURSE%s[^)]*[%s"]%.?/?%*', "Path%([\"'.]*%)%.rglob", "os%.walk%([\"']%.[\"']%)" }
-- What a top CMakeLists.txt calls its own directory, besides NAME_SOURCE_DIR for its project.
local TOP_DIRECTORIES = tables.set {
  "CMAKE_SOURCE_DIR", "CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR", "PROJECT_SOURCE_DIR",
}

local TOOLS = { "cc", "c++", "gcc", "g++", "ld", "gfortran", "nvcc", "rustc", "cmake", "ninja" }
local TOOL_NAMERS = { "CC", "CXX", "FC", "CUDACXX", "CUDAHOSTCXX" }

---@param name string
---@param shapes string[]
---@return boolean
local function fits_any(name, shapes)
  for _, shape in ipairs(shapes) do
    if name:find(shape) then
      return true
    end
  end
  return false
end

---@param name string
---@return boolean
function M.is_script(name)
  return SCRIPT_NAMES[path.basename(name)] or SCRIPT_EXTENSIONS[path.extension(name)] or false
end

---@param scripts string[]
---@return string
local function text_of(scripts)
  return table.concat(tables.map(scripts, function(name)
    return (file.stat(name) or {}).kind == "file" and file.read(name) or ""
  end), "\n")
end

---@param files string[] of a project
---@return string[] # its build scripts, and the Python and shell scripts that those name
function M.among(files)
  local scripts = tables.filter(files, M.is_script)
  local named = tables.set(text.matches(text_of(scripts), "[%w_.-]+"))
  return tables.filter(files, function(name)
    return M.is_script(name) or (name:find "%.py$" or name:find "%.sh$") and named[path.basename(name)]
  end)
end

---@param files string[] of a project
---@return boolean # whether a build script has a path that goes up
function M.go_up(files)
  return text_of(tables.filter(files, M.is_script)):find "%f[.]%.%.[/\"')]" ~= nil
end

---@param project string
---@return string? # a script at its top that collects files from all below, and so from the state directory too
function M.sweeping(project)
  return tables.filter({ path.join(project, "CMakeLists.txt"), path.join(project, "setup.py") }, function(script)
    local source = text_of { script }
    local own = (source:match "project%s*%(%s*([%w_-]+)" or "") .. "_SOURCE_DIR"
    source = source:gsub("%${([%w_-]+)}/", function(variable)
      return (TOP_DIRECTORIES[variable] or variable == own) and "./"
    end)
    return fits_any(source, SWEEPS)
  end)[1]
end

---A script may put a name together, as with "USE_" + feature. CMake looks for a package Foo in Foo_ROOT and Foo_DIR.
---@param name string
---@param words table<string, true>
---@return boolean
local function is_mentioned(name, words)
  for after in name:gmatch "._()" do
    if words[name:sub(1, after - 1)] then
      return true
    end
  end
  return words[name] or words[name:match "^(.+)_ROOT$" or name:match "^(.+)_DIR$"] or false
end

---@param scripts string[]
---@param observed string[] the variables that the backend's Python code has asked for
---@return table<string, string> # the digest of each variable that is set, and may matter
function M.variables(scripts, observed)
  local words, is_observed, digests = tables.set(text.matches(text_of(scripts), "[%w_]+")), tables.set(observed), {}
  for name, value in pairs(host.environment()) do
    local matters = is_observed[name] or fits_any(name, TOOL_VARIABLES) or name:find "%u" and is_mentioned(name, words)
    if matters and not fits_any(name, IDLE_VARIABLES) then
      digests[name] = plain.digest(value)
    end
  end
  return digests
end

M.depend_on_variables = trace.probe("build variables", function(name)
  return "the variable " .. name
end, M.variables, "named")

---Traced.
---@type fun(programs: string[], search_path?: string): table<string, string>
M.find_programs = trace.probe("build programs", function(name)
  return "the program " .. name
end, function(programs, search_path)
  local found = {}
  for _, name in ipairs(programs) do
    found[name] = program.find(name, search_path)
  end
  return found
end, "named")

---@param variables table the build's changes to the environment
---@return string[] # the names of the compilers and build tools that it may start
function M.tools(variables)
  local tools, environment = tables.copy(TOOLS), tables.merge(host.environment(), variables)
  for _, namer in ipairs(TOOL_NAMERS) do
    tables.append(tools, text.matches(tostring(environment[namer] or ""), "%f[%S][^%s-]%S*"))
  end
  return tables.unique(tools)
end

return M
