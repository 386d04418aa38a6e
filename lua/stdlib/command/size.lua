-- pkgrun size: says where a wheel's bytes are, and what would make it smaller.

local check = require "pkgrun.check.check"
local failure = require "pkgrun.base.failure"
local figures_of = require "pkgrun.size.figures"
local fs = require "pkgrun.fs"
local json = require "pkgrun.json"
local native = require "pkgrun.native.file"
local path = require "pkgrun.path"
local prune = require "pkgrun.wheel.prune"
local remedies = require "pkgrun.size.remedies"
local report = require "pkgrun.size.report"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

---@param file string
---@param figures pkgrun.Figures
---@param found pkgrun.Remedy[]
---@param limit integer
---@return table
local function as_data(file, figures, found, limit)
  local operand = text.quote(text.starts(file, "-") and "./" .. file or file)
  return {
    wheel = file,
    size = figures.size,
    unpacked = figures_of.total(figures.members, "size"),
    limit = limit,
    members = tables.map(figures.members, function(member)
      local own = figures.streams[member.name]
      return own[2] and tables.merge(member, { kinds = figures_of.by_kind(own) }) or member
    end),
    kinds = figures.kinds,
    gpus = figures.gpus,
    remedies = tables.map(found, function(remedy)
      return tables.merge(remedy, { command = remedy.command:gsub("WHEEL", { WHEEL = operand }, 1) })
    end),
  }
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one wheel"
  elseif options.html and text.ends(native.realpath(options.html) or options.html, ".whl") then
    failure.usage("--html takes the page to write, such as size.html, and %s is a wheel", options.html)
  end
  local file, limit = operands[1], assert(check.size_limit { max_size = options.max_size, pypi = true })
  local gpus = options.gpus and prune.targets("--gpus", options.gpus)
  local w, entries = wheel.open(file, { lenient = true }), {}
  for _, entry in ipairs(w.archive.entries) do
    entries[entry.name] = entry
  end
  local figures = figures_of.of(w, entries, w.archive.file.size)
  local found = remedies.of(figures, { limit = limit, gpus = gpus })
  if options.html then
    fs.write(options.html, require("pkgrun.size.page").render(path.basename(file), figures, found, limit))
  end
  if options.json then
    print(json.encode(as_data(file, figures, found, limit), { indent = 2 }))
  else
    print(table.concat(report.screen(figures, found, limit), "\n"))
  end
  return 0
end

return {
  summary = "Say where a wheel's bytes are, and what would make it smaller",
  usage = "pkgrun size WHEEL [--json] [--html FILE] [OPTION]...",
  example = "pkgrun size dist/demo-1.0-cp312-cp312-linux_x86_64.whl --html size.html",
  flags = {
    { "--json", help = "print JSON, with every member" },
    { "--html", value = "FILE", help = "write a treemap too, as one page that needs no other file" },
    { "--max-size", value = "SIZE", help = "the limit to get under (PyPI's 100MiB)" },
    { "--gpus", value = "LIST", many = true, help = "estimate pruning to these GPUs" },
  },
  run = run,
}
