-- Plans a repair: where each graft goes, and the edits that let every binary find its needs by its own rpath.
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local MEMBERS_SHOWN = 3

---A binary at its final position in the wheel.
---@class pkgrun.Placement
---@field binary pkgrun.Binary
---@field directory string where it is installed
---@field moved_to? string the new name of a program that has to leave .data/scripts
---@field rpath? string[] absent for a frozen member
---@field extended? boolean whether the rpath gained entries
---@field dropped? string[] the entries that a member's rpath lost
---@field copy_as? string the member that a graft becomes, unless the wheel has that already
---@field sha256? string of a graft, as it was found

---@class pkgrun.RepairPlan
---@field graph pkgrun.Analysis
---@field graft_directory string where grafts are installed
---@field directories table<pkgrun.Binary, string[]> of each graft: more than one if frozen members insist
---@field own_names table<pkgrun.Binary, string> of the grafts that may not get a hashed name
---@field hashed_names table<pkgrun.Binary, string> of all grafts, whether or not they take them
---@field file_names table<pkgrun.Binary, string> of all grafts, once they are hashed
---@field placements pkgrun.Placement[]
---@field problems pkgrun.Problem[]

---The directory on a frozen member's rpath that is best for a graft. Other packages' directories will not do.
---@param plan pkgrun.RepairPlan
---@param binary pkgrun.Binary
---@param graft pkgrun.Binary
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

---@param plan pkgrun.RepairPlan
---@param need pkgrun.Need
---@param own_roots table<string, boolean>
---@return string? why_not
---@return string? advice
local function serve_frozen(plan, need, own_roots)
  local target = need.target --[[@as pkgrun.Binary]]
  if need.kind == "member" and not need.reachable then
    return "but its rpath does not lead to " .. target.label,
      "put the library on that rpath under the needed name, or do not freeze it"
  elseif need.kind == "graft" then
    local directory = directory_for_frozen(plan, need.link.binary, target, own_roots)
    if not directory or need.name:find("/", 1, true) then
      return "but has no rpath into the wheel where it could go",
        "link it with -Wl,-rpath,'$ORIGIN', exclude the library, or do not freeze it"
    elseif (plan.own_names[target] or need.name) ~= need.name then
      return "which is already grafted as " .. plan.own_names[target], "ask for the library by one name everywhere"
    end
    plan.own_names[target] = need.name
    plan.directories[target] = tables.unique(tables.append(plan.directories[target] or {}, { directory }))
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
---@param plan pkgrun.RepairPlan
---@param keep_name? string[]
local function place_grafts(w, plan, keep_name)
  local own_roots
  for _, binary in ipairs(plan.graph.binaries) do
    for _, need in ipairs(plan.graph.needs[binary]) do
      if binary.frozen then
        own_roots = own_roots or roots_of(w)
        local why_not, advice = serve_frozen(plan, need, own_roots)
        if why_not then
          table.insert(plan.problems, problems.at(need.link, { kind = "frozen", library = need.name, advice = advice,
            message = ("is frozen and needs %s, %s"):format(need.name, why_not) }))
        end
      elseif need.kind == "graft" and rules.matches(keep_name, path.basename(need.name)) then
        plan.own_names[need.target] = plan.own_names[need.target] or path.basename(need.name)
      end
    end
  end
  for _, graft in ipairs(plan.graph.grafts) do
    plan.directories[graft] = plan.directories[graft] or { plan.graft_directory }
  end
end

---@param plan pkgrun.RepairPlan
---@param need pkgrun.Need
---@return string?
local function directory_of(plan, need)
  if need.kind == "provided" then
    return layout.place(need.directory)
  end
  return need.target and (need.target.member and need.target.origin or plan.directories[need.target][1])
end

