-- The large member is a sparse file of zeros. Stored and installed, it needs 9 GB of temporary disk for a short while.
local sandbox = require "support.sandbox"

local SIZE = (4 << 30) + 1000

-- pip goes by the central directory and uv by the local headers, so the two must agree. Nothing large is inflated.
local COMPARE_HEADERS = [[
import sys, zipfile, zip_judge
with zipfile.ZipFile(sys.argv[1]) as archive, open(sys.argv[1], "rb") as file:
    for info in archive.infolist():
        zip_judge.check_local_header(file, info)
    data = archive.getinfo("big/data")
    print(data.file_size, data.compress_size, archive.read("big-1.dist-info/WHEEL").decode())
]]

describe("a wheel over 4 GB #slow", function()
  local box = sandbox.each()

  local function retagged(wheel)
    box:ok { sandbox.pkgrun, "tags", "--remove", "--python-tag", "py2.py3", wheel }
    wheel = wheel:gsub("py3", "py2.py3")
    local seen = box:ok { "python3", "-Bc", COMPARE_HEADERS, wheel,
      env = { PYTHONPATH = sandbox.root .. "/tests/support" } }
    assert.matches("^" .. SIZE .. " .*Tag: py2%-none%-any", seen)
    return wheel, tonumber(seen:match " (%d+)")
  end

  -- Compressed, only the member's size needs zip64. Stored, so do the offsets of all that follows it.
  it("has valid zip64 records after it is retagged, and installs", function()
    box:write {
      ["big/last.py"] = "print('past 4 GB')\n",
      ["wheel.lua"] = 'return rule.wheel "wheel" { name = "big", version = "1", files = "big",'
        .. ' level = option("Z", 1) }',
    }
    box:ok { "truncate", "-s", SIZE, "big/data" }
    box:ok { sandbox.pkgrun, "wheel.lua" }
    local wheel, compressed_size = retagged "dist/big-1-py3-none-any.whl"
    assert.is_true(compressed_size < SIZE // 100)

    box:ok { "rm", wheel }
    box:ok { sandbox.pkgrun, "wheel.lua", "-D", "Z=0" }
    wheel, compressed_size = retagged "dist/big-1-py3-none-any.whl"
    assert.is_true(compressed_size > SIZE)
    assert.equal("past 4 GB\n", box:ok { box:install(wheel) .. "/python", "-I", "-m", "big.last" })
  end)
end)
