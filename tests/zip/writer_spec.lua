local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local progress = require "pkgrun.output.progress"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local writer = require "pkgrun.zip.writer"
local zips = require "support.zips"

local raises = sandbox.raises
local CHUNK = 2 << 20

local function text_member(name, text)
  return { name = name, content = content.of_text(text) }
end

local function copies(path)
  return tables.map(archive.open(path).entries, function(entry)
    return { name = entry.name, executable = entry.executable, entry = entry }
  end)
end

local start_progress = progress.start

describe("the zip writer", function()
  local box = sandbox.each { enter = true }
  local data = zips.data(2 * CHUNK + 50000)

  local function assert_holds(path, members)
    local judged = zips.judge(box, path)
    assert.same(tables.pluck(members, "name"), tables.pluck(judged, "name"))
    assert.same(content.sha256(tables.pluck(members, "content")), tables.pluck(judged, "sha256"))
    return judged
  end

  it("keeps order, names and the executable bit", function()
    local members = { text_member("z", "last"), text_member("a b/données/中.txt", ""), text_member("-run", "#!") }
    members[3].executable = true
    writer.write("new/out.zip", members)
    local judged = assert_holds("new/out.zip", members)
    assert.same({ "0o100644", "0o100644", "0o100755" }, tables.pluck(judged, "mode"))
    assert.equal("1980-01-01 00:00:00", judged[1].date)
  end)

  it("joins chunks into one stream at every size near a boundary", function()
    local members = {}
    for _, base in ipairs { 2, CHUNK, 2 * CHUNK } do
      for size = base - 2, base + 2 do
        members[#members + 1] = text_member(tostring(size), data:sub(-size - #members * 991):sub(1, size))
      end
    end
    writer.write("out.zip", members)
    assert_holds("out.zip", members)
  end)

  it("joins chunks at every level, and higher levels are smaller", function()
    local members, sizes = { text_member("data", ("a"):rep(CHUNK - 300000) .. data:sub(1, 600000)) }, {}
    for level = 0, writer.MAX_LEVEL do
      writer.write("out.zip", members, { level = level })
      sizes[level] = assert_holds("out.zip", members)[1].compressed_size
    end
    assert.is_true(sizes[0] > CHUNK and sizes[0] > sizes[1] and sizes[1] > sizes[6] and sizes[6] > sizes[12])
    raises("the compression level must be from 0 to 12, not 13", writer.write, "out.zip", members, { level = 13 })
  end)

  it("stores noise, but not bytes that are only evenly spread", function()
    local noise = zips.noise(CHUNK + 70000)
    local members = { text_member("noise", noise), text_member("repeats", noise:sub(1, 30000):rep(10)) }
    writer.write("out.zip", members)
    local judged = assert_holds("out.zip", members)
    assert.is_true(judged[1].compressed_size < #noise + 200)
    assert.is_true(judged[2].compressed_size < 35000)
  end)

  it("joins a chunk that ends with another deflate stream", function()
    box:write("noise", (zips.noise(20000):gsub("[\200-\255]", "a")))
    local stream = box:ok "gzip -n < noise":sub(11, -9)
    local chunk = ("a"):rep(CHUNK - 100000 - #stream) .. zips.noise(100000) .. stream
    local members = { text_member("nested", chunk .. "z") }
    writer.write("out.zip", members)
    assert_holds("out.zip", members)
  end)

  it("streams a piece list", function()
    box:write("source", data)
    local source = content.of_file "source"
    source.pieces = { { 7, CHUNK }, "between", CHUNK + 1, { 0, 10 } }
    source.size = 2 * CHUNK + 18
    writer.write("out.zip", { { name = "edited", content = source } })
    local expected = data:sub(8, CHUNK + 7) .. "between" .. ("\0"):rep(CHUNK + 1) .. data:sub(1, 10)
    assert_holds("out.zip", { text_member("edited", expected) })
  end)

  it("writes a late member last, from the digests of all others", function()
    zips.make(box, "other.zip", "z.writestr('copied', 'c')")
    local seen
    local record = { ending = "ne", part = function(_, digests)
      seen = digests
      return "do"
    end }
    writer.write("out.zip", { text_member("big", data), copies("other.zip")[1], { name = "RECORD", late = record } })
    assert.same({ content.sha256_text(data), content.sha256_text "c" }, seen)
    assert_holds("out.zip", { text_member("big", data), text_member("copied", "c"), text_member("RECORD", "done") })
  end)

  it("gives a late member the digests of thousands of others", function()
    local members, expected = {}, {}
    for i = 1, 5000 do
      members[i], expected[i] = text_member("m" .. i, tostring(i)), i .. content.sha256_text(tostring(i))
    end
    local function number(first, digests)
      for i, digest in ipairs(digests) do
        digests[i] = first + i - 1 .. digest
      end
      return table.concat(digests)
    end
    writer.write("out.zip", tables.append({}, members, { { name = "RECORD", late = { part = number, ending = "" } } }))
    assert_holds("out.zip", tables.append(members, { text_member("RECORD", table.concat(expected)) }))
  end)

  it("copies deflated members as they are, and compresses stored ones", function()
    box:write("data", data)
    zips.make(box, "other.zip", [[
z.write('data', 'fast', compresslevel=1)
z.write('data', 'stored', ZIP_STORED)
z.writestr('empty', '', ZIP_STORED)]])
    local before = zips.judge(box, "other.zip")
    local expected = { text_member("fast", data), text_member("stored", data), text_member("empty", "") }
    writer.write("out.zip", copies "other.zip")
    local after = assert_holds("out.zip", expected)
    assert.equal(before[1].compressed_size, after[1].compressed_size)
    assert.is_true(after[2].compressed_size < #data * 0.9)

    writer.write("out.zip", copies "other.zip", { level = 7 })
    assert.is_true(assert_holds("out.zip", expected)[1].compressed_size < before[1].compressed_size)
  end)

  it("gives the same bytes when it copies its own archive, also onto itself", function()
    writer.write("out.zip", { text_member("big", data), text_member("small", "s"), text_member("empty", "") })
    local first = box:read "out.zip"
    writer.write("out.zip", copies "out.zip")
    assert.is_true(first == box:read "out.zip")
  end)

  it("copies large members from another file system, where the kernel may refuse to", function()
    local elsewhere = box:ok "mktemp -p /dev/shm":match "[^\n]+"
    finally(function() os.remove(elsewhere) end)
    writer.write("first.zip", { text_member("a", "small"), text_member("b", data:sub(1, 900000)) })
    box:ok { "cp", "first.zip", elsewhere }
    writer.write("second.zip", copies(elsewhere))
    assert.is_true(box:read "first.zip" == box:read "second.zip")
  end)

  it("drops data descriptors", function()
    box:ok [[python3 -c "
import sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, 'w', zipfile.ZIP_DEFLATED) as z: z.writestr('a', 'text')" | cat > piped.zip]]
    sandbox.contains(box:read "piped.zip", "PK\7\8")
    writer.write("out.zip", copies "piped.zip")
    assert_holds("out.zip", { text_member("a", "text") })
  end)

  it("writes more than 65,535 members", function()
    local members = {}
    for i = 1, 66000 do
      members[i] = text_member("m" .. i, tostring(i))
    end
    writer.write("out.zip", members)
    assert_holds("out.zip", members)
    assert.equal("66000", archive.read(archive.open("out.zip").entries[66000]))
  end)

  it("has headers that agree at the sizes around 4 GiB, one of which is also the mark for zip64", function()
    writer.write("small.zip", { text_member("a", "text") })
    local entry = archive.open("small.zip").entries[1]
    archive.verify { entry }
    local read_headers = [[
import zipfile, zip_judge
with zipfile.ZipFile("out.zip") as archive, open("out.zip", "rb") as file:
    zip_judge.check_local_header(file, archive.getinfo("a"))
    print(archive.getinfo("a").file_size)]]
    for _, size in ipairs { 0xff000000, 0xfffffffe, 0xffffffff, 0x100000000 } do
      entry.size = size -- a verified entry is copied on its word
      writer.write("out.zip", { { name = "a", entry = entry } })
      local env = { PYTHONPATH = sandbox.root .. "/tests/support" }
      assert.equal(size .. "\n", box:ok { "python3", "-Bc", read_headers, env = env })
      assert.equal(size, archive.open("out.zip").entries[1].size)
    end
  end)

  it("reports progress up to the total", function()
    local last
    progress.start = function()
      return function(done, total)
        last = { done, total }
      end
    end
    finally(function()
      progress.start = start_progress
    end)
    writer.write("out.zip", { text_member("big", data) })
    assert.same({ #data, #data }, last)
  end)

  describe("leaves the earlier archive, and nothing else,", function()
    local function refuses(message, members, options)
      box:write("dist/out.zip", "earlier")
      raises(message, writer.write, "dist/out.zip", members, options)
      assert.same({ "out.zip" }, box:files "dist")
      assert.equal("earlier", box:read "dist/out.zip")
    end

    it("when a source has changed or gone", function()
      box:write("source", data)
      local members = { text_member("big", data), { name = "a", content = content.of_file "source" } }
      box:write("source", "shorter")
      refuses("source changed while it was in use", members)
      os.remove "source"
      refuses("cannot read source", members)
    end)

    it("when a late member fails", function()
      refuses("no record today", { text_member("big", data), { name = "RECORD", late = { part = function()
        error "no record today"
      end } } })
    end)

    it("when a copied member is damaged", function()
      zips.make(box, "other.zip", "z.writestr('a', 'text'); z.getinfo('a').CRC ^= 1")
      refuses("other.zip: a is damaged: its CRC is wrong", copies "other.zip")
    end)

    it("when the archive is too large", function()
      refuses("over the limit of 0.1 MB", { text_member("big", data) }, { max_size = 100000 })
      refuses("(0 bytes)", { text_member("a", "") }, { max_size = 0 })
    end)

    it("when a source shrinks while it is being read", function()
      box:write("source", data:rep(6))
      progress.start = function()
        return function()
          box:write("source", "")
        end
      end
      finally(function()
        progress.start = start_progress
      end)
      refuses("run again once nothing writes to it", { { name = "a", content = content.of_file "source" } })
    end)

    it("when the names could not be unpacked", function()
      refuses("would have no members", {})
      refuses('member "../a" has ".." in its name', { text_member("../a", "") })
      refuses('member "a" appears twice', { text_member("a", ""), text_member("a", "") })
      refuses("has a name that is not UTF-8", { text_member("caf\xe9", "") })
    end)
  end)
end)
