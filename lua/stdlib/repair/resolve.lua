-- Decides where a repair gets each library that the loader would not find in the wheel as it is.
local compliance = require "pkgrun.loader.compliance"
local dependencies = require "pkgrun.loader.dependencies"
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local load_graph = require "pkgrun.loader.graph"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local problems = require "pkgrun.loader.problems"
local rules = require "pkgrun.loader.library_rules"
local special = require "pkgrun.loader.special_libraries"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.ResolveRequest
---@field site pkgrun.Site
---@field policy pkgrun.Policy
---@field rules pkgrun.LibraryRules
---@field dependencies pkgrun.Dependencies
---@field finder pkgrun.Finder
---@field include string[]

---@class pkgrun.Resolver : pkgrun.ResolveRequest, pkgrun.Supplier
---@field by_file table<string, pkgrun.Binary> the grafts
---@field included table<pkgrun.Binary, string> the name by which dlopen will ask for each
---@field problems pkgrun.Problem[]
local Resolver = {}
Resolver.__index = Resolver

---The load graph that the wheel will have after a repair.
---@class pkgrun.Resolution : pkgrun.Resolver, pkgrun.LoadGraph
---@field grafts pkgrun.Binary[]

---@param file pkgrun.Binary
---@return pkgrun.Binary
function Resolver:graft_of(file)
  self.by_file[file.realpath] = self.by_file[file.realpath] or file
  return self.by_file[file.realpath]
end

---The member that answers to a name. Of several, it is the build that the requester finds on this machine, then the one
---with that file name, then the nearest.
---@param name string
---@param link pkgrun.Link
---@return pkgrun.Binary?
function Resolver:held(name, link)
  local all, origin = self.site.by_name[path.basename(name)] or {}, link.binary.origin
  local linked = #all > 1 and self.finder:find(name, link, self.policy.libc)
  local same_build = tables.filter(all, function(member)
    return linked and not inventory.differ(member, linked)
  end)
  local best, least = nil, math.huge
  for _, member in ipairs(same_build[1] and same_build or all) do
    local _, steps = (layout.is_installed(origin) and layout.route(origin, member.origin) or member.place):gsub("/", "")
    local distance = steps + (path.basename(member.place) == path.basename(name) and 0 or 1000)
    if distance < least then
      best, least = member, distance
    end
  end
  return best
end

---@param name string
---@param link pkgrun.Link
---@param loaded? pkgrun.Binary
---@return pkgrun.Answer
function Resolver:answer(name, link, loaded)
  local requester, base_name = link.binary, path.basename(name)
  -- A library without a soname is needed by the path that the linker was given, but declared by its name.
  local declared = base_name ~= name and load_graph.declared(self, base_name)
  if declared then
    return tables.merge(declared, { by_base_name = true })
  end
  -- The wheel's libpython is for its programs: a module is imported by an interpreter that is there already.
  local is_python = base_name:find "^libpython%d[%d.]*%l*%.so"
  local member = not (is_python and requester.role == "extension") and self:held(name, link)
  -- A frozen member's need cannot be renamed, so the copy that an earlier repair renamed is of no use to it.
  if member and not (requester.frozen and rules.is_hashed(member.label) and not rules.is_hashed(name)) then
    return { kind = "member", target = member }
  elseif is_python then
    return { kind = "python" }
  elseif loaded then
    return { kind = "graft", target = loaded }
  end
  local file = self.finder:find(name, link, self.policy.libc)
  if not file then
    return { kind = "missing" }
  elseif rules.excludes_file(self.rules, file.path) or rules.excludes_file(self.rules, file.realpath) then
    return { kind = "excluded" }
  end
  -- A build finds a dependency's library where that is installed, and a copy of it must not be shipped.
  local holding = self.dependencies:unrequired(name)
  if holding and text.ends(file.realpath, "/" .. holding.member) then
    return { kind = "missing" }
  end
  return { kind = "graft", target = self:graft_of(file) }
end

