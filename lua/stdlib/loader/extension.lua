-- What makes a library an extension module, and which Python it is for.
local path = require "pkgrun.path"

local M = {}

-- Python calls the function that has one of these before the module's name.
M.INIT_PREFIXES = { "PyInit_", "PyModExport_", "_cffi_pypyinit_", "init" }

---Whether a library exports the init function of the module that its name stands for.
---@param member string
---@param facts pkgrun.ElfFacts with the exports that have those prefixes
---@return boolean
function M.is_module(member, facts)
  local module = path.basename(member):match "^[^.]*"
  module = module == "__init__" and path.basename(path.dirname(member)) or module
  for _, symbol in ipairs(facts.exports) do
    for _, prefix in ipairs(M.INIT_PREFIXES) do
      if symbol.name == prefix .. module then
        return facts.type == "shared"
      end
    end
  end
  return false
end

---The ABI that a member's suffix states. One that was added under a shorter name is still what its source says.
---@param member string
---@param source? string
---@return string?
function M.abi(member, source)
  local cpython = member:match "%.cpython%-(%d+%l*)%-[%w_-]+%.so$" or member:match "%.cpython%-(%d+%l*)%.so$"
  local pypy, revision = member:match "%.pypy(%d+)%-(pp%d+)%-[%w_-]+%.so$"
  local stable = member:match "%.(abi3t?)%.so$" or member:match "%.(abi3t?)%-[%w_-]+%.so$"
  return cpython and "cp" .. cpython or pypy and ("pypy%s_%s"):format(pypy, revision) or stable
    or source and M.abi(source)
end

---The first Python 3 that looks for a suffix of the stable ABI, by its minor version. 0 stands for any.
---@param member string
---@return integer
function M.first_python(member)
  if member:find "%.abi3t%.so$" or member:find "%.abi3t?%-[%w_-]+%.so$" then
    return 15
  end
  return 0
end

return M
