-- Whether the wheel's requirements will bring the libraries that it takes from other distributions.
local dependencies = require "pkgrun.loader.dependencies"
local near_matches = require "pkgrun.check.near_matches"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local rules = require "pkgrun.loader.library_rules"
local specifier = require "pkgrun.metadata.specifier"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

---What is wrong with an entry of `provided_by` for which no distribution that was read has the file.
---@param need pkgrun.Need
---@param known pkgrun.Dependencies
---@return pkgrun.Problem?
local function not_provided(need, known)
  local directory, holdings = path.normalize(need.directory), known:holding(need.name)
  for _, holding in ipairs(holdings) do
    if path.dirname(holding.member) == directory and not known.specifiers[holding.distribution.name] then
      return dependencies.missing_requirement(need, holding)
    end
  end
  local problem = problems.of_need(need, "missing",
    ("but nothing in with has it in %s for this platform"):format(directory),
    "correct provided_by (--provided-by), or add the distribution that has it to with (--with)")
  local neighbour = tables.filter(known.libraries, function(library)
    return text.starts(library.label, directory .. "/")
  end)[1]
  if holdings[1] and path.dirname(holdings[1].member) ~= directory then
    problem.advice = ("give provided_by the directory %s, where %s has it"):format(path.dirname(holdings[1].member),
      holdings[1].distribution.name)
    return problem
  elseif neighbour and not known.is_complete then
    -- Several distributions may fill one directory, as NVIDIA's do, but hardly one that is named after another.
    problem.warning = wheel_name.normalise(directory:match "^[^/]*") ~= neighbour.distribution.name or nil
    return problem
  elseif neighbour or holdings[1] or known.given[1] and known.is_complete then
    return problem
  end
end

---What is wrong with taking a library from a distribution that has it.
---@param need pkgrun.Need
---@param graph pkgrun.LoadGraph
---@param known pkgrun.Dependencies
---@return pkgrun.Problem?
local function not_required(need, graph, known)
  local distribution = assert(need.provider.distribution)
  local extra = known.extras[distribution.name]
  if rules.matches(graph.rules.exclude, need.name) then
    return nil
  elseif not known.specifiers[distribution.name] then
    return dependencies.missing_requirement(need, { distribution = distribution })
  elseif extra then
    local problem = problems.of_need(need, "requirement",
      ('which is in %s, but only the extra "%s" requires that'):format(distribution.name, extra),
      "require it always, or say that this binary is optional with allow (--allow requirement:GLOB)")
    problem.warning = true
    return problem
  end
end

---@param name string
---@return boolean # false also for the standard library's templates, of which any library may export a copy
local function is_own_cxx(name)
  local parts = near_matches.parts(name)
  return name:find "^_Z" ~= nil and parts[1] ~= nil and not parts[1]:find "^%d+__"
end

---C++ gives no promise from one release to the next, so a requirement has to keep to the one that was built against.
---@param imports pkgrun.Import[] the C++ symbols that one binary takes from one distribution
---@param specifiers string
---@return pkgrun.Problem?
local function too_loose(imports, specifiers)
  local library = assert(imports[1].definer)
  local distribution = assert(library.distribution)
  local release = specifier.release(distribution.version)
  local major, minor = release[1] or 0, release[2] or 0
  local older, newer = { major, minor - 1, math.huge }, { major, minor + 1 }
  -- A number in a library's name stands for its ABI, so the danger is the major release that renames it.
  if library.label:find "%.so%.%d" then
    older, newer = { major - 1, math.huge }, { major + 1 }
  end
  if specifier.admits(specifiers, older) or specifier.admits(specifiers, newer) then
    return problems.at(imports[1].link, {
      kind = "requirement",
      warning = true,
      library = path.basename(library.label),
      symbols = tables.pluck(imports, "name"),
      message = ('uses C++ symbols of %s %s, but the requirement "%s%s" admits other releases'):format(
        distribution.name, distribution.version, distribution.name, specifiers),
      advice = ('require "%s==%s.%s.*"'):format(distribution.name, major, minor),
    })
  end
end

---@param binding pkgrun.Binding
---@param known pkgrun.Dependencies
---@return pkgrun.Problem[]
local function inspect_versions(binding, known)
  local found, used = {}, tables.filter(binding.imports, function(import)
    return import.outcome == "dependency" and known.specifiers[import.definer.distribution.name]
  end)
  for _, imports in ipairs(tables.group(used, function(import) return import.definer.distribution end)) do
    local distribution = assert(imports[1].definer.distribution)
    local all, release = known.specifiers[distribution.name], specifier.release(distribution.version)
    -- Markers may give each Python a line of its own, so only the lines that admit this release speak of it.
    local admitting = tables.filter(all, function(specifiers) return specifier.admits(specifiers, release) end)
    local cxx = tables.filter(imports, function(import) return is_own_cxx(import.name) end)
    if #admitting == 0 then
      found[#found + 1] = {
        kind = "requirement",
        warning = true,
        message = ('the symbols were looked up in %s %s, but the requirement is "%s%s"'):format(distribution.name,
          distribution.version, distribution.name, all[1]),
        advice = "give with (--with) a release that users will get, or correct the requirement",
      }
    else
      local specifiers = table.concat(tables.without(tables.unique(admitting), { "" }), ",")
      for _, of_binary in ipairs(tables.group(cxx, function(import) return import.link.binary end)) do
        found[#found + 1] = too_loose(of_binary, specifiers)
      end
    end
  end
  return found
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found = {}
  for _, binding in ipairs(subject.bindings) do
    for _, need in ipairs(binding.graph.decisions) do
      if need.kind == "provided" and not need.provider then
        found[#found + 1] = not_provided(need, subject.dependencies)
      elseif need.kind == "provided" then
        found[#found + 1] = not_required(need, binding.graph, subject.dependencies)
      end
    end
    tables.append(found, inspect_versions(binding, subject.dependencies))
  end
  return found
end

return M
