-- Uploads the files that an index does not have yet, through uv or twine.
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local curl = require "pkgrun.net.curl"
local env = require "pkgrun.env"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local host = require "pkgrun.host"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local scratch = require "pkgrun.sys.scratch"
local secrets = require "pkgrun.output.secrets"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local url = require "pkgrun.net.url"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

---@class pkgrun.PublishOptions
---@field files string|string[] patterns for wheels and sdists
---@field url? string where to upload; by default UV_PUBLISH_URL or TWINE_REPOSITORY_URL, else PyPI
---@field index_url? string where to see what is there already; by default simple/ at `url`
---@field tool? "uv"|"twine" by default the one whose credentials are set, else the one that is installed

---@type pkgrun.Schema
M.FIELDS = { files = "strings!", url = "string", index_url = "string", tool = { "uv", "twine" } }

---@class pkgrun.Uploader
---@field command string[]
---@field url_flag string
---@field url string the variables that it reads
---@field index string names an index in the tool's own settings, which the other tool cannot read
---@field username string
---@field passwords string[]

---@type table<string, pkgrun.Uploader>
local TOOLS = {
  uv = {
    command = { "uv", "publish", "--no-progress" },
    url_flag = "--publish-url",
    url = "UV_PUBLISH_URL",
    index = "UV_PUBLISH_INDEX",
    username = "UV_PUBLISH_USERNAME",
    passwords = { "UV_PUBLISH_TOKEN", "UV_PUBLISH_PASSWORD" },
  },
  twine = {
    command = { "twine", "upload", "--non-interactive", "--disable-progress-bar" },
    url_flag = "--repository-url",
    url = "TWINE_REPOSITORY_URL",
    index = "TWINE_REPOSITORY",
    username = "TWINE_USERNAME",
    passwords = { "TWINE_PASSWORD" },
  },
}

---@param tool pkgrun.Uploader
---@return string? # "user:password", with the password masked from now on
local function credentials_of(tool)
  local credentials
  for _, name in ipairs(tool.passwords) do
    local password = env.get(name)
    if password then
      secrets.add(password)
      credentials = env.get(tool.username, "__token__") .. ":" .. password
    end
  end
  return credentials
end

---@param tool pkgrun.Uploader
---@return string? # nil for PyPI
local function named_index(tool)
  local name = env.get(tool.index)
  return name ~= "pypi" and name or nil
end

---@param name? string
---@return pkgrun.Uploader
local function choose_tool(name)
  local for_uv, for_twine = credentials_of(TOOLS.uv), credentials_of(TOOLS.twine)
  if name then
    return TOOLS[name]
  elseif for_uv or for_twine then
    return for_uv and TOOLS.uv or TOOLS.twine
  end
  local suits_twine = named_index(TOOLS.twine) and not named_index(TOOLS.uv)
  return host.which "uv" and not suits_twine and TOOLS.uv or TOOLS.twine
end

---Each tool ignores the other's variables, and would send a private wheel to PyPI.
---@param tool pkgrun.Uploader
---@return string? # nil leaves the choice to the tool
local function address_from_variables(tool)
  local for_uv, for_twine = env.get(TOOLS.uv.url), env.get(TOOLS.twine.url)
  if for_uv and for_twine and for_uv:gsub("/+$", "") ~= for_twine:gsub("/+$", "") then
    failure.raise("%s and %s name different places, so nothing was uploaded; unset one of them, or give `url`",
      TOOLS.uv.url, TOOLS.twine.url)
  end
  local address, other = for_uv or for_twine, tool == TOOLS.uv and TOOLS.twine or TOOLS.uv
  if not address and named_index(other) and not named_index(tool) then
    failure.raise('%s is set, which %s does not read, so nothing was uploaded; set tool = "%s", or give `url`',
      other.index, tool.command[1], other.command[1])
  end
  return address
end