---The entries of a member's rpath that mean something once it is installed, and the places that they reach.
---@param placement pkgrun.Placement
---@param wanted table<string, boolean> places that hold its needs
---@return string[] entries
---@return table<string, boolean> reached
local function useful_entries(placement, wanted)
  local binary, entries, reached = placement.binary, {}, {}
  if not binary.member or placement.moved_to then
    return entries, reached
  end
  for _, entry in ipairs(process.entries(binary.facts)) do
    local place = path.normalize(process.expand(entry, binary.origin, binary.facts.arch)[1])
    local is_sibling = layout.is_installed(place) and not layout.in_site(binary.origin)
    if (wanted[place] or is_sibling or layout.may_hold_libraries(place)) and not tables.contains(entries, entry) then
      entries[#entries + 1], reached[place] = entry, reached[place] or not binary.dead_ends[entry]
    end
  end
  return entries, reached
end

---@param need pkgrun.Need
---@param entry? string the rpath to it, if there is one
---@return pkgrun.Problem
local function no_route(need, entry)
  if entry then
    return problems.of_need(need, "unreachable", ('but the rpath to it, %s, would split at the ":"'):format(entry),
      "rename that directory: an rpath cannot quote a colon")
  end
  local may_follow = need.kind == "graft" and not layout.in_site(need.link.binary.origin)
  return problems.of_need(need, "unreachable", "but only one of the two is installed in site-packages",
    "no rpath is sure to lead from one to the other: put both in a package"
    .. (may_follow and ', or graft into (--into) ".data/data/lib"' or ""))
end

---One rpath serves all of a binary's needs, so the directory for one may hold a namesake of another.
---@param plan pkgrun.RepairPlan
---@param placement pkgrun.Placement
local function refuse_shadows(plan, placement)
  local binary = placement.binary
  local facts = { rpath = table.concat(placement.rpath, ":"), arch = binary.facts.arch }
  local placed = { label = binary.label, facts = facts, origin = placement.directory }
  for _, need in ipairs(plan.graph.needs[binary]) do
    local target = need.kind == "member" and need.target
    local first = target and plan.graph.site:find_alone(path.basename(target.label), placed)
    if target and first and inventory.differ(first, target) then
      local message = ("needs %s, but would find %s first"):format(target.label, first.label)
      table.insert(plan.problems, problems.at(need.link, { kind = "unreachable", library = need.name, message = message,
        advice = "give the two libraries different names, or a directory each" }))
    end
  end
end

---@param plan pkgrun.RepairPlan
---@param placement pkgrun.Placement
local function route(plan, placement)
  local binary, wanted, destinations = placement.binary, {}, {}
  for _, need in ipairs(plan.graph.needs[binary]) do
    local directory = directory_of(plan, need)
    if directory then
      wanted[directory], destinations[#destinations + 1] = true, { directory = directory, need = need }
    end
  end
  if next(plan.graph.included) and inventory.calls_dlopen(binary) then
    for _, graft in ipairs(plan.graph.grafts) do
      if plan.graph.included[graft] and graft ~= binary then
        destinations[#destinations + 1] = { directory = plan.directories[graft][1] }
      end
    end
  end
  local entries, reached = useful_entries(placement, wanted)
  for _, to in ipairs(destinations) do
    local entry = layout.route(placement.directory, to.directory)
    if not entry and to.need and to.need.provider then -- as in MKL's wheel, which the user cannot lay out anew
      entry = "$ORIGIN/" .. path.relative(to.directory, placement.directory)
    end
    if entry and not entry:find ":" and not reached[to.directory] then
      entries[#entries + 1], reached[to.directory], placement.extended = entry, true, true
    elseif to.need and (not reached[to.directory] or entry and entry:find ":") then
      table.insert(plan.problems, no_route(to.need, entry))
    end
  end
  placement.rpath = entries
  if binary.member then
    placement.dropped = tables.without(process.entries(binary.facts), tables.append({ "" }, entries))
  end
  refuse_shadows(plan, placement)
end

---No rpath leads from the scripts directory to site-packages, so a program there that needs one moves.
---@param plan pkgrun.RepairPlan
---@param binary pkgrun.Binary
---@return boolean
local function must_move(plan, binary)
  if binary.frozen or binary.role ~= "executable" or layout.data_key(binary.label) ~= "scripts" then
    return false
  end
  for _, need in ipairs(plan.graph.needs[binary]) do
    local directory = directory_of(plan, need)
    if directory and layout.in_site(directory) then
      return true
    end
  end
  return false
end

---@param w pkgrun.Wheel
---@param graph pkgrun.Analysis
---@param how { grafts: string, scripts: string, keep_name?: string[] } the first two are directories in the wheel
---@return pkgrun.RepairPlan
function M.plan(w, graph, how)
  local plan = { graph = graph, graft_directory = layout.place(how.grafts), directories = {}, placements = {} }
  plan.own_names, plan.hashed_names, plan.file_names, plan.problems = tables.copy(graph.included), {}, {}, {}
  place_grafts(w, plan, how.keep_name)
  for _, binary in ipairs(graph.binaries) do
    for _, directory in ipairs(plan.directories[binary] or { binary.origin }) do
      local placement = { binary = binary, directory = directory }
      if must_move(plan, binary) then
        placement.moved_to = how.scripts .. "/" .. select(2, layout.data_key(binary.label))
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
---@param plan pkgrun.RepairPlan
---@param placement pkgrun.Placement
---@return pkgrun.ElfEdits?
function M.edits(plan, placement)
  local binary, edits = placement.binary, {}
  if binary.frozen then
    return nil
  end
  for _, need in ipairs(plan.graph.needs[binary]) do
    local name = need.target and (plan.file_names[need.target] or path.basename(need.target.label))
      or need.by_base_name and path.basename(need.name)
    if need.kind == "python" then
      edits.remove_needed = tables.append(edits.remove_needed or {}, { need.name })
    elseif name and name ~= need.name then
      edits.replace_needed = tables.merge(edits.replace_needed, { [need.name] = name })
    end
  end
  if not plan.own_names[binary] then
    edits.soname = plan.file_names[binary]
  end
  edit_rpath(placement, edits)
  return next(edits) and edits or nil
end

---Says which entries each member has lost. Past the first few members, that is left to -v and the step's log.
---@param plan pkgrun.RepairPlan
function M.announce_dropped(plan)
  local losers = tables.filter(plan.placements, function(placement)
    return placement.dropped and placement.dropped[1]
  end)
  for index, placement in ipairs(losers) do
    local loss = text.printable(placement.binary.label .. ": " .. table.concat(placement.dropped, ", "))
    log.write(index <= MEMBERS_SHOWN and "info" or "debug", "removed from the rpath of " .. loss)
  end
  if #losers > MEMBERS_SHOWN and not log.is_shown "debug" then
    log.info("removed from the rpaths of %d more; -v names them", #losers - MEMBERS_SHOWN)
  end
end

return M
