-- w:repair: grafts the libraries that a wheel needs, points its binaries at them, and tags it.
--
-- Everything is decided before the wheel is touched, so a repair that fails has changed nothing.
local analyse = require "pkgrun.repair.analyse"
local compliance = require "pkgrun.loader.compliance"
local content = require "pkgrun.sys.content"
local contracts = require "pkgrun.repair.contract"
local dedupe = require "pkgrun.repair.dedupe"
local failure = require "pkgrun.base.failure"
local hazards = require "pkgrun.repair.hazards"
local json = require "pkgrun.json"
local kinds = require "pkgrun.loader.kinds"
local layout = require "pkgrun.loader.layout"
local licenses = require "pkgrun.repair.licenses"
local load_graph = require "pkgrun.loader.graph"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local plain_data = require "pkgrun.loader.plain_data"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local provenance = require "pkgrun.repair.provenance"
local rpaths = require "pkgrun.repair.rpaths"
local rules = require "pkgrun.loader.library_rules"
local sbom = require "pkgrun.repair.sbom"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.RepairOptions : pkgrun.AuditOptions
---@field keep_name? string[] libraries that are grafted under their own names
---@field unique_names? boolean a graft's hash also covers the grafts that it loads
---@field into? string the directory in the wheel for grafts; NAME.libs by default
---@field older_tags? boolean besides `platform`, also give the oldest tag that fits
---@field update_tags? boolean false leaves the tags as they are
---@field sbom? boolean false writes no SBOM
---@field licenses? boolean|table<string, string|string[]> ship the licence texts of grafts; a table names more

M.FIELDS = tables.merge(analyse.FIELDS, {
  keep_name = "strings",
  unique_names = "boolean",
  into = "string",
  older_tags = "boolean",
  update_tags = "boolean",
  sbom = "boolean",
  licenses = "boolean|table",
})

local LAUNCHER = [[
#!python
import os
import sys
import sysconfig

os.execv(os.path.join(sysconfig.get_path("platlib"), %s), sys.argv)
]]

---An rpath has no way to quote ":" or "$".
---@param field string
---@param given string
---@return string
local function checked_directory(field, given)
  local directory = path.normalize(given)
  if directory:find "^/" or (directory .. "/"):find "^%.%./" or directory:find "[:$]" then
    failure.raise('repair: %s needs a directory below site-packages, without ":" or "$", not "%s"', field, given)
  end
  return directory
end

---Static programs, and libraries that call no C library, can have both a manylinux and a musllinux tag.
---@param graph pkgrun.Analysis
---@param tag string
---@return boolean
local function is_true(graph, tag)
  local target = policy.of_tag(tag)
  if not target or target.arch ~= graph.policy.arch then
    return false
  end
  local other_libc = tables.filter(graph.binaries, function(binary)
    return (binary.libc or target.libc) ~= target.libc
  end)
  return #other_libc == 0 and compliance.oldest(graph, { target }) ~= nil
end

