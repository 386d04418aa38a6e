-- The load graph of a site: what each binary's needs lead to. Nothing changes it once it is built.
--
-- Each extension module and program, and each library that none of them loads, starts a process of its own. Most needs
-- mean the same in every process and are decided once, and a process ends where only such needs are left. So the cost
-- grows with the edges. The rest depend on an inherited rpath or on what is loaded, and are decided each time.
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local policy = require "pkgrun.platform.policy"
local process = require "pkgrun.loader.process"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"

local M = {}

---@alias pkgrun.NeedKind "member"|"graft"|"platform"|"excluded"|"provided"|"python"|"missing"

---@class pkgrun.Answer
---@field kind pkgrun.NeedKind
---@field target? pkgrun.Binary of a member or a graft
---@field provider? pkgrun.Binary the file of a provided or excluded library, if a dependency that was read has it
---@field reachable? boolean whether the loader finds the target or the provider as the wheel is now
---@field directory? string of a provided library, below site-packages
---@field by_base_name? boolean a path of the build machine, of which the user's system will only know the last part

---@class pkgrun.Need : pkgrun.Answer
---@field name string as the binary spells it
---@field link pkgrun.Link the binary that has the need, in the process where it was decided
---@field varies? boolean another process may decide it otherwise
---@field impostor? string a member that is not ELF, which the loader meets first

---A repair adds to what the loader finds. It gives every file an rpath of its own, so its first answer holds for good.
---@class pkgrun.Supplier
---@field answer fun(self, name: string, link: pkgrun.Link, loaded?: pkgrun.Binary): pkgrun.Answer
---@field opened fun(self): pkgrun.Binary[] libraries that nothing links to, which are loaded after the site's

---@class pkgrun.LoadGraph
---@field site pkgrun.Site
---@field policy? pkgrun.Policy its libraries are the platform's; absent under a tag that promises nothing
---@field rules pkgrun.LibraryRules
---@field binaries pkgrun.Binary[] the wheel's, then the grafts
---@field roots pkgrun.Binary[] those that start a process
---@field links table<pkgrun.Binary, pkgrun.Link> the first way in which each binary is loaded
---@field needs table<pkgrun.Binary, pkgrun.Need[]> each binary's, in its own order, as they were last decided
---@field decisions pkgrun.Need[] all about the needs of `binaries`, in load order
---@field varying table<pkgrun.Binary, pkgrun.Need[]> for each root, the decisions that hold only in its process

---The C library of the process that a binary is in.
---@param graph pkgrun.LoadGraph
---@param link pkgrun.Link
---@return pkgrun.LibcName
function M.libc(graph, link)
  return graph.policy and graph.policy.libc or link.root.libc or "glibc"
end

---@param library pkgrun.Binary of a dependency
---@param reachable boolean
---@return pkgrun.Answer
local function provided(library, reachable)
  local directory = path.relative(library.origin, layout.place ".")
  return { kind = "provided", provider = library, directory = directory, reachable = reachable }
end

---What the user, the platform or a dependency has to say about a library that no rpath leads to.
---@param setting { site: pkgrun.Site, policy?: pkgrun.Policy, rules: pkgrun.LibraryRules }
---@param name string
---@return pkgrun.Answer?
function M.declared(setting, name)
  local answer, held = rules.declared(setting.rules, setting.policy, name), setting.site.provided_by_name[name]
  if held and not (answer or setting.site.by_name[name] or policy.in_any_platform(name, held.libc or "glibc")) then
    return provided(held, false)
  elseif answer and answer.kind == "provided" then
    answer.provider = setting.site:provided_at(layout.place(answer.directory .. "/" .. name))
  elseif answer and answer.kind == "excluded" then
    answer.provider = held
  end
  return answer
end

