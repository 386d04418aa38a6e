-- What a repair may break, as far as only the build machine can show it. The final check reports these as warnings.
local content = require "pkgrun.sys.content"
local disk = require "pkgrun.loader.disk"
local failure = require "pkgrun.base.failure"
local finder = require "pkgrun.loader.finder"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local special = require "pkgrun.loader.special_libraries"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Hazard : pkgrun.Problem
---@field directory? string that is no longer on the member's rpath

---@param file string
---@return boolean
local function is_among_stubs(file)
  return file:find "/stubs?/[^/]*$" ~= nil
end

---Where fipscheck, and NSS, keep the checksum by which a library tests its own bytes.
---@param graft pkgrun.Binary
---@param root string
---@return string?
local function checksum_file(graft, root)
  for _, file in ipairs(tables.unique { graft.realpath, graft.path }) do
    local directory, name = path.dirname(file), path.basename(file)
    local sidecars = { "." .. name .. ".hmac", "fipscheck/" .. name .. ".hmac", name:gsub("%.so$", "") .. ".chk" }
    for _, sidecar in ipairs(sidecars) do
      if disk.real_file(path.join(directory, sidecar), root) then
        return path.join(directory, sidecar)
      end
    end
  end
  return nil
end

---Drivers, and the stubs that say what they are, show in the wheel, so the check finds those itself.
---@param copy pkgrun.Placement
---@param root string
---@return pkgrun.Problem?
local function inspect_graft(copy, root)
  local graft = copy.binary
  local problem = { warning = true, member = copy.copy_as, library = graft.label }
  local checksum = checksum_file(graft, root)
  if checksum then
    problem.kind = "self-check"
    problem.message = ("%s tests its own bytes against %s, so its graft fails on a system in FIPS mode"):format(
      graft.realpath, checksum)
    problem.advice = "graft a build without that test, link it statically, or exclude (--exclude) it"
  elseif is_among_stubs(graft.realpath) and not special.is_driver(graft.label)
    and not special.is_stub(content.of_file(graft.realpath)) then
    problem.kind, problem.advice = "stub", special.STUB_ADVICE
    problem.message = ("%s comes from %s, so it is likely to be a stub for the linker"):format(copy.copy_as,
      path.dirname(graft.realpath))
  end
  return problem.kind and problem
end

---A library that is not shipped need not be there, or be whole.
---@param libraries pkgrun.Finder
---@param name string
---@param link pkgrun.Link
---@param libc pkgrun.LibcName
---@return pkgrun.Binary?
local function find(libraries, name, link, libc)
  local is_read, found = failure.try(libraries.find, libraries, name, link, libc)
  return is_read and found or nil
end

---The names that a library outside the wheel loads, as this machine has it, and the library that needs each.
---@param graph pkgrun.Analysis
---@param need pkgrun.Need
---@return table<string, pkgrun.Binary>
local function loaded_outside(graph, need)
  local needers, libc = {}, graph.policy.libc
  local library = find(graph.finder, need.name, need.link, libc)
  if library then
    process.load(library, function(name, link, loaded)
      if not graph.policy:provides(name) then
        needers[name] = needers[name] or link.binary
        return loaded or find(graph.finder, name, link, libc)
      end
    end)
  end
  return needers
end

---@param need pkgrun.Need of a library outside the wheel
---@param name string one that it loads
---@param renamed table<string, string> the grafts' hashed names, by those that they had
---@return pkgrun.Problem?
local function second_copy(need, name, renamed)
  local runtime = special.is_openmp(name) and tables.filter(tables.keys(renamed), special.is_openmp)[1]
  local graft = renamed[runtime or name]
  if not graft then
    return nil
  end
  return {
    kind = runtime and "openmp" or "loaded-twice",
    warning = true,
    member = need.link.root.member,
    library = name,
    message = ("%s is not in the wheel and loads %s, so a process gets that as well as the graft %s"):format(need.name,
      name, graft),
    advice = runtime and special.OPENMP_ADVICE
      or "exclude (--exclude) that library too, or graft it under its own name with keep_name (--keep-name)",
  }
