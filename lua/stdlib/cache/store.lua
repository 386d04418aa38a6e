-- Where a cache keeps its objects: a directory, an HTTP server or an S3 bucket. All have bazel-remote's layout.
local content = require "pkgrun.sys.content"
local curl = require "pkgrun.net.curl"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local progress = require "pkgrun.output.progress"
local secrets = require "pkgrun.output.secrets"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local url = require "pkgrun.net.url"

local M = {}

---@class pkgrun.CacheObject
---@field name string "ac/KEY" or "cas/SHA256"
---@field path string the file to send, or to receive it in
---@field size integer at most, if it is to be received

---Both calls raise if the cache cannot be reached, or refuses.
---@class pkgrun.Store
---@field shown string
---@field get fun(objects: pkgrun.CacheObject[]): boolean[] whether each was there
---@field put fun(objects: pkgrun.CacheObject[])

---@param name string
---@return string? # nil if it is empty
local function variable(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

---@param objects pkgrun.CacheObject[]
---@param label string
---@param copy fun(object: pkgrun.CacheObject): boolean
---@return boolean[]
local function copy_each(objects, label, copy)
  local report, done, total = progress.start(label), 0, 0
  for _, object in ipairs(objects) do
    total = total + object.size
  end
  return tables.map(objects, function(object)
    local is_copied = copy(object)
    done = done + object.size
    if report then
      report(done, total)
    end
    return is_copied
  end)
end

---@param directory string
---@param may_create? boolean
---@return pkgrun.Store
local function in_directory(directory, may_create)
  local store = { shown = directory }
  function store.get(objects)
    if not (may_create or file.stat(directory)) then
      failure.raise "there is no such directory"
    end
    return copy_each(objects, "restoring", function(object)
      local info = file.stat(path.join(directory, object.name))
      if info and info.size > object.size then
        failure.raise("%s is larger than it should be", object.name)
      elseif info then
        content.save(content.of_file(info.path), object.path, content.mode())
      end
      return info ~= nil
    end)
  end
  function store.put(objects)
    copy_each(objects, "sharing", function(object)
      content.save(content.of_file(object.path), path.join(directory, object.name), content.mode())
      return true
    end)
  end
  return store
end

---@param shown string
---@param base string
---@param settings pkgrun.CurlSetting[]
---@return pkgrun.Store
local function on_server(shown, base, settings)
  local function transfer(objects, direction)
    local statuses = curl.transfer_all(tables.map(objects, function(object)
      return { url = base .. "/" .. object.name, path = object.path, size = object.size }
    end), direction, settings)
    return tables.map(statuses, function(status)
      if status // 100 ~= 2 and not (status == 404 and direction == "download") then
        local hint = (status == 401 or status == 403) and ", so check the credentials" or ""
        failure.raise("the server answered %d%s", status, hint)
      end
      return status ~= 404
    end)
  end
  return {
    shown = shown,
    get = function(objects)
      return transfer(objects, "download")
    end,
    put = function(objects)
      transfer(objects, "upload")
    end,
  }
end

---@param address string
---@return pkgrun.Store
local function over_http(address)
  url.mask_credentials(address)
  local token, settings = variable "PKGRUN_CACHE_TOKEN", {}
  if token then
    secrets.add(token)
    settings[1] = { "header", "Authorization: Bearer " .. token }
  end
  return on_server(url.without_credentials(address), address, settings)
end

---Without credentials the requests are not signed, which a public bucket allows.
---@param address string
---@return pkgrun.Store
local function in_bucket(address)
  local bucket, prefix = address:match "^s3://([%w.-]+)(.*)$"
  if not bucket or prefix:find "^[^/]" then
    failure.usage('"%s" is no bucket; write s3://BUCKET or s3://BUCKET/FOLDER', text.printable(address))
  end
  local region = variable "AWS_REGION" or variable "AWS_DEFAULT_REGION" or "us-east-1"
  local endpoint = variable "AWS_ENDPOINT_URL_S3" or variable "AWS_ENDPOINT_URL"
  local base = endpoint and endpoint:gsub("/+$", "") .. "/" .. bucket
    or ("https://%s.s3.%s.amazonaws.com"):format(bucket, region)
  local id, key, token = variable "AWS_ACCESS_KEY_ID", variable "AWS_SECRET_ACCESS_KEY", variable "AWS_SESSION_TOKEN"
  local settings = {}
  if id and key then
    secrets.add(key)
    -- Older versions of curl leave this header out. What is received is checked by its digest anyway.
    settings = { { "aws-sigv4", ("aws:amz:%s:s3"):format(region) }, { "user", id .. ":" .. key },
      { "header", "x-amz-content-sha256: UNSIGNED-PAYLOAD" } }
  end
  if token then
    secrets.add(token)
    settings[#settings + 1] = { "header", "x-amz-security-token: " .. token }
  end
  return on_server(address, base .. prefix:gsub("[^/]+", url.encode), settings)
end

---Call it in the directory where pkgrun was started.
---@param address string
---@param may_create? boolean whether a directory that is not there yet is in order
---@return pkgrun.Store
function M.open(address, may_create)
  address = text.trim(address):gsub("([^/:])/+$", "%1")
  local scheme = (address:match "^(%a[%w+.-]*)://" or ""):lower()
  if scheme == "http" or scheme == "https" then
    return over_http(address)
  elseif scheme == "s3" then
    return in_bucket(address)
  elseif scheme ~= "" and not address:find "^file:///" then
    failure.usage('a cache is a directory, or starts with http://, https:// or s3://, and not with "%s://"', scheme)
  end
  local directory = scheme == "file" and url.decode(address:sub(#"file://" + 1)) or address
  -- No shell expands the ~ of --cache=~/cache, or of a variable in a workflow's file.
  directory = directory:gsub("^~%f[/\0]", { ["~"] = variable "HOME" })
  return in_directory(path.absolute(directory), may_create)
end

return M
