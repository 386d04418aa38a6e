-- Whether every binary loads from the installed wheel, with only the platform's and the declared libraries beside it.
local compliance = require "pkgrun.loader.compliance"
local dependencies = require "pkgrun.loader.dependencies"
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local load_graph = require "pkgrun.loader.graph"
local path = require "pkgrun.path"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local AFTER_THE_LAST_MEMBER = "repair the wheel after the last member is added or moved"
local ADD_RPATH = AFTER_THE_LAST_MEMBER .. ", or add the rpath"

---Whether a program or a module of the wheel, or something that one of them loads, opens libraries itself.
---@param graph pkgrun.LoadGraph
---@return boolean
local function opens_libraries(graph)
  for binary in pairs(load_graph.loaded_by(graph, function(root) return root.role ~= "library" end)) do
    if inventory.calls_dlopen(binary) then
      return true
    end
  end
  return false
end

---What is likely to be in the process before a binary. A module comes after those of the packages above it. A plug-in
---comes after any module, and after any library if the wheel opens them itself, as a launcher does.
---@param graph pkgrun.LoadGraph
---@return fun(root: pkgrun.Binary): table<pkgrun.Binary, true>
local function loaded_before(graph)
  local known = {}
  return function(root)
    local key = root.role == "extension" and root.origin or root.role
    if not known[key] then
      local after_any = root.role == "library" and opens_libraries(graph)
      known[key] = load_graph.loaded_by(graph, function(module)
        return after_any or module.role == "extension"
          and (root.role == "library" or root.role == "extension" and text.starts(root.origin, module.origin .. "/"))
      end)
    end
    return known[key]
  end
end

---@param graph pkgrun.LoadGraph
---@param need pkgrun.Need
---@param before fun(root: pkgrun.Binary): table<pkgrun.Binary, true>
---@param known pkgrun.Dependencies
---@return pkgrun.Problem?
local function unmet(graph, need, before, known)
  local bearers, holding = graph.site.by_name[need.name] or {}, known:unrequired(need.name)
  local held = tables.filter(bearers, function(member) return path.basename(member.label) == need.name end)[1]
    or bearers[1]
  if held then
    local problem = problems.of_need(need, "unreachable",
      ("but no rpath leads to %s under that name"):format(held.label), ADD_RPATH)
    local by_order = held.facts.soname == need.name and before(need.link.root)[held]
    local by_dependency = graph.site.provided_by_name[need.name]
    if by_order or by_dependency or layout.reaches_by_convention(need.link.binary, held.origin) or not graph.policy then
      problem.warning = true
    end
    return problem
  elseif holding and not policy.in_any_platform(need.name, load_graph.libc(graph, need.link)) then
    return dependencies.missing_requirement(need, holding)
  elseif graph.policy then
    return problems.of_need(need, "missing", "which is neither in the wheel nor a part of " .. graph.policy.name,
      rules.near_miss(graph.rules, need.name)
      or AFTER_THE_LAST_MEMBER .. ", or declare the library with exclude (--exclude); " .. dependencies.ADVICE)
  end
end

---All modules share the interpreter's process, where a name means the library that was first loaded under it.
---@param need pkgrun.Need
---@param first pkgrun.Need of that name
---@return pkgrun.Problem?
local function clash(need, first)
  local root, first_root = need.link.root, first.link.root
  if inventory.differ(first.target, need.target) and inventory.module_of(first_root) ~= inventory.module_of(root) then
    return problems.at(need.link, {
      kind = "clash",
      library = need.name,
      warning = true,
      message = ("needs %s, but gets %s if %s is imported first"):format(need.target.label, first.target.label,
        first_root.label),
      advice = "give the two libraries different file names and sonames",
    })
  end
end

---Without an rpath, a library from another wheel is found only if that wheel's package has loaded it.
---@param graph pkgrun.LoadGraph
---@param need pkgrun.Need
---@return pkgrun.Problem?
local function out_of_reach(graph, need)
  local places = layout.candidates(need.name, need.link, load_graph.libc(graph, need.link))
  if not tables.contains(places, layout.place(need.directory .. "/" .. need.name)) then
    local where = need.directory --[[@as string]]
    if need.provider and not layout.in_site(need.provider.origin) then
      where = "where " .. need.provider.distribution.name .. " installs it"
    end
    local problem = problems.of_need(need, "unreachable", "but no rpath leads to " .. where, ADD_RPATH)
    problem.warning = true
    return problem
  end
end

---@param graph pkgrun.LoadGraph
---@param program pkgrun.Binary
---@return pkgrun.Problem?
local function foreign_interpreter(graph, program)
  local interpreter = program.role == "executable" and graph.policy and program.facts.interpreter
  local is_standard = not interpreter or policy.is_loader(interpreter:match "^/lib%d*/([^/]+)$" or "")
  if interpreter and not is_standard and not rules.matches(graph.rules.exclude, interpreter) then
    return problems.at(graph.links[program], {
      kind = "interpreter",
      message = ("is started by %s, which is not a part of %s"):format(interpreter, graph.policy.name),
      advice = "give it the platform's loader, by a patch with interpreter (pkgrun elf --set-interpreter)",
    })
  end
end

---@param graph pkgrun.LoadGraph
---@param known pkgrun.Dependencies
---@return pkgrun.Problem[]
local function inspect_graph(graph, known)
  local found, lacking, imported, before = {}, {}, {}, loaded_before(graph)
  for _, need in ipairs(graph.decisions) do
    if rules.forbids(graph.rules, need.name) then
      found[#found + 1] = compliance.forbidden(need)
    elseif need.impostor then
      found[#found + 1] = problems.of_need(need, "not-elf",
        ("but its rpath leads to %s, which is not a library"):format(need.impostor),
        "leave that member out: it may be a linker script, or what is left of a symlink")
    elseif need.kind == "missing" then
      lacking[#lacking + 1] = unmet(graph, need, before, known)
    elseif need.kind == "provided" and not need.reachable and not need.link.binary.frozen then
      found[#found + 1] = out_of_reach(graph, need)
    end
    if (need.target or need.provider) and not need.impostor then
      if load_graph.libc(graph, need.link) == "glibc" then
        tables.append(found, compliance.missing_versions(need))
      end
      if need.target and need.link.root.role == "extension" then
        imported[need.name] = imported[need.name] or need
        found[#found + 1] = clash(need, imported[need.name])
      end
    end
  end
  for _, binary in ipairs(graph.binaries) do
    found[#found + 1] = foreign_interpreter(graph, binary)
  end
  return tables.append(found, lacking)
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found = {}
  for _, graph in ipairs(subject.graphs) do
    tables.append(found, inspect_graph(graph, subject.dependencies),
      graph.policy and compliance.obstacles(graph, graph.policy))
  end
  return found
end

return M
