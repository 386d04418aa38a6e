-- Writes a first recipe for a surveyed project.
local path = require "pkgrun.path"
local project = require "pkgrun.metadata.project"
local surveying = require "pkgrun.init.detect"
local tables = require "pkgrun.base.tables"

local M = {}

local HEADING = "-- `pkgrun wheel.lua` builds, repairs and checks a wheel in dist/.\n"
local REPAIR = "repair = { licenses = true, unique_names = true }, -- grafts get their licences, and names of their own"
local PYTHON = 'local py = python.find(option("PYTHON", nil, "the Python to build for, such as 3.12"))\n\n'

---@param value string
---@return string
local function literal(value)
  return (("%q"):format(value):gsub("\\\n", "\\n"))
end

---@param opening string
---@param lines (string|false)[]
---@param indent? string
---@return string
local function block(opening, lines, indent)
  local body = {}
  for _, line in ipairs(lines) do
    if line then
      body[#body + 1] = ("%s  %s\n"):format(indent or "", line)
    end
  end
  return ("%s {\n%s%s}"):format(opening, table.concat(body), indent or "")
end

---@param survey pkgrun.ProjectSurvey
---@return string
local function version_field(survey)
  local file = survey.version_file
  if file then
    return ("version = fs.read(%s):match [[%s]],"):format(literal(file), surveying.VERSION_PATTERN)
  end
  return ('version = option("VERSION", %s, "the version of the wheel"),'):format(literal(survey.version))
end

---@param survey pkgrun.ProjectSurvey
---@return string[]
local function metadata(survey)
  local version = version_field(survey)
  if not survey.project then
    return { ("name = %s,"):format(literal(survey.name)), version }
  end
  local lines = { 'pyproject = "pyproject.toml",', not survey.project.version and version or nil }
  if type(survey.project.dynamic) == "table" then
    for _, key in ipairs(survey.project.dynamic) do
      local field = tostring(key):gsub("%-", "_")
      if field ~= "version" and project.FIELDS[field] then
        local empty = project.FIELDS[field]:find "^string%f[^%a]" and '""' or "{}"
        lines[#lines + 1] = ("%s = %s, -- dynamic in pyproject.toml: give it here"):format(field, empty)
      end
    end
  end
  return lines
end

---@param survey pkgrun.ProjectSurvey
---@return string[]
local function python_files(survey)
  local files = tables.map(survey.packages, function(package)
    return ('{ %s, "!**/__pycache__/**" },'):format(literal(path.escape(package)))
  end)
  return tables.append(files, { survey.module and literal(path.escape(survey.module)) .. "," })
end

---Where binaries go when the build does not say: into the package if there is just one, else at the top.
---@param survey pkgrun.ProjectSurvey
---@return string
local function into_package(survey)
  return #survey.packages == 1 and ", into = " .. literal(path.basename(survey.packages[1])) or ""
end

---@param survey pkgrun.ProjectSurvey
---@return boolean
local function uses_python(survey)
  local source = survey.build_text
  return (source:find "python" or source:find "pybind" or source:find "nanobind") ~= nil
end

---Rules that install into site-packages ignore the prefix: they would change the user's Python, and miss the wheel.
---@param cmake string
---@return boolean
local function installs_below_prefix(cmake)
  local found = false
  for arguments in cmake:gmatch "%f[%w_]install%s*(%b())" do
    if arguments:find 'destination%s+"?/' or arguments:find 'destination%s+"?%${[%w_]*site' then
      return false
    end
    found = found or arguments:find "^%(%s*targets" ~= nil
  end
  return found
end

---@param survey pkgrun.ProjectSurvey
---@param binaries string the item of `files` that adds them
---@param needs? string
---@param check? string
---@return string
local function binary_wheel(survey, binaries, needs, check)
  return block('return rule.wheel "wheel"', tables.append({ needs or false }, metadata(survey), {
    uses_python(survey) and "python = py,",
    block("files =", tables.append(python_files(survey), { binaries }), "  ") .. ",",
    REPAIR,
    "strip = true,",
    check,
  }))
end

---@type table<string, fun(survey: pkgrun.ProjectSurvey): string>
local WRITERS = {}

function WRITERS.backend()
  return PYTHON .. block('return rule.wheel "wheel"', {
    "build = { \".\", python = py }, -- runs the project's own build backend",
    REPAIR,
    "strip = true,",
  })
end

function WRITERS.cmake(survey)
  local installs, python = installs_below_prefix(survey.build_text), uses_python(survey)
  local cmake = block('local compile = rule.cmake "compile"', {
    python and "python = py,",
    python and 'build = "build/" .. py.abi_tag,',
    python and "defines = { CMAKE_PREFIX_PATH = py.site_packages }, -- finds what pip installed, such as pybind11",
    not installs and "install = false,",
    not installs and 'copy = { { "**/*.so", flatten = true } },',
  })
  local binaries = ('{ "**", from = compile%s },'):format(installs and ", replace = true" or into_package(survey))
  return (python and PYTHON or "") .. cmake:gsub("{\n}", "{}") .. "\n\n" .. binary_wheel(survey, binaries)
end

function WRITERS.make(survey)
  local python, in_place = uses_python(survey), survey.packages[1] and ", optional = true" or ""
  local make = block('local compile = step "compile"', {
    ('run = { "make", "-j", host.cpus%s },'):format(python and ', "PYTHON=" .. py.executable' or ""),
  })
  local binaries = ('{ "{.,build,lib,src}/*.so", flatten = true%s%s },'):format(into_package(survey), in_place)
  local check = 'check = { expect = "**/*.so*" }, -- if make leaves its libraries elsewhere, add that place to `files`'
  return (python and PYTHON or "") .. make .. "\n\n" .. binary_wheel(survey, binaries, "needs = { compile },", check)
end

function WRITERS.pure(survey)
  local files = block("files =", python_files(survey), "  ") .. ","
  return block('return rule.wheel "wheel"', tables.append(metadata(survey), { files }))
end

---@param survey pkgrun.ProjectSurvey
---@return string
function M.render(survey)
  return HEADING .. WRITERS[survey.kind](survey) .. "\n"
end

return M
