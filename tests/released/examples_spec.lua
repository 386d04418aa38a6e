-- The recipes that a release shipped as examples still make wheels that install and work.
local releases = require "support.releases"
local sandbox = require "support.sandbox"

releases.describe("today's pkgrun, on the examples of release %s, #slow", function(release)
  for _, spec in ipairs(release:files "tests/e2e/examples") do
    if sandbox.emulated and (spec:find "mooncake" or spec:find "torch_npu") then
      pending(spec .. ": the recipe goes by pkgrun's processor, which is not the compiler's")
    else
      release:it_passes(spec)
    end
  end
end)
