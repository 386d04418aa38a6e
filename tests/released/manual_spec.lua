-- What a release's tutorial, manual and --help told users to write still works.
local releases = require "support.releases"

releases.describe("today's pkgrun, on the manual of release %s, #slow", function(release)
  release:it_passes "tests/e2e/install/tutorial_spec.lua"
  release:it_passes "tests/e2e/install/manual_examples_spec.lua"
end)
