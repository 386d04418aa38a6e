-- Whether the wheel's requirements will bring the libraries that it takes from other distributions.
local dependencies = require "pkgrun.loader.dependencies"
local near_matches = require "pkgrun.check.near_matches"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local specifier = require "pkgrun.metadata.specifier"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---What is wrong with an entry of `provided_by` for which no required distribution has the file.
---@param need pkgrun.Need
---@param known pkgrun.Dependencies
---@return pkgrun.Problem?
local function not_provided(need, known)
  local directory, holdings = path.normalize(need.directory), known:holding(need.name)
  for _, holding in ipairs(holdings) do
    if path.dirname(holding.member) == directory and holding == known:unrequired(need.name) then
      return dependencies.missing_requirement(need, holding)
    end
  end
  local has_directory = #tables.filter(known.libraries, function(library)
    return text.starts(library.label, directory .. "/")
  end) > 0
  if known.given[1] and (holdings[1] or has_directory or known.is_complete) then
    local advice = holdings[1] and path.dirname(holdings[1].member) ~= directory
      and ("give provided_by the directory %s, where %s has it"):format(path.dirname(holdings[1].member),
        holdings[1].distribution.name)
    return problems.of_need(need, "missing", ("but nothing in with has it in %s for this platform"):format(directory),
      advice or "correct provided_by (--provided-by), or add the distribution that has it to with (--with)")
  end
end

---@param name string
---@return boolean # false also for the standard library's templates, of which any library may export a copy
local function is_own_cxx(name)
  local parts = near_matches.parts(name)
  return name:find "^_Z" ~= nil and parts[1] ~= nil and not parts[1]:find "^%d+__"
end

---C++ gives no promise from one release to the next, so a requirement has to keep to the one that was built against.
---@param imports pkgrun.Import[] C++ symbols, all from one distribution
---@param specifiers string
---@return pkgrun.Problem?
local function too_loose(imports, specifiers)
  local library = assert(imports[1].definer)
  local distribution = assert(library.distribution)
  local release = specifier.release(distribution.version)
  local major, minor = release[1] or 0, release[2] or 0
  local previous = minor > 0 and { major, minor - 1, math.huge } or { major - 1, math.huge }
  if specifier.admits(specifiers, { major, minor + 1 }) or specifier.admits(specifiers, previous) then
    local names = tables.unique(tables.pluck(imports, "name"))
    -- A number in its soname is a library's own promise of which releases go together.
    local has_promise = library.label:find "%.so%.%d" ~= nil
    return problems.at(imports[1].link, {
      kind = "requirement",
      [has_promise and "note" or "warning"] = true,
      library = path.basename(library.label),
      symbols = names,
      message = ('uses %s of %s %s, such as %s, but the requirement "%s%s" admits other releases'):format(
        text.count(#names, "C++ symbol"), distribution.name, distribution.version, near_matches.demangle(names[1]),
        distribution.name, specifiers),
      advice = ('require "%s==%s.%s.*"'):format(distribution.name, major, minor),
    })
  end
end

---@param binding pkgrun.Binding
---@param known pkgrun.Dependencies
---@return pkgrun.Problem[]
local function inspect_versions(binding, known)
  local found, used = {}, tables.filter(binding.imports, function(import)
    return import.outcome == "dependency"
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
    elseif cxx[1] then
      found[#found + 1] = too_loose(cxx, table.concat(tables.without(tables.unique(admitting), { "" }), ","))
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
      end
    end
    tables.append(found, inspect_versions(binding, subject.dependencies))
  end
  return found
end

return M
