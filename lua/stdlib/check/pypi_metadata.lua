-- The rules by which PyPI refuses the fields of METADATA: those of the `packaging` library, and its own on top.
local address = require "pkgrun.metadata.address"
local headers = require "pkgrun.metadata.headers"
local license = require "pkgrun.metadata.license"
local metadata = require "pkgrun.metadata.core"
local name = require "pkgrun.metadata.name"
local requirement = require "pkgrun.metadata.requirement"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local version = require "pkgrun.metadata.version"

local M = {}

local MAX_SUMMARY, MAX_URL_LABEL = 512, 32
local FORMATS = tables.set { "1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5" }
local CONTENT_TYPES = tables.set { "text/plain", "text/x-rst", "text/markdown" }
local MARKDOWN_VARIANTS = tables.set { "GFM", "CommonMark" }
local KEYWORDS = tables.set(text.matches([[False None True and as assert async await break class continue def del elif
  else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield]],
  "%S+"))

---@alias pkgrun.FieldRule fun(value: string): string? what is wrong with it

---@class pkgrun.MetadataField
---@field since string the version of the format that it came with
---@field repeats? boolean
---@field required? boolean
---@field problem? pkgrun.FieldRule

---@type table<string, pkgrun.MetadataField>
local FIELDS

---@param is_valid fun(value: string): any
---@param problem string
---@return pkgrun.FieldRule
local function unless(is_valid, problem)
  return function(value)
    if not is_valid(value) then
      return problem
    end
  end
end

---PyPI drops a value that is empty, or the "UNKNOWN" of older setuptools, before it looks at addresses.
---@param rule pkgrun.FieldRule
---@return pkgrun.FieldRule
local function if_given(rule)
  return function(value)
    if value ~= "" and text.trim(value) ~= "UNKNOWN" then
      return rule(value)
    end
  end
end

local project_name = unless(name.is_valid, "a name has letters and digits, with any of - _ . between them")
local email = if_given(unless(address.is_email, "it is no address that mail can reach"))
local web_address = unless(address.is_web, "it is not an http or https address")

---@type pkgrun.FieldRule
local function summary(value)
  if value:find "[\n\r\v\f\28-\30]" or value:find "\u{85}" or value:find "\226\128[\168\169]" then
    return "a summary has one line"
  elseif utf8.len(value) > MAX_SUMMARY then
    return ("a summary has at most %d characters"):format(MAX_SUMMARY)
  end
end

---@type pkgrun.FieldRule
local function content_type(value)
  local parts, parameters = text.split(value:gsub(";%s*$", "", 1), ";"), {}
  local kind = text.trim(parts[1]):lower()
  if not CONTENT_TYPES[kind] then
    return "it must be text/plain, text/x-rst or text/markdown"
  end
  for index = 2, #parts do
    local key, setting = parts[index]:match '^%s*([%w_.+-]+)%s*=%s*"([^"]*)"%s*$'
    if not key then
      key, setting = parts[index]:match "^%s*([%w_.+-]+)%s*=%s*([%w_.+-]+)%s*$"
    end
    if not key or parameters[key:lower()] then
      return 'each parameter stands once, as in "text/markdown; variant=GFM"'
    end
    parameters[key:lower()] = setting
  end
  if (parameters.charset or "utf-8"):lower() ~= "utf-8" then
    return "the charset must be UTF-8"
  elseif kind == "text/markdown" and not MARKDOWN_VARIANTS[parameters.variant or "GFM"] then
    return "the variant must be GFM or CommonMark"
  end
end

---@type pkgrun.FieldRule
local function dependency(value)
  if value:find "^[^;]*@" then
    return "it names a URL"
  elseif value:find "^[^;]*[<>~][^;,]*%+" then
    return 'a local version, after a "+", goes only with == and !='
  end
  -- Unlike PEP 508, `packaging` takes a name that ends in an underscore, and parentheses with no version in them.
  return requirement.problem((value:gsub("^([%w._-]+_)%f[^%w._-]", "%1x"):gsub("^([^;(<>=]*)%(%s*%)%s*%f[;%z]", "%1")))
end

---@type pkgrun.FieldRule
local function python_versions(value)
  for clause in value:gmatch "[^,%s][^,]*" do
    if not version.is_specifier(clause) then
      return 'versions are written as in ">=3.9, !=3.10.*", where ".*" goes only with == and !='
    end
  end
end

---@type pkgrun.FieldRule
local function project_url(value)
  local label, url = value:match "^([^,]*),?(.*)"
  label = text.trim(label)
  if label == "" or utf8.len(label) > MAX_URL_LABEL then
    return ("its label must have 1 to %d characters"):format(MAX_URL_LABEL)
  end
  return web_address(text.trim(url))
end

---@type pkgrun.FieldRule
local function license_expression(value)
  return select(2, license.normalise(value))
end

---@type pkgrun.FieldRule
local function license_file(value)
  local enclosed = "/" .. value .. "/"
  if value:find "%.%." or value:find "[*\\]" or value:find "^%a:" or enclosed:find "/%.?/" and value ~= "." then
    return 'it must be a plain relative path, with "/" between its names'
  end
end

