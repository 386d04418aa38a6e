-- The progress bar keeps its figures, however narrow the terminal.
local progress = require "pkgrun.output.progress"

describe("a progress bar", function()
  local METER = { label = "writing", done = 5000000, total = 10000000, seconds = 2 }

  it("shrinks, and then goes, before the figures are cut", function()
    assert.equal("writing [======>     ] 5.0 MB/10.0 MB, 2.5 MB/s", progress.bar(METER, 80))
    assert.equal("writing [==>  ] 5.0 MB/10.0 MB, 2.5 MB/s", progress.bar(METER, 40))
    assert.equal("writing 5.0 MB/10.0 MB, 2.5 MB/s", progress.bar(METER, 35))
  end)
end)
