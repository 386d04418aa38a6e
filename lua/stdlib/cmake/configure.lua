-- Configures a CMake tree with exactly the settings asked for, whatever it was configured with before.
local content = require "pkgrun.content"
local env = require "pkgrun.env"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local find = require "pkgrun.python.find"
local fs = require "pkgrun.fs"
local host = require "pkgrun.host"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local schema = require "pkgrun.schema"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

---@class pkgrun.CMakeTree
---@field cmake string the program
---@field directory string
---@field generator string
---@field build_type string
---@field env table<string, string|false>

-- The first with `cmake --install`.
local LEAST_VERSION = "3.15"

-- CMake reads these once, and keeps them in its cache.
local CACHED_VARIABLES = {
  "CC", "CXX", "CUDACXX", "CUDAHOSTCXX", "CFLAGS", "CXXFLAGS", "CUDAFLAGS", "CUDAARCHS", "LDFLAGS",
  "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE",
}

---@param version string
---@return integer
local function rank(version)
  local major, minor, patch = version:match "^(%d+)%.?(%d*)%.?(%d*)$"
  if not major then
    failure.raise('min_version must be a version such as "3.18", not "%s"', version)
  end
  return (tonumber(major) << 40) + ((tonumber(minor) or 0) << 28) + (tonumber(patch) or 0)
end

---Enterprise Linux has an old CMake as `cmake`, and a newer one as `cmake3`.
---@param least string
---@return string
local function find_cmake(least)
  least = rank(least) > rank(LEAST_VERSION) and least or LEAST_VERSION
  local found = {}
  for _, name in ipairs { "cmake", "cmake3" } do
    local version = host.which(name) and exec.query({ name, "--version" }).stdout:match "version (%d+%.%d+%.%d+)"
    if version and rank(version) >= rank(least) then
      return name
    end
    found[#found + 1] = version and ("%s is %s"):format(name, version)
  end
  return failure.raise("CMake %s or later is needed, but %s; `pip install cmake` gives the latest", least,
    found[1] and table.concat(found, " and ") or "there is none on PATH") --[[@as string]]
end

---@param spec pkgrun.PythonSpec
---@return table<string, string>
local function python_defines(spec)
  local python = find.one(spec)
  return {
    Python_EXECUTABLE = python.executable,
    Python3_EXECUTABLE = python.executable,
    PYTHON_EXECUTABLE = python.executable,
    PYTHON_INCLUDE_DIR = python.include,
  }
end

---@param name string
---@param value any
---@return string
local function define(name, value)
  value = schema.value("defines: " .. name, value, "boolean|number|strings")
  if type(value) == "boolean" then
    value = value and "ON" or "OFF"
  end
  return ("-D%s=%s"):format(name, type(value) == "table" and table.concat(value, ";") or value)
end

---A cache remembers a setting that is no longer given, and all that was found through it. So it goes when the
---settings change. The objects stay, and only those whose commands differ are built again.
---@param tree pkgrun.CMakeTree
---@param arguments string[]
local function drop_stale_cache(tree, arguments)
  local settings = tables.copy(arguments)
  for _, name in ipairs(CACHED_VARIABLES) do
    settings[#settings + 1] = tostring(tree.env[name] == nil and env.get(name) or tree.env[name])
  end
  local digest = content.sha256_text(table.concat(settings, "\0"))
  local stamp, cache = path.join(tree.directory, "pkgrun-settings"), path.join(tree.directory, "CMakeCache.txt")
  if file.stat(stamp) and file.read(stamp) == digest then
    return
  elseif file.stat(cache) then
    log.info("%s had other settings, so its cache starts afresh", tree.directory)
    file.remove(cache)
  end
  file.write(stamp, digest)
end

---@param options pkgrun.CMakeOptions
---@param directory string
---@param prefix string where the project installs
---@return pkgrun.CMakeTree
function M.run(options, directory, prefix)
  local source = options.source or "."
  if not fs.exists(path.join(source, "CMakeLists.txt")) then
    failure.raise("there is no CMakeLists.txt in %s; set `source` to the project's directory", text.quote(source))
  end
  local defines = tables.merge(options.python and python_defines(options.python), options.defines)
  local tree = {
    cmake = find_cmake(options.min_version or LEAST_VERSION),
    directory = path.absolute(directory),
    generator = options.generator or env.get "CMAKE_GENERATOR" or host.which "ninja" and "Ninja" or "Unix Makefiles",
    build_type = options.build_type or defines.CMAKE_BUILD_TYPE or "Release",
    env = options.env or {},
  }
  defines.CMAKE_BUILD_TYPE = tree.build_type
  local arguments = { "-S", path.absolute(source), "-B", tree.directory, "-G", tree.generator }
  for name, value in tables.sorted(defines) do
    arguments[#arguments + 1] = define(name, value)
  end
  tables.append(arguments, options.flags)
  drop_stale_cache(tree, arguments)
  -- A project need not use all of the Python variables. CMake warns only of new ones, and announces this flag.
  local is_new = not file.stat(path.join(tree.directory, "CMakeCache.txt"))
  local quiet = is_new and options.python ~= nil and "--no-warn-unused-cli"
  -- The prefix is given every time, so it cannot go stale.
  exec { tree.cmake, quiet, define("CMAKE_INSTALL_PREFIX", path.absolute(prefix)), arguments, env = tree.env }
  return tree
end

return M
