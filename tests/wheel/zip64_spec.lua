-- The large member is a sparse file of zeros. Stored and installed, it needs 9 GB of temporary disk for a short while.
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"
local zips = require "support.zips"

local SIZE = (4 << 30) + 1000

-- pip goes by the central directory and uv by the local headers, so the two must agree. Nothing large is inflated.
local COMPARE_HEADERS = [[
import sys, zipfile, zip_judge
with zipfile.ZipFile(sys.argv[1]) as archive, open(sys.argv[1], "rb") as file:
    for info in archive.infolist():
        zip_judge.check_local_header(file, info)
    print(archive.getinfo("weights.bin").file_size, archive.read("demo-1.0.dist-info/WHEEL").decode())
]]

describe("a wheel over 4 GB #slow", function()
  local box = sandbox.each()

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

  it("has valid zip64 records after it is retagged", function()
    box:write {
      ["tree/demo-1.0.dist-info/METADATA"] = judge.METADATA,
      ["tree/demo-1.0.dist-info/WHEEL"] = judge.WHEEL,
    }
    box:ok { "truncate", "-s", SIZE, "tree/weights.bin" }
    box:ok { sandbox.pkgrun, "pack", "tree", "-z", "1" }
    box:ok { sandbox.pkgrun, "tags", "--python-tag", "py311", "demo-1.0-py3-none-any.whl" }
    local seen = box:ok { "python3", "-Bc", COMPARE_HEADERS, "demo-1.0-py311-none-any.whl",
      env = { PYTHONPATH = sandbox.root .. "/tests/support" } }
    assert.matches("^" .. SIZE .. " .*Tag: py311%-none%-any", seen)
  end)
end)
