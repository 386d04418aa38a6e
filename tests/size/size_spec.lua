local fatbins = require "support.fatbins"
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

local contains = sandbox.contains

local MARKUP = { [[<img src=x onerror="document.title=1">.txt]], "<b>&amp;'%s{maps}]]><!--/</svg><script>é.txt" }

-- Runs in a page that frames the treemap, and leaves what the browser made of that as its own text.
local PROBE = [[
<iframe src="size.html" width="1100" height="900"></iframe>
<script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const shown = () => all("section").filter((section) => section.offsetHeight > 0).map((section) => section.id);
  const area = (name) => {
    const title = all(".whole title").find((title) => title.textContent.startsWith(name + ": "));
    const box = title.nextSibling.getBoundingClientRect();
    return box.width * box.height;
  };
  const seen = {
    tags: [...new Set(all("*").map((element) => element.localName))].sort().join(" "),
    members: all("#members td:last-child").map((cell) => cell.textContent),
    tips: all(".whole title").map((title) => title.textContent).join("\n"),
    loaded: frames[0].performance.getEntriesByType("resource").length,
    ratio: area("data/large.bin") / area("data/small.bin"),
    before: shown(),
  };
  frames[0].onhashchange = () => {
    seen.after = shown();
    document.body.textContent = "SEEN " + encodeURIComponent(JSON.stringify(seen));
  };
  page.querySelector(".whole a").dispatchEvent(new MouseEvent("click", { bubbles: true }));
};
</script>
]]

-- Text that deflates to about `bits` for each byte.
local function filler(size, bits)
  local bytes = {}
  for index = 1, size do
    bytes[index] = string.char(math.random(0, (1 << bits) - 1))
  end
  return table.concat(bytes)
end

