-- Whether every binary loads from the installed wheel, with only the platform's and the declared libraries beside it.
local compliance = require "pkgrun.platform.compliance"
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local resolve = require "pkgrun.repair.resolve"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Trial
---@field policy? pkgrun.Policy absent under a tag that promises nothing
---@field rules pkgrun.LibraryRules
---@field by_place table<string, pkgrun.Bundled>
---@field by_name table<string, pkgrun.Bundled[]>
---@field impostors table<string, string> by place, the members that are named like libraries and are not ELF
---@field imported table<string, { library: pkgrun.Bundled, root: pkgrun.Bundled }> each name's first meaning
---@field importers table<pkgrun.Binary, pkgrun.Bundled[]> the extension modules that load each binary
---@field unmet { name: string, link: pkgrun.Link, root: pkgrun.Bundled }[]
---@field problems pkgrun.Problem[]

local AFTER_THE_LAST_MEMBER = "repair the wheel after the last member is added or moved"

---@param trial pkgrun.Trial
---@param root pkgrun.Bundled
---@return pkgrun.LibcName
local function libc_for(trial, root)
  return trial.policy and trial.policy.libc or root.libc or "glibc"
end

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
      warning = (by_order or layout.reaches_by_convention(link.binary, held.origin) or not trial.policy) or nil,
      message = ("needs %s, but no rpath leads to %s under that name"):format(name, held.label),
      advice = AFTER_THE_LAST_MEMBER .. ", or add the rpath",
    }, link)
  end
  return trial.policy and problems.of(link.binary --[[@as pkgrun.Bundled]], {
    kind = "missing",
    library = name,
    message = ("needs %s, which is neither in the wheel nor a part of %s"):format(name, trial.policy.name),
    advice = rules.near_miss(trial.rules, name)
      or AFTER_THE_LAST_MEMBER .. ", or declare the library with exclude (--exclude)",
  }, link)
end

---The loader gives up at the first file of the right name that is not ELF, such as a linker script.
---@param trial pkgrun.Trial
---@param name string
---@param link pkgrun.Link
---@param libc pkgrun.LibcName
---@return pkgrun.Problem?
local function impostor(trial, name, link, libc)
  for _, place in ipairs(next(trial.impostors) and layout.candidates(name, link, libc) or {}) do
    if trial.by_place[place] then
      return nil
    elseif trial.impostors[place] then
      return problems.of(link.binary --[[@as pkgrun.Bundled]], {
        kind = "not-elf",
        library = name,
        message = ("needs %s, but its rpath leads to %s, which is not a library"):format(name, trial.impostors[place]),
        advice = "leave that member out: it may be a linker script, or what is left of a symlink",
      }, link)
    end
  end
  return nil
end

---All modules share the interpreter's process, where a name means the library that was first loaded under it.
---@param trial pkgrun.Trial
---@param need pkgrun.Need
---@param link pkgrun.Link
---@param root pkgrun.Bundled
---@return pkgrun.Problem?
local function clash(trial, need, link, root)
  local library = need.target --[[@as pkgrun.Bundled]]
  local first = trial.imported[need.name] or { library = library, root = root }
  trial.imported[need.name] = first
  if not inventory.differ(first.library, library) or inventory.module_of(first.root) == inventory.module_of(root) then
    return nil
  end
  return problems.of(link.binary --[[@as pkgrun.Bundled]], {
    kind = "clash",
    library = need.name,
    warning = true,
    message = ("needs %s, but gets %s if %s is imported first"):format(library.label, first.library.label,
      first.root.label),
    advice = "give the two libraries different file names and sonames",
  }, link)
end

---Without an rpath, a library from another wheel is found only if that wheel's package has loaded it.
---@param need pkgrun.Need
---@param link pkgrun.Link
---@param libc pkgrun.LibcName
---@return pkgrun.Problem?
local function out_of_reach(need, link, libc)
  local is_reached = layout.find({ [layout.place(need.directory .. "/" .. need.name)] = true }, need.name, link, libc)
  return not is_reached and problems.of(link.binary --[[@as pkgrun.Bundled]], {
    kind = "unreachable",
    library = need.name,
    warning = true,
    message = ("needs %s, but no rpath leads to %s"):format(need.name, need.directory),
    advice = AFTER_THE_LAST_MEMBER .. ", or add the rpath",
  }, link) or nil
