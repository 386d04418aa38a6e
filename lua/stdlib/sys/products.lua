-- Which libraries a build linked, kept under the directory where it handed over some of them. Untraced.
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param directory string
---@return string? # nil outside a step
local function note_of(directory)
  local state_dir = context.get().state_dir
  return state_dir and path.join(state_dir, "products", content.sha256_text(path.relative(directory)))
end

---@param directory string
---@param products string[]
function M.record(directory, products)
  local libraries = tables.filter(products, function(product)
    return text.ends(product, ".so")
  end)
  file.write(assert(note_of(directory)), table.concat(tables.map(libraries, path.relative), "\0"))
end

---@param directory string
---@return string[]? # nil if no build hands over there
function M.behind(directory)
  local note = note_of(directory)
  return note and file.stat(note) and text.matches(file.read(note), "[^\0]+") or nil
end

return M
