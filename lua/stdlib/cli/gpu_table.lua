-- What `pkgrun show` says of GPU code: a table of libraries against GPUs, and the same as JSON.
local coverage = require "pkgrun.gpu.coverage"
local json = require "pkgrun.json"
local libraries = require "pkgrun.gpu.libraries"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local LEGEND = {
  { "PTX", "the driver has to compile some kernels" },
  { "some", "some kernels do not run" },
  { "-", "no kernel runs" },
  { "?", "unknown" },
}

---@param library pkgrun.GpuLibrary
---@param gpu pkgrun.Gpu
---@return string
local function cell(library, gpu)
  local found = coverage.of({ library.code }, gpu)
  if coverage.is_any(found) and found.missing[1] then
    return "some"
  elseif found.unknown[1] and not found.missing[1] then
    return "?"
  elseif not coverage.is_any(found) then
    return "-"
  end
  return found.ptx[1] and "PTX" or "yes"
end

---@param rows string[][]
---@return string[]
local function aligned(rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for column, word in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, utf8.len(word))
    end
  end
  return tables.map(rows, function(row)
    local words = {}
    for column, word in ipairs(row) do
      words[column] = word .. (" "):rep(column < #row and widths[column] - utf8.len(word) or 0)
    end
    return "  " .. table.concat(words, "  ")
  end)
end

---@param found pkgrun.GpuLibrary[]
---@return pkgrun.GpuLibrary[]
local function with_code(found)
  return tables.filter(found, function(library)
    return library.code
  end)
end

---@param found pkgrun.GpuLibrary[]
---@return string[] # empty if there is no GPU code
function M.lines(found)
  local shown, rows, used = with_code(found), {}, {}
  if not shown[1] then
    return {}
  end
  local gpus = coverage.compiled_for(tables.pluck(shown, "code"))
  rows[1] = tables.append({ "", "size", "CUDA", "driver" }, tables.pluck(gpus, "name"))
  for _, library in ipairs(shown) do
    local code = library.code --[[@as pkgrun.GpuCode]]
    local unknown = code.containers[1].platform == "cuda" and "unknown" or ""
    local row = { text.printable(library.name), text.size(code.size), code.toolkit or unknown,
      code.driver and code.driver .. "+" or unknown }
    for _, gpu in ipairs(gpus) do
      row[#row + 1] = cell(library, gpu)
      used[row[#row]] = true
    end
    rows[#rows + 1] = row
  end
  local table_lines = aligned(rows)
  local lines = { table_lines[1] }
  for index, library in ipairs(shown) do
    local names = table.concat(tables.pluck(library.code.architectures, "name"), " ")
    lines[#lines + 1] = table_lines[index + 1]
    lines[#lines + 1] = "    " .. (coverage.active(library.code)[1] and names or "no kernels")
  end
  local legend = {}
  for _, item in ipairs(LEGEND) do
    if used[item[1]] then
      legend[#legend + 1] = ('"%s": %s'):format(item[1], item[2])
    end
  end
  return tables.append(lines, { legend[1] and "  " .. table.concat(legend, "; ") })
end

---@param found pkgrun.GpuLibrary[]
---@return { gpus: string[], gpu_code: table<string, table> }
function M.fields(found)
  local by_member, shown = json.object(), with_code(found)
  local gpus = coverage.compiled_for(tables.pluck(shown, "code"))
  for _, library in ipairs(shown) do
    local code, runs = library.code --[[@as pkgrun.GpuCode]], json.object()
    for _, gpu in ipairs(gpus) do
      runs[gpu.name] = cell(library, gpu)
    end
    by_member[library.name] = {
      size = code.size,
      toolkit = code.toolkit or json.null,
      driver = code.driver or json.null,
      runs = runs,
      architectures = tables.map(code.architectures, function(architecture)
        return { name = architecture.name, kind = architecture.kind, size = architecture.size }
      end),
    }
  end
  return { gpus = tables.pluck(libraries.gpus(found), "name"), gpu_code = by_member }
end

return M
