-- Makes and judges zip archives with Python, and makes data to put in them.
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"

local M = {}

-- The members of an archive, after a strict check of its structure and of every CRC.
function M.judge(box, path)
  return json.decode(box:ok { "python3", sandbox.root .. "/tests/support/zip_judge.py", path })
end

-- Runs Python statements that add members to the open ZipFile `z`.
function M.make(box, path, statements)
  box:ok { "python3", "-W", "ignore", "-c", table.concat({
    "import sys, zipfile",
    "from zipfile import *",
    "def info(name, mode):\n i = ZipInfo(name); i.external_attr = mode << 16; return i",
    "z = ZipFile(sys.argv[1], 'w', ZIP_DEFLATED)",
    statements,
    "z.close()",
  }, "\n"), path }
  return path
end

function M.noise(size)
  local words = {}
  for i = 1, size // 8 + 1 do
    words[i] = string.pack("i8", math.random(0))
  end
  return table.concat(words)
end

local function prose(size)
  local words = {}
  for i = 1, size // 3 + 1 do
    words[i] = ("%x "):format(math.random(16, math.random(16, 40000)))
  end
  return table.concat(words)
end

local function run(size)
  return string.char(math.random(0, 255)):rep(size)
end

-- Stretches of noise, words and runs, which between them give every kind of deflate block.
function M.data(size, seed)
  math.randomseed(seed or size)
  local stretches, left = {}, size
  while left > 0 do
    local length = math.min(left, math.random(1, 200000))
    stretches[#stretches + 1] = ({ M.noise, prose, run })[math.random(3)](length):sub(1, length)
    left = left - length
  end
  return table.concat(stretches)
end

return M
