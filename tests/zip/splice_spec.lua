-- A spliced member must inflate to the edited bytes, in every reader. PKGRUN_SPLICE_SEEDS=200 plays more rounds.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local writer = require "pkgrun.zip.writer"
local zips = require "support.zips"

local WINDOW, SHORTEST_COPY, STRETCH = 32 << 10, 64 << 10, 4200
local SEEDS = tonumber(os.getenv "PKGRUN_SPLICE_SEEDS") or 1

-- deflaters.py ends a block after each stretch. In the repeated noise, matches reach as far as the format allows.
local function make_data(seed)
  local stretches = {}
  for i = 1, 380 do
    stretches[i] = zips.data(STRETCH, seed * 1000 + i)
    if math.random(3) == 1 then
      stretches[i] = zips.noise(60):sub(1, 60):rep(STRETCH // 60) -- too few symbols to be worth a code of their own
    end
  end
  stretches[#stretches + 1] = zips.noise(WINDOW):sub(1, WINDOW):rep(16)
  return "\127ELF" .. table.concat(stretches):sub(5) .. zips.data(100000, seed)
end

local function open_streams(box, seed)
  box:write("data", make_data(seed))
  box:ok { sandbox.judge "python", sandbox.root .. "/tests/support/deflaters.py", "data", "streams.zip", seed }
  local opened, by_name = archive.open(box:path "streams.zip"), {}
  archive.scan(opened)
  for _, entry in ipairs(opened.entries) do
    by_name[entry.name] = entry
  end
  return by_name
end

local function boundaries_of(entry)
  local list, stream = {}, content.read(entry.archive.file, entry.offset, entry.compressed_size)
  for position = 1, #(entry.boundaries or ""), 16 do
    local bit, offset = string.unpack("=I8I8", entry.boundaries, position)
    local header = string.unpack("<I2", stream, bit // 8 + 1) >> bit % 8
    list[#list + 1] = { offset = offset, kind = ("type %d at bit %d"):format(header >> 1 & 3, bit % 8) }
  end
  return list
end

-- The pieces are those of a content, but a range counts from the entry's start.
local function edit(entry, pieces)
  local edited = tables.merge(entry.content, { size = 0, pieces = {} })
  for i, piece in ipairs(pieces) do
    edited.pieces[i] = type(piece) == "table" and { entry.content.pieces[1][1] + piece[1], piece[2] } or piece
    edited.size = edited.size + (type(piece) == "table" and piece[2] or type(piece) == "string" and #piece or piece)
  end
  return { name = entry.name, content = edited, original = entry }
end

local function random_edit(entry)
  local pieces = {}
  for i = 1, math.random(6) do
    local from = math.random(0, 1) * math.random(0, entry.size - 1)
    local length = math.random(math.min(entry.size - from, 500000))
    local choices = { { from, length }, { from, length }, zips.noise(math.random(99)), math.random(50000) }
    pieces[i] = choices[math.random(#choices)]
  end
  return edit(entry, pieces)
end

describe("splicing", function()
  local box = sandbox.each { enter = true }
  local fixtures, streams

  setup(function()
    fixtures = sandbox.new()
    streams = open_streams(fixtures, 1)
  end)

  teardown(function()
    fixtures:close()
  end)

  -- Returns the new entries, once zlib, 7-Zip and Info-ZIP have each inflated them.
  local function write(members, options)
    for i, member in ipairs(members) do
      member.name = i .. "-" .. member.original.name
    end
    writer.write("out.zip", members, options)
    assert.same(content.sha256(tables.pluck(members, "content")), tables.pluck(zips.judge(box, "out.zip"), "sha256"))
    box:ok { "7zz", "t", "out.zip" }
    box:ok { "unzip", "-tq", "out.zip" }
    local written = archive.open "out.zip"
    archive.verify(written.entries)
    return written.entries
  end

  -- Level 0 stores whatever it does not copy.
  local function is_spliced(entry)
    return entry.compressed_size < entry.size
  end

  it("reads what every compressor wrote", function()
    local expected = content.sha256_text(fixtures:read "data")
    assert.equal(16, #tables.keys(streams))
    for name, entry in pairs(streams) do
      assert.equal(expected, entry.sha256, name)
    end
  end)

  it("starts and ends a copy at every type of block and every bit", function()
    local entry, members, starts, ends = streams["zlib-blocks"], {}, {}, {}
    local boundaries = boundaries_of(entry)
    for _, first in ipairs(boundaries) do
      local last = tables.filter(boundaries, function(other)
        return other.offset >= first.offset + SHORTEST_COPY
      end)[1]
      if last and first.offset > WINDOW and not (starts[first.kind] and ends[last.kind]) then
        starts[first.kind], ends[last.kind] = true, true
        local range = { first.offset - WINDOW, WINDOW + last.offset - first.offset }
        members[#members + 1] = edit(entry, { "head", range })
      end
    end
    assert.equal(3 * 8, #tables.keys(starts))
    assert.equal(3 * 8, #tables.keys(ends))
    local spliced = write(members, { level = 0 })
    assert.is_true(#tables.filter(spliced, is_spliced) > 0.9 * #members)
    write(members)
  end)

  it("copies no block that can see a changed byte", function()
    local members = {}
    for _, entry in ipairs { streams["7-zip-5"], streams["libdeflate-10"] } do
      for _, boundary in ipairs(boundaries_of(entry)) do
        for from = boundary.offset - WINDOW, boundary.offset > WINDOW and boundary.offset - WINDOW + 1 or -WINDOW do
          members[#members + 1] = edit(entry, { WINDOW, { from, math.min(entry.size - from, 400000) } })
        end
      end
    end
    write(members, { level = 0 })
  end)

  it("gives the edited bytes for any edit of any compressor's stream", function()
    for seed = 1, SEEDS do
      local members = {}
      for _, entry in tables.sorted(seed == 1 and streams or open_streams(box, seed)) do
        tables.append(members, { random_edit(entry), random_edit(entry), random_edit(entry) })
      end
      write(members, { level = seed % 2 })
    end
  end)

  it("splices every stream that has blocks and is compressed", function()
    local members = tables.map(tables.keys(streams), function(name)
      return edit(streams[name], { "head", { 4, streams[name].size - 5 }, "tail" })
    end)
    local compressed_anew = tables.filter(write(members, { level = 0 }), function(entry)
      return not is_spliced(entry)
    end)
    assert.same({ "zlib-0", "zlib-ng-1" }, tables.map(compressed_anew, function(entry)
      return entry.name:match "%-(.*)"
    end))
  end)

  it("compresses anew above the default level, and what comes from elsewhere", function()
    local entry = streams["zlib-huffman"]
    local member = edit(entry, { "head", { 4, entry.size - 4 } })
    for level, is_as_without in pairs { [6] = false, [7] = true } do
      writer.write("with.zip", { member }, { level = level })
      writer.write("without.zip", { { name = member.name, content = member.content } }, { level = level })
      assert.equal(is_as_without, box:read "with.zip" == box:read "without.zip")
    end
    box:write("other", ("x"):rep(member.content.pieces[2][1] + entry.size))
    member.content = tables.merge(content.of_file "other", { size = entry.size, pieces = member.content.pieces })
    write { member }
  end)

  it("gives the same bytes whatever a recipe wrote before", function()
    local entry = streams["zlib-1"]
    local member = edit(entry, { "head", { 4, entry.size - 4 } })
    local unspliced = { name = member.name, content = member.content }
    writer.write("spliced.zip", { member })
    writer.write("unspliced.zip", { unspliced })
    local _ <close> = context.enter { state_dir = "state" }
    for _, case in ipairs { { member, "spliced" }, { unspliced, "unspliced" }, { member, "spliced" } } do
      writer.write("again.zip", { case[1] })
      assert.is_true(box:read "again.zip" == box:read(case[2] .. ".zip"))
    end
  end)

  it("notices an archive that was replaced after it was opened", function()
    box:ok { "cp", fixtures:path "streams.zip", "copy.zip" }
    local entry = archive.open "copy.zip".entries[1]
    archive.spool { entry }
    box:ok { "touch", "-d", "yesterday", "copy.zip" }
    sandbox.raises("copy.zip changed while it was in use", write, { edit(entry, { { 1, entry.size - 1 } }) })
    assert.is_false(box:exists "out.zip")
  end)

  it("patches and strips a wheel's library, to the same bytes with any number of threads", function()
    box:write("blob", zips.data(5 << 20))
    box:cc("tree/libbig.so", [[__asm__(".section .rodata; .incbin \"blob\"; .text"); int f(void) { return 1; }]], "-g")
    box:write {
      ["tree/demo-1.0.dist-info/METADATA"] = require "support.wheel_judge".METADATA,
      ["tree/demo-1.0.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n",
      ["edit.lua"] = [[return step "w" { always = true, run = function()
        local w = wheel.open "demo-1.0-py3-none-linux_x86_64.whl"
        w:patch("libbig.so", { soname = "libother.so.1" })
        w:strip "libbig.so"
        return w:write("dist", { level = 0 })
      end }]],
    }
    box:ok { sandbox.judge "wheel", "pack", "tree" }
    local wheels = tables.map({ "1", "2" }, function(threads)
      local result = box:pkgrun { "edit.lua", env = { PKGRUN_THREADS = threads } }
      assert(result.status == 0, result.output)
      return box:read "dist/demo-1.0-py3-none-linux_x86_64.whl"
    end)
    assert.is_true(wheels[1] == wheels[2])
    assert.is_true(#wheels[1] < 1.2 * #box:read "demo-1.0-py3-none-linux_x86_64.whl")
    box:ok { sandbox.judge "wheel", "unpack", "dist/demo-1.0-py3-none-linux_x86_64.whl" }
    sandbox.contains(box:ok "readelf -d demo-1.0/libbig.so", "libother.so.1")
    assert.is_nil(box:ok("readelf -S demo-1.0/libbig.so"):find "debug_info")
  end)
end)
