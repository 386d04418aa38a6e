local judge = require "support.wheel_judge"
local native_record = require "pkgrun.native.record"
local sandbox = require "support.sandbox"
local wheel = require "pkgrun.wheel"

local INFO = "demo-1.0.dist-info/"

describe("wheel.open", function()
  local box = sandbox.each { enter = true }

  it("keeps what it does not know through an edit", function()
    local w = wheel.open(judge.forge(box, {
      [INFO .. "METADATA"] = judge.METADATA .. "X-Custom: one\n  two\nRequires-Dist: a\n"
        .. "Requires-Dist: b;\n        extra == 'x'\nhome-page: here\n\n\nBody: text\n",
      [INFO .. "WHEEL"] = judge.WHEEL .. "X-Other: kept\n\n",
      [INFO .. "top_level.txt"] = "demo\n",
      [INFO .. "RECORD.jws"] = "void once anything changes",
    }))
    w:set { version = "2", dependencies = { "c" }, python_tag = "py311" }
    w = wheel.open(w:write "dist")
    assert.equal("Metadata-Version: 2.1\nName: demo\nVersion: 2\nX-Custom: one\n  two\nRequires-Dist: c\n"
      .. "Requires-Dist: b;\n        extra == 'x'\nhome-page: here\n\n\nBody: text\n", w:read ".dist-info/METADATA")
    assert.equal(judge.WHEEL:gsub("py3", "py311") .. "X-Other: kept\n", w:read ".dist-info/WHEEL")
    assert.same({ "demo-2.dist-info/top_level.txt", "demo.py" }, w:files())
  end)

  it("keeps an old spelling of the name until the name or version is set", function()
    local w = wheel.open(judge.forge(box, { ["Demo-1.0.data/data/x"] = "" }, "DEMO-1.0.0-py3-none-any.whl"))
    assert.equal("dist/DEMO-1.0.0-py3-none-any.whl", w:write "dist")
    w:set { local_version = "a" }
    assert.same({ "demo-1.0+a.data/data/x", "demo.py" }, w:files())
  end)

  it("moves licence files when an edit needs format 2.4", function()
    local w = wheel.open(judge.forge(box, {
      [INFO .. "METADATA"] = judge.METADATA .. "License: MIT licence\nLicense-File: LICENSE\n",
      [INFO .. "LICENSE"] = "text",
    }))
    w:set { license = "MIT" }
    assert.equal("2.4", judge.read(box, w:write "dist").metadata.metadata_version)
    assert.equal("text", w:read ".dist-info/licenses/LICENSE")
  end)

  it("reads METADATA and WHEEL saved on Windows as it does clean ones", function()
    local function rewritten(save)
      return box:read(wheel.open(judge.forge(box, {
        [INFO .. "METADATA"] = save(judge.METADATA .. "Summary: é\n"),
        [INFO .. "WHEEL"] = save(judge.WHEEL),
      })):write "dist")
    end
    assert.equal(rewritten(tostring), rewritten(function(text)
      return "\239\187\191" .. text:sub(1, -2):gsub("\n", "\r\n")
    end))
  end)

  it("ends a line at a lone CR, as Python does", function()
    local w = wheel.open(judge.forge(box, {
      [INFO .. "METADATA"] = judge.METADATA .. "Summary: a\rRequires-Dist: b\n",
      [INFO .. "entry_points.txt"] = "[console_scripts]\rrun = demo:main\r",
    }))
    assert.same({ { "b" }, { run = "demo:main" } }, { w.metadata.dependencies, w.metadata.scripts })
  end)

  it("keeps a requirement that two extras share when the others are replaced", function()
    local w = wheel.open(judge.forge(box, {
      [INFO .. "METADATA"] = judge.METADATA .. 'Requires-Dist: a\nRequires-Dist: b ; extra == "x" or extra == "y"\n',
    }))
    w:set { dependencies = "c" }
    assert.same({ "c" }, w.metadata.dependencies)
    assert.same({ x = { "b" }, y = { "b" } }, w.metadata.optional_dependencies)
  end)

  it("hashes a member once, however often RECORD lists it", function()
    local file = judge.forge(box, { [INFO .. "RECORD"] = ("demo.py,sha512=AAAA,\n"):rep(3) })
    local hashing = spy.on(native_record, "of_content")
    finally(function()
      hashing:revert()
    end)
    sandbox.raises("demo.py does not have the digest", wheel.open, file)
    assert.spy(hashing).was.called(1)
  end)

  it("refuses parts that disagree, or lists them when lenient", function()
    local file = judge.forge(box, {
      ["extra.py"] = "", ["long.py"] = "12", ["weak.py"] = "",
      [INFO .. "RECORD"] = 'demo.py,sha256=AAAA,6\nlong.py,sha256=AAAA,1\nweak.py,md5=AAAA,0\n"a,""b""",sha256=AAAA,1\n'
        .. ("directory/,,\n\n%sMETADATA,sha512=AAAA,%d\n%sWHEEL,,\n"):format(INFO, #judge.METADATA, INFO),
    }, "other-1.0-2-py2-none-any.whl")
    assert.same({
      "the file name says other 1.0, but METADATA says demo 1.0",
      "the file name has the tags py2-none-any, but WHEEL has py3-none-any",
      "the file name has the build tag 2, but WHEEL has (none)",
      "demo.py does not have the digest that RECORD gives",
      "long.py has 2 bytes, but RECORD says 1",
      "weak.py has no digest in RECORD that is SHA-256 or stronger",
      'a,"b" is in RECORD, but not in the wheel',
      INFO .. "METADATA does not have the digest that RECORD gives",
      INFO .. "WHEEL has no digest in RECORD that is SHA-256 or stronger",
      "extra.py is in the wheel, but not in RECORD",
    }, wheel.open(file, { lenient = true }):inconsistencies())
    sandbox.raises("\n  demo.py does not have the digest", wheel.open, file)
  end)

  it("verifies the stronger digests that RECORD may use", function()
    judge.forge(box, { empty = "", large = ("0123456789"):rep(200000), ['a,"b"'] = "c" })
    for algorithm in ("sha384 sha512 sha3_256 sha3_384 sha3_512 blake2b blake2s"):gmatch "%S+" do
      judge.run(box, "forge", "demo-1.0-py3-none-any.whl", "../forged", algorithm)
      assert.same({}, wheel.open("demo-1.0-py3-none-any.whl"):elves())
    end
    box:ok { sandbox.judge "python", "-m", "zipfile", "-e", "demo-1.0-py3-none-any.whl", "x" }
    local listed = box:read("x/" .. INFO .. "RECORD")
    local file = judge.forge(box, { empty = "", large = ("9876543210"):rep(200000), ['a,"b"'] = "c",
      [INFO .. "RECORD"] = listed })
    assert.same({ "large does not have the digest that RECORD gives" },
      wheel.open(file, { lenient = true }):inconsistencies())
  end)

  it("refuses what is not a wheel, and says why", function()
    for message, files in pairs {
      ["METADATA is missing"] = { [INFO .. "METADATA"] = false },
      ["but has none"] = { [INFO .. "METADATA"] = false, [INFO .. "WHEEL"] = false },
      ["but has demo-1.0.dist-info and x-1.dist-info"] = { ["x-1.dist-info/METADATA"] = "" },
      ["METADATA has no Version field"] = { [INFO .. "METADATA"] = "Name: demo\n" },
      ['METADATA:4: expected "Name: value", found "stray"'] = { [INFO .. "METADATA"] = judge.METADATA .. "stray\n" },
      ["METADATA is not UTF-8 text (line 4)"] = { [INFO .. "METADATA"] = judge.METADATA .. "Author: Zo\235\n" },
      ["knows version 1 only"] = { [INFO .. "WHEEL"] = judge.WHEEL:gsub("1%.0", "2.0") },
      ["PYTHON-ABI-PLATFORM"] = { [INFO .. "WHEEL"] = judge.WHEEL .. "Tag: py3\n" },
      ['RECORD:2: expected "path,digest,size"'] = { [INFO .. "RECORD"] = "a,,\nb\n" },
      ["more than 50000 lines"] = { [INFO .. "METADATA"] = judge.METADATA .. ("a:\n"):rep(50000) },
      ["the limit for that file is 16 MiB"] = { [INFO .. "METADATA"] = judge.METADATA .. (" "):rep(16 << 20) },
    } do
      sandbox.raises(message, wheel.open, judge.forge(box, files), { lenient = true })
    end
  end)
end)
