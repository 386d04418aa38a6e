-- A wheel that needs zip64. Its 4 GiB are a sparse file of zeros, so it takes no disk space.
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"

local SIZE = (4 << 30) + 5

-- pip goes by the central directory and uv by the local headers, so the two must agree. Nothing large is inflated.
local COMPARE_HEADERS = [[
import sys, zipfile, zip_judge
with zipfile.ZipFile(sys.argv[1]) as archive, open(sys.argv[1], "rb") as file:
    for info in archive.infolist():
        zip_judge.check_local_header(file, info)
    print(archive.getinfo("weights.bin").file_size, archive.read("demo-1.0.dist-info/WHEEL").decode())
]]

describe("a wheel of over 4 GB", function()
  local box = sandbox.each()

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
