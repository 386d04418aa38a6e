-- Translates between `[project]` fields and the headers of METADATA.

local failure = require "pkgrun.base.failure"
local headers = require "pkgrun.metadata.headers"
local name = require "pkgrun.metadata.name"
local requirement = require "pkgrun.metadata.requirement"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Codec
---@field read fun(core: pkgrun.Headers): any
---@field write fun(core: pkgrun.Headers, value: any): pkgrun.Headers Takes the form that project.lua gives.

-- The version of the format that each header came with. Newer ones first.
local INTRODUCED = {
  { "2.5", "Import-Name", "Import-Namespace" },
  { "2.4", "License-Expression" },
  { "2.1", "Provides-Extra", "Description-Content-Type" },
}

---@param core pkgrun.Headers
---@param header string
---@param value? string
---@return pkgrun.Headers
local function with_single(core, header, value)
  return headers.with(core, header, { value ~= "" and value or nil })
end

---@param header string
---@return pkgrun.Codec
local function single(header)
  return {
    read = function(core)
      return headers.get(core, header)
    end,
    write = function(core, value)
      return with_single(core, header, value)
    end,
  }
end

---@param header string
---@param when_empty? string[]
---@return pkgrun.Codec
local function repeated(header, when_empty)
  return {
    read = function(core)
      return tables.filter(headers.all(core, header), function(value)
        return value ~= ""
      end)
    end,
    write = function(core, values)
      return headers.with(core, header, values[1] and values or when_empty or {})
    end,
  }
end