---@return pkgrun.Binary[]
function Resolver:opened()
  local grafts = {}
  for _, wanted in ipairs(self.include) do
    local files = self.finder:match(wanted, self.site.binaries, self.policy.libc)
    if #files == 0 and not self.site.by_name[wanted] then
      table.insert(self.problems, {
        kind = "include",
        library = wanted,
        message = ('include: no %s library matches "%s"'):format(self.policy.arch, wanted),
        advice = "give its path, or add its directory with search (--search)",
      })
    end
    for _, file in ipairs(files) do
      -- A wildcard such as "libc*" does not mean the platform's libraries, or the excluded ones.
      local is_meant = pattern.is_literal(wanted) or not load_graph.declared(self, file.label)
      if is_meant and not self.site.by_name[file.label] then
        local graft = self:graft_of(file)
        grafts[#grafts + 1], self.included[graft] = graft, self.included[graft] or file.label
      end
    end
  end
  return grafts
end

---A need for libpython that cannot be dropped is met by an included one, or is a problem.
---@param resolution pkgrun.Resolution
---@param need pkgrun.Need
---@return pkgrun.Need
local function keep_python(resolution, need)
  for _, graft in ipairs(resolution.grafts) do
    local name = resolution.included[graft]
    if name and (name == need.name or graft.facts.soname == need.name) then
      return tables.merge(need, { kind = "graft", target = graft })
    end
  end
  local why = need.link.binary.frozen and "is frozen, so the need cannot be dropped" or "is not an extension module"
  table.insert(resolution.problems, problems.of_need(need, "libpython", "and " .. why,
    "choose exclude (--exclude) to use the system's libpython, or include (--include) to ship it"))
  return need
end

---@param name string a library that was not found
---@return string
local function usual_advice(name)
  if special.is_driver(name) then
    return "it belongs to a driver, so leave it to the user's system with exclude (--exclude)"
  end
  return "add its directory with search (--search), or leave it to the user's system with exclude (--exclude); "
    .. dependencies.ADVICE
end

---@param resolution pkgrun.Resolution
---@param need pkgrun.Need
---@return pkgrun.Problem
local function not_found(resolution, need)
  local holding = resolution.dependencies:unrequired(need.name)
  if holding then
    return dependencies.missing_requirement(need, holding)
  end
  local advice = rules.near_miss(resolution.rules, need.name) or resolution.finder:colon_advice(need.name, need.link)
  return problems.of_need(need, "missing", "which was not found", advice or usual_advice(need.name))
end

---@param request pkgrun.ResolveRequest
---@return pkgrun.Resolution
function M.run(request)
  local resolver = setmetatable(tables.merge(request, { by_file = {}, included = {}, problems = {} }), Resolver)
  local graph = load_graph.build(request.site, request.policy, request.rules, resolver)
  local grafts = tables.without(graph.binaries, request.site.binaries)
  local resolution = tables.merge(resolver, graph, { grafts = grafts, needs = {} })
  local imported = load_graph.loaded_by(graph, function(binary) return binary.role == "extension" end)
  local run = load_graph.loaded_by(graph, function(binary) return binary.role == "executable" end)
  for _, binary in ipairs(graph.binaries) do
    -- Only the interpreter that imports a module is sure to have Python's symbols already.
    local can_drop_python = not binary.frozen and (binary.role == "extension" or imported[binary] and not run[binary])
    resolution.needs[binary] = tables.map(graph.needs[binary], function(decided)
      local need = tables.merge(decided, { link = graph.links[binary] })
      if rules.forbids(graph.rules, need.name) then
        table.insert(resolution.problems, compliance.forbidden(need))
      elseif need.kind == "python" and not can_drop_python then
        return keep_python(resolution, need)
      elseif need.kind == "missing" then
        table.insert(resolution.problems, not_found(resolution, need))
      end
      if need.target and request.policy.libc == "glibc" then
        tables.append(resolution.problems, compliance.missing_versions(need))
      end
      return need
    end)
  end
  return resolution
end

return M
