-- The model of the user: which files are theirs. It never looks into pkgrun's ledger.
--
-- A file that the user has made or edited is theirs until they delete it. A step may overwrite it or move it.
local tree = require "support.history.tree"

local M = {}

M.OUTPUTS = { "stage/", "dist/" }

local User = {}
User.__index = User

function M.new()
  return setmetatable({
    files = {}, -- theirs, as a tree
    stashed = {}, -- the former path of each that a step moved into its own directories, by content
    doubtful = {}, -- theirs or not, written so close to a SIGKILL that pkgrun cannot tell
    replaced = {}, -- those in doubt that a step has written again, so that nothing of the user's is left in them
    is_after_kill = false,
  }, User)
end

function User:wrote(name, content)
  self.files[name], self.replaced[name] = content, nil
  if self.is_after_kill and tree.is_below(name, M.OUTPUTS) then
    self.doubtful[name] = true
  end
end

function User:deleted(prefix)
  for _, files in ipairs { self.files, self.doubtful } do
    for _, name in ipairs(tree.names(files, { prefix })) do
      files[name] = nil
    end
  end
end

-- Without its state directory pkgrun has made nothing.
function User:deleted_state(disk)
  self.files, self.stashed, self.doubtful, self.is_after_kill = disk, {}, {}, false
  self.replaced = {}
end

function User:doubt(names)
  for _, name in ipairs(names) do
    if tree.is_below(name, M.OUTPUTS) then
      self.doubtful[name] = true
    end
  end
end

-- Files in the inbox have contents of their own, by which they are found again.
function User:follow_moves(disk)
  for _, name in ipairs(tree.names(self.files, { "inbox/" })) do
    local content = self.files[name]
    for place, found in pairs(disk) do
      if found == content and place ~= name then
        if tree.is_state(place) then
          self.stashed[content] = name
        else
          self.files[place] = content
        end
        self.files[name] = disk[name]
      end
    end
  end
end

-- Takes note of what pkgrun has done, and returns the fault if that has cost the user a file.
function User:review(disk, may_overwrite)
  self:follow_moves(disk)
  for _, name in ipairs(tree.names(self.files)) do
    if not disk[name] and not self.replaced[name] then
      return ("the user's file %s is gone"):format(name)
    elseif disk[name] and disk[name] ~= self.files[name] then
      if not may_overwrite(name) then
        return ("the user's file %s was changed"):format(name)
      end
      self.replaced[name] = self.doubtful[name]
    end
    self.files[name] = disk[name]
  end
  local contents = {}
  for _, content in pairs(disk) do
    contents[content] = true
  end
  for content, name in pairs(self.stashed) do
    if not contents[content] then
      return ("the user's file %s, which a step moved into its own directory, is gone"):format(name)
    end
  end
end

-- A run has come to its end, so pkgrun has accounted for any kill, and has put back what it had set aside.
function User:saw_run_end(disk)
  self.is_after_kill = false
  for name in pairs(self.doubtful) do
    if not disk[name] then
      self.doubtful[name] = nil
    end
  end
end

-- What a clean build starts from. A wheel may pass over a file that is in doubt, so that counts only if one has it.
function User:clean_checkout(wheels)
  local files = {}
  for name, content in pairs(self.files) do
    local member = self.doubtful[name] and name:match "^stage/(.*)"
    if not member or wheels:find(member .. ",sha256", 1, true) then
      files[name] = content
    end
  end
  return files
end

return M
