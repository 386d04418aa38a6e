-- Checks the values of the `[project]` table, from a file or a recipe, and gives each one normal form.

local entry_points = require "pkgrun.metadata.entry_points"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local license = require "pkgrun.metadata.license"
local name = require "pkgrun.metadata.name"
local path = require "pkgrun.path"
local requirement = require "pkgrun.metadata.requirement"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local version = require "pkgrun.metadata.version"

local M = {}

---@class pkgrun.Person
---@field name? string
---@field email? string

---@class pkgrun.Project The `[project]` table, with underscores for hyphens. "" or {} clears a field.
---@field name? string
---@field version? string
---@field description? string
---@field readme? string|{ file?: string, text?: string, content_type?: string }
---@field requires_python? string
---@field license? string|{ file?: string, text?: string } An SPDX expression, or free text.
---@field license_files? string[] Patterns.
---@field authors? pkgrun.Person[]
---@field maintainers? pkgrun.Person[]
---@field keywords? string[]
---@field classifiers? string[]
---@field urls? table<string, string>
---@field dependencies? string[]
---@field optional_dependencies? table<string, string[]>
---@field scripts? table<string, string>
---@field gui_scripts? table<string, string>
---@field entry_points? pkgrun.EntryPoints
---@field import_names? string[]
---@field import_namespaces? string[]

M.FIELDS = {
  name = "string", version = "string", description = "string", readme = "string|table", requires_python = "string",
  license = "string|table", license_files = "strings", authors = "table", maintainers = "table", keywords = "strings",
  classifiers = "strings", urls = "map", dependencies = "strings", optional_dependencies = "table", scripts = "map",
  gui_scripts = "map", entry_points = "table", import_names = "strings", import_namespaces = "strings",
}

local CONTENT_TYPES = { "text/markdown", "text/x-rst", "text/plain" }
local README_TYPES = { md = "text/markdown", markdown = "text/markdown", rst = "text/x-rst", txt = "text/plain" }

---@alias pkgrun.FieldCheck fun(value: any, label: string, base: string): any

---@param label string
---@param value string
---@param reason string
local function refuse(label, value, reason)
  failure.raise('%s: "%s" is invalid: %s', label, text.printable(value), reason)
end

---A line break would start another header, so text that has one is never written.
---@param value string
---@param label string
---@return string
local function one_line(value, label)
  local line = text.trim(text.decode(value, label))
  if line:find "[\0-\8\10-\31\127]" or line:find "\u{85}" or line:find "\xE2\x80[\xA8\xA9]" then
    refuse(label, line, "this field has one line, with no line break or other control character")
  end
  return line
end

---@param check pkgrun.FieldCheck
---@return pkgrun.FieldCheck
local function list_of(check)
  return function(values, label, base)
    return tables.map(values, function(value)
      return check(value, label, base)
    end)
  end
end

---@type pkgrun.FieldCheck
local function project_name(value, label)
  local line = one_line(value, label)
  return name.is_valid(line) and line
    or refuse(label, line, 'a name has ASCII letters, digits, ".", "_" and "-", with a letter or digit at each end')
end

---@type pkgrun.FieldCheck
local function dependency(value, label)
  local line = one_line(value, label)
  local problem = requirement.problem(line)
  return problem and refuse(label, line, problem) or line
end

---@type pkgrun.FieldCheck
local function person(value, label)
  local given = schema.check(label, value, { name = "string", email = "string" })
  local result = { name = one_line(given.name or "", label), email = given.email and one_line(given.email, label) }
  if result.email and not result.email:find '^[^%s@<>,"]+@[^%s@<>,"]+$' then
    refuse(label, result.email, "an address is written as in name@example.org")
  elseif result.name == "" and not result.email then
    failure.raise("%s: each person needs a name or an email", label)
  end
  return result
end

---@type pkgrun.FieldCheck
local function people(values, label, base)
  if next(values) and not values[1] then
    failure.raise("%s must be a list of people, each a table with a name or an email", label)
  end
  return list_of(person)(schema.check(label, values, { ["..."] = "table" }), label, base)
end

---@type pkgrun.FieldCheck
local function import_name(value, label)
  local line = one_line(value, label)
  return entry_points.is_dotted_name(text.trim(line:match "^(.*);%s*private$" or line)) and line
    or refuse(label, line, 'it must be the name of a module, which "; private" may follow')
end

---@param given { file?: string, text?: string }
---@param label string
---@param base string
---@return string
local function file_or_text(given, label, base)
  if (given.file == nil) == (given.text == nil) then
    failure.raise('%s needs exactly one of "file" and "text"', label)
  elseif given.text then
    return text.decode(given.text, label)
  end
  local file = path.join(base, given.file)
  if not fs.exists(file) then
    failure.raise("%s: %s does not exist", label, file)
  end
  return text.decode(fs.read(file), file)
end