---@param core pkgrun.Headers
---@param header string
---@return string[]
local function comma_separated(core, header)
  local items = {}
  for item in (headers.get(core, header) or ""):gmatch "[^,%s][^,]*" do
    items[#items + 1] = text.trim(item)
  end
  return items
end

---Splits at the commas that are not within quotes.
---@param list string
---@return string[]
local function addresses_in(list)
  local items = {}
  local masked = list:gsub("\\.", "__"):gsub('%b""', function(quoted)
    return ("_"):rep(#quoted)
  end)
  for first, after in masked:gmatch "()[^,%s][^,]*()" do
    items[#items + 1] = text.trim(list:sub(first --[[@as integer]], after - 1))
  end
  return items
end

---@param person pkgrun.Person
---@return string
local function format_address(person)
  local shown = person.name or ""
  if shown:find '[][()<>@,:;."\\]' then
    shown = '"' .. shown:gsub('["\\]', "\\%0") .. '"'
  end
  return shown == "" and person.email or ("%s <%s>"):format(shown, person.email)
end

---@param address string
---@return pkgrun.Person
local function parse_address(address)
  local shown, email = address:match "^(.*)<([^<>]*)>$"
  shown = text.trim(shown or "")
  shown = shown:find '^".*"$' and shown:sub(2, -2):gsub("\\(.)", "%1") or shown
  return { name = shown ~= "" and shown or nil, email = email or address }
end

---@param header string
---@return pkgrun.Codec
local function people(header)
  return {
    read = function(core)
      local named = tables.map(comma_separated(core, header), function(shown)
        return { name = shown }
      end)
      return tables.append(named, tables.map(addresses_in(headers.get(core, header .. "-email") or ""), parse_address))
    end,
    write = function(core, persons)
      local names, addresses = {}, {}
      for _, person in ipairs(persons) do
        table.insert(person.email and addresses or names, person.email and format_address(person) or person.name)
      end
      core = with_single(core, header, table.concat(names, ", "))
      return with_single(core, header .. "-email", table.concat(addresses, ", "))
    end,
  }
end

---Requires-Dist holds both kinds of dependency, so a change of one kind keeps the lines of the other.
---@param core pkgrun.Headers
---@param optional boolean
---@return string[]
local function requirements(core, optional)
  return tables.filter(headers.all(core, "Requires-Dist"), function(line)
    return (select(2, requirement.without_extras(line)) ~= nil) == optional
  end)
end

---@type pkgrun.Codec
local readme = {
  read = function(core)
    local body = core.body ~= "" and core.body or headers.get(core, "Description")
    return body and { text = body, content_type = headers.get(core, "Description-Content-Type") or "text/x-rst" }
  end,
  write = function(core, value)
    core = with_single(with_single(core, "Description"), "Description-Content-Type", value.content_type)
    core.body = value.text
    return core
  end,
}

---@type pkgrun.Codec
local license = {
  read = function(core)
    local free_text = headers.get(core, "License")
    return headers.get(core, "License-Expression") or free_text and { text = free_text }
  end,
  write = function(core, value)
    local is_expression = type(value) == "string"
    core = with_single(core, "License", not is_expression and value.text or nil)
    return with_single(core, "License-Expression", is_expression and value or nil)
  end,
}

---@type pkgrun.Codec
local license_files = {
  read = repeated("License-File").read,
  write = function(core, files)
    return headers.with(core, "License-File", tables.pluck(files, "name"))
  end,
}

---@type pkgrun.Codec
local keywords = {
  read = function(core)
    return comma_separated(core, "Keywords")
  end,
  write = function(core, words)
    return with_single(core, "Keywords", table.concat(words, ","))
  end,
}

---@type pkgrun.Codec
local urls = {
  read = function(core)
    local result = {}
    for _, line in ipairs(headers.all(core, "Project-URL")) do
      local title, url = line:match "^([^,]*),?(.*)"
      result[text.trim(title)] = text.trim(url)
    end
    return result
  end,
  write = function(core, by_title)
    return headers.with(core, "Project-URL", tables.map(tables.keys(by_title), function(title)
      return title .. ", " .. by_title[title]
    end))
  end,
}

---@type pkgrun.Codec
local dependencies = {
  read = function(core)
    return requirements(core, false)
  end,
  write = function(core, list)
    return headers.with(core, "Requires-Dist", tables.append({}, list, requirements(core, true)))
  end,
}

---@type pkgrun.Codec
local optional_dependencies = {
  read = function(core)
    local extras = {}
    for _, extra in ipairs(headers.all(core, "Provides-Extra")) do
      extras[name.normalise(extra)] = {}
    end
    for _, line in ipairs(headers.all(core, "Requires-Dist")) do
      local plain, wanting = requirement.without_extras(line)
      for _, extra in ipairs(wanting or {}) do
        extras[extra] = tables.append(extras[extra] or {}, { plain })
      end
    end
    return extras
  end,
  write = function(core, extras)
    local lines = requirements(core, false)
    for extra, list in tables.sorted(extras) do
      for _, plain in ipairs(list) do
        lines[#lines + 1] = requirement.with_extra(plain, extra)
      end
    end
    return headers.with(headers.with(core, "Requires-Dist", lines), "Provides-Extra", tables.keys(extras))
  end,
}

-- In the order of a new file.
---@type [string, pkgrun.Codec][]
local CODECS = {
  { "name", single "Name" },
  { "version", single "Version" },
  { "description", single "Summary" },
  { "authors", people "Author" },
  { "maintainers", people "Maintainer" },
  { "license", license },
  { "license_files", license_files },
  { "urls", urls },
  { "keywords", keywords },
  { "classifiers", repeated "Classifier" },
  { "requires_python", single "Requires-Python" },
  { "dependencies", dependencies },
  { "optional_dependencies", optional_dependencies },
  -- One empty Import-Name says that nothing can be imported, whereas none says nothing.
  { "import_names", repeated("Import-Name", { "" }) },
  { "import_namespaces", repeated "Import-Namespace" },
  { "readme", readme },
}

---Raises Metadata-Version as far as the headers need, and never lowers it.
---@param core pkgrun.Headers
---@return pkgrun.Headers
local function with_fitting_version(core)
  for _, row in ipairs(INTRODUCED) do
    for index = 2, #row do
      if headers.all(core, row[index])[1] and not M.is_at_least(core, row[1]) then
        return with_single(core, "Metadata-Version", row[1])
      end
    end
  end
  return core
end

---@param core pkgrun.Headers
local function check_import_names(core)
  local modules = {}
  for _, line in ipairs(headers.all(core, "Import-Name")) do
    modules[line:match "^[^;%s]*"] = true
  end
  for _, line in ipairs(headers.all(core, "Import-Namespace")) do
    if modules[line:match "^[^;%s]*"] then
      failure.raise('"%s" is among both the import names and the import namespaces: keep one', line)
    end
  end
end

---Whether the headers declare this version of the format, or a later one.
---@param core pkgrun.Headers
---@param wanted string
---@return boolean
function M.is_at_least(core, wanted)
  local function rank(format)
    local major, minor = format:match "^(%d+)%.(%d+)"
    return major and tonumber(major) * 1000 + tonumber(minor) or 0
  end
  return rank(headers.get(core, "Metadata-Version") or "") >= rank(wanted)
end

---2.4 is the oldest format with licence expressions, and every current tool reads it.
---@return pkgrun.Headers
function M.empty()
  return { { name = "Metadata-Version", value = "2.4" }, body = "" }
end

---The fields that these headers hold. Lists and maps are always there, though they may be empty.
---@param core pkgrun.Headers
---@return pkgrun.Project
function M.read(core)
  local fields = {}
  for _, row in ipairs(CODECS) do
    fields[row[1]] = row[2].read(core)
  end
  return fields
end

---A copy of the headers with these normalised fields replaced. All other headers stay as they are.
---@param core pkgrun.Headers
---@param fields table
---@return pkgrun.Headers
function M.update(core, fields)
  for _, row in ipairs(CODECS) do
    if fields[row[1]] then
      core = row[2].write(core, fields[row[1]])
    end
  end
  check_import_names(core)
  return with_fitting_version(core)
end

return M
