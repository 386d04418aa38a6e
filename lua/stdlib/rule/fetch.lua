-- rule.fetch: a download with a pinned digest, extracted if it is an archive.
local cache = require "pkgrun.fetch.cache"
local content = require "pkgrun.sys.content"
local extract = require "pkgrun.fetch.extract"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local removal = require "pkgrun.sys.removal"
local rule = require "pkgrun.recipe.rule"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local url = require "pkgrun.net.url"

---@class pkgrun.FetchOptions
---@field url string
---@field sha256? string required; without it, the step fails and prints the real one
---@field into? string by default the step's own directory
---@field extract? "tar"|"zip"|false by default, the URL's ending decides
---@field strip_components? integer how many enclosing directories to drop
---@field exclude? string[] patterns for what to leave out, below `into`
---@field as? string the name of a file that is not extracted
---@field executable? boolean for such a file
---@field retries? integer

local FIELDS = {
  url = "string!",
  sha256 = "string",
  into = "string",
  extract = { "tar", "zip", false },
  strip_components = "integer",
  exclude = "strings",
  as = "string",
  executable = "boolean",
  retries = "integer",
}

-- Extracting replaces a whole directory, so this file tells ours from one that holds somebody's work. It is inside, so
-- that it goes with the directory, and under a name that wildcards pass over.
local MARKER = ".pkgrun/fetched"

---@param options pkgrun.FetchOptions
---@param into string
---@return string
local function save(options, into)
  local name = options.as or url.file_name(options.url)
  if options.strip_components or options.exclude then
    failure.raise('%s is not extracted, so nothing can be left out; set extract = "tar" or "zip"', options.url)
  elseif name:find "^%.?%.?$" then
    failure.raise("%s does not end in a file name; give one with `as`", options.url)
  end
  local target = path.join(into, name)
  trace.will_write(target)
  content.save(content.of_file(cache.get(options)), target, content.mode(options.executable))
  trace.wrote(target)
  return target
end

---@param into string
local function check_replaceable(into)
  local info = file.lstat(into)
  if not info or file.stat(path.join(into, MARKER)) then
    return
  elseif info.kind ~= "directory" or file.find(into, "*")[1] or file.find(into, "**/.git", true)[1] then
    failure.raise("%s holds files that rule.fetch did not put there; move them away, or choose another directory", into)
  end
end

---@param options pkgrun.FetchOptions
---@param into string
---@return string
local function unpack(options, into)
  if options.as or options.executable then
    failure.raise("`as` and `executable` are for a single file; set extract = false to keep the archive whole")
  end
  check_replaceable(into)
  local source = cache.get(options)
  local staging <close> = scratch.beside(into)
  local tree = extract.run(source, staging.path, options)
  if options.into then
    file.remove(path.join(tree.root, path.dirname(MARKER)))
    file.write(path.join(tree.root, MARKER), path.basename(source) .. "\n")
    tree.names[#tree.names + 1] = MARKER
  end
  local paths = tables.map(tree.names, function(name)
    return path.join(into, name)
  end)
  trace.will_write(paths, { anew = true })
  removal.remove { into }
  file.rename(tree.root, into)
  trace.wrote(paths)
  return into
end

---@param options pkgrun.FetchOptions
---@param ctx pkgrun.Context
---@return string # the directory, or the file if it is not extracted
local function run(options, ctx)
  url.mask_credentials(options.url)
  if options.extract == nil then
    options.extract = extract.format_of(url.file_name(options.url))
  end
  return (options.extract and unpack or save)(options, path.tidy(options.into or ctx.out))
end

return rule.define { fields = FIELDS, run = run }