end

---@param trial pkgrun.Trial
---@param program pkgrun.Bundled
---@return pkgrun.Problem?
local function foreign_interpreter(trial, program)
  local interpreter = program.facts.interpreter
  local is_standard = interpreter and policy.is_loader(interpreter:match "^/lib%d*/([^/]+)$" or "")
  if not interpreter or not trial.policy or is_standard or rules.matches(trial.rules.exclude, interpreter) then
    return nil
  end
  return problems.of(program, {
    kind = "interpreter",
    message = ("is started by %s, which is not a part of %s"):format(interpreter, trial.policy.name),
    advice = "give it the platform's loader, by a patch with interpreter (pkgrun elf --set-interpreter)",
  })
end

---What is wrong with the way in which a need is met.
---@param trial pkgrun.Trial
---@param need pkgrun.Need
---@param link pkgrun.Link
---@param root pkgrun.Bundled
local function judge(trial, need, link, root)
  local binary, found = link.binary --[[@as pkgrun.Bundled]], trial.problems
  local libc = libc_for(trial, root)
  if need.target and libc == "glibc" and (binary.needs[need.name] or {}).target ~= need.target then
    tables.append(found, compliance.missing_versions(binary, need))
  end
  found[#found + 1] = need.target and root.role == "extension" and clash(trial, need, link, root) or nil
  found[#found + 1] = need.kind == "provided" and not binary.frozen and out_of_reach(need, link, libc) or nil
end

---Loads a member in a process of its own.
---@param trial pkgrun.Trial
---@param root pkgrun.Bundled
local function load(trial, root)
  local libc = libc_for(trial, root)
  local links = process.load(root, function(name, link, loaded)
    local binary = link.binary --[[@as pkgrun.Bundled]]
    local target = loaded --[[@as pkgrun.Bundled?]] or layout.find(trial.by_place, name, link, libc)
    local need = target and { name = name, kind = "member", target = target }
      or resolve.declared(trial.policy, trial.rules, name)
    local blocked = not loaded and impostor(trial, name, link, libc)
    binary.link = binary.link or link
    if rules.forbids(trial.rules, name) then
      trial.problems[#trial.problems + 1] = not binary.needs[name] and resolve.forbidden(binary, name) or nil
    elseif blocked then
      table.insert(trial.problems, blocked)
    elseif need then
      judge(trial, need, link, root)
    else
      table.insert(trial.unmet, { name = name, link = link, root = root })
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

---@param w pkgrun.Wheel
---@return table<string, string>
local function impostors_in(w)
  local found, elves = {}, tables.set(w:elves())
  for _, name in ipairs(w:files()) do
    if not elves[name] and name:find(".so", 1, true) then
      found[layout.place(name)] = name
    end
  end
  return found
end

---Also fills in each binary's needs.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Bundled[] all for one platform
---@param target pkgrun.Policy?
---@param library_rules pkgrun.LibraryRules
---@return pkgrun.Problem[]
function M.inspect(w, binaries, target, library_rules)
  local trial = { policy = target, rules = library_rules, importers = {}, imported = {}, unmet = {}, problems = {} }
  trial.by_place, trial.by_name = inventory.by_place(binaries), inventory.by_name(binaries)
  trial.impostors = impostors_in(w)
  for _, binary in ipairs(binaries) do
    binary.link, binary.needs = nil, {}
  end
  for _, binary in ipairs(inventory.load_order(binaries)) do
    if binary.role ~= "library" or not binary.link then
      load(trial, binary)
    end
    trial.problems[#trial.problems + 1] = binary.role == "executable" and foreign_interpreter(trial, binary) or nil
  end
  for _, need in ipairs(trial.unmet) do
    trial.problems[#trial.problems + 1] = unmet(trial, need.name, need.link, need.root)
  end
  return trial.problems
end

return M
