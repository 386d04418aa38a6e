local headers = require "pkgrun.metadata.headers"
local json = require "pkgrun.json"
local pypi = require "pkgrun.check.pypi"
local pypi_metadata = require "pkgrun.check.pypi_metadata"
local sandbox = require "support.sandbox"

describe("check --pypi", function()
  local box = sandbox.each()

  it("agrees with packaging, and the libraries that PyPI adds, on generated metadata", function()
    local generator = { sandbox.judge "python", sandbox.root .. "/tests/check/metadata_cases.py" }
    local cases = json.decode(box:ok { generator, os.getenv "PKGRUN_CASES" or 4000, os.getenv "PKGRUN_SEED" or 1 })
    local differences, refused = {}, 0
    for _, case in ipairs(cases) do
      local source, found = case.hex:gsub("..", function(digits)
        return string.char(tonumber(digits, 16))
      end), {}
      pypi_metadata.inspect(headers.parse(source, "METADATA"), pypi.refuser(found))
      refused = refused + (case.refusal and 1 or 0)
      if (found[1] == nil) ~= (case.refusal == false) then
        differences[#differences + 1] = source .. "=> " .. (case.refusal or found[1].message)
      end
    end
    assert(not differences[1], table.concat(differences, "\n\n", 1, math.min(#differences, 25)))
    assert.is_true(refused > #cases / 4 and refused < #cases * 3 / 4, refused)
  end)

  it("names each field that it refuses, also in a file with CRLF", function()
    local refused = {
      ["Author-email: Some Name"] = 'Author-email "Some Name"',
      ["Maintainer-email: dev@localhost"] = 'Maintainer-email "dev@localhost"',
      ["Home-page: example.org"] = 'Home-page "example.org"',
      ["Requires-Dist: torch>=2.1+cu121"] = 'Requires-Dist "torch>=2.1+cu121": a local version',
      ["Requires-Python: >=3.6.*"] = 'Requires-Python ">=3.6.*"',
      ["Description-Content-Type: markdown"] = 'Description-Content-Type "markdown"',
      ["Project-URL: A, https://example.org\r\nProject-URL: A, https://example.net"] = 'with the label "A"',
      ["License-File: COPYING"] = "License-File under Metadata-Version 2.1",
    }
    local lines = { "Metadata-Version: 2.1", "Name: x", "Version: 1", "Download-URL: UNKNOWN" }
    for line in pairs(refused) do
      lines[#lines + 1] = line
    end
    box:write("x/x-1.dist-info/METADATA", table.concat(lines, "\r\n") .. "\r\n\r\nThe body\r\n")
    box:write("x/x-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    box:ok { sandbox.judge "wheel", "pack", "x" }
    assert.equal(0, box:pkgrun({ "check", "x-1-py3-none-any.whl" }).status)
    local report = box:pkgrun({ "check", "x-1-py3-none-any.whl", "--pypi" }).output
    for _, part in pairs(refused) do
      sandbox.contains(report, part)
    end
    assert.equal(8, select(2, report:gsub("PyPI refuses", "")), report)
  end)
end)
