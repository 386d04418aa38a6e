local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local zip = require "pkgrun.zip"
local zips = require "support.zips"

local raises = sandbox.raises

describe("reading an archive", function()
  local box = sandbox.each { enter = true }
  local large = "\127ELF" .. zips.data(1500000):rep(6)

  it("lists files, and leaves out directories", function()
    zips.make(box, "a.zip", [[
z.writestr('d/', '')
z.writestr(info('d/run', 0o100755), 'abc')
z.writestr(info('d/中 文.txt', 0), '')]])
    assert.same({
      { name = "d/run", size = 3, compressed_size = 3, executable = true },
      { name = "d/中 文.txt", size = 0, compressed_size = 0, executable = false },
    }, zip.list "a.zip")
  end)

  it("hashes every member, and keeps only ELF files in temporary space", function()
    box:write("large", large)
    zips.make(box, "a.zip", [[
z.writestr('small.so', b'\x7fELFsmall')
z.write('large', compresslevel=1)
z.write('large', 'stored', ZIP_STORED)
z.writestr('text', 'x' * 2000000)
z.writestr('short', b'\x7fEL')]])
    local opened = archive.open "a.zip"
    archive.scan(opened)
    local small, deflated, stored, text, short = table.unpack(opened.entries)
    assert.same(tables.pluck(zips.judge(box, "a.zip"), "sha256"), tables.pluck(opened.entries, "sha256"))
    assert.equal("\127ELFsmall", content.read(small.content))
    assert.is_true(large == content.read(deflated.content) and large == content.read(stored.content))
    assert.is_true(large == archive.read(deflated))
    assert.is_nil(text.content or short.content)
    assert.is_true(("x"):rep(2000000) == content.read(archive.content(text)))
    assert.equal("\127EL", content.read(archive.content(short)))
  end)

  it("gives back the temporary space of an archive that is no longer used", function()
    local function first_content()
      local opened = archive.open(zips.make(box, "a.zip", "z.writestr('a.so', b'\\x7fELF')"))
      archive.scan(opened)
      assert.is_true(archive.is_temporary(opened.entries[1].content))
      return opened.entries[1].content
    end
    local stale = first_content()
    collectgarbage()
    raises(stale.path, content.read, stale)

    local opened = archive.open "a.zip"
    archive.scan(opened)
    stale = opened.entries[1].content
    archive.close(opened)
    raises(stale.path, content.read, stale)
  end)

  it("finds the data behind extra fields, zip64 headers and a comment", function()
    zips.make(box, "a.zip", [[
with z.open('wide', 'w', force_zip64=True) as f: f.write(b'one')
i = ZipInfo('extra'); i.extra = b'\xfe\xca\x04\x00abcd'; z.writestr(i, 'two')
z.comment = b'hello']])
    assert.same({ "one", "two" }, tables.map(archive.open("a.zip").entries, archive.read))
  end)

  it("notices an archive that was replaced after it was opened", function()
    local opened = archive.open(zips.make(box, "a.zip", "z.writestr('a', 'one')"))
    zips.make(box, "a.zip", "z.writestr('a', 'another')")
    raises("a.zip changed while it was in use", archive.read, opened.entries[1])
  end)

  describe("refuses by name, and writes nothing, for", function()
    local function damage(statement)
      return "z.writestr('a', 'text' * 9); i = z.getinfo('a'); " .. statement
    end
    local function damage_large(statement)
      return "z.writestr('a', 'text' * 3000000); i = z.getinfo('a'); " .. statement
    end
    for _, case in ipairs {
      { "an absolute name", "z.writestr('/a', '')", '"/a" has an absolute name' },
      { "a drive", "z.writestr('C:/a', '')", '"C:/a" has an absolute name' },
      { "a parent", "z.writestr('d/../../a', '')", '"d/../../a" has ".." in its name' },
      { "a parent in a directory's name", "z.writestr('../d/', '')", '"../d" has ".." in its name' },
      { "a backslash", [[z.writestr('..\\a', '')]], "has a backslash in its name" },
      { "a newline", [[z.writestr('a\nb', '')]], "has a control character in its name" },
      { "an escape character", [[z.writestr('a\x1bb', '')]], "has a control character in its name" },
      { "a second spelling", "z.writestr('./good', '')", '"./good" has an empty or "." part' },
      { "a long name", "z.writestr('a' * 5000, '')", "has a name of 5000 bytes; the limit is 4096" },
      { "a symlink", "z.writestr(info('a', 0o120777), '..')", '"a" is a symbolic link' },
      { "a FIFO", "z.writestr(info('a', 0o010644), '')", '"a" is not a regular file' },
      { "a duplicate", "z.writestr('good', 'other')", '"good" appears twice' },
      { "a file used as a directory", "z.writestr('good/d/a', '')", '"good" is both a file and a directory' },
      { "the same, with a name that sorts between", "z.writestr('good.txt', ''); z.writestr('good/a', '')",
        '"good" is both a file and a directory' },
      { "a directory with data", "z.writestr('d/', 'data')", '"d/" is a directory that holds data' },
      { "another method", "z.writestr('a', 'text', ZIP_BZIP2)", "a uses compression method 12" },
      { "encryption", damage "i.flag_bits |= 1", "a is encrypted" },
      { "a wrong CRC", damage "i.CRC ^= 1", "a is damaged: its CRC is wrong" },
      { "a size too small", damage "i.file_size -= 1", "a is damaged: it is longer than the archive says" },
      { "a size too large", damage "i.file_size += 1", "a is damaged: it is shorter than the archive says" },
      { "cut data", damage "i.compress_size -= 1", "a is damaged: its compressed data is not valid" },
      { "trailing data", damage "i.compress_size += 1", "a is damaged: its compressed data is not valid" },
      { "data past the end", damage "i.compress_size += 9999", "a is damaged" },
      { "a header past the end", damage "i.header_offset += 9999", "a is damaged" },
      { "a wrong CRC in a large member", damage_large "i.CRC ^= 1", "its CRC is wrong" },
      { "a large member that is cut", damage_large "i.compress_size -= 9", "its compressed data is not valid" },
      { "a large member with a tail", damage_large "i.compress_size += 9", "its compressed data is not valid" },
      { "a large member that claims to be tiny", damage_large "i.file_size = 1", "it is longer than" },
      { "a large member that claims to be empty", damage_large "i.file_size = i.CRC = 0", "its stated size of 0" },
      { "a size past the limit", damage "i.file_size = 2**63 - 1", '"a" takes the unpacked size over the limit' },
      { "shared data", damage_large "j = __import__('copy').copy(i); j.filename = 'b'; z.filelist.append(j)",
        '"b" overlaps another' },
    } do
      it(case[1], function()
        zips.make(box, "bad.zip", "z.writestr('good', 'fine')\n" .. case[2])
        raises(case[3], zip.unpack, "bad.zip", "deep/er/out")
        assert.same({ "bad.zip" }, box:files())
      end)
    end
  end)

  it("says what is wrong with a file that is no archive", function()
    zips.make(box, "whole.zip", "z.writestr('a', 'text')")
    box:write { ["cut.zip"] = box:read("whole.zip"):sub(1, -30), ["page.zip"] = ("<html>"):rep(30), ["empty.zip"] = "" }
    raises("cut.zip is not a zip archive, or its end is missing", zip.list, "cut.zip")
    raises("page.zip is not a zip archive", zip.list, "page.zip")
    raises("empty.zip is empty", zip.list, "empty.zip")
    raises("cannot read missing.zip: No such file", zip.list, "missing.zip")
    raises("it is a directory", zip.list, ".")
  end)

  it("gives the right bytes or a message, whichever byte is damaged", function()
    zips.make(box, "whole.zip", "z.writestr('a', 'text' * 9); z.writestr('b', 'text' * 9, ZIP_STORED)")
    local whole, refused = box:read "whole.zip", 0
    for at = 1, #whole do
      box:write("bad.zip", whole:sub(1, at - 1) .. string.char(whole:byte(at) ~ 0xff) .. whole:sub(at + 1))
      local ok, result = pcall(function()
        return tables.map(archive.open("bad.zip").entries, archive.read)
      end)
      if ok then
        assert.same({ ("text"):rep(9), ("text"):rep(9) }, result)
      else
        sandbox.contains(tostring(result), "bad.zip")
        refused = refused + 1
      end
    end
    assert.is_true(refused > #whole / 3)
  end)
end)
