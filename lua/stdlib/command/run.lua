-- `pkgrun RECIPE.lua`: runs, lists or cleans a recipe's steps.
--
-- The engine is loaded late, so that `pkgrun --help` does not pay for it.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local flags = require "pkgrun.cli.flags"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"
local workers = require "pkgrun.native.workers"

local M = {
  summary = "Run the steps of a recipe that are out of date",
  usage = "pkgrun RECIPE.lua [STEP...] [-D NAME=VALUE]... [FLAG...]",
  example = "pkgrun wheel.lua -D CU13_BUILD=1 -j 4",
  own_help = true,
  flags = {
    { "-D", "--define", key = "defines", value = "NAME=VALUE", many = true, help = "set an option; true if no value" },
    { "-j", "--jobs", value = "N", help = "run N steps at once; by default 1" },
    { "-n", "--dry-run", help = "say what would run and why, and change nothing" },
    { "-B", "--force", help = "run the steps even if they are fresh" },
    { "-k", "--keep-going", help = "after a failure, run the steps that do not need it" },
    { "-C", "--directory", value = "DIR", help = "work in DIR, not in the recipe's directory" },
    { "-q", "--quiet", help = "print only warnings and failures" },
    { "-v", "--verbose", help = "also print commands and fresh steps" },
    { "--list", help = "list the steps and options" },
    { "--json", help = "print the outcome, or the list, as JSON" },
    { "--graph", help = "print the steps as a Graphviz graph" },
    { "--contents", help = "list what each wheel would hold, and from where, and do not write it" },
    { "--trace", value = "FILE", help = "write the steps' times, for Perfetto" },
    { "--clean", help = "remove what the steps made" },
    { "--cache", value = "URL", help = "take steps from a shared cache: a directory, http(s):// or s3://" },
    { "--cache-write", help = "also put the steps that run into that cache" },
    { "--state-dir", value = "DIR", help = "keep .pkgrun, with its records and logs, in DIR" },
  },
}

---Checked before the run, which may take hours.
---@param name string
---@return string # an absolute path, with a symlink resolved
local function trace_path(name)
  local existing = file.stat(name)
  if existing and existing.kind ~= "file" then
    failure.usage("--trace takes the name of a regular file, which %s is not", name)
  end
  return file.realpath(name) or path.absolute(name)
end

---@param options table
---@return pkgrun.Cache?
local function open_cache(options)
  local address = options.cache or os.getenv "PKGRUN_CACHE" or ""
  if address ~= "" then
    local store = require("pkgrun.cache.store").open(address, options.cache_write)
    return { store = store, reads = not options.force, writes = options.cache_write == true }
  elseif options.cache_write then
    failure.usage "--cache-write needs a cache: give --cache URL, or set PKGRUN_CACHE"
  end
end

---@param options table
local function check_flags(options)
  local jobs = tostring(options.jobs or 1)
  options.jobs = jobs:find "^%d+$" and math.tointeger(tonumber(jobs))
  if not options.jobs or options.jobs < 1 then
    failure.usage('-j takes a number of steps, from 1 on, not "%s"', text.printable(jobs))
  end
  local modes = tables.filter({ "list", "graph", "clean", "contents" }, function(mode)
    return options[mode]
  end)
  if #modes > 1 or options.json and (options.graph or options.clean) then
    failure.usage("--%s and --%s cannot be combined", modes[1], modes[2] or "json")
  elseif options.contents and options.dry_run then
    failure.usage "--contents and --dry-run cannot be combined: a wheel's members are known only once they are built"
  elseif options.state_dir == "" or options.directory == "" or options.trace == "" then
    failure.usage "a path after -C, --state-dir or --trace is empty; is a variable unset?"
  end
  options.trace = options.trace and trace_path(options.trace)
  terminal.verbosity = options.quiet and 0 or options.verbose and 2 or 1
end

---@param operands string[]
---@param options table
---@return pkgrun.Recipe
---@return pkgrun.Step[]? chosen the steps that were named
local function load(operands, options)
  if not text.ends(operands[1] or "", ".lua") then
    failure.usage "the first operand must be a recipe, whose name ends in .lua"
  end
  local names = table.move(operands, 2, #operands, 1, {})
  local recipe = require("pkgrun.recipe.load").load(operands[1], options)
  for _, name in ipairs(names) do
    if name:find "=" and not recipe.graph.by_name[name] then
      failure.usage("there is no step %s; to set an option, write -D %s", name, name)
    end
  end
  return recipe, #names > 0 and recipe.graph:find(names, "the command line names") or nil
end

---@param recipe pkgrun.Recipe
---@param chosen pkgrun.Step[]?
---@param options table
---@return string
local function describe(recipe, chosen, options)
  local listing = require "pkgrun.report.listing"
  if options.help then
    return listing.text(recipe) .. "\n" .. flags.help(M)
  elseif options.list then
    return listing[options.json and "json" or "text"](recipe)
  end
  return listing.graph(chosen and recipe.graph:order(chosen) or recipe.graph.steps)
end

---@param results file*
---@param printed string
local function print_results(results, printed)
  local ok, problem = results:write(printed)
  if ok then
    ok, problem = results:flush()
  end
  if not ok then
    failure.raise("cannot write to standard output: %s", problem)
  end
end

---@param recipe pkgrun.Recipe
---@param targets pkgrun.Step[]
---@param options table
---@param results file*
---@return integer status
---@return pkgrun.Run
local function run_steps(recipe, targets, options, results)
  local display = require "pkgrun.report.display"
  display.options(tables.map(recipe.options:changed(), function(option)
    return require("pkgrun.report.listing").setting(option)
  end))
  local run = require("pkgrun.run.runner").run(recipe, targets, options, display.new(recipe.state, options.jobs > 1))
  local succeeded = require("pkgrun.report.summary").summary(run, recipe.options)
  if options.json then
    print_results(results, require("pkgrun.report.export").json(run))
  end
  if options.trace then
    file.write(options.trace, require("pkgrun.report.export").trace(run))
  end
  workers.end_if_interrupted()
  return succeeded and 0 or 1, run
end

---@param options table
---@param operands string[]
---@return integer status
---@return pkgrun.Run? run if steps were run
function M.run(options, operands)
  check_flags(options)
  options.shared = not options.contents and open_cache(options) or nil
  local github = require "pkgrun.report.github"
  local describes = options.help or options.list or options.graph
  -- What the recipe and its commands print must not get into an answer that a program reads.
  local results = (describes or options.json) and require("pkgrun.native.terminal").reserve_output() or io.stdout
  workers.end_on_signal()
  local loaded, recipe, chosen = failure.try(load, operands, options)
  if not loaded then
    github.annotate("the recipe does not load", recipe.message, recipe.where)
    recipe.status = 2
    error(recipe)
  elseif describes then
    print_results(results, describe(recipe, chosen, options))
    return 0
  elseif not chosen and not options.clean and #recipe.defaults == 0 then
    failure.usage("%s returns no default step: name one, or end it with `return`; --list shows them", operands[1])
  end
  local _ <close> = context.enter { recipe_dir = recipe.directory }
  if not options.dry_run and (not options.clean or file.stat(recipe.state.dir)) then
    require("pkgrun.state.lock").take(recipe.state)
  end
  recipe.state:open(recipe.options:variant(), not options.dry_run)
  if options.clean then
    require("pkgrun.run.clean").run(recipe.state, chosen)
    return 0
  end
  if options.contents then
    options.keep_going = true -- a step that lists its wheel holds back only those that need it
  else
    options.named = chosen -- which lets a step publish
  end
  return run_steps(recipe, chosen or recipe.defaults, options, results)
end

return M
