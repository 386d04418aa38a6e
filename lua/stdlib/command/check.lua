-- pkgrun check: says whether finished wheels are what their names claim.
local archive = require "pkgrun.zip.archive"
local check = require "pkgrun.check.check"
local container = require "pkgrun.check.container"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local kinds = require "pkgrun.loader.kinds"
local library_flags = require "pkgrun.cli.library_flags"
local problems = require "pkgrun.loader.problems"
local pypi = require "pkgrun.check.pypi"
local split_sets = require "pkgrun.cli.split_sets"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local write = require "pkgrun.wheel.write"

---@param file string
---@param how pkgrun.CheckOptions
---@param limit integer?
---@param peers string[]
---@param sets pkgrun.SplitSets
---@return pkgrun.Problem[]
local function inspect(file, how, limit, peers, sets)
  local w, size = sets:open(file), content.of_file(file).size
  local advice = "change a wheel with pkgrun tags, edit, or unpack and pack"
  local found = tables.map(w:inconsistencies(), function(message)
    return { kind = "metadata", message = message, advice = advice }
  end)
  local is_installable, fault = failure.try(write.check_layout, w)
  if not is_installable then
    found[#found + 1] = { kind = "metadata", message = fault.message }
  end
  if limit and size > limit then
    found[#found + 1] = {
      kind = "size",
      message = ("the file has %s, over the limit of %s"):format(text.size(size), text.size(limit)),
      advice = "pkgrun size says where the bytes are and what would save some, and pkgrun split makes smaller wheels",
    }
  end
  if sets:is_part(file) then
    tables.append(found, how.pypi and pypi.inspect(w) or {})
  else
    local whole, about_parts = sets:whole(file, w)
    tables.append(found, about_parts, (check.inspect(whole, how, peers)))
    archive.close(w.archive)
  end
  tables.append(found, how.pypi and container.inspect(file) or {})
  return kinds.without_allowed(found, how.allow)
end

---@param result table<string, any> with the wheel and its errors, warnings and notes
---@return string
local function as_text(result)
  local counts, lines = {}, {}
  if #result.errors == 0 then
    counts[1] = "ok"
  end
  for _, level in ipairs { "error", "warning", "note" } do
    local found = result[level .. "s"]
    if #found > 0 then
      counts[#counts + 1] = text.count(#found, level)
      tables.append(lines, problems.lines(found, ("  %s: "):format(level)))
    end
  end
  table.insert(lines, 1, ("%s: %s"):format(text.printable(result.wheel), table.concat(counts, ", ")))
  return table.concat(lines, "\n")
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands == 0 then
    failure.usage "give a wheel to check"
  end
  local how = library_flags.rules(options) --[[@as pkgrun.CheckOptions]]
  for field in pairs(check.FIELDS) do
    if how[field] == nil then
      how[field] = options[field]
    end
  end
  check.validate(how)
  local limit, results, status = check.size_limit(how), {}, 0
  local sets = split_sets.among(operands, options.with)
  local peers = tables.unique(tables.append({}, operands, sets:part_files()))
  for index, file in ipairs(operands) do
    local opened, found = failure.try(inspect, file, how, limit, peers, sets)
    found = opened and found or { { kind = "file", message = found.message } }
    local errors, warnings, notes = problems.by_severity(found)
    results[index] = { wheel = file, ok = #errors == 0, errors = errors, warnings = warnings, notes = notes }
    status = #errors > 0 and 1 or status
    if not options.json then
      print(as_text(results[index]))
    end
  end
  if options.json then
    print(json.encode({ wheels = results }, { indent = 2 }))
  end
  return status
end

return {
  summary = "Check that wheels are whole, load as installed, and deserve their tags",
  usage = "pkgrun check [FLAGS] WHEEL...",
  example = "pkgrun check --pypi --exclude 'libcuda.so*' wheelhouse/*.whl",
  flags = tables.append({}, library_flags.RULES, check.FLAGS, { { "--json", help = "print JSON" } }),
  run = run,
}
