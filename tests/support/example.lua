-- Puts a copy of an example into a sandbox, so that tests never write to the checkout.
local sandbox = require "support.sandbox"

local M = {}

function M.copy(box, name)
  box:ok { "cp", "-r", sandbox.root .. "/examples/" .. name .. "/.", "." }
  box:ok "rm -rf build dist .pkgrun"
end

return M