---@param group string
---@return pkgrun.FieldCheck
local function entry_group(group)
  return function(entries, label)
    local result = {}
    for entry, reference in tables.sorted(schema.value(label, entries, "map")) do
      result[entry] = one_line(reference, label)
      local problem = entry_points.problem(group, text.decode(entry, label), result[entry])
      if problem then
        refuse(label, entry .. " = " .. reference, problem)
      end
    end
    return result
  end
end

---@type table<string, pkgrun.FieldCheck>
local CHECKS = {
  name = project_name,
  description = one_line,
  keywords = list_of(one_line),
  classifiers = list_of(one_line),
  authors = people,
  maintainers = people,
  dependencies = list_of(dependency),
  scripts = entry_group "console_scripts",
  gui_scripts = entry_group "gui_scripts",
  import_names = list_of(import_name),
  import_namespaces = list_of(import_name),
}

function CHECKS.version(value, label)
  return version.normalise(one_line(value, label))
    or refuse(label, value, "a version is written as in 1.2, 2.0rc1, 1.0.post1, 1.0.dev3 or 1.0+cu130")
end

function CHECKS.requires_python(value, label)
  local line = one_line(value, label)
  return (line == "" or version.is_specifier(line)) and line or refuse(label, line, 'it is written as in ">=3.10"')
end

function CHECKS.readme(value, label, base)
  if value == "" then
    return { text = "" }
  end
  local fields = { file = "string", text = "string", content_type = "string" }
  local given = schema.check(label, type(value) == "string" and { file = value } or value, fields)
  local content_type = given.content_type and one_line(given.content_type, label)
    or README_TYPES[(given.file or ""):lower():match "%.(%w+)$"]
  if not tables.contains(CONTENT_TYPES, (content_type or ""):lower():match "^[^;%s]*") then
    failure.raise("%s needs a .md, .rst or .txt file, or a content type: %s", label, table.concat(CONTENT_TYPES, ", "))
  end
  return { text = file_or_text(given, label, base), content_type = content_type }
end

function CHECKS.license(value, label, base)
  if type(value) == "table" then
    return { text = file_or_text(schema.check(label, value, { file = "string", text = "string" }), label, base) }
  elseif value == "" then
    return ""
  end
  local expression, problem = license.normalise(value)
  return expression or refuse(label, value, problem .. ' (free text goes in { text = "..." })')
end

---@param pattern string
---@param base string
---@return string directory `base`, or that of a step if the pattern leads there
---@return string pattern from there on
local function split_at_root(pattern, base)
  local directory, rest = pattern:match "^(/.*/%.pkgrun/[^/]+/tmp/[^/]+)/(.+)"
  if not directory then
    directory, rest = pattern:match "^(/.*/%.pkgrun/[^/]+/out/[^/]+)/(.+)"
  end
  local project = path.absolute(base) .. "/"
  if not directory and text.starts(pattern, project) then
    return base, pattern:sub(#project + 1)
  end
  return directory or base, rest or pattern
end

---Gives the selected files, each named by its whole path below `base`, or below a step's directory.
function CHECKS.license_files(patterns, label, base)
  local by_root, files = {}, {}
  for _, given in ipairs(patterns) do
    local root, pattern = split_at_root(given, base)
    if text.starts(pattern, "/") or ("/" .. pattern .. "/"):find "/%.%./" then
      refuse(label, given, "a licence file must lie in the project's directory, or in one of a step's")
    end
    by_root[root] = tables.append(by_root[root] or { from = root }, { pattern })
  end
  for _, spec in tables.sorted(by_root) do
    tables.append(files, selection.files(spec))
  end
  return files
end

function CHECKS.urls(urls, label)
  local result = {}
  for title, url in tables.sorted(urls) do
    if title:find "," or not title:find "%S" then
      refuse(label, title, "the label of a URL is not empty and has no comma")
    end
    result[one_line(title, label)] = one_line(url, label)
  end
  return result
end

function CHECKS.optional_dependencies(extras, label, base)
  local result = {}
  for extra, list in tables.sorted(extras) do
    schema.value(label .. ": the name of an extra", extra, "string")
    local normal = name.normalise(project_name(extra, label, base))
    if result[normal] then
      refuse(label, extra, ('another extra has the same normal form, "%s"'):format(normal))
    end
    result[normal] = CHECKS.dependencies(schema.value(label .. "." .. extra, list, "strings"), label, base)
  end
  return result
end

function CHECKS.entry_points(groups, label, base)
  local result = {}
  for group, entries in tables.sorted(groups) do
    schema.value(label .. ": the name of a group", group, "string")
    if group == "console_scripts" or group == "gui_scripts" then
      refuse(label, group, "scripts have fields of their own, beside this one")
    end
    result[group] = entry_group(group)(entries, label .. "." .. text.printable(group), base)
  end
  return result
end

---Checks the project's fields among `given`, and reads the files that they name.
---@param given table Its types are checked against FIELDS already.
---@param label fun(key: string): string Names a field in messages.
---@param base string The directory that file names are relative to.
---@return table
function M.normalise(given, label, base)
  local result = {}
  for key, check in tables.sorted(CHECKS) do
    result[key] = given[key] and check(given[key], label(key), base)
  end
  return result
end

return M
