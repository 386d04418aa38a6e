-- Signs that a wheel's own code prepares the process before a binary is loaded, in ways that the check cannot follow.
local M = {}

local LARGEST_SCRIPT = 64 << 10

---The first Python file or script in which one of the Lua patterns occurs.
---@param w pkgrun.Wheel
---@param patterns string[]
---@return string? member
function M.mentioned_in(w, patterns)
  for _, name in ipairs(w:files { "**/*.{py,sh}", ".data/scripts/*" }) do
    if name:find "%.py$" or w:stat(name).size <= LARGEST_SCRIPT then
      local code = w:read(name)
      for _, wanted in ipairs(patterns) do
        if code:find(wanted) then
          return name
        end
      end
    end
  end
end

return M
