-- The files as they will be once some moves are made, so that judging need not make them.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local progress = require "pkgrun.output.progress"
local tables = require "pkgrun.base.tables"

local M = {}

local MOST_LINKS = 40 -- Linux follows no more for one path
local NO_DIGEST = ("0"):rep(64)

---For each name, where the file that will have it is now, or false if none will.
---@alias pkgrun.Moves table<string, string|false>

---@class pkgrun.View
---@field state pkgrun.State
---@field moves pkgrun.Moves
---@field spared table<string, true> the directories that stay when they are empty
---@field touched? table<string, "filled"|"emptied">
local View = {}
View.__index = View

---@param moves pkgrun.Moves
---@return pkgrun.View
function View:after(moves)
  return next(moves) and M.new(self.state, self.spared, tables.merge(self.moves, moves)) or self
end

---@param name string
---@return string # "" for nowhere
function View:locate(name)
  local place = self.moves[name]
  return place == nil and name or place or ""
end

---@param name string
---@return string # where its symlinks will lead
function View:follow(name)
  for _ = 1, MOST_LINKS do
    local target = file.readlink(self:locate(name))
    if not target then
      break
    end
    name = self.state:name(path.normalize(path.join(path.dirname(name), target)))
  end
  return name
end

---@return table<string, "filled"|"emptied"> # the directories into which files come, or from which they only go
function View:directories()
  if not self.touched then
    self.touched = {}
    for name, place in pairs(self.moves) do
      for slash in name:gmatch "()/" do
        local above = name:sub(1, slash - 1)
        self.touched[above] = place and "filled" or self.touched[above] or "emptied"
      end
    end
  end
  return self.touched
end

---@param name string
---@return string? # as `file.stat` would give it
function View:kind(name)
  name = self:follow(self.state:name(name))
  local info = file.stat(self:locate(name))
  local below = self:directories()[name]
  if below == "filled" then
    return "directory"
  elseif below == "emptied" and info and not self.spared[name] then
    local staying = tables.filter(glob.paths({ "**" }, { from = name }), function(other)
      return self.moves[other] ~= false
    end)
    return staying[1] and "directory" or nil
  end
  return info and info.kind
end

---A symlink on a shelf leads nowhere, so its state is put together as the digest cache would give it there.
---@param name string
---@return string
function View:link_state(name)
  local found = self.state.cache:states({ self:locate(self:follow(name)) })[1]
  local kind = self:kind(name) == "directory" and "d" or found:match "^[fx]" or "?"
  local digest = (found:match "^[fx]#?(%x+)$" or NO_DIGEST):gsub("..", function(hex)
    return string.char(tonumber(hex, 16))
  end)
  return kind .. "@" .. content.sha256_text(digest .. file.readlink(self:locate(name)))
end

---@param names string[]
---@return string[]
function View:states(names)
  if not next(self.moves) then
    return self.state.cache:states(names, progress.start "hashing")
  end
  local places = tables.map(names, function(name)
    return self:locate(name)
  end)
  local states = self.state.cache:states(places, progress.start "hashing")
  for i, name in ipairs(names) do
    if states[i]:sub(2, 2) == "@" and (self.moves[name] or self.moves[self:follow(name)] ~= nil) then
      states[i] = self:link_state(name)
    end
  end
  return states
end

---What patterns will match.
---@param names string[] what they match now, sorted
---@param patterns string[]
---@param options pkgrun.GlobOptions
---@return string[]
function View:matches(names, patterns, options)
  if not next(self.moves) then
    return names
  end
  local start = path.escape(self.state:name(options.from or ""))
  local from_base = tables.map(patterns, function(given)
    local sign, rest = given:match "^(!?)(.*)$"
    return sign .. self.state:name(path.join(start, rest))
  end)
  local moving = tables.keys(tables.merge(self.moves, options.directories and self:directories() or nil))
  local matching = tables.set(pattern.filter(from_base, moving))
  local present = tables.set(names)
  for name in pairs(matching) do
    -- With `directories`, one that matches stands for all that is in it.
    local is_covered = options.directories and matching[name:match "^(.+)/"]
    present[name] = not is_covered or present[name] or nil
  end
  return tables.filter(tables.keys(present), function(name)
    return self.moves[name] ~= false and not (self:directories()[name] and not self:kind(name))
  end)
end

---@param state pkgrun.State
---@param spared table<string, true>
---@param moves? pkgrun.Moves
---@return pkgrun.View
function M.new(state, spared, moves)
  return setmetatable({ state = state, spared = spared, moves = moves or {} }, View)
end

return M
