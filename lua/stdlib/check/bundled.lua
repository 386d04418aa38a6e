-- Libraries that the wheel's binaries should not get from the wheel: drivers, stubs and a second OpenMP runtime.
--
-- All are warnings, since such a wheel works on some machines. A copy that nothing loads does no harm.
local problems = require "pkgrun.loader.problems"
local special = require "pkgrun.loader.special_libraries"
local tables = require "pkgrun.base.tables"

local M = {}

---@param w pkgrun.Wheel
---@param need pkgrun.Need of a member
---@return pkgrun.Problem?
local function inspect_library(w, need)
  local member = need.target.member --[[@as string]]
  local problem = { warning = true, member = member, library = need.name }
  if special.is_driver(member) then
    problem.kind, problem.advice = "driver", "leave it to the user's system with exclude (--exclude)"
    problem.message = member .. " is a part of a driver, and hides the one that fits the user's kernel"
  elseif special.is_stub(w:content(member)) then
    problem.kind, problem.advice = "stub", special.STUB_ADVICE
    problem.message = member .. " is a stub for the linker, whose functions do nothing"
  end
  return problem.kind and problem
end

---The loader tells libraries apart by the names that are needed, and then by their files.
---@param graph pkgrun.LoadGraph
---@param roots pkgrun.Binary[] that share a process
---@return pkgrun.Problem?
local function inspect_runtimes(graph, roots)
  local queue, seen, runtimes = tables.copy(roots), tables.set(roots), {}
  for _, binary in ipairs(queue) do
    for _, need in ipairs(graph.needs[binary] or {}) do
      local library = need.target or need.provider
      if special.is_openmp(need.name) and not seen[need.name] and not seen[library or false] then
        runtimes[#runtimes + 1], seen[need.name] = need, true
      end
      if library and not seen[library] then
        queue[#queue + 1], seen[library] = library, true
      end
    end
  end
  if not runtimes[2] then
    return nil
  end
  local names = tables.map(runtimes, function(need)
    return ("%s for %s"):format(need.name, need.link.binary.label)
  end)
  return {
    kind = "openmp",
    warning = true,
    member = runtimes[2].link.root.label,
    message = ("one process gets %d OpenMP runtimes, which compete for the cores or abort: %s"):format(#names,
      problems.some(names)),
    advice = special.OPENMP_ADVICE,
  }
end

---All modules share the interpreter's process. Libraries that are opened on their own may be alternatives.
---@param graph pkgrun.LoadGraph
---@return pkgrun.Problem[]
local function openmp(graph)
  local names, found = {}, {}
  for _, needs in pairs(graph.needs) do
    tables.append(names, tables.filter(tables.pluck(needs, "name"), special.is_openmp))
  end
  if tables.unique(names)[2] then
    for _, roots in ipairs(tables.group(graph.roots, function(root) return root.role == "extension" or root end)) do
      found[#found + 1] = inspect_runtimes(graph, roots)
    end
  end
  return found
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found, seen = {}, {}
  for _, graph in ipairs(subject.graphs) do
    for _, need in ipairs(graph.decisions) do
      if need.kind == "member" and not seen[need.target] then
        seen[need.target], found[#found + 1] = true, inspect_library(subject.wheel, need)
      end
    end
    tables.append(found, openmp(graph))
  end
  return found
end

return M
