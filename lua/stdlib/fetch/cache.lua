-- Downloads, kept under their SHA-256, so that each is fetched once and then works offline.
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local curl = require "pkgrun.net.curl"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local scratch = require "pkgrun.sys.scratch"
local text = require "pkgrun.base.text"
local url = require "pkgrun.net.url"

local M = {}

---@param name string
---@return string
local function digest_of(name)
  return content.sha256({ content.of_file(name) })[1]
end

---@param address string
---@param target string
---@param retries? integer
local function download(address, target, retries)
  local source = address:match "^file://(/.*)$"
  if source then
    content.save(content.of_file(url.decode(source)), target, content.mode())
  elseif url.origin(address) then
    log.info("downloading %s", url.file_name(address))
    curl.download(address, target, { retries = retries })
  else
    failure.raise('"%s" is not a URL; it should start with https:// or file:///', text.printable(address))
  end
end

---@param options pkgrun.FetchOptions
---@return string # a file that has the digest
function M.get(options)
  local wanted = text.trim(options.sha256 or ""):lower():gsub("^sha256[:=]", "")
  local cached = path.join(context.get().state_dir --[[@as string]], "downloads", url.encode(wanted))
  if #wanted == 64 and file.stat(cached) and digest_of(cached) == wanted then
    return cached
  end
  local fresh = path.join(scratch.directory "download", "file")
  download(options.url, fresh, options.retries)
  local real = digest_of(fresh)
  if real ~= wanted then
    file.remove(fresh)
    if wanted == "" then
      failure.raise('%s has no sha256; if you trust this download, give it\n  sha256 = "%s"', options.url, real)
    end
    failure.raise("%s is not the file that was pinned, and was discarded\n  expected sha256 %s\n  but it has     %s",
      options.url, text.printable(wanted), real)
  end
  file.mkdir(path.dirname(cached))
  file.rename(fresh, cached)
  return cached
end

return M
