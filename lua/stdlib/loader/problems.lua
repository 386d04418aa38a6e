-- The things that can be wrong with a wheel, and one report that lists them all.
local failure = require "pkgrun.base.failure"
local log = require "pkgrun.log"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Problem
---@field kind string one word, for programs
---@field message string
---@field warning? boolean
---@field advice? string what to do; the report gives it once for all the problems that share it
---@field member? string
---@field library? string
---@field version? string
---@field symbols? string[]
---@field chain? string[] from a member down to the file that has the problem

-- A wheel that fails in every member should still give a report that can be read.
local MOST_OF_A_KIND = 40

---A problem with a binary. The message goes on from the binary's name.
---@param binary pkgrun.Bundled
---@param problem pkgrun.Problem
---@param link? pkgrun.Link how it was loaded, if not in the first way that was seen
---@return pkgrun.Problem
function M.of(binary, problem, link)
  link = link or binary.link
  problem.chain = link and process.chain(link) or { binary.label }
  problem.member = binary.member or problem.chain[1]
  problem.message = binary.label .. " " .. problem.message
  return problem
end

---The first few names of a list, and how many more there are.
---@param names string[]
---@return string
function M.some(names)
  if #names <= 4 then
    return table.concat(names, ", ")
  end
  return ("%s and %d more"):format(table.concat(names, ", ", 1, 3), #names - 3)
end

---@param problems pkgrun.Problem[]
---@return pkgrun.Problem[] errors
---@return pkgrun.Problem[] warnings
function M.by_severity(problems)
  local errors, warnings = {}, {}
  for _, problem in ipairs(problems) do
    table.insert(problem.warning and warnings or errors, problem)
  end
  return errors, warnings
end

---@param problem pkgrun.Problem
---@return string
local function kind_and_advice(problem)
  return problem.kind .. (problem.advice or "")
end

---@param problem pkgrun.Problem
---@return string
local function complaint(problem)
  return problem.chain and problem.message:sub(#problem.chain[#problem.chain] + 1) or problem.message
end

---@param same pkgrun.Problem[] one complaint about several binaries
---@param prefix string
---@return string[]
local function complaint_lines(same, prefix)
  local chain, others = same[1].chain or {}, {}
  for index = 2, #same do
    others[index - 1] = same[index].chain and same[index].chain[#same[index].chain]
  end
  local lines = { prefix .. same[1].message }
  lines[#lines + 1] = #chain > 1 and "    loaded by " .. table.concat(chain, " -> ") or nil
  lines[#lines + 1] = #others > 0 and "    the same for " .. M.some(others) or nil
  return lines
end

---@param group pkgrun.Problem[] of one kind, with the same advice
---@param prefix string
---@return string[]
local function group_lines(group, prefix)
  local lines, complaints = {}, tables.group(group, complaint)
  for index = 1, math.min(#complaints, MOST_OF_A_KIND) do
    tables.append(lines, complaint_lines(complaints[index], prefix))
  end
  if #complaints > MOST_OF_A_KIND then
    lines[#lines + 1] = ("%sand %d more like these"):format(prefix, #complaints - MOST_OF_A_KIND)
  end
  lines[#lines + 1] = group[1].advice and "    fix: " .. group[1].advice
  return tables.map(lines, text.printable)
end

---@param problems pkgrun.Problem[]
---@param prefix string starts the first line of each problem
---@return string[]
function M.lines(problems, prefix)
  local lines = {}
  for _, group in ipairs(tables.group(problems, kind_and_advice)) do
    tables.append(lines, group_lines(group, prefix))
  end
  return lines
end

---Prints the warnings, then raises one failure that lists every error, if there are any.
---@param problems pkgrun.Problem[]
---@param headline string
function M.enforce(problems, headline)
  local errors, warnings = M.by_severity(problems)
  for _, group in ipairs(tables.group(warnings, kind_and_advice)) do
    log.warn(table.concat(group_lines(group, ""), "\n"))
  end
  if #errors > 0 then
    failure.raise("%s (%s):\n%s", headline, text.count(#errors, "problem"), table.concat(M.lines(errors, "  "), "\n"))
  end
end

return M
