-- The keys under which a step is shared: digests of the very facts that make it fresh.
--
-- pkgrun learns what a step depends on by running it. So the first key, from the step's code, leads to records of
-- earlier runs. Their facts are asked again here, and the answers give the key of the entry that holds here.
local build = require "pkgrun.native.build"
local freshness = require "pkgrun.rerun.freshness"
local host = require "pkgrun.host"
local leftovers = require "pkgrun.ledger.leftovers"
local plain = require "pkgrun.base.plain"
local tables = require "pkgrun.base.tables"
local toolchain = require "pkgrun.sys.toolchain"

local M = {}

local FORMAT = 1

---@return string
function M.machine()
  return ("%s with %s %s"):format(host.arch, host.libc.name, host.libc.version or "")
end

---@param state pkgrun.State
---@return string # for an entry that holds only where the checkout has this path
function M.of_place(state)
  return plain.digest { state.base, state.root }
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return string # under which the step's latest entry is noted, to explain a miss by
function M.of_name(run, step)
  return plain.digest { FORMAT, run.state.dir:match "[^/]*$", step.name }
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return string
function M.of_code(run, step)
  local needs = freshness.direct_needs(step)
  return plain.digest { M.of_name(run, step), build.id, M.machine(), step.fingerprint.parts, needs }
end

---A record has the answers as the step left things. Its own files are left out, since they are not there yet.
---@param entry pkgrun.CacheEntry
---@param ledger pkgrun.Ledger
---@param id string
---@return table<string, true> # the files, and the directories above them
function M.own_names(entry, ledger, id)
  local own = {}
  local earlier = tables.keys(ledger:ours(ledger:files_of(id)))
  for _, name in ipairs(tables.append(earlier, entry.record.outputs.paths, tables.pluck(entry.files, "name"))) do
    while name and not own[name] do
      own[name], name = true, name:match "^(.+)/"
    end
  end
  return own
end

---@param names string[]
---@param own table<string, true>
---@return string[]
local function others(names, own)
  return tables.filter(names, function(name)
    return not own[name]
  end)
end

---Each gives the parts of a fact that differ from one checkout to another, as they are here.
---@type table<string, fun(fact: pkgrun.Fact, run: pkgrun.Run, step: pkgrun.Step, own: table<string, true>): table>
local ANSWERS = {}

function ANSWERS.needs(fact, run, step)
  local digests = {}
  for name in pairs(fact.digests) do
    digests[name] = run:is_needed(name, step) and run.outcomes[name].digest
  end
  return { digests = digests }
end

function ANSWERS.variables(_, run)
  return { digests = toolchain.portable_digests(run.state) }
end

function ANSWERS.place(fact, run)
  return { bound_to = fact.bound_to and M.of_place(run.state) }
end

function ANSWERS.files(fact, run)
  return { states = run.view:states(fact.paths) }
end

function ANSWERS.inputs(_, run, step, own)
  local names = others(run.state:expand(step.inputs --[=[@as string[]]=]), own)
  return { paths = names, states = run.view:states(names) }
end

function ANSWERS.wheel(fact, run, step)
  return { unfit = leftovers.unfit(run, step, fact.offered) }
end

function ANSWERS.probe(fact, run, step, own)
  assert(build.modules[fact.module])
  local answered, answer = freshness.ask(fact)
  if answered and fact.names then
    return { names = others(run.state:names_outside(step.id, answer), own) }
  elseif answered and fact.sources then
    return { sources = others(run.state:names_outside(step.id, freshness.sources(run, step, answer)), own) }
  elseif answered and fact.digests then
    return { digests = answer }
  end
  return { digest = answered and run.state:digest(answer) }
end

---@param fact pkgrun.Fact
---@param run pkgrun.Run
---@param own table<string, true>
---@return boolean
local function counts(fact, run, own)
  return ANSWERS[fact.kind] and not (fact.probe == "kind" and own[run.state:name(fact.arguments[1])])
end

---@param fact pkgrun.Fact
---@param own table<string, true>
---@return pkgrun.Fact
local function comparable(fact, own)
  if fact.kind == "place" then
    return { fact.bound_to }
  elseif fact.sources then
    return tables.merge(fact, { sources = others(fact.sources, own) })
  end
  return fact.names and tables.merge(fact, { names = others(fact.names, own) }) or fact
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param facts pkgrun.Fact[]
---@param own table<string, true>
---@return string
function M.of_facts(run, step, facts, own)
  local counting = { code = M.of_code(run, step) }
  for _, fact in ipairs(facts) do
    if counts(fact, run, own) then
      counting[#counting + 1] = comparable(fact, own)
    end
  end
  return run.state:digest(counting)
end

---The same facts, with this checkout's answers.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param facts pkgrun.Fact[]
---@param own table<string, true>
---@return pkgrun.Fact[]
---@return pkgrun.Fact? # the first of the given ones that does not hold here
function M.ask_again(run, step, facts, own)
  local first_other
  return tables.map(facts, function(fact)
    local here = counts(fact, run, own) and tables.merge(fact, ANSWERS[fact.kind](fact, run, step, own)) or fact
    if not first_other and plain.encode(comparable(here, own)) ~= plain.encode(comparable(fact, own)) then
      first_other = fact
    end
    return here
  end), first_other
end

---@param facts pkgrun.Fact[]
---@return string # equal for two runs that asked the same questions
function M.of_questions(facts)
  return plain.digest(tables.map(facts, function(fact)
    local names = fact.kind == "files" and fact.paths or fact.kind == "needs" and tables.keys(fact.digests)
    return { fact.kind, fact.probe, fact.arguments, fact.offered, fact.bound_to ~= nil, names }
  end))
end

return M