---@param graph pkgrun.LoadGraph
---@param supplier? pkgrun.Supplier
---@param name string
---@param link pkgrun.Link
---@param loaded? pkgrun.Binary what the process has under that name
---@return pkgrun.Need
local function decide(graph, supplier, name, link, loaded)
  local bearers = graph.site:count(name)
  local found, impostor = graph.site:find_alone(name, link.binary), nil
  local varies = bearers > 1 or bearers == 1 and not found
  if varies then
    found, impostor = graph.site:find(name, link, M.libc(graph, link))
  end
  if loaded and loaded.member and not (supplier and found) then
    found, impostor = loaded, nil
  end
  local answer = found and found.distribution and provided(found, true)
    or found and { kind = "member", target = found, reachable = true }
    or M.declared(graph, name)
    or supplier and supplier:answer(name, link, loaded)
    or { kind = "missing" }
  if supplier then
    varies = answer.kind == "missing"
  end
  return tables.merge(answer, { name = name, link = link, impostor = impostor, varies = varies })
end

---The loader goes on without an auxiliary filter that it does not find.
---@param need pkgrun.Need
---@return boolean
local function matters(need)
  local facts = need.link.binary.facts
  return need.kind ~= "missing" or tables.contains(facts.needed, need.name) or tables.contains(facts.filters, need.name)
end

---@param site pkgrun.Site
---@param target pkgrun.Policy?
---@param library_rules pkgrun.LibraryRules
---@param supplier? pkgrun.Supplier
---@return pkgrun.LoadGraph
function M.build(site, target, library_rules, supplier)
  local graph = { site = site, policy = target, rules = library_rules, binaries = tables.copy(site.binaries) }
  graph.roots, graph.links, graph.needs, graph.decisions, graph.varying = {}, {}, {}, {}, {}
  local latest, settled = {}, {}
  local function resolve(name, link, loaded)
    local needs = latest[link.binary] or {}
    if not needs[name] or needs[name].varies then
      local need = decide(graph, supplier, name, link, loaded)
      latest[link.binary], needs[name] = needs, need
      if need.varies then
        table.insert(graph.varying[link.root], need)
      end
      if matters(need) and not link.binary.distribution then
        table.insert(graph.decisions, need)
      end
    end
    -- What a dependency loads is no concern of a repair.
    return needs[name].target or not supplier and needs[name].provider or nil
  end
  local function load(root)
    graph.roots[#graph.roots + 1], graph.varying[root] = root, {}
    for _, link in ipairs(process.load(root, resolve, settled)) do
      if not link.binary.member and not graph.links[link.binary] then
        table.insert(graph.binaries, link.binary)
      end
      graph.links[link.binary] = graph.links[link.binary] or link
      settled[link.binary] = settled[link.binary] or #graph.varying[root] == 0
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
  for binary in pairs(graph.links) do
    graph.needs[binary] = tables.filter(tables.map(process.wanted(binary), function(name)
      return latest[binary][name]
    end), matters)
  end
  return graph
end

---@param needs pkgrun.Need[]
---@param name string
---@return pkgrun.Need?
local function named(needs, name)
  for _, need in ipairs(needs) do
    if need.name == name then
      return need
    end
  end
end

---Each process in full: its binaries in load order, and their needs as they are decided there. Together these can be
---far larger than the graph.
---@param graph pkgrun.LoadGraph
---@return fun(): pkgrun.Link[]?, pkgrun.Need[]
function M.processes(graph)
  local position = 0
  return function()
    position = position + 1
    local root, decided, met = graph.roots[position], {}, {}
    if not root then
      return nil, met
    end
    for _, need in ipairs(graph.varying[root]) do
      decided[need.link.binary] = tables.append(decided[need.link.binary] or {}, { need })
    end
    return process.load(root, function(name, link)
      local need = named(decided[link.binary] or {}, name) or named(graph.needs[link.binary], name)
      if need and matters(need) then
        met[#met + 1] = need
        return need.target or need.provider
      end
    end), met
  end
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
