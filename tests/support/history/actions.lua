-- What a user does between builds.
local checks = require "support.history.checks"
local generator = require "support.history.generator"
local random = require "support.history.random"
local tree = require "support.history.tree"
local user = require "support.history.user"

local M = {}

-- The endings of the names that steps write, and one that none does.
local ENDINGS = { "mark", "cuda", "cpu", "v1", "v2", "1.py", "2.py", "mine" }

local function write_new(world, name, format)
  local text = (format or "text %d\n"):format(world.project:unique())
  world:note("write %s", name)
  world:write(name, text)
end

local function source_name(step, number)
  return ("src/%s/%s_%d.py"):format(step.slot, step.slot, number)
end

local function pick_source(world)
  return random.pick(tree.names(world.user.files, { "src/" }))
end

local function pick_output(world)
  return random.pick(tree.names(world:disk(), user.OUTPUTS))
end

local function edit_source(world)
  write_new(world, source_name(random.pick(world.project:steps_that_mention "$SOURCES"), random.up_to(3)))
end

local function edit_source_keeping_size_and_time(world)
  local name = pick_source(world)
  if name then
    world:shell(("f=%s; cp -p $f ../old; tr a-z b-za < ../old > $f; touch -r ../old $f"):format(name))
    world:claim(name)
  end
end

local function touch_source(world)
  local name, command = pick_source(world), random.pick { "touch", "chmod +x", "chmod -x" }
  if name then
    world:shell(command .. " " .. name)
    world:claim(name)
  end
end

local function delete_source(world)
  local name = pick_source(world)
  if name then
    world:delete(name)
  end
end

local MODULES = {
  { "helper.lua", "return { value = %d }" },
  { "late.lua", "return function() return %d end" },
  { "helper.lua", "local M = { value = %d } package.loaded[...] = M return M" },
}

local function edit_module(world)
  write_new(world, table.unpack(random.pick(MODULES)))
end

local function switch_flavour(world)
  world.options.CUDA = not world.options.CUDA
end

local function switch_version(world)
  world.options.VERSION = world.options.VERSION == "1" and "2" or "1"
end

local function switch_unused_option(world)
  world.options.UNUSED = not world.options.UNUSED
end

local function set_variable(world)
  world.options.MOOD = random.pick { "calm", "wild", false }
  world:note("export MOOD=%s", world.options.MOOD or "")
end

local function reformat_recipe(world)
  world:note "reformat r.lua"
  world.project.margin = world.project.margin + 1
  world:save_recipe()
end

local function rewrite_step(world)
  local step = random.pick(world.project.steps)
  local old = ("%s, condition: %s"):format(step.kind.title, step.condition)
  world.project:rewrite(step)
  world.products = {} -- a wheel that gets another name replaces the old one
  world:note('rewrite step "%s", which was: %s', step.name, old)
  world:save_recipe()
end

local function rename_step(world)
  local step = random.pick(world.project:staging_steps())
  local old = step.name
  step.name = ("%s_%d"):format(step.slot, world.project:unique())
  world:note('rename step "%s" to "%s"', old, step.name)
  world:save_recipe()
end

local function remove_or_restore_step(world)
  local step = random.pick(world.project:staging_steps())
  step.is_left_out = not step.is_left_out
  world:note('%s step "%s": %s', step.is_left_out and "remove" or "restore", step.name, step.kind.title)
  world.freshness:forget(step.slot)
  world:save_recipe()
end

-- Often where a step will write, or would under other options.
local function put_file_in_stage(world)
  local step = random.pick(world.project:staging_steps())
  write_new(world, ("%s/%s_%s"):format(generator.directory(step), step.slot, random.pick(ENDINGS)))
end

local function put_file_in_inbox(world)
  local slot = random.pick(world.project:steps_that_mention "inbox/").slot
  write_new(world, ("inbox/%s/%s_letter%d"):format(slot, slot, world.project:unique()))
end

local function edit_output(world)
  local name = pick_output(world)
  if name then
    write_new(world, name)
  end
end

local function delete_output(world)
  local name, directory = pick_output(world), random.pick { "stage/", "dist/" }
  world:delete(random.chance(0.7) and name or directory)
end

local function damage_state(world)
  local step = random.pick(world.project.steps)
  local line = random.pick { "truncate -c -s 99 .pkgrun/r/records/%s@*", "rm -rf .pkgrun/r/out/%s" }
  if not step.kind.moves then -- its directory may hold the user's files
    world:shell(line:format(step.name))
    world.freshness:forget(step.slot)
  end
end

local function delete_state(world)
  world:shell "rm -rf .pkgrun"
  world.user:deleted_state(world:disk())
  world.freshness:forget()
end

local function clean(world)
  checks.clean(world)
  world.freshness:forget()
end

local function clean_one_step(world)
  local step = random.pick(world.project.steps)
  if not step.is_left_out and step.condition == "none" then
    checks.clean(world, step.name)
    world.freshness:forget(step.slot)
  end
end

local function relocate(world, command)
  local name = "checkout" .. world.project:unique()
  world:note("%s . ../%s; cd ../%s", command, name, name)
  world.box:ok(("%s %s %s"):format(command, world.directory:match "[^/]+$", name))
  world.directory = world.box:path(name)
end

local function move_checkout(world)
  relocate(world, "mv")
end

local function copy_checkout(world)
  world.original = { directory = world.directory, files = tree.read_exactly(world.directory) }
  relocate(world, random.pick { "cp -a", "cp -r" })
  if world.user.is_after_kill then
    world.user:doubt(tree.names(world:disk()))
  end
end

local WEIGHTS = {
  { edit_source, 8 }, { edit_source_keeping_size_and_time, 2 }, { touch_source, 4 }, { delete_source, 8 },
  { edit_module, 2 }, { set_variable, 2 },
  { switch_flavour, 16 }, { switch_version, 8 }, { switch_unused_option, 2 },
  { reformat_recipe, 2 }, { rewrite_step, 6 }, { rename_step, 2 }, { remove_or_restore_step, 2 },
  { put_file_in_stage, 4 }, { put_file_in_inbox, 4 }, { edit_output, 4 }, { delete_output, 4 },
  { damage_state, 2 }, { delete_state, 1 }, { clean, 4 }, { clean_one_step, 2 },
  { move_checkout, 2 }, { copy_checkout, 2 },
}

-- A list to pick actions from. Each user has only some of the habits, so that rare ones meet each other.
function M.habits()
  local habits = { edit_source }
  for _, weighted in ipairs(WEIGHTS) do
    if random.chance(0.6) then
      for _ = 1, weighted[2] do
        habits[#habits + 1] = weighted[1]
      end
    end
  end
  return habits
end

-- Writes the project, at times with files of the user's where steps will write.
function M.start(world)
  world:save_recipe()
  world:write("README", "")
  for _, module in ipairs { MODULES[1], MODULES[2] } do
    world:write(module[1], module[2]:format(0))
  end
  for _, step in ipairs(world.project:steps_that_mention "$SOURCES") do
    for number = 1, 2 do
      world:write(source_name(step, number), ("text %d\n"):format(world.project:unique()))
    end
  end
  for _ = 1, random.pick { 0, 0, 1, 3 } do
    put_file_in_stage(world)
  end
end

return M
