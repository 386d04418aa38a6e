-- Plans a repair: where each graft goes, and the edits that let every binary find its needs by its own rpath.
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local resolve = require "pkgrun.repair.resolve"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"

local M = {}

---A binary at its final position in the wheel.
---@class pkgrun.Placement
---@field binary pkgrun.Bundled
---@field directory string where it is installed
---@field moved_to? string the new name of a program that has to leave .data/scripts
---@field rpath? string[] absent for a frozen member
---@field extended? boolean whether the rpath gained entries
---@field dropped? string[] the entries that a member's rpath lost

---@class pkgrun.Relinking
---@field graph pkgrun.LibraryGraph
---@field graft_directory string where grafts are installed
---@field directories table<pkgrun.Bundled, string[]> of each graft: more than one if frozen members insist
---@field placements pkgrun.Placement[]
---@field problems pkgrun.Problem[]

---@param plan pkgrun.Relinking
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
---@param message string
---@param advice string
local function complain(plan, binary, need, message, advice)
  local kind = binary.frozen and "frozen" or "unreachable"
  local problem = { kind = kind, library = need.name, message = message, advice = advice }
  table.insert(plan.problems, problems.of(binary, problem))
end

---The directory on a frozen member's rpath that is best for a graft. Other packages' directories will not do.
---@param plan pkgrun.Relinking
---@param binary pkgrun.Bundled
---@param graft pkgrun.Bundled
---@param own_roots table<string, boolean>
---@return string?
local function directory_for_frozen(plan, binary, graft, own_roots)
  local on_rpath = layout.own_directories(binary)
  for _, preferred in ipairs(tables.append({}, plan.directories[graft], { plan.graft_directory })) do
    if tables.contains(on_rpath, preferred) then
      return preferred
    end
  end
  return tables.filter(on_rpath, function(directory)
    local below = layout.in_site(directory)
    return below ~= nil and (directory == binary.origin or own_roots[below:match "^[^/]*"] == true)
  end)[1]
end

---@param plan pkgrun.Relinking
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
---@param own_roots table<string, boolean>
local function serve_frozen(plan, binary, need, own_roots)
  local target = need.target --[[@as pkgrun.Graft]]
  if need.kind == "member" and not need.reachable then
    local message = ("is frozen and needs %s, but its rpath does not lead to %s"):format(need.name, target.label)
    complain(plan, binary, need, message, "put the library on that rpath under the needed name, or do not freeze it")
  elseif need.kind == "graft" then
    local directory = directory_for_frozen(plan, binary, target, own_roots)
    if not directory or need.name:find("/", 1, true) then
      local message = ("is frozen and needs %s, but has no rpath into the wheel where it could go"):format(need.name)
      local advice = "link it with -Wl,-rpath,'$ORIGIN', exclude the library, or do not freeze it"
      complain(plan, binary, need, message, advice)
    elseif target.own_name and target.own_name ~= need.name then
      local message = ("is frozen and needs %s, which is already grafted as %s"):format(need.name, target.own_name)
      complain(plan, binary, need, message, "ask for the library by one name everywhere")
    else
      target.own_name = need.name
      plan.directories[target] = tables.unique(tables.append(plan.directories[target] or {}, { directory }))
    end
  end
end

---The wheel's own directories at the top of site-packages.
---@param w pkgrun.Wheel
---@return table<string, boolean>
local function roots_of(w)
  local roots = {}
  for _, name in ipairs(w:files()) do
    roots[(select(2, layout.data_key(name)) or name):match "^[^/]*"] = true
  end
  return roots
end

---@param w pkgrun.Wheel
---@param plan pkgrun.Relinking
local function place_grafts(w, plan)
  local own_roots
  for _, binary in ipairs(plan.graph.binaries) do
    for _, need in ipairs(resolve.needs(binary)) do
      local target = need.target --[[@as pkgrun.Graft]]
      if binary.frozen then
        own_roots = own_roots or roots_of(w)
        serve_frozen(plan, binary, need, own_roots)
      elseif need.kind == "graft" and rules.matches(plan.graph.rules.keep_name, path.basename(need.name)) then
        target.own_name = target.own_name or path.basename(need.name)
      end
    end
  end
  for _, graft in ipairs(plan.graph.grafts) do
    plan.directories[graft] = plan.directories[graft] or { plan.graft_directory }
  end
