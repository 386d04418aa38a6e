-- Writes a static package index: PEP 503's pages, with PEP 658's metadata files and PEP 825's lists of variants.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local glob = require "pkgrun.sys.glob"
local headers = require "pkgrun.metadata.headers"
local log = require "pkgrun.log"
local manifest = require "pkgrun.zip.split_manifest"
local path = require "pkgrun.path"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local url = require "pkgrun.net.url"
local variant = require "pkgrun.metadata.variant"
local version = require "pkgrun.metadata.version"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

local PAGE = [[
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="pypi:repository-version" content="1.0">
<title>%s</title>
</head>
<body>
%s
</body>
</html>
]]

local MAX_METADATA = 16 << 20

---@param label string
---@param attributes table<string, string?>
---@return string
local function link(label, attributes)
  local parts = {}
  for name, value in tables.sorted(attributes) do
    parts[#parts + 1] = (' %s="%s"'):format(name, text.escape_markup(value))
  end
  return ("<a%s>%s</a><br>"):format(table.concat(parts), text.escape_markup(label))
end

---An index collects across variants, as its wheels do.
---@param name string
---@param bytes string
local function write_product(name, bytes)
  trace.will_write(name, { role = "product" })
  fs.write(name, bytes)
end

---@param directory string
---@param title string
---@param links string[]
local function write_page(directory, title, links)
  write_product(path.join(directory, "index.html"), PAGE:format(text.escape_markup(title), table.concat(links, "\n")))
end

---@param wheel string
---@param base string the name of a file in its .dist-info
---@param limit integer
---@return string
local function read_dist_info(wheel, base, limit)
  local opened = archive.open(wheel)
  local found = tables.filter(opened.entries, function(entry)
    return entry.name:match "^[^/]+%.dist%-info/(.*)" == base
  end)
  if #found ~= 1 or found[1].size > limit then
    failure.raise("%s must have one .dist-info/%s, of at most %d MiB", wheel, base, limit >> 20)
  end
  local bytes = archive.read(found[1])
  archive.close(opened)
  return bytes
end

---@param wheel string
---@return string
local function metadata_of(wheel)
  return read_dist_info(wheel, "METADATA", MAX_METADATA)
end

---What each release with variants has beside its wheels.
---@param wheels table<string, string> from each wheel's path in the index to where it is now
---@return table<string, string> # from each file's path to its text
local function variants_files(wheels)
  local releases, files = {}, {}
  for target, wheel in tables.sorted(wheels) do
    local parts = wheel_name.parse(path.basename(target))
    if parts.label then
      local release = wheel_name.escape(parts.name) .. "-" .. (version.normalise(parts.version) or parts.version)
      local name = path.join(path.dirname(target), release .. "-variants.json")
      local source = read_dist_info(wheel, "variant.json", variant.MAX_SIZE)
      releases[name] = releases[name] or {}
      releases[name][wheel] = variant.parse(source, wheel .. ": variant.json", parts.label)
    end
  end
  for name, documents in tables.sorted(releases) do
    files[name] = variant.format(variant.merge(documents))
  end
  return files
end

---@param wheels pkgrun.Match[]
---@param into string
---@return table<string, pkgrun.Match> # by their paths in the index
local function place(wheels, into)
  local sources = {}
  for _, wheel in ipairs(wheels) do
    local name = path.basename(wheel.path)
    local target = path.join(into, wheel_name.normalise(wheel_name.parse(name).name), name)
    if sources[target] then
      failure.raise("release.index: both %s and %s would become %s", sources[target].path, wheel.path, target)
    end
    -- A damaged wheel is refused before the index changes.
    metadata_of(wheel.path)
    sources[target] = wheel
  end
  return sources
end

---The copies are not among the step's outputs: a rerun would remove those of the release before.
---@param sources table<string, pkgrun.Match>
local function copy_wheels(sources)
  trace.will_write {}
  trace.did_locally "it adds to an index"
  for target, wheel in tables.sorted(sources) do
    local digests = file.stat(target) and content.sha256 { wheel, content.of_file(target) }
    if digests and digests[1] ~= digests[2] then
      log.warn("replacing %s with other contents; installers that pinned its digest will refuse it", target)
    end
    if not digests or digests[1] ~= digests[2] then
      content.save(wheel, target, content.mode())
    end
  end
end

---Writes the wheel's metadata file too.
---@param wheel string
---@param sha256 string
---@return string
local function wheel_link(wheel, sha256)
  local name, metadata = path.basename(wheel), metadata_of(wheel)
  write_product(wheel .. ".metadata", metadata)
  local metadata_hash = "sha256=" .. content.sha256_text(metadata)
  return link(name, {
    href = url.encode(name) .. "#sha256=" .. sha256,
    ["data-requires-python"] = headers.get(headers.parse(text.clean(metadata), wheel), "Requires-Python"),
    ["data-core-metadata"] = metadata_hash,
    -- Its name before PEP 714, which older installers look for.
    ["data-dist-info-metadata"] = metadata_hash,
  })
end

---Adds wheels to the index, and writes pages for all that it then holds.
---@param wheels pkgrun.Match[]
---@param into string
function M.write(wheels, into)
  local sources, all = place(manifest.matches_with_parts(wheels), into), {}
  for _, wheel in ipairs((glob.find({ "*/*.whl" }, { from = into }))) do
    all[path.join(into, wheel.name)] = wheel.path
  end
  for target, wheel in next, sources do
    all[target] = wheel.path
  end
  -- Variants that contradict each other are refused before the index changes.
  local variants = variants_files(all)
  copy_wheels(sources)
  local held = selection.files { "*/*.whl", from = into }
  trace.read(tables.pluck(held, "path"))
  local projects = {}
  for i, sha256 in ipairs(content.sha256(held)) do
    local project = path.dirname(held[i].name)
    projects[project] = tables.append(projects[project] or {}, { wheel_link(held[i].path, sha256) })
  end
  for name, bytes in tables.sorted(variants) do
    write_product(name, bytes)
    local href = url.encode(path.basename(name)) .. "#sha256=" .. content.sha256_text(bytes)
    table.insert(projects[path.basename(path.dirname(name))], link(path.basename(name), { href = href }))
  end
  local project_links = {}
  for project, links in tables.sorted(projects) do
    write_page(path.join(into, project), "Links for " .. project, links)
    project_links[#project_links + 1] = link(project, { href = url.encode(project) .. "/" })
  end
  write_page(into, "Simple index", project_links)
end

return M
