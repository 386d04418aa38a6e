-- Whether every binary loads from the installed wheel, with only the platform's and the declared libraries beside it.
local inventory = require "pkgrun.wheel.inventory"
local layout = require "pkgrun.wheel.layout"
local problems = require "pkgrun.wheel.problems"
local process = require "pkgrun.loader.process"
local resolve = require "pkgrun.wheel.resolve"
local rules = require "pkgrun.wheel.rules"
local tables = require "pkgrun.tables"
local verdict = require "pkgrun.wheel.verdict"

local M = {}

---@class pkgrun.Trial
---@field policy? pkgrun.Policy absent under a tag that promises nothing
---@field rules pkgrun.LibraryRules
---@field by_place table<string, pkgrun.Bundled>
---@field by_name table<string, pkgrun.Bundled[]>
---@field imported table<pkgrun.Binary, boolean> what importing the extension modules loads
---@field problems pkgrun.Problem[]

---@param trial pkgrun.Trial
---@param name string
---@param link pkgrun.Link
---@param root pkgrun.Bundled
---@return pkgrun.Problem?
local function unmet(trial, name, link, root)
  local held = (trial.by_name[name] or {})[1]
  if held then
    -- A plug-in can count on what the import has loaded before it, though that is a matter of order.
    local by_order = root.role == "library" and trial.imported[held] and held.facts.soname == name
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
    if not binary.needs[name] and rules.forbids(trial.rules, name) then
      table.insert(trial.problems, resolve.forbidden(binary, name))
    elseif not need then
      trial.problems[#trial.problems + 1] = unmet(trial, name, link, root)
    elseif target and libc == "glibc" and (binary.needs[name] or {}).target ~= target then
      tables.append(trial.problems, verdict.missing_versions(binary, need))
    end
    binary.needs[name] = need or { name = name, kind = "missing" }
    return target
  end)
  for _, link in ipairs(links) do
    local binary = link.binary --[[@as pkgrun.Bundled]]
    binary.link = binary.link or link
    trial.imported[binary] = trial.imported[binary] or root.role == "extension"
  end
end

---Also fills in each binary's needs.
---@param binaries pkgrun.Bundled[] all for one platform
---@param policy pkgrun.Policy?
---@param library_rules pkgrun.LibraryRules
---@return pkgrun.Problem[]
function M.inspect(binaries, policy, library_rules)
  local trial = { policy = policy, rules = library_rules, imported = {}, problems = {} }
  trial.by_place, trial.by_name = inventory.by_place(binaries), inventory.by_name(binaries)
  for _, binary in ipairs(binaries) do
    binary.link, binary.needs = nil, {}
  end
  for _, binary in ipairs(inventory.load_order(binaries)) do
    if binary.role ~= "library" or not binary.link then
      load(trial, binary)
    end
  end
  return trial.problems
end

return M
