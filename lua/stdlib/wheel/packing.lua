-- Writes a wheel that has a size limit or parts. All files are compressed and measured before the first gets its name.

local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local contracts = require "pkgrun.repair.contract"
local failure = require "pkgrun.base.failure"
local figures = require "pkgrun.size.figures"
local log = require "pkgrun.log"
local manifest = require "pkgrun.zip.split_manifest"
local members = require "pkgrun.wheel.members"
local native = require "pkgrun.native.file"
local partition = require "pkgrun.size.partition"
local path = require "pkgrun.path"
local rules = require "pkgrun.zip.rules"
local sbom = require "pkgrun.repair.sbom"
local split = require "pkgrun.wheel.split"
local staging = require "pkgrun.size.staging"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local workers = require "pkgrun.native.workers"
local write = require "pkgrun.wheel.write"
local writer = require "pkgrun.zip.writer"

local M = {}

---@class pkgrun.PackedWheel
---@field wheel pkgrun.Wheel
---@field file string
---@field sealed pkgrun.ZipMember[]
---@field size integer
---@field digest? string Of a part.

---@class pkgrun.PackingOptions : pkgrun.WheelWriteOptions
---@field upcoming? table<string, true> The names of the wheels in the directory that are about to be replaced too.

---@class pkgrun.Packing
---@field stage pkgrun.Stage
---@field whole pkgrun.Wheel Checked.
---@field directory string
---@field limit? integer

-- The check settles these for the whole set.
local COMMON_MEMBERS = { ".dist-info/sboms/pkgrun.cdx.json", ".dist-info/variant.json" }
local SLACK = 512 -- for what a longer name and the first entries of an SBOM add to an empty part
local MOST_NAMED = 5

local holds_lock = false

---@param member pkgrun.ZipMember
---@return integer
local function size_of(member)
  return (member.content or member.entry or { size = 0 }).size
end

---@param stage pkgrun.Stage
---@param packed pkgrun.PackedWheel
---@param options pkgrun.RemedyOptions
---@return string
local function explanation(stage, packed, options)
  local found = figures.of(packed.wheel, stage:by_name(packed.sealed), packed.size)
  return require("pkgrun.size.report").explanation(found, options, context.get().state_dir and "field" or "command")
end

---@param stage pkgrun.Stage
---@param packed pkgrun.PackedWheel
---@param limit? integer
local function refuse_excess(stage, packed, limit)
  if limit and packed.size > limit then
    failure.raise("%s would be %s (%d bytes), over the limit of %s (%d bytes). It holds, compressed:\n%s", packed.file,
      text.size(packed.size), packed.size, text.size(limit), limit, explanation(stage, packed, { limit = limit }))
  end
end

---@param stage pkgrun.Stage
---@param w pkgrun.Wheel
---@param file string
---@param all pkgrun.ZipMember[]
---@return pkgrun.PackedWheel
local function measure(stage, w, file, all)
  local sealed = stage:seal(all)
  return { wheel = w, file = file, sealed = sealed, size = stage:size(sealed) }
end

---What one wheel of the set leaves to others: its share of what the whole does, and what is in its fellows.
---@param whole pkgrun.Wheel
---@param w pkgrun.Wheel
---@return pkgrun.Contract
local function contract_of(whole, w)
  local all, contract, elsewhere = sbom.contract(whole), contracts.empty(), {}
  for _, name in ipairs(whole:elves()) do
    elsewhere[path.basename(name)] = split.directory_of(name)
  end
  for _, name in ipairs(w:elves()) do
    elsewhere[path.basename(name)] = nil
  end
  for _, name in ipairs(w:elves()) do
    local facts = partition.facts(w, name) or { needed = {} }
    for _, needed in ipairs(tables.append({ facts.interpreter }, facts.needed)) do
      for _, key in ipairs { needed, path.basename(needed) } do
        contract.system[key], contract.provided[key] = all.system[key], all.provided[key]
      end
      contract.provided[needed] = contract.provided[needed] or elsewhere[needed]
    end
  end
  for _, name in ipairs(all.plain_data) do
    local own = whole.members[name] and split.transferred(whole, whole.members[name], w).name
    if w.members[own] then
      table.insert(contract.plain_data, own)
    end
  end
  contract.waived = all.waived
  return contract
end

---A copy of one wheel of the set, with its own SBOM.
---@param packing pkgrun.Packing
---@param w pkgrun.Wheel
---@return pkgrun.Wheel
local function finished(packing, w)
  local copy, whole = split.copy(w), packing.whole
  for _, name in ipairs(COMMON_MEMBERS) do
    if whole:stat(name) then
      copy:put(name, whole:read(name), { replace = true })
    end
  end
  sbom.set_contract(copy, contract_of(whole, copy))
  return copy
end

---@param packing pkgrun.Packing
---@param w pkgrun.Wheel
---@param described pkgrun.Manifest
---@return pkgrun.PackedWheel
local function pack(packing, w, described)
  w:put(manifest.MEMBER, manifest.format(described), { replace = true })
  write.check_layout(w)
  return measure(packing.stage, w, path.join(packing.directory, w:file_name()), write.archive_members(w))
