-- What users of the last release would lose by upgrading to this wheel.
local archive = require "pkgrun.zip.archive"
local extension = require "pkgrun.loader.extension"
local failure = require "pkgrun.base.failure"
local gpu_libraries = require "pkgrun.gpu.libraries"
local gpu_members = require "pkgrun.repair.gpu_members"
local image = require "pkgrun.elf.image"
local manifest = require "pkgrun.zip.split_manifest"
local offers = require "pkgrun.check.offer"
local path = require "pkgrun.path"
local platforms = require "pkgrun.check.platforms"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local text = require "pkgrun.base.text"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

M.FIELDS = { baseline = "string" }

---@type pkgrun.Flag[]
M.FLAGS = { { "--baseline", value = "WHEEL", help = "the last release, of which nothing may be lost" } }

---@class pkgrun.Baseline
---@field version string
---@field platforms string[]
---@field offer pkgrun.Offer
---@field system table<string, true> the libraries that it needs and does not hold
---@field gpu_libraries pkgrun.GpuLibrary[]

local FACTS = { symbols = { export_prefixes = extension.INIT_PREFIXES }, gpu = true }
local FUTURE_GPU = targets.cuda(990) -- which only PTX serves
local IF_MEANT = "; if that is meant, waive it for this release with allow (--allow)"

---@param facts table<string, pkgrun.ElfFacts>
---@return table<string, true>
local function needed_from_outside(facts)
  local needed, held = {}, {}
  for member, binary in pairs(facts) do
    tables.append(needed, binary.needed)
    tables.append(held, { path.basename(member), binary.soname })
  end
  return tables.set(tables.without(needed, held))
end

