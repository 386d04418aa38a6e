-- pkgrun lddtree: the libraries that an ELF file loads, and where each is found.
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local library_flags = require "pkgrun.cli.library_flags"
local loader = require "pkgrun.loader.lddtree"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local tree = require "pkgrun.cli.tree"

---@param needed string[]
---@param by_name table<string, pkgrun.Dependency>
---@return fun(): pkgrun.TreeNode[]
local function children(needed, by_name)
  return function()
    return tables.map(needed, function(name)
      local library = by_name[name]
      local line = ("%s => %s"):format(name, library.path or "not found")
      return { text = line, key = library.realpath, children = children(library.needed, by_name) }
    end)
  end
end

---The fields of `auditwheel lddtree`.
---@param root pkgrun.Binary
---@param by_name table<string, pkgrun.Dependency>
---@return table
local function as_json(root, by_name)
  local facts, libraries = root.facts, json.object()
  for name, library in pairs(by_name) do
    local found = { path = library.path or json.null, realpath = library.realpath or json.null }
    libraries[name] = tables.merge(found, { soname = name, needed = library.needed })
  end
  return {
    path = root.path,
    realpath = root.realpath,
    interpreter = facts.interpreter or json.null,
    libc = root.libc or json.null,
    needed = facts.needed,
    rpath = facts.rpath and text.split(facts.rpath, ":") or {},
    runpath = facts.runpath and text.split(facts.runpath, ":") or {},
    libraries = libraries,
  }
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one ELF file"
  end
  local root, _, by_name = loader.load(operands[1], library_flags.search(options))
  if options.json then
    print(json.encode(as_json(root, by_name), { indent = 2 }))
  else
    local top = { text = root.path, key = root.realpath, children = children(root.facts.needed, by_name) }
    print(table.concat(tree.lines { top }, "\n"))
  end
  return 0
end

return {
  summary = "Show the libraries that an ELF file loads, without running it",
  usage = "pkgrun lddtree [FLAGS] FILE",
  example = "pkgrun lddtree build/engine.so --search build/lib",
  flags = tables.append({ { "--json", help = "print JSON" } }, library_flags.SEARCH),
  run = run,
}