---The tags that the wheel will have, or else the reasons why it can have none.
---@param w pkgrun.Wheel
---@param graph pkgrun.Analysis
---@param options pkgrun.RepairOptions
---@return string[] tags
---@return pkgrun.Problem[] obstacles
local function choose_tags(w, graph, options)
  if text.starts(options.platform or "", "linux") then
    return { "linux_" .. graph.policy.arch }, {}
  end
  local obstacles = compliance.obstacles(graph, graph.policy)
  local is_auto = not graph.asked and options.update_tags ~= false
  if is_auto and compliance.excuse_unknown_versions(kinds.without_allowed(obstacles, graph.rules.allow)) then
    return { "linux_" .. graph.policy.arch }, obstacles
  end
  local oldest = compliance.oldest(graph, graph.candidates) or graph.policy
  local tags = (graph.asked or oldest):tags()
  if graph.asked and options.older_tags and oldest.minor < graph.asked.minor then
    tables.append(tags, oldest:tags())
  end
  for _, tag in ipairs(w:tags().platform) do
    if is_true(graph, tag) then
      tags[#tags + 1] = tag
    end
  end
  for _, obstacle in ipairs(obstacles) do
    if obstacle.kind == "version" and graph.asked and oldest.minor > graph.asked.minor then
      obstacle.advice = obstacle.advice .. "; it fits " .. oldest.name
    end
  end
  return tables.unique(tags), obstacles
end

---For what may be fixtures among the members that stop the repair, bring a graft, or stand before an older tag.
---@param graph pkgrun.Analysis
---@param errors pkgrun.Problem[]
---@return pkgrun.Problem[]
local function plain_data_offers(graph, errors)
  local offers = plain_data.offers(graph.binaries, function()
    local _, position = compliance.oldest(graph, graph.candidates)
    local older = not graph.asked and graph.candidates[position - 1]
    local roots = tables.map(graph.grafts, function(graft)
      return graph.links[graft].root
    end)
    return tables.append(roots, errors, older and compliance.obstacles(graph, older))
  end)
  return kinds.without_allowed(offers, graph.rules.allow)
end

---@param file string a base name, such as libnew.so.1.2
---@param sha256 string
---@return string name such as libnew-c08a145e.so.1.2
local function hashed_name(file, sha256)
  local stem, rest = file:match "^([^.]*)(.*)$"
  local mark = "-" .. sha256:sub(1, 8)
  return text.ends(stem, mark) and file or stem .. mark .. rest
end

---Two wheels may graft one library over different builds of what it loads, and a process loads each name once.
---@param graph pkgrun.Analysis
---@param graft pkgrun.Binary
---@param digests table<pkgrun.Binary, string>
---@return string sha256 the graft's own, if it loads no other
local function digest_with_needs(graph, graft, digests)
  local others = {}
  for binary in pairs(load_graph.loaded_by(graph, function(binary) return binary == graft end)) do
    if binary ~= graft then
      others[#others + 1] = digests[binary]
    end
  end
  table.sort(others)
  return others[1] and content.sha256_text(digests[graft] .. table.concat(others)) or digests[graft]
end

---Names the grafts. Two files that want one name must be the same, and a hashed name that an earlier repair
---left in the wheel is that file already.
---@param w pkgrun.Wheel
---@param plan pkgrun.RepairPlan
---@param is_unique? boolean
local function name_grafts(w, plan, is_unique)
  local files, digests, by_member = tables.pluck(plan.graph.grafts, "realpath"), {}, {}
  for index, known in ipairs(trace.sha256(files) or content.sha256(tables.map(files, content.of_file))) do
    local graft = plan.graph.grafts[index]
    digests[graft] = known or failure.raise("repair: %s has vanished", graft.realpath)
  end
  for _, graft in ipairs(plan.graph.grafts) do
    local digest = is_unique and digest_with_needs(plan.graph, graft, digests) or digests[graft]
    plan.hashed_names[graft] = hashed_name(path.basename(graft.realpath), digest)
    plan.file_names[graft] = plan.own_names[graft] or plan.hashed_names[graft]
  end
  for _, placement in ipairs(plan.placements) do
    local graft, file_name = placement.binary, plan.file_names[placement.binary]
    local member = file_name and layout.name_at(placement.directory .. "/" .. file_name, w:data_dir())
    local twin, held = by_member[member], member and not plan.graph.stand_ins[member] and w:stat(member)
    if twin and twin.sha256 ~= digests[graft] then
      local first, second = twin.binary.realpath, graft.realpath
      failure.raise("repair: %s and %s differ, and cannot both keep the name %s", first, second, member)
    elseif held and plan.own_names[graft] and held.source ~= graft.realpath then
      failure.raise("repair: %s cannot keep the name %s, which a member has: remove that one, or graft into another "
        .. "directory", graft.realpath, member)
    elseif member and not twin and (plan.own_names[graft] or not w:stat(member)) then
      by_member[member], placement.copy_as, placement.sha256 = placement, member, digests[graft]
    end
  end
end

---@param w pkgrun.Wheel
---@param placement pkgrun.Placement
local function move_script(w, placement)
  local name = placement.binary.member --[[@as string]]
  w:rename(name, placement.moved_to)
  if not w:stat(placement.moved_to).executable then -- an installer may have made it so, but only among the scripts
    w:put(placement.moved_to, w:read(placement.moved_to), { executable = true, replace = true })
  end
  w:put(name, LAUNCHER:format(json.encode(placement.moved_to)), { executable = true })
  log.info("moved %s to %s, and put a launcher in its place", name, placement.moved_to)
end

---@param w pkgrun.Wheel
---@param plan pkgrun.RepairPlan
local function apply(w, plan)
  for _, placement in ipairs(plan.placements) do
    if placement.copy_as then
      w:add { pattern.escape(placement.binary.realpath), as = placement.copy_as }
    elseif placement.moved_to then
      move_script(w, placement)
    end
    local name = placement.copy_as or placement.moved_to or placement.binary.member
    local edits = rpaths.edits(plan, placement)
    if name and edits then
      w:patch(pattern.escape(name), edits)
      if edits.remove_needed then
        log.info("%s no longer needs %s: the interpreter has its symbols", name, edits.remove_needed[1])
      end
    end
  end
end

---@param plan pkgrun.RepairPlan
---@param added pkgrun.Placement[]
local function announce(plan, added)
  rpaths.announce_dropped(plan)
  for _, copy in ipairs(added) do
    local graft = copy.binary
    log.info("grafted %s (%s) as %s", graft.realpath, text.size(graft.size), copy.copy_as)
    local near_miss = not plan.graph.included[graft] and rules.near_miss(plan.graph.rules, graft.label)
    if near_miss then
      log.warn(near_miss)
    end
    local earlier = plan.graph.site.by_name[plan.hashed_names[graft]]
    if earlier and plan.own_names[graft] then
      log.warn("%s is also there as %s, and a process may load both: repair once, when all members are added",
        copy.copy_as, earlier[1].label)
    end
  end
end

---The platform's library comes first, since a wheel may hold a whole C library as a compiler's cargo.
---@param graph pkgrun.Analysis
local function warn_of_unused_copies(graph)
  local warned = {}
  for _, binary in ipairs(graph.binaries) do
    for _, need in ipairs(graph.needs[binary]) do
      local copy = need.kind == "platform" and not warned[need.name] and (graph.site.by_name[need.name] or {})[1]
      if copy then
        warned[need.name] = true
        log.warn("%s gets the system's %s; if it should get %s, patch in an rpath to that before the repair",
          binary.label, need.name, copy.label)
      end
    end
  end
end

---Leaves the rules for the check in `write`, which sees no files and so needs a name for those excluded by path.
---@param w pkgrun.Wheel
---@param plan pkgrun.RepairPlan
---@param warnings pkgrun.Problem[] for that check to give, so that `strict` and `allow` hold for them
---@return table<string, string> renamed
local function conclude(w, plan, warnings)
  local graph, renamed, excluded = plan.graph, {}, {}
  for _, graft in ipairs(graph.grafts) do
    renamed[plan.own_names[graft] or graft.label] = plan.file_names[graft]
  end
  for _, binary in ipairs(graph.binaries) do
    for _, need in ipairs(graph.needs[binary]) do
      renamed[need.name] = renamed[need.name] or plan.file_names[need.target]
      if need.kind == "excluded" and not need.by_base_name and not rules.matches(graph.rules.exclude, need.name) then
        excluded[#excluded + 1] = pattern.escape(need.name)
      end
    end
  end
  warnings = tables.append({}, w.policies and w.policies.warnings, warnings)
  w.policies = tables.merge(rules.combine(graph.rules, { exclude = tables.unique(excluded) }), { warnings = warnings })
  return renamed
end

---@param w pkgrun.Wheel
---@param options? pkgrun.RepairOptions
---@return table<string, string> grafted from each library's old name to its new one
function M.run(w, options)
  options = schema.check("repair", options or {}, M.FIELDS) --[[@as pkgrun.RepairOptions]]
  local project = w:file_name():match "^[^-]+"
  local into = checked_directory("into", options.into or (project .. ".libs"))
    :gsub("^[^/]*", { [".data"] = w:data_dir(), [".dist-info"] = w:dist_info() })
  for _, directory in tables.sorted(options.provided_by or {}) do
    checked_directory("provided_by", directory)
  end
  local named_licenses = licenses.named_by(options.licenses)
  local graph = analyse.run(w, options)
  if options.plain_data and options.plain_data[1] then
    w:freeze(options.plain_data)
  end
  if not graph then
    w.policies, w.sbom_is_settled = rules.combine(w.policies, options), options.sbom == false
    return {}
  end
  local plan = rpaths.plan(w, graph, { grafts = into, scripts = project .. ".scripts", keep_name = options.keep_name })
  local tags, obstacles = choose_tags(w, graph, options)
  local all = kinds.without_allowed(tables.append({}, graph.problems, plan.problems, obstacles), graph.rules.allow)
  local errors = problems.by_severity(all)
  problems.enforce(tables.append(errors, plain_data_offers(graph, errors)), "cannot repair " .. w:file_name())
  name_grafts(w, plan, options.unique_names)
  local warnings = tables.append(hazards.find(plan), dedupe.lost_names(w, graph))
  for name, kept in tables.sorted(graph.stand_ins) do
    w:remove(pattern.escape(name))
    log.info("removed %s, a copy of %s", name, kept.label)
  end
  apply(w, plan)
  local added = tables.filter(plan.placements, function(placement) return placement.copy_as end)
  announce(plan, added)
  warn_of_unused_copies(graph)
  local contract = contracts.of { graph }
  contracts.announce(contract)
  w.sbom_is_settled = options.sbom == false
  provenance.record(w, added, graph.finder.root, { sbom = options.sbom ~= false, licenses = named_licenses })
  sbom.set_contract(w, contract)
  if options.update_tags ~= false then
    w:set { platform = policy.keeping_armv6l(tags, w:tags().platform) }
  end
  return conclude(w, plan, warnings)
end

return M