end

---@param packing pkgrun.Packing
---@param part pkgrun.Wheel
---@return pkgrun.PackedWheel
local function pack_part(packing, part)
  local installed = members.list(part, members.matching(part, { "**", "!.dist-info/**" }))
  packing.stage:compress(installed)
  local digest = content.sha256_text(table.concat(tables.map(installed, function(member)
    return ("%s %s %s\0"):format(packing.stage:entry(member).sha256, member.executable, member.name)
  end)))
  local packed = pack(packing, finished(packing, part), { part_of = packing.whole.metadata.name, digest = digest })
  packed.digest = digest
  return packed
end

---@param packing pkgrun.Packing
---@param w pkgrun.Wheel
---@param parts pkgrun.PackedWheel[]
---@return pkgrun.PackedWheel
local function pack_main(packing, w, parts)
  if not parts[1] then
    local file = path.join(packing.directory, w:file_name())
    return measure(packing.stage, packing.whole, file, write.archive_members(packing.whole))
  end
  local main = finished(packing, w)
  for _, part in ipairs(parts) do
    local pin = { name = "Requires-Dist", value = part.wheel.metadata.name .. "==" .. main.metadata.version }
    main.core = tables.append(tables.copy(main.core), { pin })
  end
  return pack(packing, main, { parts = tables.map(parts, function(part)
    return { file = path.basename(part.file), digest = part.digest }
  end) })
end

