-- The facts that a record holds. One list of them both decides whether a step is fresh and says why it is not.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.failure"
local glob = require "pkgrun.glob"
local kept = require "pkgrun.recipe.kept"
local plain = require "pkgrun.plain"
local progress = require "pkgrun.progress"
local state = require "pkgrun.recipe.state"
local tables = require "pkgrun.tables"
local trace = require "pkgrun.trace"

local M = {}

---@class pkgrun.Fact
---@field kind string a key of CHECKS, which says what the other fields are
---@field [string] any

local SLASH = ("/"):byte()

---What a record holds, in place of its state, for a file that changed under the step.
M.UNSTEADY = "!"

---These count as inputs of a step that has `inputs` and runs a command.
M.TOOLCHAIN = {
  "AR", "AS", "ASFLAGS", "CC", "CFLAGS", "CMAKE_ARGS", "CMAKE_BUILD_TYPE", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH",
  "CMAKE_TOOLCHAIN_FILE", "CPATH", "CPLUS_INCLUDE_PATH", "CPP", "CPPFLAGS", "CUDAARCHS", "CUDACXX", "CUDAFLAGS",
  "CUDAHOSTCXX", "CUDA_HOME", "CUDA_PATH", "CXX", "CXXFLAGS", "C_INCLUDE_PATH", "FC", "FFLAGS", "LD", "LDFLAGS",
  "LDLIBS", "LD_LIBRARY_PATH", "LD_RUN_PATH", "LIBRARY_PATH", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS",
  "PKG_CONFIG_LIBDIR", "PKG_CONFIG_PATH", "PYTHONPATH", "ROCM_PATH", "RUSTFLAGS", "SOURCE_DATE_EPOCH",
  "TORCH_CUDA_ARCH_LIST", "VIRTUAL_ENV",
}

local toolchain ---@type table<string, string>?

---@return table<string, string> # the digest of each toolchain variable that is set
function M.toolchain()
  if not toolchain then
    toolchain = {}
    for _, name in ipairs(M.TOOLCHAIN) do
      toolchain[name] = (os.getenv(name) or "") ~= "" and plain.digest(os.getenv(name)) or nil
    end
  end
  return toolchain
end

---@param run pkgrun.Run
---@param patterns string[]
---@return string[] names of the files that match, as they are recorded
---@return string[] unmatched
function M.expand(run, patterns)
  local paths, unmatched = glob.paths(patterns)
  for i, path in ipairs(paths) do
    paths[i] = path:byte() == SLASH and run.state:name(path) or path -- a relative match is already tidy
  end
  return paths, unmatched
end

---Looks a name up in a table, and then each directory above it.
---@generic T
---@param map table<string, T>
---@param name string?
---@return T?
function M.find_above(map, name)
  while name and not map[name] do
    name = name:match "^(.+)/"
  end
  return name and map[name]
end

---Whether any string in plain data holds a path to the directory, or into it.
---@param value any
---@param directory string with a final slash
---@return boolean
function M.mentions(value, directory)
  for key, item in pairs(type(value) == "table" and value or {}) do
    if M.mentions(key, directory) or M.mentions(item, directory) then
      return true
    end
  end
  return type(value) == "string" and (value .. "/"):find(directory, 1, true) ~= nil
end

---@param reasons string[]
---@return string?
local function first_of(reasons)
  return #reasons > 1 and ("%s, and %d more"):format(reasons[1], #reasons - 1) or reasons[1]
end

