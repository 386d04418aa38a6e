-- The isolated environment of a build, which lasts as long as what was installed in it is what is asked for.
local file = require "pkgrun.native.file"
local pip_settings = require "pkgrun.python.pip_settings"
local plain = require "pkgrun.base.plain"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.BuildEnvironment
---@field directory string
---@field installer pkgrun.Installer for the Python that it is made from
---@field project string
---@field requires string[]
---@field basis string a digest of those, of where they come from, and of the Python
---@field installed { basis?: string, more?: string[] } what it was made from, and what the backend then asked for
local Environment = {}
Environment.__index = Environment

---@return string
function Environment:record()
  return self.directory .. "/pkgrun-installed"
end

---@return boolean # whether it is complete, and for these requirements
function Environment:is_ready()
  return self.installed.basis == self.basis
end

---A backend asks only for what it does not find, so it is asked in an environment that has nothing of that.
---@param ask_backend fun(): string[] gives the further requirements
function Environment:prepare(ask_backend)
  local is_bare = self:is_ready() and not self.installed.more[1]
  file.remove(is_bare and self:record() or self.directory)
  local venv = self.installer:build_environment(self.directory)
  if not is_bare then
    venv:install_for_build(self.requires, self.project)
  end
  local more = ask_backend()
  if more[1] then
    venv:install_for_build(tables.append({}, self.requires, more), self.project)
  end
  self.installed = { basis = self.basis, more = more }
  plain.save(self:record(), self.installed)
end

---@param directory string
---@param installer pkgrun.Installer
---@param project string
---@param requires string[]
---@return pkgrun.BuildEnvironment
function M.open(directory, installer, project, requires)
  local environment = { directory = directory, installer = installer, project = project, requires = requires }
  local origins = pip_settings.build_digest(installer.python.prefix, installer.env)
  environment.basis = plain.digest { requires, origins, installer.python, installer.uv }
  setmetatable(environment, Environment)
  local is_there = file.stat(directory .. "/bin/python") and file.stat(environment:record())
  environment.installed = is_there and plain.unseal(file.read(environment:record())) or {}
  return environment
end

return M
