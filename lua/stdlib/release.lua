-- What follows the wheels in a release: checksums, a static index, and publishing.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local path = require "pkgrun.path"
local publish = require "pkgrun.release.publish"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.ReleaseFiles
---@field [integer] string|string[] patterns
---@field into? string a directory

local CHECKSUMS = "SHA256SUMS"
local ESCAPES = { ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r" }

---@param options pkgrun.ReleaseFiles
---@return pkgrun.Match[]
local function select_files(options)
  local files = selection.files { table.unpack(options) }
  trace.read(tables.pluck(files, "path"))
  return files
end

---A line whose name needs escapes starts with a backslash.
---@param digest string
---@param name string
---@return string
local function checksum_line(digest, name)
  local escaped, count = name:gsub("[\\\n\r]", ESCAPES)
  return ("%s%s  %s\n"):format(count > 0 and "\\" or "", digest, escaped)
end

---Writes a SHA256SUMS file that `sha256sum -c` accepts in its directory, by default that of the first file.
---
---    release.checksums "dist/*.whl"
---@param options string|pkgrun.ReleaseFiles
---@return string # its path
function M.checksums(options)
  options = schema.check("release.checksums", options, { ["..."] = "strings!", into = "string" })
  local files = select_files(tables.append(options, { "!**/" .. CHECKSUMS }))
  local into, lines = options.into or path.dirname(files[1].path), {}
  fs.mkdir(into)
  for i, digest in ipairs(content.sha256(files)) do
    -- The way out of a linked directory starts where it really is.
    local start = path.is_within(files[i].path, into) and into or file.realpath(into)
    lines[i] = checksum_line(digest, path.relative(files[i].path, start))
  end
  local target = path.join(into, CHECKSUMS)
  trace.will_write(target, { role = "product" })
  fs.write(target, table.concat(lines))
  return target
end

---Adds wheels to a static index, which any web server can serve to pip and uv.
---
---    release.index { "dist/*+cu130-*.whl", into = "site/cu130" }
---@param options pkgrun.ReleaseFiles
---@return string # the directory
function M.index(options)
  options = schema.check("release.index", options, { ["..."] = "strings!", into = "string!" })
  require("pkgrun.release.index").write(select_files(options), options.into)
  return options.into
end

---Uploads what the index does not have yet. It works only in a step that was named on the command line.
---@param options pkgrun.PublishOptions
---@return string[] # what was uploaded
function M.publish(options)
  return publish.run(schema.check("release.publish", options, publish.FIELDS))
end

return failure.public(M)
