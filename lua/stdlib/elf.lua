-- ELF files on disk, for recipes. A wheel's members have the same calls on the wheel.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local files = require "pkgrun.elf.files"
local image = require "pkgrun.elf.image"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.ElfReadOptions
---@field symbols? boolean false leaves out `imports` and `exports`, which saves time on a huge library
---@field gpu? boolean true adds `gpu`

local PATTERN_FIELDS = { ["..."] = "strings!", from = "string", optional = "boolean" }
local PATCH_FIELDS = tables.merge(image.EDITS, { output = "string" })
local STRIP_FIELDS = tables.merge(image.STRIP_FIELDS, { output = "string" })

---@param matches pkgrun.Match[]
---@return pkgrun.Match[]
local function elves_among(matches)
  matches = tables.filter(matches, function(match)
    return match.kind == "file"
  end)
  trace.read(tables.pluck(matches, "path"))
  local is_elf, found = image.detect(matches), {}
  for i, match in ipairs(matches) do
    if is_elf[i] then
      found[#found + 1] = match
    end
  end
  return found
end

---A wildcard or a directory passes over what is not a program or a library. A file named outright is always taken.
---@param call string
---@param patterns any
---@param edits? pkgrun.ElfEdits
---@return string[]
local function targets(call, patterns, edits)
  local spec = schema.check(call, patterns, PATTERN_FIELDS)
  local matches, names = selection.matches(spec), {}
  for _, match in ipairs(elves_among(matches)) do
    local facts = image.expect(match)
    if image.is_linked(facts) and (not edits or image.suits(facts, edits)) then
      names[#names + 1] = match.path
    end
  end
  local outright = tables.set(tables.map(tables.filter(spec, pattern.is_literal), function(wanted)
    return path.normalize(path.join(spec.from or "", pattern.unescape(wanted)))
  end))
  for _, match in ipairs(matches) do
    if outright[path.normalize(match.path)] then
      names[#names + 1] = match.path
    end
  end
  return names
end

---What a file says about itself.
---
---    assert(elf.read("build/libx.so").soname == "libx.so.1")
---@param name string
---@param options? pkgrun.ElfReadOptions
---@return pkgrun.ElfFacts
function M.read(name, options)
  trace.read(schema.value("elf.read: the path", name, "string"))
  local wanted = schema.check("elf.read", options, { symbols = "boolean", gpu = "boolean" })
  return image.read(content.of_file(name), { symbols = wanted.symbols ~= false, gpu = wanted.gpu })
    or failure.raise("%s is not an ELF file; elf.find picks those that are", name)
end

---The sorted paths of the ELF files among the matches.
---@param patterns string|pkgrun.Selection
---@return string[]
function M.find(patterns)
  return tables.pluck(elves_among(selection.matches(schema.check("elf.find", patterns, PATTERN_FIELDS))), "path")
end

---Edits files in place, or one into `output`.
---
---    elf.patch("stage/lib/*.so", { runpath = "$ORIGIN", remove_needed = "libunused.so.1" })
---@param patterns string|pkgrun.Selection
---@param edits pkgrun.ElfEdits|{ output?: string }
---@return string[] # the files that changed
function M.patch(patterns, edits)
  local checked = schema.check("elf.patch", edits, PATCH_FIELDS)
  local output = checked.output
  checked.output = nil
  return files.patch(targets("elf.patch", patterns, checked), checked, output)
end

---Strips files in place, or one into `output`.
---@param patterns string|pkgrun.Selection
---@param options? pkgrun.ElfStripOptions
---@return string[] # the debug files
function M.strip(patterns, options)
  local checked = schema.check("elf.strip", options, STRIP_FIELDS)
  image.check_debug_layout("elf.strip", checked)
  return files.strip(targets("elf.strip", patterns), checked)
end

---The libraries that the loader would load for a file, in its order.
---@param name string
---@param options? pkgrun.SearchOptions
---@return pkgrun.Dependency[]
function M.deps(name, options)
  options = schema.check("elf.deps", options, require("pkgrun.loader.finder").FIELDS)
  return (select(2, require("pkgrun.loader.lddtree").load(name, options)))
end

return failure.public(M)
