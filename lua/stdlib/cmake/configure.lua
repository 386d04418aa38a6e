-- Configures a CMake tree with exactly the settings asked for, whatever it was configured with before.
local content = require "pkgrun.sys.content"
local env = require "pkgrun.env"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local find = require "pkgrun.python.find"
local host = require "pkgrun.host"
local log = require "pkgrun.log"
local model = require "pkgrun.cmake.model"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.CMakeTree
---@field cmake string the program
---@field directory string
---@field generator string
---@field build_type string
---@field env table<string, string|false>
---@field prefix string where the recipe has asked it to install, as an absolute path
---@field arguments string[] for configuring
---@field quiet? string the flag that keeps CMake from warning of variables that the project does not use
---@field has_new_cache? boolean
---@field model pkgrun.CMakeModel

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
---@return string program
---@return string version
local function find_cmake(least)
  least = rank(least) > rank(LEAST_VERSION) and least or LEAST_VERSION
  local found = {}
  for _, name in ipairs { "cmake", "cmake3" } do
    local version = host.which(name) and exec.query({ name, "--version" }).stdout:match "version (%d+%.%d+%.%d+)"
    if version and rank(version) >= rank(least) then
      return name, version
    end
    found[#found + 1] = version and ("%s is %s"):format(name, version)
  end
  return failure.raise("CMake %s or later is needed, but %s; `pip install cmake` gives the latest", least,
    found[1] and table.concat(found, " and ") or "there is none on PATH") --[[@as string]], ""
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

---@param arguments string[]
---@return string # the last prefix that they give, as an absolute path
local function prefix_among(arguments)
  local prefix
  for i, argument in ipairs(arguments) do
    local setting = (arguments[i - 1] == "-D" and "-D" or "") .. argument
    prefix = setting:match "^%-DCMAKE_INSTALL_PREFIX:?%u*=(.+)" or setting:match "^%-DCMAKE_STAGING_PREFIX:?%u*=(.+)"
      or argument:match "^%-%-install%-prefix=(.+)" or arguments[i - 1] == "--install-prefix" and argument or prefix
  end
  return path.absolute(prefix)
end

---@param tree pkgrun.CMakeTree
local function generate(tree)
  tree.has_new_cache = not file.stat(path.join(tree.directory, "CMakeCache.txt"))
  -- CMake warns only of new variables, and announces the flag.
  local quiet = tree.has_new_cache and tree.quiet or false
  model.request(tree.directory)
  exec { tree.cmake, quiet, tree.arguments, env = tree.env }
  tree.model = model.read(tree.directory, tree.build_type)
end

---Configures once more, with a cache that remembers nothing of earlier runs.
---@param tree pkgrun.CMakeTree
---@param meanwhile fun() runs once such a cache is gone
function M.again(tree, meanwhile)
  if not tree.has_new_cache then
    file.remove(path.join(tree.directory, "CMakeCache.txt"))
  end
  meanwhile()
  generate(tree)
end

---@param options pkgrun.CMakeOptions
---@param directory string
---@param prefix string where the project installs
---@return pkgrun.CMakeTree
function M.run(options, directory, prefix)
  local source = options.source or "."
  local defines = tables.merge(options.python and python_defines(options.python), options.defines)
  local cmake, version = find_cmake(options.min_version or LEAST_VERSION)
  local tree = {
    cmake = cmake,
    directory = path.absolute(directory),
    generator = options.generator or env.get "CMAKE_GENERATOR" or host.which "ninja" and "Ninja" or "Unix Makefiles",
    build_type = options.build_type or defines.CMAKE_BUILD_TYPE or "Release",
    env = options.env or {},
  }
  if options.python then
    -- A project need not use all of the Python variables.
    tree.quiet = rank(version) >= rank "4.5" and "-Wno-unused-cli" or "--no-warn-unused-cli"
  end
  defines.CMAKE_BUILD_TYPE = tree.build_type
  local arguments = { "-S", path.absolute(source), "-B", tree.directory, "-G", tree.generator }
  for name, value in tables.sorted(defines) do
    arguments[#arguments + 1] = define(name, value)
  end
  tables.append(arguments, options.flags)
  drop_stale_cache(tree, arguments)
  -- The prefix is given every time, so it cannot go stale.
  tree.arguments = tables.append({ define("CMAKE_INSTALL_PREFIX", path.absolute(prefix)) }, arguments)
  tree.prefix = prefix_among(tree.arguments)
  generate(tree)
  return tree
end

return M
