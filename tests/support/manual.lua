-- The pages of the manual, and their blocks of code.
local lfs = require "lfs"
local sandbox = require "support.sandbox"

local M = {}

-- From each page's name to its text, for spec/ or for a folder in it such as "cookbook/", which then starts the names.
function M.pages(folder)
  local pages, prefix = {}, folder or ""
  for name in lfs.dir(sandbox.root .. "/spec/" .. prefix) do
    if name:find "%.md$" then
      local file <close> = assert(io.open(sandbox.root .. "/spec/" .. prefix .. name))
      pages[prefix .. name] = file:read "a"
    end
  end
  return pages
end

-- Each is { language, text, line, file }. A block is a file if the words before it end with "`NAME.EXT`:".
function M.blocks(page)
  local blocks = {}
  for start, language, text in page:gmatch "()\n```(%a*)\n(.-\n)```" do
    local before = page:sub(1, start)
    local line = select(2, before:gsub("\n", "")) + 1
    local file = before:match "`([%w_/]+%.%a+)`:\n\n$"
    blocks[#blocks + 1] = { language = language, text = text, line = line, file = file }
  end
  return blocks
end

-- The commands of a console block, each { command, output }.
function M.session(text)
  local commands = {}
  for line in text:gmatch "[^\n]*\n" do
    if line:find "^%$ " then
      commands[#commands + 1] = { command = line:sub(3, -2), output = "" }
    else
      commands[#commands].output = commands[#commands].output .. line
    end
  end
  return commands
end

-- Whether a command printed what the manual shows, where "..." stands for any text.
function M.printed(actual, shown)
  local position, is_first = 1, true
  for part in (shown:gsub("%.%.%.\n", "...") .. "..."):gmatch "(.-)%.%.%." do
    local first, last = actual:find(part, position, true)
    if not first or is_first and first > 1 then
      return false
    end
    position, is_first = last + 1, false
  end
  return shown:find "%.%.%.\n$" ~= nil or position > #actual
end

return M
