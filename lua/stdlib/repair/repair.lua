-- w:repair: grafts the libraries that a wheel needs, points its binaries at them, and tags it.
--
-- Everything is decided before the wheel is touched, so a repair that fails has changed nothing.
local analyse = require "pkgrun.repair.analyse"
local compliance = require "pkgrun.platform.compliance"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local layout = require "pkgrun.loader.layout"
local log = require "pkgrun.log"
local members = require "pkgrun.wheel.members"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local resolve = require "pkgrun.repair.resolve"
local rpaths = require "pkgrun.repair.rpaths"
local rules = require "pkgrun.loader.library_rules"
local sbom = require "pkgrun.repair.sbom"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.RepairOptions : pkgrun.AuditOptions
---@field into? string the directory in the wheel for grafts; NAME.libs by default
---@field older_tags? boolean besides `platform`, also give the oldest tag that fits
---@field update_tags? boolean false leaves the tags as they are
---@field sbom? boolean false writes no SBOM

M.FIELDS = tables.merge(analyse.FIELDS, {
  keep_name = "strings",
  into = "string",
  older_tags = "boolean",
  update_tags = "boolean",
  sbom = "boolean",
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
---@param graph pkgrun.LibraryGraph
---@param tag string
---@return boolean
local function is_true(graph, tag)
  local target = policy.of_tag(tag)
  if not target or target.arch ~= graph.policy.arch then
    return false
  end
  local other_libc = tables.filter(graph.binaries, function(binary)
    return (binary.libc or process.libc_of(binary.facts) or target.libc) ~= target.libc
  end)
  return #other_libc == 0 and compliance.fits(graph.binaries, target, graph.rules)
end

---The tags that the wheel will have, or else the reasons why it can have none.
---@param w pkgrun.Wheel
---@param found pkgrun.Survey
---@param options pkgrun.RepairOptions
---@return string[] tags
---@return pkgrun.Problem[] obstacles
local function choose_tags(w, found, options)
  local graph = found.graph
  if text.starts(options.platform or "", "linux") then
    return { "linux_" .. graph.policy.arch }, {}
  end
  local obstacles = compliance.obstacles(graph.binaries, graph.policy, graph.rules)
  local oldest = compliance.oldest(graph.binaries, found.candidates, graph.rules) or graph.policy
  local tags = (found.asked or oldest):tags()
  if found.asked and options.older_tags and oldest.minor < found.asked.minor then
    tables.append(tags, oldest:tags())
  end
  for _, tag in ipairs(w:tags().platform) do
    tags[#tags + 1] = is_true(graph, tag) and tag or nil
  end
  if found.asked and oldest.minor > found.asked.minor then
    for _, obstacle in ipairs(obstacles) do
      obstacle.advice = obstacle.kind == "version" and obstacle.advice .. "; it fits " .. oldest.name or obstacle.advice
    end
  end
  return tables.unique(tags), obstacles
end

---@param file string a base name, such as libnew.so.1.2
---@param sha256 string
---@return string name such as libnew-c08a145e.so.1.2
local function hashed_name(file, sha256)
  local stem, rest = file:match "^([^.]*)(.*)$"
  local mark = "-" .. sha256:sub(1, 8)
  return text.ends(stem, mark) and file or stem .. mark .. rest
end

---@class pkgrun.Copy
---@field graft pkgrun.Graft
---@field member string
---@field sha256 string of the file as it was found

---Names the grafts. Two files that want one name must be the same, and a hashed name that an earlier repair
---left in the wheel is that file already.
---@param w pkgrun.Wheel
---@param plan pkgrun.Relinking
---@param leaving table<string, any> the members that the repair removes
---@return table<pkgrun.Bundled, string> file_names
---@return table<pkgrun.Placement, pkgrun.Copy> copies
local function name_grafts(w, plan, leaving)
  local grafts, file_names, digests = plan.graph.grafts, {}, {}
  local files = tables.pluck(grafts, "realpath")
  for index, known in ipairs(trace.sha256(files) or content.sha256(tables.map(files, content.of_file))) do
    local graft, sha256 = grafts[index], known or failure.raise("repair: %s has vanished", files[index])
    digests[graft], file_names[graft] = sha256, graft.own_name or hashed_name(path.basename(graft.realpath), sha256)
  end
  local copies, by_member = {}, {}
  for _, placement in ipairs(plan.placements) do
    local graft = placement.binary --[[@as pkgrun.Graft]]
    local member = file_names[graft] and layout.name_at(placement.directory .. "/" .. file_names[graft], w:data_dir())
    local twin, held = by_member[member], member and not leaving[member] and w:stat(member)
    if twin and twin.sha256 ~= digests[graft] then
      local first, second = twin.graft.realpath, graft.realpath
      failure.raise("repair: %s and %s differ, and cannot both keep the name %s", first, second, member)
    elseif held and graft.own_name and held.source ~= graft.realpath then
      failure.raise("repair: %s cannot keep the name %s, which a member has: remove that one, or graft into another "
        .. "directory", graft.realpath, member)
    elseif member and not twin and (graft.own_name or not w:stat(member)) then
      by_member[member] = { graft = graft, member = member, sha256 = digests[graft] }
      copies[placement] = by_member[member]
    end
  end
  return file_names, copies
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
---@param plan pkgrun.Relinking
---@param file_names table<pkgrun.Bundled, string>
---@param copies table<pkgrun.Placement, pkgrun.Copy>
---@return pkgrun.Copy[] added
local function apply(w, plan, file_names, copies)
  local added = {}
  for _, placement in ipairs(plan.placements) do
    local copy, edits = copies[placement], rpaths.edits(placement, file_names)
    if copy then
      w:add { pattern.escape(copy.graft.realpath), as = copy.member }
      added[#added + 1] = copy
    elseif placement.moved_to then
      move_script(w, placement)
    end
    local name = copy and copy.member or placement.moved_to or placement.binary.member
    if name and edits then
      w:patch(pattern.escape(name), edits)
    end
    if name and edits and edits.remove_needed then
      log.info("%s no longer needs %s: the interpreter has its symbols", name, edits.remove_needed[1])
    end
  end
  return added
end

---@param plan pkgrun.Relinking
---@param added pkgrun.Copy[]
local function announce(plan, added)
  local dropped = {}
  for _, placement in ipairs(plan.placements) do
    tables.append(dropped, placement.dropped)
  end
  if #dropped > 0 then
    log.info("removed from rpaths: %s", text.printable(problems.some(tables.unique(dropped))))
  end
  for _, copy in ipairs(added) do
    local graft = copy.graft
    log.info("grafted %s (%s) as %s", graft.realpath, text.size(graft.size), copy.member)
    local near_miss = not graft.included and rules.near_miss(plan.graph.rules, graft.label)
    if near_miss then
      log.warn(near_miss)
    end
    local earlier = graft.own_name and plan.graph.by_name[hashed_name(path.basename(graft.realpath), copy.sha256)]
    if earlier then
      log.warn("%s is also there as %s, and a process may load both: repair once, when all members are added",
        copy.member, earlier[1].label)
    end
  end
end

---The platform's library comes first, since a wheel may hold a whole C library as a compiler's cargo.
---@param graph pkgrun.LibraryGraph
local function warn_of_unused_copies(graph)
  local warned = {}
  for _, binary in ipairs(graph.binaries) do
    for _, need in ipairs(resolve.needs(binary)) do
      local copy = need.kind == "platform" and not warned[need.name] and (graph.by_name[need.name] or {})[1]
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
---@param graph pkgrun.LibraryGraph
---@param file_names table<pkgrun.Bundled, string>
---@return table<string, string> renamed
local function conclude(w, graph, file_names)
  local renamed, excluded = {}, {}
  for _, graft in ipairs(graph.grafts) do
    renamed[graft.own_name or graft.label] = file_names[graft]
  end
  for _, binary in ipairs(graph.binaries) do
    for _, need in ipairs(resolve.needs(binary)) do
      renamed[need.name] = renamed[need.name] or file_names[need.target]
      local by_path = need.kind == "excluded" and not need.by_base_name
        and not rules.matches(graph.rules.exclude, need.name)
      excluded[#excluded + 1] = by_path and pattern.escape(need.name) or nil
    end
  end
  w.policies = rules.combine(graph.rules, { exclude = tables.unique(excluded) })
  return renamed
end

---@param w pkgrun.Wheel
---@param options? pkgrun.RepairOptions
---@return table<string, string> grafted from each library's old name to its new one
function M.run(w, options)
  options = schema.check("repair", options or {}, M.FIELDS) --[[@as pkgrun.RepairOptions]]
  local project = w:file_name():match "^[^-]+"
  local into = members.expand(w, checked_directory("into", options.into or (project .. ".libs")))
  for _, directory in tables.sorted(options.provided_by or {}) do
    checked_directory("provided_by", directory)
  end
  local found = analyse.run(w, options)
  if not found then
    w.policies = rules.combine(w.policies, options)
    return {}
  end
  local graph = found.graph
  local plan = rpaths.plan(w, graph, { grafts = into, scripts = project .. ".scripts" })
  local tags, obstacles = choose_tags(w, found, options)
  local all = tables.append({}, graph.problems, plan.problems, obstacles)
  problems.enforce((problems.by_severity(all)), "cannot repair " .. w:file_name())
  local file_names, copies = name_grafts(w, plan, found.stand_ins)
  for name, kept in tables.sorted(found.stand_ins) do
    w:remove(pattern.escape(name))
    log.info("removed %s, a copy of %s", name, kept.label)
  end
  local added = apply(w, plan, file_names, copies)
  announce(plan, added)
  warn_of_unused_copies(graph)
  if #added > 0 and options.sbom ~= false then
    sbom.add(w, added, graph.finder.root)
  end
  if options.update_tags ~= false then
    w:set { platform = tags }
  end
  return conclude(w, graph, file_names)
end

return M
