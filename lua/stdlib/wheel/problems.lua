-- The things that can be wrong with a wheel, and one report that lists them all.
local failure = require "pkgrun.failure"
local log = require "pkgrun.log"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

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

---@param problems pkgrun.Problem[]
---@return pkgrun.Problem[][] groups of one kind and advice, in order of first appearance
local function grouped(problems)
  local groups, by_key = {}, {}
  for _, problem in ipairs(problems) do
    local key = problem.kind .. (problem.advice or "")
    if not by_key[key] then
      by_key[key] = {}
      groups[#groups + 1] = by_key[key]
    end
    table.insert(by_key[key], problem)
  end
  return groups
end

---@param group pkgrun.Problem[]
---@param prefix string
---@return string[]
local function group_lines(group, prefix)
  local lines = {}
  for index = 1, math.min(#group, MOST_OF_A_KIND) do
    local problem = group[index]
    lines[#lines + 1] = prefix .. problem.message
    if problem.chain and #problem.chain > 1 then
      lines[#lines + 1] = "    loaded by " .. table.concat(problem.chain, " -> ")
    end
  end
  if #group > MOST_OF_A_KIND then
    lines[#lines + 1] = ("%sand %d more like these"):format(prefix, #group - MOST_OF_A_KIND)
  end
  lines[#lines + 1] = group[1].advice and "    fix: " .. group[1].advice
  return tables.map(lines, text.printable)
end

---@param problems pkgrun.Problem[]
---@param prefix string starts the first line of each problem
---@return string[]
function M.lines(problems, prefix)
  local lines = {}
  for _, group in ipairs(grouped(problems)) do
    tables.append(lines, group_lines(group, prefix))
  end
  return lines
end

---Prints the warnings, then raises one failure that lists every error, if there are any.
---@param problems pkgrun.Problem[]
---@param headline string
function M.enforce(problems, headline)
  local errors, warnings = M.by_severity(problems)
  for _, group in ipairs(grouped(warnings)) do
    log.warn(table.concat(group_lines(group, ""), "\n"))
  end
  if #errors > 0 then
    failure.raise("%s (%s):\n%s", headline, text.count(#errors, "problem"), table.concat(M.lines(errors, "  "), "\n"))
  end
end

return M
