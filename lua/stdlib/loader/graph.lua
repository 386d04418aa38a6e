-- The load graph of a site: what each binary's needs lead to. Nothing changes it once it is built.
--
-- Each extension module and program, and each library that none of them loads, starts a process of its own. Most needs
-- mean the same in every process and are decided once, and a process ends where only such needs are left. So the cost
-- grows with the edges. The rest depend on an inherited rpath or on what is loaded, and are decided each time.
local inventory = require "pkgrun.loader.inventory"
local process = require "pkgrun.loader.process"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"

local M = {}

---@alias pkgrun.NeedKind "member"|"graft"|"platform"|"excluded"|"provided"|"python"|"missing"

---@class pkgrun.Answer
---@field kind pkgrun.NeedKind
---@field target? pkgrun.Binary of a member or a graft
---@field reachable? boolean whether the loader finds the member as the wheel is now
---@field directory? string of a provided library, below site-packages
---@field by_base_name? boolean a path of the build machine, of which the user's system will only know the last part

---@class pkgrun.Need : pkgrun.Answer
---@field name string as the binary spells it
---@field link pkgrun.Link the binary that has the need, in the process where it was decided
---@field impostor? string a member that is not ELF, which the loader meets first

---A repair adds to what the loader finds. It gives every file an rpath of its own, so its first answer holds for good.
---@class pkgrun.Supplier
---@field answer fun(self, name: string, link: pkgrun.Link, loaded?: pkgrun.Binary): pkgrun.Answer
---@field opened fun(self): pkgrun.Binary[] libraries that nothing links to, which are loaded after the site's

---@class pkgrun.LoadGraph
---@field site pkgrun.Site
---@field policy? pkgrun.Policy its libraries are the platform's; absent under a tag that promises nothing
---@field rules pkgrun.LibraryRules
---@field binaries pkgrun.Binary[] the site's, then the grafts
---@field links table<pkgrun.Binary, pkgrun.Link> the first way in which each binary is loaded
---@field needs table<pkgrun.Binary, pkgrun.Need[]> each binary's, in its own order, as they were last decided
---@field decisions pkgrun.Need[] all, in load order

---The C library of the process that a binary is in.
---@param graph pkgrun.LoadGraph
---@param link pkgrun.Link
---@return pkgrun.LibcName
function M.libc(graph, link)
  return graph.policy and graph.policy.libc or link.root.libc or "glibc"
end

---@param graph pkgrun.LoadGraph
---@param supplier? pkgrun.Supplier
---@param name string
---@param link pkgrun.Link
---@param loaded? pkgrun.Binary what the process has under that name
---@return pkgrun.Need
---@return boolean is_final whether it holds in every process
local function decide(graph, supplier, name, link, loaded)
  local bearers = graph.site:count(name)
  local member, impostor = graph.site:find_alone(name, link.binary), nil
  local is_final = bearers == 0 or bearers == 1 and member ~= nil
  if not is_final then
    member, impostor = graph.site:find(name, link, M.libc(graph, link))
  end
  if loaded and loaded.member and not (supplier and member) then
    member, impostor = loaded, nil
  end
  local answer = member and { kind = "member", target = member, reachable = true }
    or rules.declared(graph.rules, graph.policy, name)
    or supplier and supplier:answer(name, link, loaded)
    or { kind = "missing" }
  if supplier then
    is_final = answer.kind ~= "missing"
  end
  return tables.merge(answer, { name = name, link = link, impostor = impostor }), is_final
end

---@param site pkgrun.Site
---@param target pkgrun.Policy?
---@param library_rules pkgrun.LibraryRules
---@param supplier? pkgrun.Supplier
---@return pkgrun.LoadGraph
function M.build(site, target, library_rules, supplier)
  local graph = { site = site, policy = target, rules = library_rules, links = {}, needs = {}, decisions = {} }
  graph.binaries = tables.copy(site.binaries)
  local latest, final, settled = {}, {}, {}
  local function load(root)
    local all_final = true
    local links = process.load(root, function(name, link, loaded)
      local needs = latest[link.binary] or {}
      if not final[needs[name]] then
        local need, is_final = decide(graph, supplier, name, link, loaded)
        latest[link.binary], needs[name], final[need], all_final = needs, need, is_final, all_final and is_final
        table.insert(graph.decisions, need)
      end
      return needs[name].target
    end, settled)
    for _, link in ipairs(links) do
      if not link.binary.member and not graph.links[link.binary] then
        table.insert(graph.binaries, link.binary)
      end
      graph.links[link.binary] = graph.links[link.binary] or link
      settled[link.binary] = settled[link.binary] or all_final
    end
  end
  for _, binary in ipairs(inventory.load_order(site.binaries)) do
    if binary.role ~= "library" or not graph.links[binary] then
      load(binary)
    end
  end
  if supplier then
    for _, library in ipairs(supplier:opened()) do
      load(library)
    end
  end
  for _, binary in ipairs(graph.binaries) do
    graph.needs[binary] = tables.map(tables.unique(binary.facts.needed), function(name)
      return latest[binary][name]
    end)
  end
  return graph
end

---The binaries that are chosen, and all that they load.
---@param graph pkgrun.LoadGraph
---@param is_chosen fun(binary: pkgrun.Binary): boolean
---@return table<pkgrun.Binary, true>
function M.loaded_by(graph, is_chosen)
  local queue = tables.filter(graph.binaries, is_chosen)
  local reached = tables.set(queue)
  for _, binary in ipairs(queue) do
    for _, need in ipairs(graph.needs[binary]) do
      if need.target and not reached[need.target] then
        queue[#queue + 1], reached[need.target] = need.target, true
      end
    end
  end
  return reached
end

return M
