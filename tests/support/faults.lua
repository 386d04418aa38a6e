-- Runs a command many times from the same files, with a fault at another point each time, and judges what is left.
local file = require "pkgrun.native.file"
local lfs = require "lfs"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local M = {}

-- How many points of each run are tried: evenly spread, or all if there are fewer.
local POINTS = tonumber(os.getenv "FAULT_POINTS" or "") or sandbox.sanitized and 2 or 6
local LONG_AGO = 1e9
local LOCK = ".pkgrun/r/lock"
local SIGNALLED = { kill = 128 + 9, pipe = 128 + 13 }

function M.compile_shim(box)
  return box:shim("shim", box:read(sandbox.root .. "/tests/support/fault_shim.c"))
end

local function snapshot(box, directory, files)
  files = files or {}
  for name in lfs.dir(box:path(directory or ".")) do
    local relative = directory and directory .. "/" .. name or name
    if lfs.symlinkattributes(box:path(relative), "mode") ~= "directory" then
      files[relative] = box:read(relative)
    elseif name ~= "." and name ~= ".." then
      snapshot(box, relative, files)
    end
  end
  return files
end

local function restore(box, files)
  file.remove(box.dir)
  file.remove(box.outer .. "/trash")
  file.mkdir(box:path "tmp")
  box:write(files)
  for name in pairs(files) do
    lfs.touch(box:path(name), LONG_AGO, LONG_AGO)
  end
end

local function is_leftover(name)
  return name:find "%.pkgrun%-[^/]*%.tmp$" or name:find "^%.pkgrun/[^/]+/tmp/"
end

-- The first file that is not as in any of the versions. A recipe's records differ from run to run.
local function stray(files, versions, is_excused)
  for _, name in ipairs(tables.keys(tables.merge(files, table.unpack(versions)))) do
    local is_known = is_excused and is_excused(name) or name:find "^%.pkgrun/" and not is_leftover(name)
    for _, version in ipairs(versions) do
      is_known = is_known or files[name] == (not is_leftover(name) and version[name] or nil)
    end
    if not is_known then
      return name .. (files[name] and " is wrong or left over" or " is missing")
    end
  end
end

local Trial = {}
Trial.__index = Trial

-- Returns the result, and how many calls were open to the fault.
function Trial:run(fault, at)
  local box, counter = self.box, self.box.outer .. "/counter"
  box:write(counter, ("l"):pack(0))
  local result = box:run { "env", self.shim, sandbox.pkgrun, self.command, env = {
    ASAN_OPTIONS = os.getenv "ASAN_OPTIONS" .. ":verify_asan_link_order=0",
    TMPDIR = box:path "tmp",
    FAULT = fault or "",
    FAULT_AT = at or 0,
    FAULT_COUNTER = counter,
    FAULT_PATH = box:path(fault == "vanish" and self.output or self.source),
    FAULT_TRASH = box.outer .. "/trash",
    -- The sanitizer itself cannot go on without memory, and libzip leaks when it gets none.
    FAULT_OWN = sandbox.sanitized and "1" or false,
    PKGRUN_PLAIN_MALLOC = (sandbox.sanitized or fault == "lua_allocation" or fault == "memory") and "1" or false,
    FAULT_NFS = self.nfs and "1" or false,
  } }
  if result.status > 128 and box:exists(LOCK) then
    box:ok { "flock", LOCK, "true" } -- workers hold it until they too have gone
  end
  return result, (("l"):unpack(box:read(counter)))
end

local function fault_in_ending(result, fault)
  if result.output:find "internal error" or result.output:find "Sanitizer"
    or not SIGNALLED[fault] and result.output:find "was killed" then
    return "it broke"
  elseif result.status > 2 and result.status ~= SIGNALLED[fault] then
    return "it crashed or hung"
  elseif result.status ~= 0 and not SIGNALLED[fault] and not result.stderr:find "%a" then
    return "it failed without a word"
  end
end

-- After a success every file is new. Otherwise each is old or new, and only a kill or a lost directory leaves more.
function Trial:fault_in_files(result, fault, results)
  local files = snapshot(self.box)
  local function is_excused(name)
    return is_leftover(name) and (fault == "kill" or result.status ~= 0 and name:find "^%.pkgrun/[^/]+/tmp/")
      or (fault == "change" or fault == "shrink") and name == self.source
      or fault == "vanish" and name:find(self.output .. "/", 1, true) == 1 and not files[name]
  end
  return stray(files, result.status == 0 and results or { self.before, table.unpack(results) }, is_excused)
end

function Trial:fault_in_next_run(fault)
  if fault == "change" or fault == "shrink" or not self.box:exists(self.source) then
    self.box:write(self.source, self.before[self.source])
  end
  local files = snapshot(self.box)
  if #tables.keys(files) == #tables.keys(self.before) and not stray(files, { self.before }) and not files[LOCK] then
    return nil -- it would only repeat the undisturbed run
  end
  local result = self:run()
  if result.status ~= 0 then
    return "the next run failed: " .. result.output
  end
  local found = stray(snapshot(self.box), { self.after }, function(name)
    return fault == "vanish" and self.before[name] == self.after[name] and not self.box:exists(name)
  end)
  return found and "after the next run, " .. found
end

-- What a success may leave. A source that changed before it was opened counts as it is then.
function Trial:results(fault)
  if fault ~= "change" and fault ~= "shrink" then
    return { self.after }
  end
  local old = self.before[self.source]
  local new = fault == "shrink" and old:sub(1, 100) or "#" .. old:sub(2, -2) .. "#"
  restore(self.box, tables.merge(self.before, { [self.source] = new }))
  return { self.after, self:run().status == 0 and snapshot(self.box) or nil }
end

-- Returns a line for each point at which the fault was not handled as promised.
function Trial:sweep(fault, options)
  self.nfs = options and options.nfs
  local results, problems, noticed = self:results(fault), {}, 0
  restore(self.box, self.before)
  local _, calls = self:run(fault)
  assert(calls > 0, "no call is open to the fault " .. fault)
  local points = math.min(POINTS, calls)
  for point = 1, points do
    local at = (point * calls + points - 1) // points
    restore(self.box, self.before)
    local result = self:run(fault, at)
    local problem = fault_in_ending(result, fault) or self:fault_in_files(result, fault, results)
      or self:fault_in_next_run(fault)
    noticed = noticed + (result.status ~= 0 and 1 or 0)
    problems[#problems + 1] = problem
      and ("%s at call %d of %d, status %d: %s\n%s"):format(fault, at, calls, result.status, problem, result.output)
  end
  if os.getenv "FAULT_POINTS" then
    print(("# %s, %s: %d of %d points, %d ended the run"):format(self.command[1], fault, points, calls, noticed))
  end
  return table.concat(problems, "\n"), noticed
end

-- The sandbox's files are the starting point. `source` is a file that the command reads, and `output` its directory.
function M.trial(box, shim, scenario)
  local trial = setmetatable(tables.merge(scenario, { box = box, shim = shim, before = snapshot(box) }), Trial)
  restore(box, trial.before)
  local result = trial:run()
  assert(result.status == 0, result.output)
  trial.after = snapshot(box)
  assert(stray(trial.after, { trial.before }), "the command changed nothing")
  return trial
end

return M
