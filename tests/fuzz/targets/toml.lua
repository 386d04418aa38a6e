-- The input is a pyproject.toml. Line ends do not change what it means, and its [project] table gives a METADATA
-- that reads back the same.
local harness = require "fuzz.harness"
local headers = require "pkgrun.metadata.headers"
local metadata = require "pkgrun.metadata.core"
local toml = require "pkgrun.toml"
local wheel = require "pkgrun.wheel"

harness.write("README.md", "# Demo\n")
harness.write("LICENSE", "MIT\n")

return function(input)
  local document = harness.attempt(toml.decode, input)
  if not document then
    return
  end
  assert(harness.same(document, toml.decode((input:gsub("\r?\n", "\r\n")))), "CRLF changed the document")
  harness.write("pyproject.toml", input)
  local w = harness.attempt(wheel.new, { pyproject = "pyproject.toml" })
  if w then
    harness.check_metadata(w.metadata, metadata.read(headers.parse(w:read ".dist-info/METADATA", "METADATA")))
  end
end
