-- What would make a wheel, or some of its members, smaller, and by how much.
local coverage = require "pkgrun.gpu.coverage"
local dedupe = require "pkgrun.repair.dedupe"
local figures_of = require "pkgrun.size.figures"
local gpu_members = require "pkgrun.repair.gpu_members"
local image = require "pkgrun.elf.image"
local inventory = require "pkgrun.loader.inventory"
local libraries = require "pkgrun.gpu.libraries"
local partition = require "pkgrun.size.partition"
local prune = require "pkgrun.gpu.prune"
local recompression = require "pkgrun.size.recompression"
local staging = require "pkgrun.size.staging"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Remedy
---@field name "strip"|"dedupe"|"prune"|"level"|"split"
---@field saves integer compressed bytes; for a split, those that leave the wheel
---@field estimated boolean
---@field command string with WHEEL for the wheel
---@field field string the same, in `rule.wheel`
---@field suffices boolean whether it alone brings what is too large under the limit
---@field wheels? integer how many a split makes
---@field too_large? string[] the members that no part of a split can hold

---@class pkgrun.RemedyOptions
---@field limit integer
---@field gpus? pkgrun.Gpu[] to keep
---@field members? pkgrun.SizedMember[] only these matter, and each has the limit to itself

---@class pkgrun.Patient
---@field figures pkgrun.Figures
---@field members pkgrun.SizedMember[]
---@field excess integer
---@field options pkgrun.RemedyOptions

local LIBRARIES = "**/lib*.so*"
local ZEROS_RATIO = 0.001
local NOISE_SHARE = 0.005 -- what samples may seem to gain where there is nothing to gain
local HIGHER_LEVEL = 10 -- it saves nearly all that 12 does, in little more than half the time

---An edit keeps the other deflate blocks of a member as they are.
---@param patient pkgrun.Patient
---@param removed table<pkgrun.Stream, number> the share of each that goes
---@return number
local function saving(patient, removed)
  local saved = 0
  for _, member in ipairs(patient.members) do
    for _, stream in ipairs(patient.figures.streams[member.name]) do
      saved = saved + stream.compressed * (removed[stream] or 0)
    end
  end
  return saved
end

---@param patient pkgrun.Patient
---@return table
local function strip(patient)
  local w, removed = patient.figures.wheel, {}
  for _, member in ipairs(patient.members) do
    for _, stream in ipairs(patient.figures.streams[member.name]) do
      if (stream.kind == "symbols" or stream.kind == "debug") and not w.members[member.name].frozen then
        local facts = assert(w:elf(member.name, { gpu = true }))
        removed[stream] = facts.arch and image.is_linked(facts) and 1 or nil
      end
    end
  end
  return { saves = saving(patient, removed), command = "pkgrun edit WHEEL --strip", field = "strip = true" }
end

---@param patient pkgrun.Patient
---@return table
local function without_copies(patient)
  local w, saves = patient.figures.wheel, 0
  local copies = dedupe.choose(w, (inventory.read(w)), true)
  for _, member in ipairs(patient.members) do
    if copies[member.name] then
      saves = saves + member.compressed + staging.overhead(member.name)
    end
  end
  return { saves = saves, command = "pkgrun repair WHEEL --dedupe", field = "repair = { dedupe = true }" }
end

---@param figures pkgrun.Figures
---@param own pkgrun.GpuLibrary[]
---@param gpus pkgrun.Gpu[]
---@return table<pkgrun.Stream, number> shares
---@return number compressed
local function pruned(figures, own, gpus)
  local shares, compressed = {}, 0
  for _, library in ipairs(own) do
    local kept, dropped = prune.kept_entries(library.code, gpus), {}
    for _, container in ipairs(library.code.containers) do
      for _, entry in ipairs(container.entries) do
        if not kept[entry] then
          dropped[entry.name] = (dropped[entry.name] or 0) + entry.size
        end
      end
    end
    for _, stream in ipairs(figures.streams[library.name]) do
      if stream.is_gpu and dropped[stream.kind] then
        shares[stream] = dropped[stream.kind] / stream.size * (1 - ZEROS_RATIO * stream.size / stream.compressed)
        compressed = compressed + shares[stream] * stream.compressed
      end
    end
  end
  return shares, compressed
end

