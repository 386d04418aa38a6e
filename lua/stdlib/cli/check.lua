-- pkgrun check: says whether finished wheels are what their names claim.
local archive = require "pkgrun.zip.archive"
local check = require "pkgrun.check.check"
local container = require "pkgrun.check.container"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local library_flags = require "pkgrun.cli.library_flags"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"
local write = require "pkgrun.wheel.write"

---@param file string
---@param how pkgrun.CheckOptions
---@param limit integer?
---@return pkgrun.Problem[]
local function inspect(file, how, limit)
  local w, size = wheel.open(file, { lenient = true }), content.of_file(file).size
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
      advice = "strip it, exclude large libraries (pkgrun show gives their sizes), or raise --max-size",
    }
  end
  tables.append(found, check.inspect(w, how), how.pypi and container.inspect(file))
  archive.close(w.archive)
  return found
end

---@param result { wheel: string, errors: pkgrun.Problem[], warnings: pkgrun.Problem[] }
---@return string
local function as_text(result)
  local outcome = #result.errors > 0 and text.count(#result.errors, "error") or "ok"
  local warnings = #result.warnings > 0 and ", " .. text.count(#result.warnings, "warning") or ""
  local lines = { ("%s: %s%s"):format(text.printable(result.wheel), outcome, warnings) }
  tables.append(lines, problems.lines(result.errors, "  error: "), problems.lines(result.warnings, "  warning: "))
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
  how.strict, how.pypi, how.max_size = options.strict, options.pypi, options.max_size
  local limit, results, status = check.size_limit(how), {}, 0
  for index, file in ipairs(operands) do
    local opened, found = failure.try(inspect, file, how, limit)
    local errors, warnings = problems.by_severity(opened and found or { { kind = "file", message = found.message } })
    results[index] = { wheel = file, ok = #errors == 0, errors = errors, warnings = warnings }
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
  flags = tables.append({}, library_flags.RULES, {
    { "--strict", help = "make warnings errors" },
    { "--pypi", help = "add the rules of PyPI" },
    { "--max-size", value = "SIZE", help = "such as 90MB (100MiB with --pypi)" },
    { "--json", help = "print JSON" },
  }),
  run = run,
}
