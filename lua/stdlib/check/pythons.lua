-- Whether the Pythons that a wheel's tags admit can import its extension modules.
local extension = require "pkgrun.loader.extension"
local inventory = require "pkgrun.loader.inventory"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"

local M = {}

---@param built string? the ABI of one build of a module; nil if its name does not say
---@param python string
---@param abi string
---@return boolean
local function serves(built, python, abi)
  if not built or built == abi then
    return true
  elseif built == "abi3t" then
    return abi == "abi3" or abi == "none" or abi:find "^cp" ~= nil
  elseif built == "abi3" then
    return abi == "none" or abi:find "^cp%d+[dm]*$" ~= nil
  end
  return abi == "none" and built:match "^cp%d+" == python
end

---@param builds pkgrun.Binary[] of one module
---@param python string
---@param abi string
---@return boolean
local function importable(builds, python, abi)
  for _, build in ipairs(builds) do
    if serves(extension.abi(build.label, build.source), python, abi) then
      return true
    end
  end
  -- No tag lists several ABIs well, so wheels with a build for each say "py3-none" and bound requires-python.
  return #builds > 1 and abi == "none" and python:find "^py" ~= nil
end

---@param tags { python: string[], abi: string[] }
---@param builds pkgrun.Binary[]
---@return string? tag the first that cannot import the module
local function excluded_tag(tags, builds)
  for _, python in ipairs(tags.python) do
    for _, abi in ipairs(tags.abi) do
      if not importable(builds, python, abi) then
        return python .. "-" .. abi
      end
    end
  end
  return nil
end

---The oldest Python 3 that would install the wheel under one tag.
---@param w pkgrun.Wheel
---@param python string
---@return integer minor
local function oldest_admitted(w, python)
  local tagged = tonumber(python:match "^%l+3(%d+)$") or 0
  local required = tonumber((w.metadata.requires_python or ""):match "[>~=]=%s*3%.(%d+)") or 0
  return math.max(tagged, required) --[[@as integer]]
end

---@param w pkgrun.Wheel
---@param builds pkgrun.Binary[]
---@return pkgrun.Problem?
local function too_new_a_suffix(w, builds)
  local first = math.min(table.unpack(tables.map(tables.pluck(builds, "label"), extension.first_python)))
  for _, python in ipairs(w:tags().python) do
    local oldest = oldest_admitted(w, python)
    if oldest < first then
      local retag = ("tag the wheel cp3%d"):format(first)
      local is_abi3 = extension.abi(builds[1].label) == "abi3"
      return problems.of(builds[1], {
        kind = "python",
        warning = oldest == 0 or nil, -- "py3" names no Python at all
        message = ("has a suffix that Python looks for only from 3.%d on, but the wheel is tagged %s"):format(first,
          python),
        advice = is_abi3 and "rename it to end in .abi3.so, or " .. retag or retag,
      })
    end
  end
  return nil
end

---A cross build often gets the suffix of the Python that ran it, which the target's Python never looks for.
---@param builds pkgrun.Binary[]
---@return pkgrun.Problem?
local function misnamed(builds)
  local named, expected
  for _, build in ipairs(builds) do
    named = build.label:match "%.cpython%-%w+%-([%w_]+)%-linux%-%w+%.so$"
      or build.label:match "%.abi3t?%-([%w_]+)%-linux%-%w+%.so$"
    expected = (process.TRIPLETS[build.facts.arch] or ""):match "^[^-]+"
    if not named or not expected or named == expected or named == build.facts.arch then
      return nil
    end
  end
  return problems.of(builds[#builds], {
    kind = "python",
    message = ("is built for %s, so the Pythons that can load it do not look for that name"):format(expected),
    advice = ('rename it, with "%s" in place of "%s"'):format(expected, named),
  })
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found, tags = {}, subject.wheel:tags()
  local extensions = tables.filter(subject.binaries, function(binary)
    return binary.role == "extension"
  end)
  for _, builds in ipairs(tables.group(extensions, inventory.module_of)) do
    local tag = excluded_tag(tags, builds)
    if tag then
      local built = extension.abi(builds[1].label, builds[1].source)
      found[#found + 1] = problems.of(builds[1], {
        kind = "python",
        message = ("is built for %s, but the wheel is tagged %s"):format(built, tag),
        advice = "build the module for the wheel's Python, or tag the wheel for the module's",
      })
    end
    found[#found + 1] = too_new_a_suffix(subject.wheel, builds)
    found[#found + 1] = misnamed(builds)
  end
  return found
end

return M