---@param gpu pkgrun.Gpu
---@return string
local function spelling(gpu)
  return ("%d.%d%s"):format(gpu.sm // 10, gpu.sm % 10, gpu.wants_ptx and "+PTX" or "")
end

---Gives up the oldest GPUs: as few as bring it under the limit, or else one. PTX stays, for GPUs yet to come.
---@param patient pkgrun.Patient
---@param own pkgrun.GpuLibrary[]
---@param all pkgrun.Gpu[]
---@return pkgrun.Gpu[]
local function suggested_gpus(patient, own, all)
  local function from(first)
    local gpus = table.move(all, first, #all, 1, {})
    gpus[#gpus] = tables.merge(targets.cuda(gpus[#gpus].sm), { wants_ptx = true })
    return gpus
  end
  local function suffices(first)
    return select(2, pruned(patient.figures, own, from(first))) > patient.excess
  end
  local first = math.min(2, #all)
  if suffices(#all) then
    while not suffices(first) do
      first = first + 1
    end
  end
  return from(first)
end

---@param patient pkgrun.Patient
---@return table
local function fewer_gpus(patient)
  local w, concerned = patient.figures.wheel, tables.set(tables.pluck(patient.members, "name"))
  local own = tables.filter(gpu_members.of(w), function(library)
    return library.code and not library.is_graft and not w.members[library.name].frozen and concerned[library.name]
  end)
  local all = tables.filter(coverage.compiled_for(tables.pluck(libraries.active(own), "code")), function(gpu)
    return gpu.platform == "cuda"
  end)
  if not all[1] then
    return { saves = 0 }
  end
  local gpus = patient.options.gpus or suggested_gpus(patient, own, all)
  local list = table.concat(tables.map(gpus, spelling), ",")
  return {
    saves = saving(patient, (pruned(patient.figures, own, gpus))),
    command = "pkgrun prune WHEEL --gpus " .. list,
    field = ('prune = { gpus = "%s" }'):format(list),
  }
end

---@param patient pkgrun.Patient
---@return table
local function higher_level(patient)
  local entries = tables.map(patient.members, function(member)
    return patient.figures.entries[member.name]
  end)
  local saves = recompression.saving(entries, HIGHER_LEVEL)
  if saves < figures_of.total(patient.members, "compressed") * NOISE_SHARE then
    return { saves = 0 }
  end
  return {
    saves = saves,
    command = "pkgrun edit WHEEL -z " .. HIGHER_LEVEL,
    field = "level = " .. HIGHER_LEVEL,
  }
end

---A wheel that fits can still keep its libraries apart, for all Pythons to share.
---@param patient pkgrun.Patient
---@return table
local function libraries_apart(patient)
  local w = patient.figures.wheel
  local matching = tables.set(w:files(LIBRARIES))
  local leaving = tables.filter(patient.members, function(member)
    return matching[member.name] and partition.is_movable(w, member.name)
  end)
  return {
    saves = figures_of.total(leaving, "compressed"),
    wheels = 2,
    command = "pkgrun split WHEEL --part " .. text.quote(LIBRARIES),
    field = ('split = { "%s" }'):format(LIBRARIES),
  }
end

---@param limit integer
---@return string # as `max_size` takes it
local function size_spelling(limit)
  for _, unit in ipairs { { "MB", 1000000 }, { "MiB", 1 << 20 }, { "kB", 1000 } } do
    if limit % unit[2] == 0 then
      return limit // unit[2] .. unit[1]
    end
  end
  return tostring(limit)
end

---@param patient pkgrun.Patient
---@return table
local function split(patient)
  if patient.excess <= 0 then
    return libraries_apart(patient)
  end
  local w, limit = patient.figures.wheel, patient.options.limit
  local remedy = { saves = 0, wheels = 1, too_large = {} }
  for _, group in ipairs(partition.groups(w, patient.members, limit)) do
    if remedy.saves < patient.excess then
      remedy.wheels = remedy.wheels + #partition.pack(w, group, limit)
      for _, member in ipairs(group) do
        remedy.saves = remedy.saves + member.compressed + staging.overhead(member.name)
        if partition.cost(w, member) > limit then
          table.insert(remedy.too_large, member.name)
        end
      end
    end
  end
  remedy.command = "pkgrun split WHEEL --max-size " .. size_spelling(limit)
  remedy.field = ('split = { max_size = "%s" }'):format(size_spelling(limit))
  return remedy
end

local REMEDIES = {
  { name = "strip", find = strip },
  { name = "dedupe", find = without_copies, is_for_wheels = true },
  { name = "prune", find = fewer_gpus },
  { name = "level", find = higher_level },
  { name = "split", find = split, is_for_wheels = true },
}

M.NAMES = tables.pluck(REMEDIES, "name")

---Those that would save anything, each by itself.
---@param figures pkgrun.Figures
---@param options pkgrun.RemedyOptions
---@return pkgrun.Remedy[]
function M.of(figures, options)
  local patient = { figures = figures, options = options, members = options.members or figures.members }
  patient.excess = (options.members and figures_of.total(options.members, "compressed") or figures.size) - options.limit
  local found = {}
  for _, kind in ipairs(REMEDIES) do
    local remedy = not (options.members and kind.is_for_wheels) and kind.find(patient)
    if remedy and remedy.saves >= 1 then
      remedy.name, remedy.saves, remedy.estimated = kind.name, math.floor(remedy.saves), true
      remedy.suffices = remedy.saves >= patient.excess and not (remedy.too_large or {})[1]
      remedy.command = remedy.command .. " -w DIR"
      found[#found + 1] = remedy
    end
  end
  return found
end

return M
