-- Needs 9 GB of temporary disk for a short while.
local sandbox = require "support.sandbox"
local zips = require "support.zips"

describe("a wheel over 4 GB", function()
  local box = sandbox.each()
  local SIZE = (1 << 32) + 1000

  it("is written, retagged and installed", function()
    box:write {
      ["big/last.py"] = "print('past 4 GB')\n",
      ["wheel.lua"] = 'return rule.wheel "wheel" { name = "big", version = "1", files = "big", level = 0 }',
    }
    box:ok { "truncate", "-s", SIZE, "big/data" }
    box:ok { sandbox.pkgrun, "wheel.lua" }
    box:ok { sandbox.pkgrun, "tags", "--remove", "--python-tag", "py2.py3", "dist/big-1-py3-none-any.whl" }
    local wheel = "dist/big-1-py2.py3-none-any.whl"
    local data = zips.judge(box, wheel)[1]
    assert.is_true(data.size == SIZE and data.compressed_size > SIZE)
    assert.equal("past 4 GB\n", box:ok { box:install(wheel) .. "/python", "-I", "-m", "big.last" })
  end)
end)
