-- The things that can be wrong with a wheel, and one report that lists them all.
local failure = require "pkgrun.base.failure"
local log = require "pkgrun.log"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Problem
---@field kind string one of those in `findings/catalogue.lua`
---@field message string
---@field warning? boolean it fails for some users, unless something that cannot be seen saves it
---@field note? boolean it is advice, or could not be verified; with neither of these two, it is an error
---@field advice? string what to do; the report gives it once for all the problems that share it
---@field member? string
---@field library? string
---@field version? string
---@field symbols? string[]
---@field chain? string[] from a member down to the file that has the problem

-- A wheel that fails in every member should still give a report that can be read.
local MOST_OF_A_KIND = 40

---What is said of a binary, without its name, so that a report can say it once for several.
---@type table<pkgrun.Problem, string>
local complaints = setmetatable({}, { __mode = "k" })

---A problem with a binary in a process. The message goes on from the binary's name.
---@param link pkgrun.Link
---@param problem pkgrun.Problem
---@return pkgrun.Problem
function M.at(link, problem)
  complaints[problem], problem.message = problem.message, link.binary.label .. " " .. problem.message
  problem.chain = process.chain(link)
  problem.member = link.binary.member or link.root.label
  return problem
end

---The same for a problem that does not depend on how the binary is loaded.
---@param binary pkgrun.Binary
---@param problem pkgrun.Problem
---@return pkgrun.Problem
function M.of(binary, problem)
  return M.at(process.first_link(binary), problem)
end

---A problem with a need. The message goes on from "BINARY needs LIBRARY, ".
---@param need pkgrun.Need
---@param kind string
---@param message string
---@param advice string
---@return pkgrun.Problem
function M.of_need(need, kind, message, advice)
  message = ("needs %s, %s"):format(need.name, message)
  return M.at(need.link, { kind = kind, library = need.name, message = message, advice = advice })
end

---The first few names of a list, and how many more there are.
---@generic T
---@param items T[]
---@param name_of? fun(item: T): string for items that are not names already
---@return string
function M.some(items, name_of)
  local shown = tables.map(table.move(items, 1, #items <= 4 and #items or 3, 1, {}), name_of or tostring)
  return table.concat(shown, ", ") .. (#shown < #items and (" and %d more"):format(#items - #shown) or "")
end

---@param problems pkgrun.Problem[]
---@return pkgrun.Problem[] errors
---@return pkgrun.Problem[] warnings
---@return pkgrun.Problem[] notes
function M.by_severity(problems)
  local errors, warnings, notes = {}, {}, {}
  for _, problem in ipairs(problems) do
    table.insert(problem.note and notes or problem.warning and warnings or errors, problem)
  end
  return errors, warnings, notes
end

---@param problem pkgrun.Problem
---@return string
local function kind_and_advice(problem)
  return problem.kind .. (problem.advice or "")
end

---@param alike pkgrun.Problem[] with one complaint
---@return string[]
local function lines_on(alike)
  local first, others = alike[1], table.move(alike, 2, #alike, 1, {})
  local lines = { first.message }
  if first.chain and first.chain[2] then
    lines[#lines + 1] = "    loaded by " .. table.concat(first.chain, " -> ")
  end
  if first.chain and others[1] then
    lines[#lines + 1] = "    the same for " .. M.some(others, function(other)
      return other.chain[#other.chain]
    end)
  end
  return lines
end

---@param group pkgrun.Problem[] of one kind, with the same advice
---@return string[] # one for each complaint; the last has the advice
local function paragraphs(group)
  local complained = tables.group(group, function(problem)
    return complaints[problem] or problem.message
  end)
  local shown = tables.map(table.move(complained, 1, math.min(#complained, MOST_OF_A_KIND), 1, {}), lines_on)
  if #complained > #shown then
    shown[#shown + 1] = { ("and %d more like these"):format(#complained - #shown) }
  end
  if group[1].advice then
    table.insert(shown[#shown], "    fix: " .. group[1].advice)
  end
  table.insert(shown[#shown], "    see: pkgrun help " .. group[1].kind)
  return tables.map(shown, function(lines)
    return table.concat(tables.map(lines, text.printable), "\n")
  end)
end

---@param problems pkgrun.Problem[]
---@param prefix string starts the first line of each problem
---@return string[]
function M.lines(problems, prefix)
  local lines = {}
  for _, group in ipairs(tables.group(problems, kind_and_advice)) do
    for _, paragraph in ipairs(paragraphs(group)) do
      lines[#lines + 1] = prefix .. paragraph
    end
  end
  return lines
end

---Prints the notes and warnings, then raises one failure that lists every error, if there are any.
---@param problems pkgrun.Problem[]
---@param headline string
function M.enforce(problems, headline)
  local errors, warnings, notes = M.by_severity(problems)
  for _, line in ipairs(M.lines(notes, "note: ")) do
    log.info(line)
  end
  for _, paragraph in ipairs(M.lines(warnings, "")) do
    log.warn(paragraph)
  end
  if #errors > 0 then
    failure.raise("%s (%s):\n%s", headline, text.count(#errors, "problem"), table.concat(M.lines(errors, "  "), "\n"))
  end
end

return M
