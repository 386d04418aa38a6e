-- The ways to run pkgrun in a world, each with all that must hold afterwards.
local footprint = require "support.history.footprint"
local json = require "pkgrun.json"
local tree = require "support.history.tree"
local user = require "support.history.user"

local M = {}

local function never()
  return false
end

-- From each step's name to its entry in the report.
local function run(world, arguments)
  local steps = {}
  for _, step in ipairs(json.decode(world:pkgrun("--json " .. arguments)).steps) do
    steps[step.name] = step
  end
  return steps
end

-- From the name of each step that ran to why.
local function reasons(report)
  local ran = {}
  for name, entry in pairs(report) do
    if entry.status == "ran" or entry.status == "cached" then
      ran[name] = entry.reason
    end
  end
  return ran
end

local function without_change(world, what, action)
  local before = tree.read_exactly(world.directory)
  local result = action()
  local changed = tree.differences(before, tree.read_exactly(world.directory))[1]
  world:report(changed and ("%s changed %s"):format(what, changed))
  return result
end

function M.dry_run(world, arguments)
  return without_change(world, "-n", function()
    return run(world, "-n " .. arguments)
  end)
end

-- The steps of a run as the model sees them, in order and by slot.
function M.steps_of(world, report)
  local steps = {}
  for _, step in ipairs(world.project.steps) do
    local described = footprint.of(world.project, step, world.options)
    if report[described.name] then
      steps[#steps + 1], steps[step.slot] = described, described
    end
  end
  return steps
end

-- The RECORD files of the wheels that a run made.
local function shipped(world, report)
  local records = {}
  for _, name in ipairs(world.project.wheels) do
    if report[name] then
      records[#records + 1] = world.box:ok { "unzip", "-p", report[name].result, "*/RECORD", cwd = world.directory }
    end
  end
  return table.concat(records)
end

-- Builds from the user's files alone, where there is no checkout, and leaves none.
local function build_anew(world, files, targets)
  local executables = {}
  for name, content in pairs(files) do
    world.box:write(world.directory .. "/" .. name, content:sub(2))
    if content:find "^x" then
      executables[#executables + 1] = name
    end
  end
  if executables[1] then
    world.box:ok { "chmod", "+x", executables, cwd = world.directory }
  end
  local report, built = run(world, targets), world:disk()
  world.box:ok { "rm", "-rf", world.directory }
  return built, report
end

-- That happens at the checkout's own path, since outputs may hold it.
local function clean_build(world, files, targets)
  local aside, cache = world.box:path "aside", world.cache
  assert(os.rename(world.directory, aside))
  world.cache = nil
  local built = build_anew(world, files, targets)
  world.cache = cache
  assert(os.rename(aside, world.directory))
  return built
end

local function difference_from_clean(world, clean, disk)
  for _, name in ipairs(tree.differences(clean, disk)) do
    local producer = name:match "^%.pkgrun/r/out/first/" or name:match "^%.pkgrun/r/out/second/"
    if producer and clean[producer .. "label"] or clean[name] and name:find "^stage/" then
      return ("%s is %q, and in a clean build %q"):format(name, disk[name] or "missing", clean[name] or "missing")
    end
  end
  for _, name in ipairs(tree.names(clean, { "dist/" })) do
    if disk[name] ~= clean[name] then
      world.box:write { actual = (disk[name] or ""):sub(2), expected = clean[name]:sub(2) }
      local diff = "for w in expected actual; do unzip -p $w '*/RECORD' > $w.txt; done; diff expected.txt actual.txt"
      return ("%s is not a clean build's:\n%s"):format(name, world.box:run(diff).output)
    end
  end
end

-- A new checkout at one of a few other paths takes what it can from the cache, and adds to it.
local function check_other_checkout(world, files, targets)
  local own, cache = world.directory, world.cache
  world.directory, world.cache = world.box:path("runner-" .. #world.history % 3), nil
  local clean = build_anew(world, files, targets)
  world.cache = cache
  local built, report = build_anew(world, files, targets)
  world.directory = own
  for _, entry in pairs(report) do
    world.cached_steps = world.cached_steps + (entry.status == "cached" and 1 or 0)
  end
  local difference = difference_from_clean(world, clean, built)
  world:report(difference and "in another checkout, with the cache: " .. difference)
end

-- Products collect across variants.
local function check_products(world, clean, disk)
  for _, name in ipairs(tree.names(world.products)) do
    world:report(not disk[name] and ("%s, which another variant made, is gone"):format(name))
  end
  for _, name in ipairs(tree.names(clean, { "dist/" })) do
    world.products[name] = true
  end
end

local function check_second_run(world, steps, arguments, disk)
  local report = run(world, arguments)
  for _, step in ipairs(steps) do
    local entry = report[step.name]
    if entry.status ~= "fresh" and not step.kind.always then
      world:report(('step "%s" ran a second time: %s'):format(step.name, entry.reason))
    end
  end
  for _, name in ipairs(tree.differences(disk, world:disk())) do
    world:report(not tree.is_state(name) and "a second run changed " .. name)
  end
end

-- A checkout that has been copied is none of the copy's business.
local function check_original(world)
  local original = world.original
  local changed = original and tree.differences(original.files, tree.read_exactly(original.directory))[1]
  world:report(changed and ("%s was changed in the checkout that this one is a copy of"):format(changed))
end

-- `how` is { targets =, jobs =, is_forced = }.
function M.build(world, how)
  local arguments = ("-j%d %s"):format(how.jobs, how.targets)
  local flags = (how.is_forced and "-B " or "") .. arguments
  world:note("pkgrun %s %s", world:variant(), flags)
  local before, forecast = world:disk(), M.dry_run(world, flags)
  local report = run(world, flags)
  local steps, ran, disk = M.steps_of(world, report), reasons(report), world:disk()
  world:note("  ran: %s", table.concat(tree.names(ran), " "))
  for name, reason in pairs(ran) do
    world:report(forecast[name].status == "fresh" and ('-n called step "%s" fresh, but %s'):format(name, reason))
  end

  local start = world.user:clean_checkout(next(world.user.doubtful) and shipped(world, report) or "")
  local clean = clean_build(world, start, how.targets)
  world:report(world.user:review(disk, function(name)
    return clean[name] ~= start[name]
  end))
  world.user:saw_run_end(disk)
  world:report(difference_from_clean(world, clean, disk))
  check_products(world, clean, disk)
  world:report(world.freshness:review {
    steps = steps, ran = ran, variant = world:variant(), directory = world.directory, is_forced = how.is_forced,
    before = before, after = disk, clean = clean, user = world.user,
  })
  check_second_run(world, steps, arguments, disk)
  check_original(world)
  if world.cache then
    check_other_checkout(world, start, how.targets)
  end
end

-- With no step's name, it must leave nothing but the user's files and those in doubt.
function M.clean(world, name)
  world:note("pkgrun %s --clean %s", world:variant(), name or "")
  without_change(world, "--clean -n", function()
    world:pkgrun("--clean -n " .. (name or ""))
  end)
  world:pkgrun("--clean " .. (name or ""))
  local disk = world:disk()
  world:report(world.user:review(disk, never))
  world.user:saw_run_end(disk)
  world.products = {}
  for _, left in ipairs(tree.names(disk, user.OUTPUTS)) do
    world:report(not (name or world.user.files[left] or world.user.doubtful[left]) and "--clean left " .. left)
  end
  check_original(world)
end

return M