---@param run pkgrun.Run
---@param old string[]
---@param new string[]
---@return string?
local function compare_names(run, old, new)
  old, new = kept.in_place(run, old), kept.in_place(run, new)
  if #old == #new and table.concat(old, "\0") == table.concat(new, "\0") then
    return nil
  end
  local reasons = {}
  for _, name in ipairs(tables.without(new, old)) do
    reasons[#reasons + 1] = name .. " appeared"
  end
  for _, name in ipairs(tables.without(old, new)) do
    reasons[#reasons + 1] = name .. " is gone"
  end
  return first_of(reasons)
end

---@param old table<string, string>
---@param new table<string, string>
---@return string? # the first key whose value differs
local function changed_key(old, new)
  for key in tables.sorted(tables.merge(old, new)) do
    if old[key] ~= new[key] then
      return key
    end
  end
end

---@param name string
---@param old string
---@param new string
---@return string
local function describe_change(name, old, new)
  if old == M.UNSTEADY then
    return name .. " changed while it last ran"
  elseif old == "-" or new == "-" then
    return name .. (old == "-" and " appeared" or " is gone")
  elseif #old > 1 and old:sub(2) == new:sub(2) and (old .. new):find "^[fx].*[fx]" then
    return name .. (new:find "^x" and " became executable" or " is no longer executable")
  end
  return name .. " changed"
end

---@param run pkgrun.Run
---@param files { paths: string[], states: string[] }
---@return string?
local function compare_files(run, files)
  local reasons, old = {}, files.states
  for i, new in ipairs(run.state.cache:states(kept.locate(run, files.paths), progress.start "hashing")) do
    if new ~= old[i] then
      reasons[#reasons + 1] = describe_change(files.paths[i], old[i], new)
    end
  end
  return first_of(reasons)
end

---Asks a recorded question again.
---@param fact pkgrun.Fact
---@return boolean answered
---@return any answer
function M.ask(fact)
  require(fact.module)
  return failure.try(trace.probes[fact.probe].ask, table.unpack(fact.arguments, 1, fact.arguments.n))
end

---Each gives nil if the fact holds, and otherwise the reason to run.
---@type table<string, fun(fact: pkgrun.Fact, run: pkgrun.Run, step: pkgrun.Step, record: pkgrun.Record): string?>
local CHECKS = {}

function CHECKS.never(fact)
  return fact.reason
end

function CHECKS.pkgrun(fact)
  return fact.id ~= build.id and "pkgrun changed" or nil
end

function CHECKS.place(fact, run)
  return (fact.base ~= run.state.base or fact.root ~= run.state.root) and "it last ran in another directory" or nil
end

function CHECKS.recipe(fact, run, step, record)
  local parts = step.fingerprint.parts
  if fact.parts["its code"] ~= parts["its code"] then
    return "its code changed"
  end
  local part = changed_key(fact.parts, parts)
  local option = part and changed_key(record.variant, run.state.variant)
  return option and ("the option %s changed"):format(option) or part and part .. " changed"
end

function CHECKS.needs(fact, run, step)
  if table.concat(fact.direct, "\0") ~= table.concat(M.direct_needs(step), "\0") then
    return "its needs changed"
  end
  for name, digest in tables.sorted(fact.digests) do
    if not run:is_needed(name, step) or run.outcomes[name].digest ~= digest then
      return ('what step "%s" made changed'):format(name)
    end
  end
end

function CHECKS.variables(fact)
  local name = changed_key(fact.digests, M.toolchain())
  return name and ("the variable %s changed"):format(name)
end

function CHECKS.inputs(fact, run, step, record)
  local names = M.expand(run, step.inputs --[[@as string[] ]])
  return compare_names(run, fact.paths, tables.without(names, record.outputs.paths)) or compare_files(run, fact)
end

function CHECKS.files(fact, run)
  return compare_files(run, fact)
end

function CHECKS.probe(fact, run, step)
  local answered, answer = M.ask(fact)
  if answered and fact.names then
    return compare_names(run, fact.names, run.state:names_outside(step.name, answer))
  elseif not answered or plain.digest(answer) ~= fact.digest then
    return trace.probes[fact.probe].describe(table.unpack(fact.arguments, 1, fact.arguments.n)) .. " changed"
  end
end

---The last of a record's facts, so that only a record that holds so far gets its directory back.
function CHECKS.out(fact, run, step, record)
  kept.bring_back(run, step, record)
  return compare_names(run, fact.paths, kept.list(run, step)) and "its out directory changed" or nil
end

---@param step pkgrun.Step
---@return string[] # sorted, since the order of needs makes no difference to what a step makes
function M.direct_needs(step)
  return tables.keys(tables.set(tables.pluck(step.prerequisites, "name")))
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
---@return string? reason nil if the record holds
local function check(run, step, record)
  for _, fact in ipairs(record.facts) do
    local reason = CHECKS[fact.kind](fact, run, step, record)
    if reason then
      return reason
    end
  end
  local damage = compare_files(run, record.outputs)
  return damage and "its output " .. damage
end

---A record that holds, or else the reason to run: that of the record for these options, or of the newest.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Record? record
---@return string? reason
function M.judge(run, step)
  if step.always or step.fingerprint.opaque then
    return nil, step.always and "it always runs" or step.fingerprint.opaque .. ", which cannot be compared"
  end
  local first_reason
  for record in run.state:records(state.file_name(step.name)) do
    local reason = check(run, step, record)
    if not reason then
      return record
    end
    first_reason = first_reason or reason
  end
  return nil, first_reason or "it has not run before"
end

return M
