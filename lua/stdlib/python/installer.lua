-- Spells the same work for uv and for pip: making an environment, installing, and building a wheel.
local commands = require "pkgrun.sys.command"
local env = require "pkgrun.env"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local find = require "pkgrun.python.find"
local host = require "pkgrun.host"
local interpreter = require "pkgrun.python.interpreter"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local pip_settings = require "pkgrun.python.pip_settings"
local program = require "pkgrun.sys.program"
local relocate = require "pkgrun.python.relocate"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local url = require "pkgrun.net.url"

local M = {}

---@class pkgrun.InstallerOptions
---@field python? pkgrun.PythonSpec
---@field installer? "uv"|"pip" by default PKGRUN_INSTALLER, else uv if it is on PATH
---@field env? table<string, string|number|false|nil>

---@class pkgrun.InstallOptions: pkgrun.InstallerOptions
---@field [integer] string requirements, wheels or project directories
---@field deps? boolean false leaves out their dependencies
---@field isolated? boolean false builds with what the environment already holds
---@field reinstall? boolean replace these packages even at the same version
---@field flags? string[] more arguments for the installer

local NAMES = { "uv", "pip" }
local OLDEST_MINOR_FOR_UV = 8

---@type pkgrun.Schema
M.FIELDS = { python = "string|table", installer = NAMES, env = "variables" }

---@class pkgrun.Installer
---@field python pkgrun.Python
---@field uv boolean
---@field env? table<string, string|number|false|nil>
local Installer = {}
Installer.__index = Installer

---@return integer # 12 for Python 3.12
function Installer:minor()
  return tonumber(self.python.short_version:match "%d+$") --[[@as integer]]
end

---@param options pkgrun.InstallerOptions
---@return pkgrun.Installer
function M.choose(options)
  local installer = setmetatable({ python = find.one(options.python), env = options.env }, Installer)
  local name = options.installer or env.get "PKGRUN_INSTALLER"
  if not name then
    name = installer:minor() >= OLDEST_MINOR_FOR_UV and host.which "uv" and "uv" or "pip"
  end
  installer.uv = schema.value("PKGRUN_INSTALLER", name, NAMES) == "uv"
  return installer
end

---Its output goes to the step's log, and is shown only with -v or when it fails.
---@param command pkgrun.Command
---@return string # the output, unless it was shown
local function run_quietly(command)
  if log.is_shown "debug" then
    exec(command)
    return ""
  end
  command = schema.check("exec", command, commands.FIELDS)
  local outcome = exec.query(command)
  log.debug(text.trim(outcome.stdout .. outcome.stderr))
  -- Unlike other queries, an installer reads what pkgrun cannot see.
  local search_path = command.env and command.env.PATH --[[@as string?]]
  trace.command(assert(program.find(command[1] --[[@as string]], search_path)), command)
  return outcome.stdout .. outcome.stderr
end

---@param uv_words string[]
---@param pip_words string[]
---@param arguments table
---@param cwd? string where uv is to look for a project's settings
---@return string # the output, unless it was shown
function Installer:run(uv_words, pip_words, arguments, cwd)
  local executable = self.python.executable
  if not self.uv then
    -- Without --verbose, pip hides the backend's output.
    local verbose = (log.is_shown "debug" or pip_words[1] == "wheel") and "--verbose"
    return run_quietly { executable, "-m", "pip", pip_words, verbose, arguments, env = self.env }
  end
  local settings = pip_settings.for_uv(self.python.prefix, self.env, cwd)
  local variables = tables.merge(settings.variables, self.env)
  -- Never --quiet: uv would then drop a failing backend's own message.
  local project = cwd and { "--project", cwd } or false
  return run_quietly { "uv", uv_words, project, "--python", executable, settings.flags, arguments, env = variables }
end

