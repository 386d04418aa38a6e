-- Starts server.py for as long as a to-be-closed variable lives.
local assert = require "luassert"
local sandbox = require "support.sandbox"

local M = {}

local START = [[port=$1 log=$2; shift 2; mkfifo "$port"; "$@" >/dev/null 2>"$log" & ]]
local Server = {}
Server.__index = Server

function Server:stop()
  if self.pid then
    os.execute("kill " .. self.pid)
    self.pid = nil
  end
end

Server.__close = Server.stop

-- How many logged requests hold this text.
function Server:count(part)
  return select(2, self.box:read(self.log):gsub(part:gsub("%p", "%%%0"), ""))
end

-- server.py says which kinds there are, and what each takes. The result has `url`, without a final slash.
function M.start(box, kind, directory, ...)
  local fifo = box:ok({ "mktemp", "-u", box.outer .. "/server-XXXXXX" }):gsub("\n", "")
  local log = fifo .. ".log"
  box:ok { "mkdir", "-p", directory }
  local script = sandbox.root .. "/tests/support/server.py"
  local program = { sandbox.judge "python", script, kind, box:path(directory), fifo, ... }
  local answer = box:ok { "sh", "-c", START .. 'timeout 60 cat "$port"', "sh", fifo, log, program }
  local port, pid = answer:match "^(%d+) (%d+)"
  assert(port, box:read(log))
  return setmetatable({ box = box, log = log, pid = pid, url = "http://127.0.0.1:" .. port }, Server)
end

return M
