-- The input is a zip file. If it opens, its names stay below a directory and its members have the stated sizes.
local archive = require "pkgrun.zip.archive"
local container = require "pkgrun.check.container"
local content = require "pkgrun.sys.content"
local harness = require "fuzz.harness"
local path = require "pkgrun.path"
local text = require "pkgrun.base.text"

return function(input)
  harness.write("in.zip", input)
  local opened = harness.attempt(archive.open, "in.zip")
  if not opened then
    return
  end
  harness.attempt(container.inspect, "in.zip")
  harness.attempt(archive.scan, opened)
  for _, entry in ipairs(opened.entries) do
    assert(text.starts(path.normalize(path.join("/below", entry.name)), "/below/"), entry.name)
    if opened.scanned then
      local bytes = archive.read(entry)
      assert(#bytes == entry.size and content.sha256_text(bytes) == entry.sha256, entry.name)
    end
  end
  archive.close(opened)
end
