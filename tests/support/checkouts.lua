-- Checkouts of one project at different paths, as several machines have them.
local assert = require "luassert"
local json = require "pkgrun.json"

local M = {}

-- Runs r.lua in a checkout, which is made from project/ if it is new. Gives "NAME STATUS" of each step, joined by ", ",
-- the entries of --json by name, and the messages.
function M.run(box, checkout, arguments)
  if not box:exists(checkout) then
    box:ok { "cp", "-a", "project", checkout }
  end
  local result = box:pkgrun { checkout .. "/r.lua", "--json", arguments, env = arguments.env }
  assert(result.status == 0, result.output)
  local statuses, steps = {}, {}
  for i, step in ipairs(json.decode(result.stdout).steps) do
    statuses[i], steps[step.name] = step.name .. " " .. step.status, step
  end
  return table.concat(statuses, ", "), steps, result.stderr
end

-- All that a checkout holds apart from records and logs, with modes, link texts and checksums.
function M.listing(box, checkout)
  return box:ok { "sh", "-c", [[find . -path './.pkgrun/r/*' ! -path './.pkgrun/r/out*' -prune -o \
    -printf '%p %y %m %l\n' -type f -exec cksum {} \; | LC_ALL=C sort]], cwd = checkout }
end

return M