---@type pkgrun.FieldRule
local function import_name(value)
  local dotted, option = value:match "^([^;]-)%s*;%s*(.*)"
  for _, word in ipairs(text.split(dotted or value:gsub("%s+$", ""), ".")) do
    if not word:find "^[%a_\128-\255][%w_\128-\255]*$" or KEYWORDS[word] then
      return "Python cannot import such a name"
    end
  end
  if option and option ~= "private" then
    return 'only "private" may follow the semicolon'
  end
end

---@type pkgrun.FieldRule
local function dynamic(value)
  local field = FIELDS[value:lower()]
  if not field or field.required or field == FIELDS.dynamic then
    return "it is no field that may be dynamic"
  end
end

---@type pkgrun.FieldRule
local function classifier(value)
  if text.starts(value, "Private ::") then
    return "it marks a project that must not be uploaded"
  end
end

---@type pkgrun.FieldRule
local function format(value)
  if not FORMATS[value] then
    return "it must be one of " .. table.concat(tables.keys(FORMATS), ", ")
  end
end

FIELDS = {
  ["metadata-version"] = { since = "1.0", required = true, problem = format },
  ["name"] = { since = "1.0", required = true, problem = project_name },
  ["version"] = { since = "1.0", required = true, problem = unless(version.normalise, "it does not follow PEP 440") },
  ["platform"] = { since = "1.0", repeats = true },
  ["summary"] = { since = "1.0", problem = summary },
  ["description"] = { since = "1.0" },
  ["keywords"] = { since = "1.0" },
  ["home-page"] = { since = "1.0", problem = if_given(web_address) },
  ["author"] = { since = "1.0" },
  ["author-email"] = { since = "1.0", problem = email },
  ["license"] = { since = "1.0" },
  ["supported-platform"] = { since = "1.1", repeats = true },
  ["download-url"] = { since = "1.1", problem = if_given(web_address) },
  ["classifier"] = { since = "1.1", repeats = true, problem = classifier },
  ["requires"] = { since = "1.1", repeats = true },
  ["provides"] = { since = "1.1", repeats = true },
  ["obsoletes"] = { since = "1.1", repeats = true },
  ["maintainer"] = { since = "1.2" },
  ["maintainer-email"] = { since = "1.2", problem = email },
  ["requires-dist"] = { since = "1.2", repeats = true, problem = dependency },
  ["provides-dist"] = { since = "1.2", repeats = true, problem = dependency },
  ["obsoletes-dist"] = { since = "1.2", repeats = true, problem = dependency },
  ["requires-python"] = { since = "1.2", problem = python_versions },
  ["requires-external"] = { since = "1.2", repeats = true },
  ["project-url"] = { since = "1.2", repeats = true, problem = project_url },
  ["description-content-type"] = { since = "2.1", problem = content_type },
  ["provides-extra"] = { since = "2.1", repeats = true, problem = project_name },
  ["dynamic"] = { since = "2.2", repeats = true, problem = dynamic },
  ["license-expression"] = { since = "2.4", problem = license_expression },
  ["license-file"] = { since = "2.4", repeats = true, problem = license_file },
  ["import-name"] = { since = "2.5", repeats = true, problem = import_name },
  ["import-namespace"] = { since = "2.5", repeats = true, problem = import_name },
}

---@param group pkgrun.Header[] all of one name
---@param field pkgrun.MetadataField
---@param refuse pkgrun.Refuse
local function values(group, field, refuse)
  -- One empty Import-Name says that nothing can be imported.
  if field == FIELDS["import-name"] and #group == 1 and group[1].value == "" then
    return
  end
  for _, header in ipairs(group) do
    local problem
    if not utf8.len(header.value) then
      problem = "it is not UTF-8"
    elseif field.problem then
      problem = field.problem(header.value)
    end
    if problem then
      refuse('%s "%s": %s', header.name, text.printable(text.head(header.value, 100)), problem)
    end
  end
end

---@param core pkgrun.Headers
---@param refuse pkgrun.Refuse
local function each_field(core, refuse)
  local declared = headers.get(core, "Metadata-Version")
  for _, group in ipairs(tables.group(core, function(header)
    return header.name:lower()
  end)) do
    local title = group[1].name
    local field = FIELDS[title:lower()]
    if not field then
      refuse("the unknown field %s", title)
    elseif group[2] and not field.repeats then
      refuse("more than one %s", title)
    elseif FORMATS[declared] and not metadata.is_at_least(core, field.since) then
      refuse("%s under Metadata-Version %s, since the field came with %s", title, declared, field.since)
    else
      values(group, field, refuse)
    end
  end
end

---@param core pkgrun.Headers
---@param refuse pkgrun.Refuse
function M.inspect(core, refuse)
  each_field(core, refuse)
  for _, title in ipairs { "Metadata-Version", "Name", "Version" } do
    if not headers.all(core, title)[1] then
      refuse("metadata without %s", title)
    end
  end
  local labels = {}
  for _, entry in ipairs(headers.all(core, "Project-URL")) do
    local label = text.trim(entry:match "^[^,]*")
    if labels[label] then
      refuse('more than one Project-URL with the label "%s"', text.printable(label))
    end
    labels[label] = true
  end
  if headers.get(core, "License") and headers.get(core, "License-Expression") then
    refuse "both License and License-Expression"
  end
  if not utf8.len(core.body) then
    refuse "a description that is not UTF-8"
  elseif core.body ~= "" and headers.all(core, "Description")[1] then
    refuse "a description both in the field Description and below the fields"
  end
end

return M
