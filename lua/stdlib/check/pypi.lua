-- The rules by which PyPI refuses a wheel's name, licence files or entry points.
local entry_points = require "pkgrun.metadata.entry_points"
local headers = require "pkgrun.metadata.headers"
local metadata = require "pkgrun.metadata.core"
local name = require "pkgrun.metadata.name"
local policy = require "pkgrun.platform.policy"
local pypi_metadata = require "pkgrun.check.pypi_metadata"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- A project can ask PyPI for more.
M.MAX_SIZE = 100 << 20

local ARCHITECTURES = tables.set { "x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x", "riscv64" }

---@param tag string
---@return boolean
local function accepts_platform(tag)
  local parts = policy.parse(tag)
  if not parts then
    return not tag:find "linux"
  elseif not parts.libc then
    return parts.arch == "armv6l" or parts.arch == "armv7l"
  elseif tag:find "^manylinux%d" then
    return policy.of_tag(tag) ~= nil
  end
  return ARCHITECTURES[parts.arch] or parts.libc == "glibc" and parts.arch == "ppc64"
end

---@alias pkgrun.Refuse fun(format: string, ...: any)

---@param w pkgrun.Wheel
---@param refuse pkgrun.Refuse
local function file_name(w, refuse)
  local parts = name.parse(w:file_name())
  for _, tag in ipairs(parts.tags.platform) do
    if not accepts_platform(tag) then
      refuse("the platform tag %s%s", tag, tag:find "^linux" and "; repair the wheel" or "")
    end
  end
  if parts.name ~= name.escape(parts.name) then
    refuse("a file name that starts with %s rather than %s", parts.name, name.escape(parts.name))
  end
  if w:dist_info() ~= ("%s-%s.dist-info"):format(parts.name, parts.version) then
    refuse("a directory %s that is spelt otherwise than the file name", w:dist_info())
  end
  if parts.label then
    refuse("the variant label %s; serve variants from an index of your own", parts.label)
  end
  if parts.version:find "%+" then
    refuse("the local version %s; serve such builds from an index of your own", parts.version)
  end
end

---@param w pkgrun.Wheel
---@param core pkgrun.Headers
---@param refuse pkgrun.Refuse
local function license_files(w, core, refuse)
  for _, file in ipairs(metadata.is_at_least(core, "2.4") and headers.all(core, "License-File") or {}) do
    if not w:stat(".dist-info/licenses/" .. file) then
      refuse("the License-File %s, which is not in .dist-info/licenses", file)
    end
  end
end

---@param w pkgrun.Wheel
---@param refuse pkgrun.Refuse
local function entry_point_names(w, refuse)
  local file = ".dist-info/entry_points.txt"
  local groups, repeated = entry_points.parse(w:stat(file) and text.decode(w:read(file), file) or "")
  for _, entry in ipairs(repeated) do
    refuse("two entry points named %s in %s", entry.name, entry.group)
  end
  for script in tables.sorted(tables.merge(groups.console_scripts, groups.gui_scripts)) do
    if script:find "[^%w_.\128-\255-]" then
      refuse('the script name "%s"', script)
    end
  end
end

---A function that adds a refusal to the list.
---@param found pkgrun.Problem[]
---@return pkgrun.Refuse
function M.refuser(found)
  return function(format, ...)
    found[#found + 1] = { kind = "pypi", message = "PyPI refuses " .. format:format(...) }
  end
end

---@param w pkgrun.Wheel
---@return pkgrun.Problem[]
function M.inspect(w)
  local found, core = {}, headers.parse(text.clean(w:read ".dist-info/METADATA"), "METADATA")
  local refuse = M.refuser(found)
  file_name(w, refuse)
  pypi_metadata.inspect(core, refuse)
  license_files(w, core, refuse)
  entry_point_names(w, refuse)
  return found
end

return M