---@param packing pkgrun.Packing
---@param main pkgrun.PackedWheel
---@param groups pkgrun.SizedMember[][]
---@param room integer
local function refuse_too_large(packing, main, groups, room)
  local too_large = tables.filter(tables.append({}, table.unpack(groups)), function(member)
    return partition.cost(main.wheel, member) > room
  end)
  table.sort(too_large, figures.larger_first)
  local paragraphs = tables.map(table.move(too_large, 1, MOST_NAMED, 1, {}), function(member)
    local most = room - partition.cost(main.wheel, member) + member.compressed
    return ("no wheel of %s can hold %s, which has %s compressed, %s too many.\n%s"):format(text.size(packing.limit),
      text.printable(member.name), text.size(member.compressed), text.size(member.compressed - most),
      explanation(packing.stage, main, { limit = most, members = { member } }))
  end)
  if #too_large > MOST_NAMED then
    paragraphs[#paragraphs + 1] = ("%d more members are too large."):format(#too_large - MOST_NAMED)
  end
  if too_large[1] then
    failure.raise("%s", table.concat(paragraphs, "\n"))
  end
end

---Adds parts until what is left fits.
---@param packing pkgrun.Packing
---@param w pkgrun.Wheel
---@param main pkgrun.PackedWheel
---@param parts pkgrun.PackedWheel[]
---@return pkgrun.PackedWheel main
local function split_to_size(packing, w, main, parts)
  local empty, limit = split.new_part(w), packing.limit --[[@as integer]]
  split.follow(empty, w)
  local room = limit - pack_part(packing, empty).size - SLACK
  if room <= 0 then
    failure.raise("a wheel of %s has no room beside its metadata and licences: raise the limit", text.size(limit))
  end
  local original = main.wheel
  local groups = partition.groups(original, figures.members_of(packing.stage:by_name(main.sealed)), limit)
  refuse_too_large(packing, main, groups, room)
  for _, group in ipairs(groups) do
    for _, names in ipairs(partition.pack(original, group, room)) do
      local part = split.new_part(w)
      split.attach(w, part, names, w.splitting.is_unshared)
      parts[#parts + 1] = pack_part(packing, part)
    end
    main = pack_main(packing, w, parts)
    if main.size <= limit then
      break
    end
  end
  return main
end

---The wheels of other Pythons that count on a part as it is now.
---@param main pkgrun.PackedWheel
---@param part pkgrun.PackedWheel
---@return string[]
local function bereaved_by(main, part)
  local directory, own = path.dirname(main.file), path.basename(main.file)
  local siblings = tables.pluck(native.find(directory, path.escape(own:match "^[^-]*%-[^-]*%-") .. "*.whl"), "name")
  return tables.filter(tables.without(siblings, { own }), function(sibling)
    return tables.filter(manifest.read(path.join(directory, sibling)).parts or {}, function(listed)
      return listed.file == path.basename(part.file) and listed.digest ~= part.digest
    end)[1]
  end)
end

---A recipe's earlier wheels are its own to outdate, but a command knows nothing of those that it finds.
---@param main pkgrun.PackedWheel
---@param part pkgrun.PackedWheel
---@param upcoming table<string, true>
local function refuse_disagreement(main, part, upcoming)
  for _, sibling in ipairs(bereaved_by(main, part)) do
    local standing = trace.standing(path.join(path.dirname(main.file), sibling))
    if standing ~= "pending" and not upcoming[sibling] then
      local problem = ("%s needs other contents in %s than %s does"):format(sibling, part.file,
        path.basename(main.file))
      local advice = "If each Python has libraries of its own, split with shared = false (--unshared)"
      if standing == "made" then
        failure.raise("%s. %s", problem, advice)
      elseif not context.get().state_dir then
        failure.raise("%s. If it is out of date, remove it. %s", problem, advice)
      end
      log.warn("%s, and must be built again. %s", problem, advice)
    end
  end
end

---The steps of several Pythons take turns, so that the first compresses and writes what they share. The lock lasts
---until the step has ended.
local function wait_for_turn()
  local state_dir = context.get().state_dir
  if state_dir and context.get().send and not holds_lock then
    holds_lock = workers.lock(state_dir .. "/split.lock", true) ~= nil
  end
end

---@param stage pkgrun.Stage
---@param part pkgrun.PackedWheel
---@param limit integer
local function write_part(stage, part, limit)
  local existing = manifest.peek(part.file)
  if existing and stage:equals(existing, part.sealed) then
    trace.will_write(part.file, { role = "product", is_shared = true })
    trace.wrote(part.file)
  else
    stage:write(part.file, part.sealed, limit)
  end
end

---@param packing pkgrun.Packing
---@param original pkgrun.Wheel
---@param all pkgrun.ZipMember[]
---@return pkgrun.PackedWheel main
---@return pkgrun.PackedWheel[] parts
local function pack_set(packing, original, all)
  local w = split.copy(original)
  w.splitting = tables.merge(w.splitting, { parts = tables.copy(w.splitting.parts) })
  local left_out = tables.without(members.names(packing.whole), tables.pluck(all, "name"))
  members.remove(w, left_out)
  members.remove(packing.whole, left_out)
  packing.stage:compress(all)
  local parts = tables.map(w.splitting.parts, function(part)
    return pack_part(packing, part)
  end)
  local main = pack_main(packing, w, parts)
  if w.splitting.max_size and main.size > packing.limit then
    main = split_to_size(packing, w, main, parts)
  end
  for _, packed in ipairs(tables.append({}, parts, { main })) do
    refuse_excess(packing.stage, packed, packing.limit)
  end
  return main, parts
end

---@param w pkgrun.Wheel The main wheel.
---@param directory string
---@param options pkgrun.PackingOptions
---@param only? pkgrun.Wheel The one part to write.
---@return string[] files
local function write_set(w, directory, options, only)
  split.check_names(w, w.splitting.parts)
  for _, part in ipairs(w.splitting.parts) do
    split.follow(part, w)
  end
  local whole, files = split.whole(w, w.splitting.parts), {}
  write.run(whole, directory, options, function(file, all, settings)
    rules.check_members(file, all, size_of)
    wait_for_turn()
    local stage <close> = staging.new(settings.level)
    local limit = math.min(settings.max_size or math.maxinteger, w.splitting.max_size or math.maxinteger)
    local main, parts = pack_set({ stage = stage, whole = whole, directory = directory, limit = limit }, w, all)
    for _, part in ipairs(parts) do
      refuse_disagreement(main, part, options.upcoming or {})
    end
    for index, part in ipairs(parts) do
      if not only or only == w.splitting.parts[index] then
        write_part(stage, part, limit)
        files[#files + 1] = part.file
      end
    end
    if not only then
      stage:write(main.file, main.sealed, limit)
      files[#files + 1] = main.file
    end
  end)
  return files
end

---Whether an archive is within a limit however badly it compresses.
---@param all pkgrun.ZipMember[]
---@param limit integer
---@return boolean
local function surely_fits(all, limit)
  for _, member in ipairs(all) do
    limit = limit - size_of(member) * 1.01 - 2 * staging.overhead(member.name)
  end
  return limit > SLACK
end

---@param w pkgrun.Wheel
local function warn_of_stale_pins(w)
  local opened = w.archive and w:stat(manifest.MEMBER) and w.archive.path
  if opened and manifest.release_of(opened) ~= manifest.release_of(w:file_name()) then
    log.warn("%s comes from a split, whose main wheel still requires the parts by their old names and version; to "
      .. "change those, edit the original wheel and split it again", opened)
  end
end

---Checks a wheel together with its parts, and writes them. A part is written by itself.
---@param w pkgrun.Wheel
---@param directory string
---@param options pkgrun.PackingOptions
---@return string[] files That of `w` is the last.
function M.write(w, directory, options)
  if w.main then
    return write_set(w.main, directory, options, w)
  elseif w.splitting then
    return write_set(w, directory, options)
  end
  warn_of_stale_pins(w)
  return { write.run(w, directory, options, function(file, all, settings)
    if not settings.max_size or surely_fits(all, settings.max_size) then
      return writer.write(file, all, settings)
    end
    rules.check_members(file, all, size_of)
    local stage <close> = staging.new(settings.level)
    local packed = measure(stage, w, file, all)
    refuse_excess(stage, packed, settings.max_size)
    stage:write(file, packed.sealed, settings.max_size)
  end) }
end

return M