end

---@param plan pkgrun.RepairPlan
---@return pkgrun.Problem[]
local function second_copies(plan)
  local graph, renamed, outside, found = plan.graph, {}, {}, {}
  for _, need in ipairs(graph.decisions) do
    if need.kind == "graft" and not plan.own_names[need.target] then
      renamed[need.name] = plan.file_names[need.target]
    elseif (need.kind == "excluded" or need.kind == "provided") and not need.provider then
      outside[need.name] = outside[need.name] or need
    end
  end
  if next(renamed) then
    for _, need in tables.sorted(outside) do
      for name in tables.sorted(loaded_outside(graph, need)) do
        found[#found + 1] = second_copy(need, name, renamed)
      end
    end
  end
  return found
end

---A path into the build's own Python environment, or to stubs, would be of no use to anyone else.
---@param graph pkgrun.Analysis
---@param directory string
---@param name string
---@return boolean
local function is_useful_path(graph, directory, name)
  local file = path.join(directory, name)
  if not path.is_absolute(directory) or directory:find "^/<" or file:find "/%l+%-packages/" or is_among_stubs(file) then
    return false
  end
  local root = graph.finder.root
  return (disk.real_file(root .. file, root) or disk.real_file(file, root)) and true or false
end

---@param graph pkgrun.Analysis
---@param need pkgrun.Need that is excluded, of a binary whose rpath is rewritten
---@param member string? what that binary becomes
---@return pkgrun.Hazard?
local function lost_path(graph, need, member)
  local binary = need.link.binary
  local directory = tables.filter(process.own_directories(binary), function(candidate)
    return is_useful_path(graph, candidate, need.name)
  end)[1]
  if not (member and directory) or special.is_driver(need.name) then
    return nil
  end
  local facts = tables.copy(binary.facts)
  facts.rpath, facts.runpath = nil, nil
  local system = finder.new { sysroot = graph.finder.root ~= "" and graph.finder.root or nil }
  if not find(system, need.name, process.first_link(tables.merge(binary, { facts = facts })), graph.policy.libc) then
    local problem = problems.of_need(need, "lost-path",
      ("which is excluded, and the repair removes its only path to that, %s"):format(directory),
      "if users have it there too, patch that rpath in after the repair; otherwise they need LD_LIBRARY_PATH")
    return tables.merge(problem, { warning = true, member = member, directory = path.normalize(directory) })
  end
end

---@param plan pkgrun.RepairPlan whose grafts have their names
---@return pkgrun.Problem[]
function M.find(plan)
  local graph, found = plan.graph, second_copies(plan)
  for _, placement in ipairs(plan.placements) do
    found[#found + 1] = placement.copy_as and inspect_graft(placement, graph.finder.root)
    for _, need in ipairs(graph.needs[placement.binary]) do
      if need.kind == "excluded" and not placement.binary.frozen then
        found[#found + 1] = lost_path(graph, need, placement.copy_as or placement.moved_to or placement.binary.member)
      end
    end
  end
  return found
end

---@param w pkgrun.Wheel
---@param hazard pkgrun.Hazard
---@return boolean
local function still_stands(w, hazard)
  local is_there = not hazard.member or w:stat(hazard.member) ~= nil
  if hazard.kind == "lost-name" then
    return not is_there
  elseif is_there and hazard.directory then
    local facts = w:elf(hazard.member)
    return not (facts and tables.contains(tables.map(process.entries(facts), path.normalize), hazard.directory))
  end
  return is_there
end

---The warnings of a wheel's repairs, apart from those that the recipe has dealt with since.
---@param w pkgrun.Wheel
---@return pkgrun.Problem[]
function M.standing(w)
  return tables.map(tables.filter(w.policies and w.policies.warnings or {}, function(hazard)
    return still_stands(w, hazard)
  end), tables.copy)
end

return M