---Makes a virtual environment, unless it is there already for the same Python.
---@param directory string
---@return pkgrun.Installer # one that installs into it
function Installer:venv(directory)
  directory = path.absolute(directory)
  relocate.run(directory)
  local executable = path.join(directory, "bin/python")
  local python = interpreter.ask(executable)
  if python and not (python.is_venv and python.abi_tag == self.python.abi_tag) then
    failure.raise("%s is not a virtual environment for Python %s; remove it, or choose another directory", directory,
      self.python.short_version)
  elseif not python then
    local uv = { "uv", "venv", "--quiet", "--no-project", "--python", self.python.executable }
    exec { self.uv and uv or { self.python.executable, "-m", "venv" }, directory, env = self.env }
    python = assert(interpreter.ask(executable))
  end
  return setmetatable(tables.merge(self, { python = python }), Installer)
end

---Makes a virtual environment with no package in it, unless it is there. For pip, it borrows this Python's.
---@param directory string absolute
---@return pkgrun.Installer # one that installs into it
function Installer:build_environment(directory)
  local executable, base = directory .. "/bin/python", self.python
  if not file.stat(executable) then
    local uv = { "uv", "venv", "--quiet", "--no-project", "--python", base.executable }
    exec { self.uv and uv or { base.executable, "-m", "venv", "--without-pip" }, directory, env = self.env }
    file.symlink(base.prefix .. "/pip.conf", directory .. "/pip.conf")
    if not self.uv then
      local pip = interpreter.locate(base.executable, "pip")
        or failure.raise("%s has no pip, and uv is not on PATH; install one of them", base.executable)
      file.symlink(pip, assert(interpreter.ask(executable)).site_packages .. "/pip")
    end
  end
  local python = tables.merge(base, { executable = executable, prefix = directory })
  local variables = tables.merge(self.env, { PYTHONPATH = false, PIP_USER = "0", PIP_TARGET = false })
  return setmetatable({ python = python, uv = self.uv, env = variables }, Installer)
end

---Bytecode is compiled now, since a backend is not to write any.
---@param requirements string[]
---@param project string
function Installer:install_for_build(requirements, project)
  local constraints = tables.map(pip_settings.build_constraints(self.env), function(constraint)
    return "--constraint=" .. constraint
  end)
  if requirements[1] then
    self:run({ "pip", "install", "--compile-bytecode" }, { "install" }, { constraints, "--", requirements }, project)
  end
end

---An installer reads a space or a bracket in a path as part of a requirement, but not in a URL.
---@param item string
---@return string
local function as_requirement(item)
  if (item:find "/" or item:find "%.whl$") and file.stat(item) then
    return "file://" .. path.absolute(item):gsub("[^/]+", url.encode)
  end
  return item
end

---@param options pkgrun.InstallOptions
function Installer:install(options)
  local function install(...)
    self:run({ "pip", "install" }, { "install" }, {
      options.isolated == false and "--no-build-isolation",
      options.flags or false,
      { ... },
      "--",
      tables.map(options, as_requirement),
    })
  end
  if options.reinstall then
    -- In one call with the dependencies, this would reinstall them all too. uv's cache would keep every build.
    install("--force-reinstall", "--no-deps", "--no-cache-dir")
  end
  if not (options.reinstall and options.deps == false) then
    install(options.deps == false and "--no-deps")
  end
end

---Has the installer run a project's PEP 517 backend.
---@param project string a directory
---@param into string
---@param options { isolated?: boolean, config?: table<string, string[]> }
---@return string # the output, unless it was shown
function Installer:build(project, into, options)
  local arguments = { options.isolated == false and "--no-build-isolation" }
  for key, values in tables.sorted(options.config) do
    for _, value in ipairs(values) do
      arguments[#arguments + 1] = ("--config-settings=%s=%s"):format(key, value)
    end
  end
  -- Without --use-pep517, an older pip runs a lone setup.py directly, with whatever the Python has installed.
  local pip = { "wheel", "--no-deps", "--use-pep517", "--wheel-dir", into }
  project = path.absolute(project)
  return self:run({ "build", "--wheel", "--out-dir", into }, pip, { arguments, project }, project)
end

return M
