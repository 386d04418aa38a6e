-- Parses a command's flags and prints its help, both from one declaration.
local failure = require "pkgrun.base.failure"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Flag
---@field [integer] string its spellings, such as "-w" and "--wheel-dir"
---@field key? string where the value goes; by default the last spelling, as `wheel_dir`
---@field value? string the names of its values, such as "DIR" or "OLD NEW"; absent for a switch
---@field many? boolean collect repeats in a list
---@field help? string absent for a flag that --help leaves out

---@class pkgrun.CommandLine
---@field summary string
---@field usage string
---@field example string
---@field flags pkgrun.Flag[]
---@field own_help? boolean `run` gets `options.help` and answers it
---@field run fun(options: table, operands: string[], ordered: pkgrun.GivenFlag[]): integer?

---@class pkgrun.GivenFlag
---@field key string
---@field value string|string[]|true a list when the flag takes several values

local HELP = { "-h", "--help", help = "show this help" }

---@param command pkgrun.CommandLine
---@return pkgrun.Flag[]
local function all_flags(command)
  return tables.append({}, command.flags, { HELP })
end

---@param word string
---@return string spelling
---@return string? attached what follows `=` in a long flag, or the letter of a short one
local function split_word(word)
  local spelling, attached = word:match "^(%-%-[^=]+)=(.*)$"
  if spelling then
    return spelling, attached
  elseif word:find "^%-[^-]." then
    return word:sub(1, 2), word:sub(3)
  end
  return word, nil
end

---@param flag pkgrun.Flag
---@param spelling string
---@param attached string?
---@param pending string[] the words not yet parsed, last first
---@return string|string[]|true
local function take_value(flag, spelling, attached, pending)
  if not flag.value then
    if attached and #spelling > 2 then
      failure.usage("%s takes no value", spelling)
    end
    pending[#pending + 1] = attached and "-" .. attached
    return true
  end
  pending[#pending + 1] = attached
  local values = {}
  for _ in flag.value:gmatch "%S+" do
    values[#values + 1] = table.remove(pending) or failure.usage("%s needs a value: %s %s", spelling, spelling,
      flag.value)
  end
  return #values == 1 and values[1] or values
end

---@param command pkgrun.CommandLine
---@param words string[]
---@return table options
---@return string[] operands
---@return pkgrun.GivenFlag[] ordered
function M.parse(command, words)
  local known, options, operands, ordered, pending = {}, {}, {}, {}, {}
  for _, flag in ipairs(all_flags(command)) do
    for _, spelling in ipairs(flag) do
      known[spelling] = flag
    end
  end
  for i = #words, 1, -1 do
    pending[#pending + 1] = words[i]
  end
  local flags_ended = false
  while #pending > 0 do
    local word = table.remove(pending)
    if flags_ended or not word:find "^%-." then
      operands[#operands + 1] = word
    elseif word == "--" then
      flags_ended = true
    else
      local spelling, attached = split_word(word)
      local flag = known[spelling]
      if not flag then
        local hint = suggest.hint(spelling, #spelling > 2 and tables.keys(known) or {}, "see --help")
        failure.usage("unknown flag %s%s", spelling, hint)
      end
      local key = flag.key or flag[#flag]:gsub("^%-+", ""):gsub("%-", "_")
      local value = take_value(flag, spelling, attached, pending)
      options[key] = flag.many and tables.append(options[key] or {}, { value }) or value
      ordered[#ordered + 1] = { key = key, value = value }
    end
  end
  return options, operands, ordered
end

---@param command pkgrun.CommandLine
---@return string
function M.help(command)
  local rows = {}
  for _, flag in ipairs(all_flags(command)) do
    rows[#rows + 1] = flag.help and { table.concat(flag, ", ") .. (flag.value and " " .. flag.value or ""), flag.help }
  end
  return ("Usage: %s\n\n%s\n\nFlags:\n%s\nExample:\n  %s\n"):format(command.usage, command.summary, text.columns(rows),
    (command.example:gsub("\n", "\n  ")))
end

return M
