-- Finds the out directories of steps in a command's words, however they are embedded there.
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"

local M = {}

---The paths in a word that go up before they go down, as they lead from the base directory.
---@param word string
---@param cwd? string
---@return string[]
local function detours(word, cwd)
  local paths = {}
  for token in word:gmatch "[^%s:;,='\"]*%.%./[^%s:;,='\"]*" do
    local without_flag = token:match "^[^/]-(%.%./.*)$" or token:gsub("^%-%a+", "")
    paths[#paths + 1] = path.normalize(path.join(cwd or "", without_flag))
  end
  return paths
end

---@param run pkgrun.Run
---@param words string[]
---@param cwd? string where relative paths in them start
---@return pkgrun.Step[]
function M.steps(run, words, cwd)
  -- Only the end of the path is sure to be there: its start may be relative, quoted or escaped.
  local marker, found = ".pkgrun/" .. path.basename(run.state.dir) .. "/out/", {}
  local function search(word)
    local _, last = word:find(marker, 1, true)
    while last do
      found[#found + 1] = run.graph.by_id[word:match("^[%w_.-]*", last + 1)]
      _, last = word:find(marker, last, true)
    end
  end
  for _, word in ipairs(words) do
    search(word)
    if word:find("../", 1, true) then
      for _, detour in ipairs(detours(word, cwd)) do
        search(detour)
      end
    end
  end
  return found[2] and tables.unique(found) or found
end

return M