describe("pkgrun size", function()
  local box, made, file, report = sandbox.each { enter = true }, nil, nil, nil

  local function entry(sm, payload)
    return string.pack("<I2I2I4I8I4I4I2I2I4I4I4I8I8I8", 2, 0x101, 64, #payload, 0, 0, 8, 1, sm, 64, 0, 0x11, 0,
      0) .. payload
  end

  -- The GPUs' code differs in how well it compresses, so that shares of the unpacked size would be wrong.
  setup(function()
    made = sandbox.new()
    math.randomseed(1)
    local header = "\127ELF\2\1\1\65\8" .. ("\0"):rep(55) .. ".nv.constant0.kernel\0\0\0\0"
    local container = entry(80, header .. filler(200000, 8)) .. entry(90, header .. filler(200000, 2))
    local gpu = fatbins.assembly(made, { string.pack("<I4I2I2s8", 0xBA55ED50, 1, 16, container) })
    made:write { debug = filler(150000, 4), code = filler(300000, 6), large = filler(120000, 8),
      small = filler(40000, 8) }
    made:cc("libengine.so", [[__asm__(".section .debug_info\n.incbin \"debug\"\n.text\n.incbin \"code\"");]], gpu)
    made:cc("libcopy.so", [[__asm__(".section .rodata\n.incbin \"small\"\n.text");]], "-s")
    local w = wheel.new { name = "demo", version = "1.0" }
    w:add { made:path "libengine.so", into = "demo" }
    for _, name in ipairs { "demo/libcopy.so", "demo/libcopy.so.1" } do
      w:add { made:path "libcopy.so", as = name }
    end
    w:put("data/large.bin", made:read "large")
    w:put("data/small.bin", made:read "small")
    w:put("demo/__init__.py", made:ok { "cat", sandbox.root .. "/Makefile", sandbox.root .. "/README.md" })
    for _, name in ipairs(MARKUP) do
      w:put("data/" .. name, filler(20000, 8))
    end
    file = w:write(made.dir, { check = { allow = "duplicate" } })
    report = json.decode(made:pkgrun({ "size", file, "--json", "--max-size", "600kB" }).stdout)
  end)

  teardown(function()
    made:close()
  end)

  local function named(list, name)
    return tables.filter(list, function(item) return item.name == name end)[1]
  end

  local function assert_near(expected, found)
    assert(math.abs(found / expected - 1) < 0.05, ("%d is not within 5%% of %d"):format(found, expected))
  end

  it("gives the members' sizes as unzip does, and kinds that add up to the file", function()
    local listed, sum = {}, 0
    local listing = box:ok { "unzip", "-v", file }
    for size, compressed, name in listing:gmatch "\n *(%d+) +%S+ +(%d+) +%S+ +%S+ +%S+ +%x+  (demo[^\n]*)" do
      local member = named(report.members, name)
      assert.same({ tonumber(size), tonumber(compressed) }, { member.size, member.compressed })
      listed[#listed + 1] = name
    end
    for _, kind in ipairs(tables.append({}, report.kinds, report.gpus)) do
      sum = sum + kind.compressed
    end
    assert.same({ #box:read(file), #box:read(file), 11 }, { report.size, sum, #report.members })
    assert.is_true(#listed >= 7)
  end)

  it("tells code, debug data and each GPU apart by how they compress", function()
    assert_near(300000 * 6 // 8, named(report.kinds, "code").compressed)
    assert_near(150000, named(report.kinds, "debug").size)
    assert_near(200000, named(report.gpus, "sm_80").compressed)
    assert_near(200000, named(report.gpus, "sm_90").size)
    assert.is_true(named(report.gpus, "sm_90").compressed < 70000)
  end)

  it("names commands that save what it says", function()
    for _, name in ipairs { "strip", "dedupe", "prune" } do
      local remedy = named(report.remedies, name)
      local made_file = text.trim(box:ok(remedy.command:gsub("^pkgrun", sandbox.pkgrun) .. ""))
      assert_near(report.size - #box:read(made_file), remedy.saves)
    end
    local remedy = named(report.remedies, "split")
    assert.equal(remedy.wheels, #text.lines(box:ok(remedy.command:gsub("^pkgrun", sandbox.pkgrun) .. "")))
  end)

  it("says what a higher level saves, and promises nothing to a wheel that has it", function()
    local function level_of(wheel_file)
      return named(json.decode(box:pkgrun({ "size", wheel_file, "--json" }).stdout).remedies, "level")
    end
    local w = wheel.new { name = "sources", version = "1" }
    for index = 1, 10 do
      w:put(index .. ".txt", (filler(10000, 6):gsub(".", function(byte) return byte:byte() ^ 3 .. " " end)))
    end
    local usual = w:write "usual"
    local best = w:write("best", { level = 10 })
    assert_near(#box:read(usual) - #box:read(best), level_of(usual).saves)
    assert.is_nil(level_of(best))
  end)

  it("fits 24 lines of 80 columns, and says what is estimated", function()
    local screen = box:pkgrun({ "size", file, "--max-size", "200kB" }).stdout
    assert.is_true(#text.lines(screen) <= 24)
    for _, line in ipairs(text.lines(screen)) do
      assert.is_true(utf8.len(line) <= 80, line)
    end
    for _, part in ipairs { "By kind (estimated)", "would save (estimated)", "hold demo/libengine.so", "sm_90" } do
      contains(screen, part)
    end
  end)

  it("has the figures of diff, and of the error about a wheel that is too large", function()
    local w, largest = wheel.open(file), report.members[1]
    local _, problem = pcall(w.write, w, "dist", { check = { max_size = "600kB", allow = "duplicate" } })
    contains(tostring(problem), ("(%d bytes), over the limit of 600.0 kB"):format(report.size))
    contains(tostring(problem), text.size(largest.compressed) .. "  " .. largest.name)
    contains(tostring(problem), "~" .. text.size(named(report.remedies, "prune").saves) .. "  pkgrun prune WHEEL")
    assert.same({}, box:files "dist")
    w:remove(largest.name)
    local diff = json.decode(box:pkgrun({ "diff", "--json", file,
      w:write("less", { check = { needs = false } }) }).stdout)
    assert.same({ report.size, largest.compressed }, { diff.old_compressed,
      named(diff.members, largest.name).old_compressed })
  end)

  it("copes with a wheel that has nothing in it, or a damaged library", function()
    local w = wheel.new { name = "empty", version = "1" }
    assert.equal(0, box:pkgrun({ "size", w:write ".", "--html", "empty.html" }).status)
    local damaged = require("support.wheel_judge").forge(box,
      { ["lib.so"] = made:read("libengine.so"):sub(1, 5000), none = "" })
    contains(box:pkgrun({ "size", damaged, "--html", "damaged.html" }).stdout, "lib.so")
    contains(box:pkgrun({ "size", damaged, "--html", damaged }).stderr, "is a wheel")
  end)

  it("draws a treemap in which a browser finds true areas, working links, and names as text", function()
    local chromium = { "timeout", "120", "chromium", "--headless", "--no-sandbox", "--disable-gpu",
      "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
      "--virtual-time-budget=5000", "--user-data-dir=" .. box:path "profile", "--dump-dom" }
    local function browse(page)
      return box:run { chromium, "file://" .. box:path(page), env = { HOME = box.dir } }
    end
    box:ok { sandbox.pkgrun, "size", file, "--html", "size.html" }
    box:write("probe.html", PROBE)
    local result = browse "probe.html"
    local encoded = result.stdout:match "SEEN (%%[^<]*)"
    -- Ubuntu's is a snap, which starts but cannot read the system's temporary directory.
    if not encoded and not os.getenv "CI" then
      box:write("plain.html", "<p>a plain page</p>")
      if not browse("plain.html").stdout:find "<p>a plain page</p>" then
        return pending "needs a chromium that can open a local page"
      end
    end
    local seen = json.decode((assert(encoded, result.output):gsub("%%(%x%x)", function(code)
      return string.char(tonumber(code, 16))
    end)))
    assert.equal("a body code g h1 h2 head html meta p path rect section style svg table tbody td text th title tr",
      seen.tags)
    assert.same(tables.pluck(report.members, "name"), seen.members)
    for _, name in ipairs(MARKUP) do
      contains(seen.tips, name:match "^[^/]*")
    end
    assert.same({ 0, { "" }, { "directory-1" } }, { seen.loaded, seen.before, seen.after })
    assert_near(300, math.floor(seen.ratio * 100))
  end)
end)
