-- The syntax of patterns, and matching them against names that are not on the disk.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.pattern"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"

local M = {}

local MOST_ALTERNATIVES = 4096
local MOST_LENGTH = 4096

M.escape = path.escape

---Blanks each escape and the character after it, so that a search finds only what is special.
---@param pattern string
---@return string
local function masked(pattern)
  return (pattern:gsub("\\.", "__"))
end

---@param pattern string
---@return string[]? # the pattern with its first group of braces replaced by each alternative
local function expand_first(pattern)
  local mask = masked(pattern)
  local open, close = mask:find "%b{}"
  if not open then
    return nil
  end
  local inner = mask:sub(open + 1, close - 1):gsub("%b{}", function(group)
    return ("_"):rep(#group)
  end)
  local expanded = {}
  for first, after in (inner .. ","):gmatch "()[^,]*()," do
    local alternative = pattern:sub(open + first, open + after - 1)
    expanded[#expanded + 1] = pattern:sub(1, open - 1) .. alternative .. pattern:sub(close + 1)
  end
  return expanded
end

---Expands braces, and drops `.` parts and spare slashes.
---@param pattern string
---@return string[]
function M.expand(pattern)
  if pattern == "" or #pattern > MOST_LENGTH then
    failure.raise("a pattern must have from 1 to %d characters, not %d", MOST_LENGTH, #pattern)
  end
  local pending, done, steps = { pattern }, {}, 0
  while #pending > 0 do
    local current = table.remove(pending)
    local alternatives = expand_first(current)
    for i = #(alternatives or {}), 1, -1 do
      pending[#pending + 1] = alternatives and alternatives[i]
    end
    if not alternatives and current ~= "" then
      local tidy = ("/" .. current .. "/"):gsub("%f[^/]%./", ""):gsub("/+", "/"):sub(2, -2)
      done[#done + 1] = (current:sub(1, 1) == "/" and "/" or "") .. tidy
    end
    steps = steps + 1 -- an empty alternative takes time too, though it gives no pattern
    if #pending + #done > MOST_ALTERNATIVES or steps > 2 * MOST_ALTERNATIVES then
      failure.raise("the braces in %s give more than %d patterns", pattern:sub(1, 200), MOST_ALTERNATIVES)
    end
  end
  return done
end

---Whether the pattern names its files outright: it has no wildcard, and does not remove matches.
---@param pattern string
---@return boolean
function M.is_literal(pattern)
  local mask = masked(pattern)
  return not (mask:find "[*?]" or mask:find "%[[^/]+%]" or mask:find "%b{}" or mask:find "^!")
end

---Refuses two slips that would select too little without a word.
---@param patterns string[]
function M.check(patterns)
  for _, pattern in ipairs(patterns) do
    local mask = masked(pattern)
    if mask:find "[^/{,!]%*%*" or mask:find "%*%*[^/},]" then
      failure.raise('in "%s", ** must be a whole name, as in "src/**/*.py"', pattern)
    end
  end
  if patterns[1] and not M.partition(patterns)[1] then
    failure.raise('"%s" only removes matches; put a pattern that finds some, such as "**", beside it', patterns[1])
  end
end

---The path that a literal pattern names.
---@param pattern string
---@return string
function M.unescape(pattern)
  return (pattern:gsub("\\(.)", "%1"))
end

---The paths that patterns name outright, with their braces expanded.
---@param patterns string[]
---@return string[]
function M.literals(patterns)
  local paths = {}
  for _, adding in ipairs((M.partition(patterns))) do
    tables.append(paths, tables.map(tables.filter(M.expand(adding), M.is_literal), M.unescape))
  end
  return paths
end

---Splits an expanded pattern before the first name that has a wildcard.
---@param pattern string
---@return string root a plain path; empty for the current directory
---@return string? rest nil if there is no wildcard
function M.split(pattern)
  local mask = masked(pattern)
  local wildcard = math.min(mask:find "[*?]" or math.huge, mask:find "%[[^/]+%]" or math.huge)
  if wildcard == math.huge then
    return M.unescape(pattern), nil
  end
  local slash = mask:sub(1, wildcard --[[@as integer]]):match "^.*()/" or 0
  return M.unescape(pattern:sub(1, slash == 1 and 1 or math.max(slash - 1, 0))), pattern:sub(slash + 1)
end

---Parts the patterns that add matches from those that remove them, which lose their `!`.
---@param patterns string|string[]
---@return string[] adding
---@return string[] removing
function M.partition(patterns)
  local adding, removing = {}, {}
  if type(patterns) == "string" then
    patterns = { patterns }
  end
  for _, pattern in ipairs(patterns) do
    if pattern:sub(1, 1) == "!" then
      removing[#removing + 1] = pattern:sub(2)
    else
      adding[#adding + 1] = pattern
    end
  end
  return adding, removing
end

---@param patterns string[]
---@return string[] expanded
---@return integer[] origins for each, the position of the pattern that it came from
local function expand_all(patterns)
  local all, origins = {}, {}
  for origin, pattern in ipairs(patterns) do
    for _, expanded in ipairs(M.expand(pattern)) do
      all[#all + 1] = expanded
      origins[#all] = origin
    end
  end
  return all, origins
end

---The first name that each pattern covers, by the pattern's position. A `!` is a plain character here.
---@param patterns string[]
---@param names string[]
---@return table<integer, string>
function M.first_matches(patterns, names)
  local expanded, origins = expand_all(patterns)
  local firsts = {}
  for i, position in pairs(native.mark(expanded, names, {})) do
    firsts[origins[i]] = math.min(position, firsts[origins[i]] or position)
  end
  for origin, position in pairs(firsts) do
    firsts[origin] = names[position]
  end
  return firsts
end

---The positions of the names that the patterns select. A directory stands for all below it.
---@param patterns string|string[]
---@param names string[]
---@return table<integer, true>
function M.positions(patterns, names)
  local adding, removing = M.partition(patterns)
  local marks = {}
  native.mark(expand_all(adding), names, marks, true)
  if #removing > 0 then
    native.mark(expand_all(removing), names, marks, nil)
  end
  return marks
end

---The names that the patterns select, in their order.
---@param patterns string|string[]
---@param names string[]
---@return string[]
function M.filter(patterns, names)
  local marks, kept = M.positions(patterns, names), {}
  for i, name in ipairs(names) do
    if marks[i] then
      kept[#kept + 1] = name
    end
  end
  return kept
end

---@param patterns string|string[]
---@param name string
---@return boolean
function M.matches(patterns, name)
  return M.positions(patterns, { name })[1] == true
end

return M
