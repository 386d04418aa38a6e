-- Loaded before a release's own tests. The manual's sessions must still succeed and give what they gave, but pkgrun's
-- messages and the recipe that `init` writes are for people, and may improve.
local manual = require "support.manual"

local session = manual.session

function manual.session(text)
  local commands = session(text)
  for _, shown in ipairs(commands) do
    if shown.command:find "^pkgrun " or shown.command == "cat wheel.lua" then
      shown.output = "...\n"
    end
  end
  return commands
end
