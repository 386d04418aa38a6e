-- All that a generated step may depend on, and all that it may write, as its code shows them.
local generator = require "support.history.generator"
local kinds = require "support.history.kinds"

local M = {}

-- What the paths of the files that it writes start with.
function M.writes(step)
  if step.choices == kinds.PRODUCING then
    return { (".pkgrun/r/out/%s/"):format(step.name) }
  elseif not step.package then
    return { ("dist/%s-"):format(step.slot) }
  end
  local prefixes = { ("%s/%s_"):format(generator.stage(step), step.slot) }
  if step.choices == kinds.PACKING then
    prefixes[2] = ("dist/%s-"):format(step.package)
  end
  return prefixes
end

-- The same for the files that it reads.
local function reads(step, code)
  local prefixes = {}
  for _, name in ipairs { "src/" .. step.slot .. "/", "helper", "late", "README" } do
    if code:find(name, 1, true) then
      prefixes[#prefixes + 1] = name
    end
  end
  if step.choices == kinds.PACKING then
    prefixes[#prefixes + 1] = generator.stage(step) .. "/"
  end
  return prefixes
end

-- Its code, and the values of the options and variables that it uses.
local function definition(step, code, options)
  local parts = { code, tostring(step.has_group) }
  for _, use in ipairs { { "flavour", "CUDA" }, { "if cuda", "CUDA" }, { "version", "VERSION" }, { "MOOD", "MOOD" } } do
    if code:find(use[1], 1, true) then
      parts[#parts + 1] = tostring(options[use[2]])
    end
  end
  return table.concat(parts, "\n")
end

-- The slots of its direct needs, and of the steps whose directories it names.
local function uses(project, step, code, options)
  local slots = {}
  for _, slot in ipairs(project:needs_of(step)) do
    if options.CUDA or not project.steps[slot].condition:find "CUDA" then
      slots[#slots + 1] = slot
    end
  end
  for _, slot in ipairs { "first", "second" } do
    if code:find(slot .. "%f[. ]") then
      slots[#slots + 1] = slot
    end
  end
  return slots
end

function M.of(project, step, options)
  local code, name = generator.code(step), step.name
  if step.condition == "one for each flavour" then
    name = name .. (options.CUDA and "cuda" or "cpu")
  end
  return {
    slot = step.slot, name = name, kind = step.kind, definition = definition(step, code, options),
    reads = reads(step, code), uses = uses(project, step, code, options), writes = M.writes(step),
  }
end

return M
