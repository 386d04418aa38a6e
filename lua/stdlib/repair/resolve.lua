-- Decides where each library that a wheel needs is to come from.
--
-- Every binary is loaded as the real loader would load it, except that a need which one process cannot meet
-- is tried again in the next: after a repair, each file finds its needs through its own rpath.
local compliance = require "pkgrun.platform.compliance"
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Need
---@field name string as the binary spells it
---@field kind "member"|"graft"|"platform"|"excluded"|"provided"|"python"|"missing"
---@field target? pkgrun.Bundled of a member or a graft
---@field reachable? boolean whether the loader finds the member as the wheel is now
---@field directory? string of a provided library, below site-packages
---@field by_base_name? boolean a path of the build machine, of which the user's system will only know the last part

---@class pkgrun.Graft : pkgrun.Bundled
---@field own_name? string set if it may not get a hashed name
---@field included? boolean

---@class pkgrun.LibraryGraph
---@field policy pkgrun.Policy its libraries are the platform's
---@field rules pkgrun.LibraryRules
---@field finder pkgrun.Finder
---@field members pkgrun.Bundled[]
---@field grafts pkgrun.Graft[]
---@field binaries pkgrun.Bundled[] members, then grafts
---@field by_place table<string, pkgrun.Bundled>
---@field by_name table<string, pkgrun.Bundled[]>
---@field by_file table<string, pkgrun.Graft>
---@field loaded_by table<string, table<pkgrun.Binary, boolean>> for each role, what such members load
---@field problems pkgrun.Problem[]

---@param name string
---@return boolean
local function is_libpython(name)
  return path.basename(name):find "^libpython%d[%d.]*%l*%.so" ~= nil
end

---@param graph pkgrun.LibraryGraph
---@param file pkgrun.LibraryFile
---@return pkgrun.Graft
local function graft_of(graph, file)
  local graft = graph.by_file[file.realpath]
  if not graft then
    graft = tables.merge(file, { role = "library", needs = {} })
    graph.by_file[file.realpath] = graft
    table.insert(graph.grafts, graft)
  end
  return graft
end

---Of several members with one name, those that are the build which the requester finds on this machine.
---@param graph pkgrun.LibraryGraph
---@param name string
---@param link pkgrun.Link
---@return pkgrun.Bundled[]
local function namesakes(graph, name, link)
  local all = graph.by_name[path.basename(name)] or {}
  local linked = #all > 1 and graph.finder:find(name, link, graph.policy.libc)
  local same = tables.filter(linked and all or {}, function(member)
    return not inventory.differ(member, linked --[[@as pkgrun.LibraryFile]])
  end)
  return same[1] and same or all
end

---The member that answers to a name. Of several, it is the one with that file name, nearest to the requester.
---@param graph pkgrun.LibraryGraph
---@param name string
---@param link pkgrun.Link
---@return pkgrun.Bundled?
local function held(graph, name, link)
  local requester, best, least = link.binary, nil, math.huge
  for _, member in ipairs(namesakes(graph, name, link)) do
    local route = layout.is_installed(requester.origin) and layout.route(requester.origin, member.origin)
    local _, steps = (route or member.place):gsub("/", "")
    local distance = steps + (path.basename(member.place) == path.basename(name) and 0 or 1000)
    if distance < least then
      best, least = member, distance
    end
  end
  return best
end

---What the platform or the user has to say about a library that the wheel does not bring.
---@param target pkgrun.Policy?
---@param library_rules pkgrun.LibraryRules
---@param name string
---@return pkgrun.Need?
function M.declared(target, library_rules, name)
  local directory = rules.provider(library_rules, name)
  if directory then
    return { name = name, kind = "provided", directory = directory }
  elseif rules.matches(library_rules.exclude, name) then
    return { name = name, kind = "excluded" }
  elseif target and target:provides(name) then
    return { name = name, kind = "platform" }
  end
  return nil
end

---A library without a soname is needed by the path that the linker was given, but declared by its name.
---@param graph pkgrun.LibraryGraph
---@param name string
---@return pkgrun.Need?
local function declared_by_base_name(graph, name)
  local need = name:find("/", 1, true) and M.declared(graph.policy, graph.rules, path.basename(name))
  return need and tables.merge(need, { name = name, by_base_name = true }) or nil
end

---@param graph pkgrun.LibraryGraph
---@param name string
---@param link pkgrun.Link
---@param loaded? pkgrun.Bundled
---@return pkgrun.Need
local function classify(graph, name, link, loaded)
  local libc, requester = graph.policy.libc, link.binary --[[@as pkgrun.Bundled]]
  local member = layout.find(graph.by_place, name, link, libc) or loaded and loaded.member and loaded
  if member then
    return { name = name, kind = "member", target = member, reachable = true }
  end
  local declared = M.declared(graph.policy, graph.rules, name) or declared_by_base_name(graph, name)
  if declared then
    return declared
  end
  -- The wheel's libpython is for its programs: a module is imported by an interpreter that is there already.
  local is_python = is_libpython(name)
  member = not (is_python and requester.role == "extension") and held(graph, name, link) or nil
  -- A frozen member's need cannot be renamed, so the copy that an earlier repair renamed is of no use to it.
  if member and not (requester.frozen and rules.is_hashed(member.label) and not rules.is_hashed(name)) then
    return { name = name, kind = "member", target = member }
  elseif is_python then
    return { name = name, kind = "python" }
  elseif loaded then
    return { name = name, kind = "graft", target = loaded }
  end
  local file = graph.finder:find(name, link, libc)
  if not file then
    return { name = name, kind = "missing" }
  elseif rules.excludes_file(graph.rules, file.path) or rules.excludes_file(graph.rules, file.realpath) then
    return { name = name, kind = "excluded" }
  end
  return { name = name, kind = "graft", target = graft_of(graph, file) }