---@param tool pkgrun.Uploader
---@param address? string
local function announce(tool, address)
  local program = tool.command[1]
  if address then
    url.mask_credentials(address)
    log.info("publishing to %s with %s", address, program)
  elseif named_index(tool) then
    log.info('publishing to the index that %s knows as "%s"', program, named_index(tool))
  else
    log.info("publishing to PyPI with %s, unless its own settings name another index", program)
  end
end

---@param name string
---@return string # normalised
local function project_of(name)
  return wheel_name.normalise(name:match "^(.+)%-[^-]+%.tar%.gz$" or wheel_name.parse(name).name)
end

---Some servers write the "+" of a local version as "&#43;".
---@param attribute string
---@return string
local function without_references(attribute)
  return (attribute:gsub("&#([xX]?)(%x+);", function(hex, digits)
    local code = tonumber(digits, hex == "" and 10 or 16)
    return code and code > 0 and code < 128 and string.char(code)
  end))
end

---@param page string
---@param credentials? string
---@return table<string, string|true> # the SHA-256 of each file that it lists, or true where it gives none
local function read_listing(page, credentials)
  local saved, listing = path.join(scratch.directory "index", "page"), {}
  if curl.download(page, saved, { credentials = credentials, missing_ok = true }) then
    for href in file.read(saved):gmatch "href%s*=%s*[\"']([^\"']+)" do
      local digest = href:match "#sha256=(%x+)"
      listing[url.file_name(without_references(href))] = digest and digest:lower() or true
    end
  end
  return listing
end

---Neither tool can do this for every index. All files are compared before any is uploaded.
---@param files pkgrun.Match[]
---@param index_url string
---@param credentials? string
---@return pkgrun.Match[]
local function missing_from(files, index_url, credentials)
  local listings, missing = {}, {}
  for _, item in ipairs(files) do
    local name = path.basename(item.path)
    local page = index_url:gsub("/*$", "/", 1) .. project_of(name) .. "/"
    listings[page] = listings[page] or read_listing(page, credentials)
    local there = listings[page][name]
    if not there then
      missing[#missing + 1] = item
    elseif there == true then
      log.warn("%s is already published; the index gives no SHA-256 to compare it by", name)
    elseif there == content.sha256({ item })[1] then
      log.info("%s is already published", name)
    else
      failure.raise("%s already has %s, with other contents; nothing was uploaded. Give this build a new version",
        page, name)
    end
  end
  return missing
end

---@param files pkgrun.Match[]
local function check_for_pypi(files)
  for _, item in ipairs(files) do
    if path.basename(item.path):find "+" then
      failure.raise("PyPI refuses the local version of %s; serve it with release.index, or give `url`", item.path)
    end
  end
end

---@param options pkgrun.PublishOptions
---@return string[] # what was uploaded
function M.run(options)
  if not context.get().is_named then
    failure.raise "nothing is published unless this step is named on the command line"
  end
  local tool = choose_tool(options.tool)
  local address = options.url or address_from_variables(tool)
  if url.password(address or "") or url.password(options.index_url or "") then
    failure.raise("a URL for publishing must not hold a password; set %s and %s", tool.username,
      tool.passwords[#tool.passwords])
  end
  local files = selection.files(options.files --[[@as pkgrun.Selection]])
  announce(tool, address)
  if not address and not named_index(tool) then
    check_for_pypi(files)
  end
  -- PyPI needs no comparing: it accepts the same file twice, and refuses a different one.
  local index_url = options.index_url or address and address:gsub("/legacy/?$", ""):gsub("/*$", "/simple/", 1)
  if index_url then
    local same_server = address and url.origin(address) == url.origin(index_url)
    files = missing_from(files, index_url, same_server and credentials_of(tool) or nil)
  end
  for _, item in ipairs(files) do
    -- Both tools take their arguments for patterns, which a wheel's name never is but its directory may be.
    local name = "./" .. path.basename(item.path)
    exec { tool.command, address and { tool.url_flag, address } or false, name, cwd = path.dirname(item.path) }
  end
  return tables.pluck(files, "path")
end

return M
