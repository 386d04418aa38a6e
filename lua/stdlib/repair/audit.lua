-- w:audit: what a wheel needs, where that would come from and which tag it deserves, as plain data.
local analyse = require "pkgrun.repair.analyse"
local compliance = require "pkgrun.loader.compliance"
local contracts = require "pkgrun.repair.contract"
local kinds = require "pkgrun.loader.kinds"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local rules = require "pkgrun.loader.library_rules"
local sbom = require "pkgrun.repair.sbom"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.AuditedNeed
---@field name string
---@field kind pkgrun.NeedKind
---@field file? string the member or the file on disk; a key of the report's `binaries`
---@field reachable? boolean for a member: whether the loader finds it before a repair
---@field directory? string for a provided library
---@field distribution? string the one that has it, if that was read

---@class pkgrun.AuditedBinary
---@field role "extension"|"executable"|"library"
---@field size integer
---@field needs pkgrun.AuditedNeed[]

---@class pkgrun.Audit
---@field pure boolean whether the wheel has no binaries; if so, it has no tags either, and the rest is empty
---@field tag? string the oldest tag that is true of the wheel as it is
---@field repaired_tag? string the same after a repair; absent if no policy fits
---@field older_tag? string the next older one
---@field obstacles pkgrun.Problem[] what keeps the repaired wheel from `older_tag`
---@field problems pkgrun.Problem[] the libraries that would stop a repair
---@field roots string[] the members that no other one loads
---@field binaries table<string, pkgrun.AuditedBinary> members by name, and grafts by path
---@field grafts table<string, string> the file for each name that would be grafted
---@field versions table<string, string[]> for each library, the symbol versions that are needed from it
---@field foreign string[] members for another platform

---@param binary pkgrun.Binary
---@return string
local function key_of(binary)
  return binary.member or binary.realpath --[[@as string]]
end

---@param report pkgrun.Audit
---@param graph pkgrun.LoadGraph
---@param binary pkgrun.Binary
---@return boolean complete whether the binary loads without a repair
local function describe(report, graph, binary)
  local needs, complete = {}, true
  for index, need in ipairs(graph.needs[binary]) do
    local file = need.target and key_of(need.target)
    needs[index] = { name = need.name, kind = need.kind, file = file, directory = need.directory }
    needs[index].distribution = need.provider and need.provider.distribution.name
    if need.kind == "member" then
      needs[index].reachable = need.reachable or false
    elseif need.kind == "graft" then
      report.grafts[need.name] = file
    end
    complete = complete and (need.reachable or not (need.target or need.kind == "missing" or need.kind == "python"))
  end
  for library, versions in pairs(binary.facts.version_needs) do
    if not policy.is_loader(library) then
      report.versions[library] = tables.keys(tables.set(tables.append(report.versions[library] or {}, versions)))
    end
  end
  report.binaries[key_of(binary)] = { role = binary.role, size = binary.size, needs = needs }
  if binary.role ~= "library" or not graph.links[binary].parent then
    table.insert(report.roots, key_of(binary))
  end
  return complete
end

---@param graph pkgrun.Analysis?
---@return pkgrun.Audit
function M.report(graph)
  local report = { pure = not graph, obstacles = {}, problems = {}, roots = {}, foreign = {} }
  report.binaries, report.grafts, report.versions = {}, {}, {}
  if not graph then
    return report
  end
  local complete = true
  for _, binary in ipairs(graph.binaries) do
    complete = describe(report, graph, binary) and complete
  end
  local oldest, position = compliance.oldest(graph, graph.candidates)
  local older = graph.candidates[position - 1]
  report.foreign = tables.pluck(graph.foreign, "member")
  report.repaired_tag = oldest and oldest.name
  report.tag = complete and report.repaired_tag or "linux_" .. graph.policy.arch
  if older then
    report.older_tag, report.obstacles = older.name, compliance.obstacles(graph, older)
  end
  local found = tables.append({}, graph.problems, graph.asked and compliance.obstacles(graph, graph.asked))
  report.problems = problems.by_severity(kinds.without_allowed(found, graph.rules.allow))
  return report
end

---Unlike a repair, which decides anew, an audit goes by what the wheel says that it leaves to others.
---@param w pkgrun.Wheel
---@param options pkgrun.AuditOptions already checked
---@return pkgrun.Analysis?
function M.analyse(w, options)
  return analyse.run(w, tables.merge(options, contracts.extend(sbom.contract(w), rules.combine(w.policies, options))))
end

---@param w pkgrun.Wheel
---@param options? pkgrun.AuditOptions
---@return pkgrun.Audit
function M.run(w, options)
  return M.report(M.analyse(w, schema.check("audit", options or {}, analyse.FIELDS)))
end

return M