end

---@param graph pkgrun.LibraryGraph
---@param root pkgrun.Bundled
local function load(graph, root)
  local links = process.load(root, function(name, link, loaded)
    local binary = link.binary --[[@as pkgrun.Bundled]]
    if not binary.needs[name] or binary.needs[name].kind == "missing" then
      binary.needs[name] = classify(graph, name, link, loaded --[[@as pkgrun.Bundled?]])
    end
    return binary.needs[name].target
  end)
  for _, link in ipairs(links) do
    local binary = link.binary --[[@as pkgrun.Bundled]]
    binary.link = binary.link or link
    graph.loaded_by[root.role][binary] = true
  end
end

---Loads the libraries that nothing links to. They keep their names, since that is what dlopen will ask for.
---@param graph pkgrun.LibraryGraph
---@param patterns string[]
local function include(graph, patterns)
  for _, wanted in ipairs(patterns) do
    local files = graph.finder:match(wanted, graph.members, graph.policy.libc)
    if #files == 0 and not graph.by_name[wanted] then
      table.insert(graph.problems, {
        kind = "include",
        library = wanted,
        message = ('include: no %s library matches "%s"'):format(graph.policy.arch, wanted),
        advice = "give its path, or add its directory with search (--search)",
      })
    end
    for _, file in ipairs(files) do
      -- A wildcard such as "libc*" does not mean the platform's libraries, or the excluded ones.
      local is_meant = pattern.is_literal(wanted) or not M.declared(graph.policy, graph.rules, file.label)
      if is_meant and not graph.by_name[file.label] then
        local graft = graft_of(graph, file)
        graft.own_name, graft.included = graft.own_name or file.label, true
        load(graph, graft)
      end
    end
  end
end

---Only the interpreter that imports a module is sure to have Python's symbols already.
---@param graph pkgrun.LibraryGraph
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
local function settle_python(graph, binary, need)
  local imported = graph.loaded_by.extension[binary] and not graph.loaded_by.executable[binary]
  if binary.frozen or not (binary.role == "extension" or imported) then
    for _, graft in ipairs(graph.grafts) do
      if graft.included and (graft.own_name == need.name or graft.facts.soname == need.name) then
        need.kind, need.target = "graft", graft
        return
      end
    end
    local why = binary.frozen and "is frozen, so the need cannot be dropped" or "is not an extension module"
    table.insert(graph.problems, problems.of(binary, {
      kind = "libpython",
      library = need.name,
      message = ("needs %s, and %s"):format(need.name, why),
      advice = "choose exclude (--exclude) to use the system's libpython, or include (--include) to ship it",
    }))
  end
end

---@param binary pkgrun.Bundled
---@param name string
---@return pkgrun.Problem
function M.forbidden(binary, name)
  return problems.of(binary, {
    kind = "forbidden",
    library = name,
    message = ("needs %s, which is forbidden"):format(name),
    advice = "build without that library, or take it out of forbid (--forbid)",
  })
end

---@param graph pkgrun.LibraryGraph
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
local function judge(graph, binary, need)
  if rules.forbids(graph.rules, need.name) then
    table.insert(graph.problems, M.forbidden(binary, need.name))
  elseif need.kind == "python" then
    settle_python(graph, binary, need)
  elseif need.kind == "missing" then
    table.insert(graph.problems, problems.of(binary, {
      kind = "missing",
      library = need.name,
      message = ("needs %s, which was not found"):format(need.name),
      advice = rules.near_miss(graph.rules, need.name) or graph.finder:colon_advice(need.name, binary.link)
        or "add its directory with search (--search), or leave it to the user's system with exclude (--exclude)",
    }))
  elseif need.target and graph.policy.libc == "glibc" then
    tables.append(graph.problems, compliance.missing_versions(binary, need))
  end
end

---A binary's needs, in its own order and each once.
---@param binary pkgrun.Bundled
---@return pkgrun.Need[]
function M.needs(binary)
  return tables.map(tables.unique(binary.facts.needed), function(name)
    return binary.needs[name]
  end)
end

---@class pkgrun.ResolveRequest
---@field policy pkgrun.Policy
---@field rules pkgrun.LibraryRules
---@field finder pkgrun.Finder
---@field include? string[]
---@field stand_ins? table<string, pkgrun.Bundled> for each member that is to be removed, the copy that stays

---@param members pkgrun.Bundled[] all for the policy's platform
---@param request pkgrun.ResolveRequest
---@return pkgrun.LibraryGraph
function M.run(members, request)
  local graph = {
    policy = request.policy,
    rules = request.rules,
    finder = request.finder,
    members = members,
    grafts = {},
    by_place = inventory.by_place(members),
    by_name = inventory.by_name(members),
    by_file = {},
    loaded_by = { extension = {}, executable = {}, library = {} },
    problems = {},
  }
  for name, kept in tables.sorted(request.stand_ins or {}) do
    graph.by_place[layout.place(name)] = kept
    graph.by_name[path.basename(name)] = graph.by_name[path.basename(name)] or { kept }
  end
  for _, member in ipairs(inventory.load_order(members)) do
    if member.role ~= "library" or not member.link then
      load(graph, member)
    end
  end
  include(graph, request.include or {})
  graph.binaries = tables.append(tables.copy(members), graph.grafts)
  for _, binary in ipairs(graph.binaries) do
    for _, need in ipairs(M.needs(binary)) do
      judge(graph, binary, need)
    end
  end
  return graph
end

return M
