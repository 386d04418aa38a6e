-- Keeps what a package database has answered, in a recipe's state, until the database changes.
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local text = require "pkgrun.base.text"

local M = {}

---@param question string[]
---@param stamps string[] of the database's files, from before it is asked
---@param ask fun(): string, boolean the answer, and whether it is worth keeping
---@return string
function M.kept(question, stamps, ask)
  local directory, stamp = context.get().answers_dir, content.sha256_text(table.concat(stamps, "\n"))
  local note = directory and directory .. "/" .. content.sha256_text(table.concat(question, "\0"))
  local noted = note and file.stat(note) and file.read(note)
  if noted and text.starts(noted, stamp) then
    return noted:sub(#stamp + 1)
  end
  local answer, is_worth_keeping = ask()
  if note and is_worth_keeping then
    file.write(note, stamp .. answer)
  end
  return answer
end

return M
