-- Writes a source distribution: the files that git tracks, and PKG-INFO.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local git = require "pkgrun.git"
local headers = require "pkgrun.metadata.headers"
local license = require "pkgrun.metadata.license"
local name = require "pkgrun.metadata.name"
local path = require "pkgrun.path"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local tar_writer = require "pkgrun.tar.writer"
local text = require "pkgrun.base.text"
local toml = require "pkgrun.toml"
local wheel = require "pkgrun.wheel"

local M = {}

---@param required string[] the files without which no wheel could be built from it
---@return string[]
function M.files(required)
  local tracked = git.files()
    or failure.raise "an sdist holds the files that git tracks, and here is no commit; make one, or build with --wheel"
  ---@cast tracked string[]
  for _, file in ipairs(required) do
    if not tables.contains(tracked, file) then
      failure.raise("an sdist holds the files that git tracks, and %s is not one; run `git add %s`", file, file)
    end
  end
  return tables.filter(tracked, function(file)
    return file ~= "PKG-INFO" and fs.exists(file)
  end)
end

---@param w pkgrun.Wheel
---@return pkgrun.Headers
local function core_of(w)
  return headers.parse(w:read ".dist-info/METADATA", "METADATA")
end

---The metadata of a project that states all of it, so that nothing need be built.
---@param pyproject string
---@return pkgrun.Headers?
function M.static_metadata(pyproject)
  local project = toml.read(pyproject).project
  local is_static = type(project) == "table" and not (type(project.dynamic) == "table" and project.dynamic[1])
  return is_static and core_of(wheel.new { pyproject = pyproject }) or nil
end

---The metadata that a recipe gave. Options may change the dependencies, so installers must not trust these.
---@param file string a wheel
---@return pkgrun.Headers
function M.metadata_of(file)
  local core, dynamic = core_of(wheel.open(file)), { "Provides-Extra", "Requires-Dist" }
  local all = headers.all(core, "License-File")
  local own = tables.filter(all, function(license_file) -- an sdist has no grafts
    return not text.starts(license_file, license.BUNDLED)
  end)
  if #own < #all then
    table.insert(dynamic, "License-File")
  end
  return headers.with(headers.with(core, "License-File", own), "Dynamic", dynamic)
end

---Symlinks are followed, since they may lead to what git does not track.
---@param files string[]
---@param core pkgrun.Headers
---@param directory string
---@return string path
function M.write(files, core, directory)
  local root = ("%s-%s"):format(name.escape(headers.get(core, "Name") --[[@as string]]), headers.get(core, "Version"))
  local members = { { name = root .. "/PKG-INFO", content = content.of_text(headers.format(core)) } }
  local wanted = tables.merge(tables.map(files, path.escape), { from = ".", into = root, optional = true })
  for _, match in ipairs(selection.files(wanted)) do
    members[#members + 1] = { name = match.name, executable = match.executable, content = match }
  end
  local target = path.join(directory, root .. ".tar.gz")
  tar_writer.write(target, members, { level = 9, date = git.timestamp() })
  return target
end

return M
