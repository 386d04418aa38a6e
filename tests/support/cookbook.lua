-- A reader of one page of the cookbook, who does what its blocks say, in order.
local assert = require "luassert"
local manual = require "support.manual"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

local M = {}

local Reader = {}
Reader.__index = Reader

-- What differs between machines and runs: sizes, times, the hashes of grafts, and the versions of Python and CUDA.
local VARYING = {
  "%d[%d.]* [kMG]?B%f[%W]", "%d+ min ", "%d[%d.]* s%f[%W]", "%-%x%x%x%x%x%x%x%x%f[.]", "cp3%d+", "cpython%-3%d+",
  " [%d.]+ +[%d.]+%+ ",
}

local function steady(text)
  for _, pattern in ipairs(VARYING) do
    text = text:gsub(pattern, "")
  end
  return (text:gsub(" +", " "))
end

-- `words` maps text on the page to what this machine needs in its place, such as a server's address.
function M.open(box, name, words)
  local page = manual.pages("cookbook/")["cookbook/" .. name]
  page = page:gsub("[%w.:/]*%w", words or {})
  local env = pythons.offline(box)
  env.PATH = table.concat({ sandbox.pkgrun:match "(.*)/", sandbox.judge "", env.PATH }, ":")
  return setmetatable({ box = box, env = env, unread = manual.blocks(page) }, Reader)
end

-- Runs a line as the reader's shell would. Messages and results are in one `output`, in their order.
function Reader:run(line)
  return self.box:run { "bash", "-ec", "exec 2>&1; " .. line, env = self.env }
end

function Reader:ok(line)
  local result = self:run(line)
  assert(result.status == 0, ("$ %s\n%s"):format(line, result.output))
  return result.output
end

-- The text of the next block, which must be in this language.
function Reader:take(language)
  local block = table.remove(self.unread, 1)
  assert.equal(language, block.language)
  return block.text
end

local function compare(line, output, shown)
  assert(manual.printed(steady(output), steady(shown)), ("$ %s\n%sThe page shows:\n%s"):format(line, output, shown))
end

-- Saves files and runs sessions, up to a block of another kind or `count` blocks. Returns all that was printed.
function Reader:follow(count)
  local printed = {}
  for _ = 1, count or #self.unread do
    if self.unread[1].file then
      self.box:write(self.unread[1].file, self:take(self.unread[1].language))
    elseif self.unread[1].language == "console" then
      for _, shown in ipairs(manual.session(self:take "console")) do
        table.insert(printed, self:ok(shown.command))
        compare(shown.command, printed[#printed], shown.output)
      end
    else
      break
    end
  end
  return table.concat(printed)
end

-- Asserts that a line exits with `status`, and that the next block is a part of what it prints.
function Reader:stumbles(line, status)
  local result = self:run(line)
  compare(line, result.output, "..." .. self:take "text" .. "...\n")
  assert.equal(status, result.status, result.output)
end

-- Replaces some plain text in a file of the project.
function Reader:edit(file, old, new)
  local text = self.box:read(file)
  local first, last = assert(text:find(old, 1, true))
  self.box:write(file, text:sub(1, first - 1) .. new .. text:sub(last + 1))
end

return M
