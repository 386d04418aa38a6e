-- Uploads the files that an index does not have yet, through uv or twine.
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local env = require "pkgrun.env"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local host = require "pkgrun.host"
local log = require "pkgrun.log"
local manifest = require "pkgrun.zip.split_manifest"
local path = require "pkgrun.path"
local remote_index = require "pkgrun.release.remote_index"
local secrets = require "pkgrun.output.secrets"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local url = require "pkgrun.net.url"
local version = require "pkgrun.metadata.version"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

---@class pkgrun.PublishOptions
---@field files string|string[] patterns for wheels and sdists
---@field url? string where to upload; by default UV_PUBLISH_URL or TWINE_REPOSITORY_URL, else PyPI
---@field index_url? string where to see what is there already; by default simple/ at `url`, or devpi's +simple/
---@field tool? "uv"|"twine" by default the one whose credentials are set, else the one that is installed

---@type pkgrun.Schema
M.FIELDS = { files = "strings!", url = "string", index_url = "string", tool = { "uv", "twine" } }

-- Seconds between the looks at an index that does not list a new file yet.
local PAUSES = { 1, 2, 4, 8, 15 }

---@class pkgrun.Upload
---@field path string
---@field name string
---@field project string normalised
---@field normal_name string with the project and the version in their normal forms
---@field sha256? string known where there is an index to compare it with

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

---@param match pkgrun.Match
---@return pkgrun.Upload
local function upload_of(match)
  local name = path.basename(match.path)
  local project, release = name:match "^(.+)%-([^-]+)%.tar%.gz$"
  if not project then
    local parts = wheel_name.parse(name)
    project, release = parts.name, parts.version
  end
  local rest = name:sub(#project + #release + 2)
  return {
    path = match.path,
    name = name,
    project = wheel_name.normalise(project),
    normal_name = ("%s-%s%s"):format(wheel_name.escape(project), version.normalise(release) or release, rest),
  }
end

---Neither tool can do this for every index. All files are compared before any is uploaded.
---@param uploads pkgrun.Upload[]
---@param index pkgrun.RemoteIndex
---@return pkgrun.Upload[]
local function missing_from(uploads, index)
  local listings, missing = {}, {}
  for _, upload in ipairs(uploads) do
    listings[upload.project] = listings[upload.project] or index:listing(upload.project) or {}
    local there = listings[upload.project][upload.name]
    if not there then
      missing[#missing + 1] = upload
    elseif there == true then
      log.warn("%s is already published; the index gives no SHA-256 to compare it by", upload.name)
    elseif there == upload.sha256 then
      log.info("%s is already published", upload.name)
    else
      failure.raise("%s already has %s, with other contents; nothing was uploaded. Give this build a new version",
        index:page(upload.project), upload.name)
    end
  end
  return missing
end

---@param uploads pkgrun.Upload[]
local function check_for_pypi(uploads)
  for _, upload in ipairs(uploads) do
    if upload.name:find "+" then
      failure.raise("PyPI refuses the local version of %s; serve it with release.index, or give `url`", upload.path)
    elseif upload.name:find "%.whl$" and wheel_name.parse(upload.name).label then
      failure.raise("PyPI refuses the wheel variant %s; serve it with release.index, or give `url`", upload.path)
    end
  end
end

---From 0.12 on, uv passes over such a file, and succeeds.
---@param uploads pkgrun.Upload[]
local function check_for_uv(uploads)
  local odd = tables.filter(uploads, function(upload)
    return upload.name ~= upload.normal_name
  end)[1]
  if odd and (tonumber(exec.output({ "uv", "--version" }):match "^uv 0%.(%d+)") or math.huge) >= 12 then
    failure.raise("uv would skip %s, whose name is not in normal form, so nothing was uploaded; "
      .. 'set tool = "twine", or rename it to %s', odd.path, odd.normal_name)
  end
end

---A server may keep a file under the normal form of its name, so the digest alone is enough.
---@param listing pkgrun.Listing?
---@param upload pkgrun.Upload
---@return boolean
local function has_digest(listing, upload)
  for _, digest in pairs(listing or {}) do
    if digest == upload.sha256 then
      return true
    end
  end
  return false
end

---That the uploader succeeded says only that some server answered.
---@param index pkgrun.RemoteIndex
---@param upload pkgrun.Upload
local function confirm(index, upload)
  for try = 1, #PAUSES + 1 do
    local listing = index:listing(upload.project)
    if has_digest(listing, upload) or listing and listing[upload.name] == true then
      return
    elseif not listing and not index:exists() then
      log.warn("cannot confirm that %s arrived, since there is no index at %s; give `index_url`", upload.name,
        index.root)
      return
    elseif PAUSES[try] then
      exec.query { "sleep", PAUSES[try] }
    end
  end
  failure.raise("the server accepted %s, but %s does not list it; check `url` and `index_url`, or if the index is "
    .. "slow, run this step again", upload.name, index:page(upload.project))
end

---@param command table
---@param upload pkgrun.Upload
---@param index? pkgrun.RemoteIndex
local function send(command, upload, index)
  -- Both tools take their arguments for patterns, which a wheel's name never is but its directory may be.
  local sent, problem = failure.try(function()
    exec { command, "./" .. upload.name, cwd = path.dirname(upload.path) }
  end)
  if sent and index then
    confirm(index, upload)
  elseif not sent then
    local asked, listing = failure.try(function()
      return index and index:listing(upload.project)
    end)
    if not (asked and has_digest(listing, upload)) then
      error(problem, 0)
    end
    log.warn("the uploader failed, but the index has %s all the same", upload.name)
  end
end

---@param command table
---@param uploads pkgrun.Upload[]
---@param index? pkgrun.RemoteIndex
local function send_all(command, uploads, index)
  for position, upload in ipairs(uploads) do
    local sent, problem = failure.try(send, command, upload, index)
    if not sent then
      log.warn("%d of %d uploaded; still to do: %s", position - 1, #uploads,
        table.concat(tables.pluck(uploads, "name"), ", ", position))
      error(problem, 0)
    end
    log.info("uploaded %s", upload.name)
  end
end

---PyPI needs none: it accepts the same file twice, and refuses a different one.
---@param tool pkgrun.Uploader
---@param address? string
---@param index_url? string
---@return pkgrun.RemoteIndex?
local function find_index(tool, address, index_url)
  if index_url then
    local same_server = address and url.origin(address) == url.origin(index_url)
    return remote_index.at(index_url, same_server and credentials_of(tool) or nil)
  end
  return address and remote_index.beside(address, credentials_of(tool))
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
  local files = manifest.matches_with_parts(selection.files(options.files --[[@as pkgrun.Selection]]))
  local uploads = tables.map(files, upload_of)
  announce(tool, address)
  if not address and not named_index(tool) then
    check_for_pypi(uploads)
  end
  local index = find_index(tool, address, options.index_url)
  if index then
    for position, digest in ipairs(content.sha256(files)) do
      uploads[position].sha256 = digest
    end
    uploads = missing_from(uploads, index)
  end
  if tool == TOOLS.uv then
    check_for_uv(uploads)
  end
  send_all({ tool.command, address and { tool.url_flag, address } or false }, uploads, index)
  return tables.pluck(uploads, "path")
end

return M