---@param file string
---@return pkgrun.Baseline
local function read(file)
  local name = wheel_name.parse(path.basename(file))
  local zips, all = tables.map(manifest.with_parts { file }, archive.open), {}
  for _, zip in ipairs(zips) do
    archive.scan(zip)
    tables.append(all, zip.entries)
  end
  local entries, facts, libraries = {}, {}, {}
  for _, entry in ipairs(all) do
    entries[entry.name] = entry
    if entry.content then
      local is_read, found = failure.try(image.read, entry.content, FACTS)
      if is_read and found and found.arch and image.is_linked(found) then
        facts[entry.name] = found
        libraries[#libraries + 1] = gpu_libraries.describe(entry.name, found, gpu_libraries.is_graft(entry.name))
      end
    end
  end
  local offer = offers.of(tables.keys(entries), facts, function(member)
    return text.clean(archive.read(entries[member]))
  end)
  for _, zip in ipairs(zips) do
    archive.close(zip)
  end
  return { version = name.version, platforms = name.tags.platform, offer = offer, system = needed_from_outside(facts),
    gpu_libraries = libraries }
end

---@param old pkgrun.Baseline
---@param what string
---@param member string
---@return pkgrun.Problem
local function gone(old, what, member)
  return { kind = "baseline", member = member, message = ("%s is gone since %s"):format(what, old.version),
    advice = "see that the build makes it and that it is added" .. IF_MEANT }
end

---A Python module of the same name is either a slow fallback, or a wrapper of compiled code that has a new name.
---@param old pkgrun.Baseline
---@param new pkgrun.Offer
---@return pkgrun.Problem[]
local function lost_extensions(old, new)
  local found, added = {}, tables.without(tables.keys(new.extensions), tables.keys(old.offer.extensions))
  for name, member in tables.sorted(old.offer.extensions) do
    -- mypyc names its shared code for a hash of the modules in it.
    if not (new.extensions[name] or name:find "__mypyc$") then
      local problem = gone(old, "the extension module " .. name, member)
      if new.modules[name] then
        problem.message = problem.message .. ", and that name is now only Python"
        problem.note = added[1] and not added[1]:find "__mypyc$" or nil
      end
      found[#found + 1] = problem
    end
  end
  return found
end

---A package that is gone stands for all that was in it. Private Python files come and go, so they get a note.
---@param old pkgrun.Baseline
---@param new pkgrun.Offer
---@return pkgrun.Problem[]
local function lost_python_modules(old, new)
  local found = {}
  local function is_lost(name)
    return old.offer.modules[name] and not new.modules[name] and not old.offer.extensions[name]
  end
  for name, member in tables.sorted(old.offer.modules) do
    if is_lost(name) and not is_lost(name:match "^(.*)%." or "") then
      local is_private = ("." .. name):gsub("%.__main__$", ""):find "%._" ~= nil
      found[#found + 1] = tables.merge(gone(old, "the module " .. name, member), { note = is_private or nil })
    end
  end
  return found
end

---@param old pkgrun.Baseline
---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
local function lost_offers(old, subject)
  local new = offers.of_wheel(subject.wheel, subject.binaries)
  local found = tables.append(lost_extensions(old, new), lost_python_modules(old, new))
  for name, member in tables.sorted(old.offer.programs) do
    local is_plain_data = name == member and subject.wheel:stat(member)
    if not (new.programs[name] or is_plain_data) then
      found[#found + 1] = gone(old, "the program " .. name, member)
    end
  end
  for name, member in tables.sorted(old.offer.entry_points) do
    if not new.entry_points[name] then
      found[#found + 1] = gone(old, "the entry point " .. name, member)
    end
  end
  return found
end

---Whether every machine that takes the earlier tag takes the later one.
---@param later pkgrun.Claim
---@param earlier pkgrun.Claim
---@return boolean
local function covers(later, earlier)
  if later.tag == earlier.tag or later.tag == "any" then
    return true
  elseif not earlier.libc then -- a plain linux tag promised nothing
    return earlier.arch ~= nil and later.arch == earlier.arch
  end
  return later.arch == earlier.arch and later.libc == earlier.libc
    and policy.parse(later.tag).minor <= policy.parse(earlier.tag).minor
end

---@param old pkgrun.Baseline
---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
local function lost_platforms(old, subject)
  local found = {}
  for _, earlier in ipairs(platforms.claims(old.platforms)) do
    if not tables.filter(subject.claims, function(later) return covers(later, earlier) end)[1] then
      found[#found + 1] = {
        kind = "baseline",
        message = ("%s was for %s, and this wheel is only for %s"):format(old.version, earlier.tag,
          table.concat(subject.wheel:tags().platform, " and ")),
        advice = "build on the same system as then, or give the baseline for this platform" .. IF_MEANT,
      }
    end
  end
  return found
end

---@param old pkgrun.Baseline
---@param graph pkgrun.LoadGraph
---@return pkgrun.Problem[]
local function new_needs(old, graph)
  local found = {}
  for _, need in ipairs(graph.decisions) do
    -- Under a tag that promises something, a missing library is an error already.
    local is_left = need.kind == "excluded" and not need.provider or need.kind == "missing" and not graph.policy
    if is_left and not old.system[need.name] and not graph.site.by_name[need.name] then
      found[#found + 1] = problems.of_need(need, "baseline",
        ("which users of %s did not have to install"):format(old.version), "graft it, or build without it" .. IF_MEANT)
    end
  end
  return found
end

---@param old pkgrun.Baseline
---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem?
local function lost_gpus(old, subject)
  local before, now = old.gpu_libraries, gpu_members.of(subject.wheel, subject.options.plain_data)
  local lost = tables.filter(gpu_libraries.gpus(before), function(gpu)
    return not gpu_libraries.serve(now, gpu)
  end)
  local names = tables.pluck(lost, "name")
  if gpu_libraries.serve(before, FUTURE_GPU) and not gpu_libraries.serve(now, FUTURE_GPU) then
    names[#names + 1] = "the later GPUs that its PTX serves"
  end
  return names[1] and {
    kind = "baseline",
    message = ("%s runs on %s, and this wheel does not"):format(old.version, table.concat(names, ", ")),
    advice = "compile for the same GPUs as then" .. IF_MEANT,
  }
end

---@param options pkgrun.CheckOptions
function M.validate(options)
  if options.baseline then
    local is_wheel, fault = failure.try(function()
      wheel_name.parse(path.basename(options.baseline))
      archive.open(options.baseline)
      manifest.with_parts { options.baseline }
    end)
    if not is_wheel then
      failure.usage("baseline: %s; give the file of the last release, which pip download fetches", fault.message)
    end
  end
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  if not subject.options.baseline then
    return {}
  end
  M.validate(subject.options)
  local old = read(subject.options.baseline)
  local found = tables.append(lost_offers(old, subject), lost_platforms(old, subject))
  for _, graph in ipairs(subject.graphs) do
    tables.append(found, new_needs(old, graph))
  end
  found[#found + 1] = lost_gpus(old, subject)
  return found
end

return M
