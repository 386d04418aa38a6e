-- Whether every binary loads from the installed wheel, with only the platform's and the declared libraries beside it.
local inventory = require "pkgrun.wheel.inventory"
local layout = require "pkgrun.wheel.layout"
local problems = require "pkgrun.wheel.problems"
local process = require "pkgrun.loader.process"
local resolve = require "pkgrun.wheel.resolve"
local rules = require "pkgrun.wheel.rules"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"
local verdict = require "pkgrun.wheel.verdict"

local M = {}

---@class pkgrun.Trial
---@field policy? pkgrun.Policy absent under a tag that promises nothing
---@field rules pkgrun.LibraryRules
---@field by_place table<string, pkgrun.Bundled>
---@field by_name table<string, pkgrun.Bundled[]>
---@field importers table<pkgrun.Binary, pkgrun.Bundled[]> the extension modules that load each binary
---@field unmet { name: string, link: pkgrun.Link, root: pkgrun.Bundled }[]
---@field problems pkgrun.Problem[]

---Whether `library` is likely to be in the process before `root`: a plug-in comes after the import of any
---extension module, and a module after those of the packages above it.
---@param trial pkgrun.Trial
---@param library pkgrun.Bundled
---@param root pkgrun.Bundled
---@return boolean
local function is_loaded_before(trial, library, root)
  for _, importer in ipairs(trial.importers[library] or {}) do
    if root.role == "library" or root.role == "extension" and text.starts(root.origin, importer.origin .. "/") then
      return true
    end
  end
  return false
end

---@param trial pkgrun.Trial
---@param name string
---@param link pkgrun.Link
---@param root pkgrun.Bundled
---@return pkgrun.Problem?
local function unmet(trial, name, link, root)
  local held = (trial.by_name[name] or {})[1]
  if held then
    local by_order = held.facts.soname == name and is_loaded_before(trial, held, root)
    return problems.of(link.binary --[[@as pkgrun.Bundled]], {
      kind = "unreachable",
      library = name,
      warning = (by_order or not trial.policy) or nil,
      message = ("needs %s, but no rpath leads to %s under that name"):format(name, held.label),
      advice = "repair the wheel after the last member is added, or add the rpath",
    }, link)
  end
  return trial.policy and problems.of(link.binary --[[@as pkgrun.Bundled]], {
    kind = "missing",
    library = name,
    message = ("needs %s, which is neither in the wheel nor a part of %s"):format(name, trial.policy.name),
    advice = rules.near_miss(trial.rules, name)
      or "repair the wheel after the last member is added, or declare the library with exclude (--exclude)",
  }, link)
end

---Loads a member in a process of its own.
---@param trial pkgrun.Trial
---@param root pkgrun.Bundled
local function load(trial, root)
  local libc = trial.policy and trial.policy.libc or root.libc or "glibc"
  local links = process.load(root, function(name, link, loaded)
    local binary = link.binary --[[@as pkgrun.Bundled]]
    local target = loaded --[[@as pkgrun.Bundled?]] or layout.find(trial.by_place, name, link, libc)
    local need = target and { name = name, kind = "member", target = target }
      or resolve.declared(trial.policy, trial.rules, name)
    binary.link = binary.link or link
    if rules.forbids(trial.rules, name) then
      trial.problems[#trial.problems + 1] = not binary.needs[name] and resolve.forbidden(binary, name) or nil
    elseif not need then
      table.insert(trial.unmet, { name = name, link = link, root = root })
    elseif target and libc == "glibc" and (binary.needs[name] or {}).target ~= target then
      tables.append(trial.problems, verdict.missing_versions(binary, need))
    end
    binary.needs[name] = need or { name = name, kind = "missing" }
    return target
  end)
  for _, link in ipairs(links) do
    local binary = link.binary --[[@as pkgrun.Bundled]]
    binary.link = binary.link or link
    if root.role == "extension" then
      trial.importers[binary] = tables.append(trial.importers[binary] or {}, { root })
    end
  end
end

---Also fills in each binary's needs.
---@param binaries pkgrun.Bundled[] all for one platform
---@param policy pkgrun.Policy?
---@param library_rules pkgrun.LibraryRules
---@return pkgrun.Problem[]
function M.inspect(binaries, policy, library_rules)
  local trial = { policy = policy, rules = library_rules, importers = {}, unmet = {}, problems = {} }
  trial.by_place, trial.by_name = inventory.by_place(binaries), inventory.by_name(binaries)
  for _, binary in ipairs(binaries) do
    binary.link, binary.needs = nil, {}
  end
  for _, binary in ipairs(inventory.load_order(binaries)) do
    if binary.role ~= "library" or not binary.link then
      load(trial, binary)
    end
  end
  for _, need in ipairs(trial.unmet) do
    trial.problems[#trial.problems + 1] = unmet(trial, need.name, need.link, need.root)
  end
  return trial.problems
end

return M