end

---@param plan pkgrun.Relinking
---@param need pkgrun.Need
---@return string?
local function directory_of(plan, need)
  if need.kind == "provided" then
    return layout.place(need.directory)
  end
  return need.target and (need.target.member and need.target.origin or plan.directories[need.target][1])
end

---@param binary pkgrun.Bundled
---@return boolean
local function calls_dlopen(binary)
  for _, symbol in ipairs(binary.facts.imports) do
    if symbol.name == "dlopen" or symbol.name == "dlmopen" then
      return true
    end
  end
  return false
end

---The entries of a member's rpath that mean something once it is installed, and the places that they reach.
---@param placement pkgrun.Placement
---@param wanted table<string, boolean> places that hold its needs
---@return string[] entries
---@return table<string, boolean> reached
local function useful_entries(placement, wanted)
  local binary, entries, reached = placement.binary, {}, {}
  for _, entry in ipairs(binary.member and not placement.moved_to and process.entries(binary.facts) or {}) do
    local place = path.normalize(process.expand(entry, binary.origin, binary.facts.arch)[1])
    local is_sibling = layout.is_installed(place) and not layout.in_site(binary.origin)
    if (wanted[place] or is_sibling or layout.may_hold_libraries(place)) and not tables.contains(entries, entry) then
      entries[#entries + 1], reached[place] = entry, reached[place] or not binary.dead_ends[entry]
    end
  end
  return entries, reached
end

---@param plan pkgrun.Relinking
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
local function complain_of_distance(plan, binary, need)
  local message = ("needs %s, but only one of the two is installed in site-packages"):format(need.name)
  local advice = "no rpath is sure to lead from one to the other: put both in a package"
  local may_follow = need.kind == "graft" and not layout.in_site(binary.origin)
  complain(plan, binary, need, message, advice .. (may_follow and ', or graft into (--into) ".data/data/lib"' or ""))
end

---@param plan pkgrun.Relinking
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
---@param entry string
local function complain_of_colon(plan, binary, need, entry)
  local message = ('needs %s, but the rpath to it, %s, would split at the ":"'):format(need.name, entry)
  complain(plan, binary, need, message, "rename that directory: an rpath cannot quote a colon")
end

---One rpath serves all of a binary's needs, so the directory for one may hold a namesake of another.
---@param plan pkgrun.Relinking
---@param placement pkgrun.Placement
local function refuse_shadows(plan, placement)
  local binary = placement.binary
  local facts = { rpath = table.concat(placement.rpath, ":"), arch = binary.facts.arch }
  local link = { binary = { facts = facts, origin = placement.directory }, depth = 1 }
  for _, need in ipairs(resolve.needs(binary)) do
    local target = need.kind == "member" and need.target
    local first = target and layout.find(plan.graph.by_place, path.basename(target.label), link, "glibc")
    if target and first and inventory.differ(first, target) then
      local message = ("needs %s, but would find %s first"):format(target.label, first.label)
      complain(plan, binary, need, message, "give the two libraries different names, or a directory each")
    end
  end
end

---@param plan pkgrun.Relinking
---@param placement pkgrun.Placement
local function route(plan, placement)
  local binary, wanted, destinations = placement.binary, {}, {}
  for _, need in ipairs(resolve.needs(binary)) do
    local directory = directory_of(plan, need)
    if directory then
      wanted[directory], destinations[#destinations + 1] = true, { directory = directory, need = need }
    end
  end
  for _, graft in ipairs(plan.graph.grafts) do
    if graft.included and graft ~= binary and calls_dlopen(binary) then
      destinations[#destinations + 1] = { directory = plan.directories[graft][1] }
    end
  end
  local entries, reached = useful_entries(placement, wanted)
  for _, to in ipairs(destinations) do
    local entry = layout.route(placement.directory, to.directory)
    local would_split = entry and entry:find ":"
    if would_split and to.need then
      complain_of_colon(plan, binary, to.need, entry --[[@as string]])
    elseif entry and not would_split and not reached[to.directory] then
      entries[#entries + 1], reached[to.directory], placement.extended = entry, true, true
    elseif not reached[to.directory] and to.need then
      complain_of_distance(plan, binary, to.need)
    end
  end
  placement.rpath = entries
  placement.dropped = tables.filter(binary.member and process.entries(binary.facts) or {}, function(entry)
    return entry ~= "" and not tables.contains(entries, entry)
  end)
  refuse_shadows(plan, placement)
end

---No rpath leads from the scripts directory to site-packages, so a program there that needs one moves.
---@param plan pkgrun.Relinking
---@param binary pkgrun.Bundled
---@return boolean
local function must_move(plan, binary)
  if binary.frozen or binary.role ~= "executable" or layout.data_key(binary.label) ~= "scripts" then
    return false
  end
  for _, need in ipairs(resolve.needs(binary)) do
    local directory = directory_of(plan, need)
    if directory and layout.in_site(directory) then
      return true
    end
  end
  return false
end

---@param w pkgrun.Wheel
---@param graph pkgrun.LibraryGraph
---@param where { grafts: string, scripts: string } directories in the wheel
---@return pkgrun.Relinking
function M.plan(w, graph, where)
  local plan = { graph = graph, graft_directory = layout.place(where.grafts), directories = {}, placements = {} }
  plan.problems = {}
  place_grafts(w, plan)
  for _, binary in ipairs(graph.binaries) do
    for _, directory in ipairs(plan.directories[binary] or { binary.origin }) do
      local placement = { binary = binary, directory = directory }
      if must_move(plan, binary) then
        placement.moved_to = where.scripts .. "/" .. select(2, layout.data_key(binary.label))
        placement.directory = path.dirname(layout.place(placement.moved_to))
      end
      if not binary.frozen then
        route(plan, placement)
      end
      table.insert(plan.placements, placement)
    end
  end
  return plan
end

---@param placement pkgrun.Placement
---@param edits pkgrun.ElfEdits
local function edit_rpath(placement, edits)
  local facts, joined = placement.binary.facts, table.concat(placement.rpath, ":")
  -- DT_RPATH comes before LD_LIBRARY_PATH, so the user's environment cannot replace what the wheel brings.
  local kind = (placement.extended or edits.replace_needed or not facts.runpath) and "rpath" or "runpath"
  if joined == "" then
    edits.remove_rpath = (facts.rpath or facts.runpath) and true or nil
  elseif joined ~= facts[kind] or facts.rpath and facts.runpath then
    edits[kind] = joined
  end
end

---The edits for one placement, or nil if it needs none.
---@param placement pkgrun.Placement
---@param graft_names table<pkgrun.Bundled, string>
---@return pkgrun.ElfEdits?
function M.edits(placement, graft_names)
  local binary, edits, replaced, removed = placement.binary, {}, {}, {}
  if binary.frozen then
    return nil
  end
  for _, need in ipairs(resolve.needs(binary)) do
    local name = need.target and (graft_names[need.target] or path.basename(need.target.label))
      or need.by_base_name and path.basename(need.name)
    replaced[need.name] = name ~= need.name and name or nil
    removed[#removed + 1] = need.kind == "python" and need.name or nil
  end
  edits.replace_needed = next(replaced) and replaced or nil
  edits.remove_needed = next(removed) and removed or nil
  edits.soname = not (binary --[[@as pkgrun.Graft]]).own_name and graft_names[binary] or nil
  edit_rpath(placement, edits)
  return next(edits) and edits or nil
end

return M
