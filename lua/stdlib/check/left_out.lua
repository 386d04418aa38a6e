-- Extension modules that the build made and the wheel lacks. Only a recipe's wheel knows where its members came from.
--
-- The search is untraced: a file that is not in the wheel must not make it stale.
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local extension = require "pkgrun.loader.extension"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local gpu_libraries = require "pkgrun.gpu.libraries"
local image = require "pkgrun.elf.image"
local path = require "pkgrun.path"
local products = require "pkgrun.sys.products"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local INIT_FUNCTIONS = { symbols = { export_prefixes = extension.INIT_PREFIXES } }

---@param directory string
---@param wanted string
---@return string[]
local function find(directory, wanted)
  local is_listed, matches = failure.try(file.find, directory, wanted, false, true)
  return is_listed and tables.pluck(matches, "path") or {}
end

---A step's `ctx.out`, or a build directory of CMake or Meson that is not also the source directory.
---@param directory string an absolute path
---@return boolean
local function is_build_tree(directory)
  local function has(name)
    return file.stat(path.join(directory, name)) ~= nil
  end
  return path.dirname(directory) == path.absolute(path.join(context.get().state_dir --[[@as string]], "out"))
    or has "CMakeCache.txt" and not has "CMakeLists.txt" or has "meson-private"
end

---The libraries of the build that a directory belongs to.
---@param directory string an absolute path
---@param known table<string, string[]|false> the earlier answers
---@return string[]|false
local function made_with(directory, known)
  if known[directory] == nil then
    known[directory] = products.behind(directory) or is_build_tree(directory) and find(directory, "**/*.so")
      or directory ~= "/" and directory ~= file.cwd() and made_with(path.dirname(directory), known)
  end
  return known[directory]
end

---@param binaries pkgrun.Binary[]
---@return string[] # the libraries that were made together with these
local function neighbours(binaries)
  local known, lists, beside = {}, {}, {}
  for _, binary in ipairs(binaries) do
    local directory = binary.source and path.dirname(path.absolute(binary.source))
    if directory and not gpu_libraries.is_graft(binary.label) and not directory:find "/%l+%-packages%f[/\0]" then
      local list = made_with(directory, known)
      if not list and binary.role == "extension" then
        beside[directory] = beside[directory] or find(directory, "*.so")
      end
      lists[#lists + 1] = list or beside[directory]
    end
  end
  local all = {}
  for _, list in ipairs(tables.unique(lists)) do
    tables.append(all, tables.map(list, path.absolute))
  end
  return tables.keys(tables.set(all))
end

---@param name string
---@return string
local function stem(name)
  local first = path.basename(name):match "^[^.]*"
  return first == "__init__" and path.basename(path.dirname(name)) or first
end

---@param library string
---@param abis string[] the wheel's
---@return boolean
local function is_module_for(library, abis)
  local abi = extension.abi(library)
  if abi and not text.starts(abi, "abi3") and not tables.contains(abis, abi) and abis[1] ~= "none" then
    return false
  end
  local is_read, facts = failure.try(function()
    return image.read(content.of_file(library), INIT_FUNCTIONS)
  end)
  return is_read and facts ~= nil and extension.is_module(library, facts)
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  if not context.get().state_dir then
    return {}
  end
  local shipped, abis = {}, subject.wheel:tags().abi
  for _, binary in ipairs(tables.append({}, subject.binaries, subject.dependencies.libraries)) do
    shipped[stem(binary.label)], shipped[stem(binary.source or "")] = true, true
  end
  local lacking = tables.map(tables.filter(neighbours(subject.binaries), function(library)
    return not shipped[stem(library)] and is_module_for(library, abis)
  end), path.relative)
  local left_over = lacking[1] and trace.left_over(lacking, {}, "wheel") or {}
  return tables.map(tables.without(lacking, tables.keys(left_over)), function(library)
    return {
      kind = "left-out",
      warning = true,
      member = path.basename(library),
      message = ("the build made the extension module %s, and the wheel lacks it"):format(library),
      advice = 'add it; or if it is not to be shipped, say so with check = { allow = "left-out:NAME.*" }',
    }
  end)
end

return M
