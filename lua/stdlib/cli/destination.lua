-- Where the commands that take something out of a wheel may write.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.file"
local path = require "pkgrun.path"

local M = {}

---@param original string
---@param w pkgrun.Wheel as it is about to be written
---@param directory string
---@param what string names that wheel in the message
---@param alternative? string to another directory
function M.spare_original(original, w, directory, what, alternative)
  if native.realpath(path.join(directory, w:file_name())) == native.realpath(original) then
    failure.raise("%s would replace %s: give another directory%s", what, original, alternative or "")
  end
end

return M
