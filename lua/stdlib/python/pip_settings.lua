-- Where the user has told pip to get packages, and the same in uv's terms, since uv reads none of pip's settings.
local file = require "pkgrun.native.file"
local host = require "pkgrun.native.host"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local plain = require "pkgrun.base.plain"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local toml = require "pkgrun.toml"
local trace = require "pkgrun.base.trace"
local url = require "pkgrun.net.url"

local M = {}

-- pip's names for what chooses an index, and for how to reach it, each with uv's variable.
local INDEX = {
  ["index-url"] = "UV_INDEX_URL", ["extra-index-url"] = "UV_EXTRA_INDEX_URL", ["find-links"] = "UV_FIND_LINKS",
}
local ACCESS = { ["trusted-host"] = "UV_INSECURE_HOST", cert = "SSL_CERT_FILE", ["client-cert"] = "SSL_CLIENT_CERT" }
local KEYS = tables.append(tables.keys(INDEX), tables.keys(ACCESS), { "no-index" })

local UV_VARIABLES = { "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS" }
local UV_KEYS = { "index", "index-url", "extra-index-url", "find-links", "no-index" }
local TRUE = tables.set { "1", "true", "yes", "on", "y", "t" }

---@alias pkgrun.VariableReader fun(name: string): string?

---@param changes? table to the environment
---@return pkgrun.VariableReader
local function reader(changes)
  return function(name)
    local value = (changes or {})[name]
    if value == nil then
      value = host.environment()[name]
    end
    return value and value ~= "" and tostring(value) or nil
  end
end

---@param get pkgrun.VariableReader
---@param name string such as "pip/pip.conf"
---@return string[] # the system's and then the user's, as the XDG specification places them
local function config_files(get, name)
  local directories = tables.append(text.split(get "XDG_CONFIG_DIRS" or "/etc/xdg", ":"),
    { get "XDG_CONFIG_HOME" or path.join(get "HOME" or "/", ".config") })
  return tables.map(directories, function(directory)
    return path.join(directory, name)
  end)
end

---@param name string
---@return string
local function text_of(name)
  local is_read, bytes = pcall(file.read, name)
  return is_read and text.clean(bytes) or ""
end

---@param source string
---@param sections table<string, table<string, string>> gets its values
local function parse_ini(source, sections)
  local section, key = {}, nil
  for _, line in ipairs(text.lines((source:gsub("\r\n?", "\n"):gsub("\u{A0}", " ")))) do
    local heading, name, value = line:match "^%s*%[(.-)%]", line:match "^([^=:%s]+)%s*[=:]%s*(.-)%s*$"
    if line:find "^%s*[#;]" then
      name = nil
    elseif key and line:find "^%s+%S" then
      section[key] = section[key] .. " " .. text.trim(line)
    elseif heading then
      section, key = sections[heading] or {}, nil
    end
    if name then
      key = name:lower():gsub("_", "-"):gsub("^%-%-", "")
      section[key] = value
    end
  end
end

