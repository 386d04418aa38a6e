-- The recipes that a release shipped as examples still make wheels that install and work.
local releases = require "support.releases"

releases.describe("today's pkgrun, on the examples of release %s, #slow", function(release)
  for _, spec in ipairs(release:files "tests/e2e/examples") do
    release:it_passes(spec)
  end
end)