---@param get pkgrun.VariableReader
---@param prefix string of the Python
---@return table<string, string> # by pip's names
local function read(get, prefix)
  local named, files = get "PIP_CONFIG_FILE", config_files(get, "pip/pip.conf")
  local users = table.remove(files)
  files[#files + 1] = "/etc/pip.conf"
  if not (named and file.stat(named)) then
    tables.append(files, { path.join(get "HOME" or "/", ".pip/pip.conf"), users })
  end
  local sections, settings = { global = {}, install = {} }, {}
  for _, name in ipairs(named ~= "/dev/null" and tables.append(files, { prefix .. "/pip.conf", named }) or {}) do
    parse_ini(text_of(name), sections)
  end
  for _, key in ipairs(KEYS) do
    local value = get("PIP_" .. key:upper():gsub("%-", "_")) or sections.install[key] or sections.global[key]
    settings[key] = value ~= "" and value or nil
  end
  return settings
end

---@param settings any
---@return boolean
local function names_index(settings)
  return type(settings) == "table" and tables.filter(UV_KEYS, function(key)
    return settings[key] or type(settings.pip) == "table" and settings.pip[key]
  end)[1] ~= nil
end

---@param name string a uv.toml or a pyproject.toml
---@return table? # nil if it has no settings for uv
local function uv_settings(name)
  local is_toml, document = pcall(toml.decode, text_of(name))
  if not (is_toml and file.stat(name)) then
    return nil
  elseif path.basename(name) ~= "pyproject.toml" then
    return document
  end
  return type(document.tool) == "table" and type(document.tool.uv) == "table" and document.tool.uv or nil
end

---@param directory string absolute
---@return string[] # it and all above it, from the nearest
local function ancestors(directory)
  local all = { directory }
  while all[#all] ~= "/" do
    all[#all + 1] = path.dirname(all[#all])
  end
  return all
end

---@param directory string absolute
---@return string? # the root of the workspace of which the project around it is a member
local function workspace_root(directory)
  local project, root = table.unpack(tables.filter(ancestors(directory), function(parent)
    return file.stat(path.join(parent, "pyproject.toml"))
  end))
  local workspace = root and (uv_settings(path.join(root, "pyproject.toml")) or {}).workspace
  local function lists(key)
    -- uv itself says what is wrong with a list.
    local is_valid, matches = pcall(function()
      return pattern.matches(tables.map(workspace[key] or {}, path.normalize), path.relative(project, root))
    end)
    return is_valid and matches
  end
  return workspace and lists "members" and not lists "exclude" and root or nil
end

---Of the files in and above a project, uv reads only the nearest that has settings for it.
---@param directory string absolute
---@return table?
local function project_settings(directory)
  for _, parent in ipairs(ancestors(workspace_root(directory) or directory)) do
    local settings = uv_settings(path.join(parent, "uv.toml")) or uv_settings(path.join(parent, "pyproject.toml"))
    if settings then
      return settings
    end
  end
end

---@param get pkgrun.VariableReader
---@param directory string where uv starts
---@return boolean # whether the user has told uv itself where to get packages
local function has_uv_index(get, directory)
  local named, files = get "UV_CONFIG_FILE", tables.append(config_files(get, "uv/uv.toml"), { "/etc/uv/uv.toml" })
  local searches = not named and not get "UV_NO_CONFIG"
  for _, name in ipairs(searches and files or { named }) do
    if names_index(uv_settings(name)) then
      return true
    end
  end
  return searches and names_index(project_settings(directory)) or tables.filter(UV_VARIABLES, get)[1] ~= nil
end

---pip only warns of a directory that is not there, where uv fails.
---@param links string
---@param get pkgrun.VariableReader
---@return string
local function links_for_uv(links, get)
  local found = {}
  for link in links:gmatch "%S+" do
    local encoded = link:match "^file:/*(/.*)"
    local place = encoded and url.decode(encoded) or link:gsub("^~", { ["~"] = get "HOME" })
    if url.origin(place) then
      found[#found + 1] = link
    elseif file.stat(place) then
      found[#found + 1] = "file://" .. path.absolute(place):gsub("[^/]+", url.encode)
    end
  end
  return table.concat(found, ",")
end

---@class pkgrun.UvSettings
---@field variables table<string, string>
---@field flags string[]

---Addresses go into variables, so that their passwords stay off the command line.
---@param prefix string of the Python
---@param changes? table to the environment
---@param directory? string where uv starts
---@return pkgrun.UvSettings
function M.for_uv(prefix, changes, directory)
  local get, variables, flags = reader(changes), {}, {}
  local settings = read(get, prefix)
  if has_uv_index(get, path.absolute(directory or ".")) then
    return { variables = variables, flags = flags }
  end
  settings["find-links"] = settings["find-links"] and links_for_uv(settings["find-links"], get)
  for key, variable in pairs(tables.merge(INDEX, ACCESS)) do
    if settings[key] and settings[key] ~= "" and not get(variable) then
      variables[variable] = settings[key]
      for address in settings[key]:gmatch "[^%s,]+" do
        url.mask_credentials(address)
      end
    end
  end
  if TRUE[(settings["no-index"] or ""):lower()] then
    flags[1] = "--no-index"
  end
  if variables.UV_EXTRA_INDEX_URL and not get "UV_INDEX_STRATEGY" then
    variables.UV_INDEX_STRATEGY = "unsafe-best-match" -- as pip chooses among indexes
  end
  return { variables = variables, flags = flags }
end

---@param changes? table to the environment
---@return string[] # the files or addresses of the constraints on a build's requirements
function M.build_constraints(changes)
  local get, constraints = reader(changes), {}
  for _, variable in ipairs { "PIP_BUILD_CONSTRAINT", "PIP_CONSTRAINT", "UV_BUILD_CONSTRAINT" } do
    for constraint in (get(variable) or ""):gmatch "%S+" do
      constraints[#constraints + 1] = url.origin(constraint) and constraint or path.absolute(constraint)
    end
  end
  return constraints
end

---A password is left out, since it may be new on each run.
---@param prefix string of the Python
---@param changes? table to the environment
---@return string # a digest of all that chooses the versions of a build's requirements
local function build_digest(prefix, changes)
  local get = reader(changes)
  local settings = read(get, prefix)
  for _, variable in ipairs(UV_VARIABLES) do
    settings[variable] = get(variable)
  end
  for key, value in pairs(settings) do
    settings[key] = not ACCESS[key] and value:gsub("://[^/%s]*@", "://") or nil
  end
  return plain.digest { settings, tables.map(M.build_constraints(changes), text_of) }
end

local traced_digest = trace.probe("index settings", function()
  return "where the build's requirements come from"
end, build_digest)

---Traced.
---@param prefix string
---@param changes? table
---@return string
function M.build_digest(prefix, changes)
  traced_digest(prefix)
  return build_digest(prefix, changes)
end

return M
