-- The `elf` module, and the planners on contents that never touch the disk.
local content = require "pkgrun.sys.content"
local elf = require "pkgrun.elf"
local image = require "pkgrun.elf.image"
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local LIBRARY = [[
#include <math.h>
__attribute__((weak)) int optional(void);
__attribute__((visibility("hidden"))) int private;
double api_root(double x) { return optional ? cbrt(x) : private; }
int other;
]]

local function named(symbols, name)
  return tables.filter(symbols, function(symbol)
    return symbol.name == name
  end)[1]
end

describe("elf", function()
  local box = sandbox.each { enter = true }

  local function build(name, ...)
    box:write("versions", "V1 { global: api_root; }; V2 { global: other; } V1;")
    return box:cc(name, LIBRARY, "-g", "-lm", "-Wl,-soname,liba.so.1,--version-script=versions",
      "-Wl,--build-id=0x0123abcd,--enable-new-dtags,-rpath,/opt/a:$ORIGIN", ...)
  end

  describe("read", function()
    it("gives the header, the dynamic table, versions and symbols", function()
      local facts = elf.read(build "a.so")
      assert.same({ 64, "little", "shared", box:ok "uname -m":sub(1, -2) },
        { facts.class, facts.endian, facts.type, facts.arch })
      assert.same({ "liba.so.1", "/opt/a:$ORIGIN", "0123abcd" }, { facts.soname, facts.runpath, facts.build_id })
      assert.same({ false, false, true }, { facts.execstack, facts.no_default_lib, facts.dynamic })
      assert.same(judge.entries(box, "a.so", "NEEDED"), facts.needed)
      assert.same({ "V1", "V2" }, facts.version_definitions)
      local version = box:ok({ "nm", "-D", "a.so" }):match "cbrt@(%S+)"
      assert.same({ version }, facts.version_needs["libm.so.6"])
      assert.same({ name = "cbrt", version = version, library = "libm.so.6", weak = false },
        named(facts.imports, "cbrt"))
      assert.same({ name = "optional", weak = true }, named(facts.imports, "optional"))
      assert.same({ name = "api_root", version = "V1" }, named(facts.exports, "api_root"))
      assert.equal(2, #facts.exports)
      local some = image.read(content.of_file "a.so", { symbols = { export_prefixes = { "api_" } } })
      assert.same({ { { name = "api_root", version = "V1" } } }, { some.exports, some.imports })
    end)

    it("gives the same without section headers, with either hash table", function()
      box:cc("program", "int puts(const char *); int main(void) { return puts(\"\"); }", "-no-pie")
      build("gnu.so", "-Wl,--hash-style=gnu")
      build("old.so", "-Wl,--hash-style=sysv")
      for _, name in ipairs { "gnu.so", "old.so", "program" } do
        box:ok { "eu-strip", "--strip-sections", name, "-o", "bare" }
        assert.same(elf.read(name), elf.read "bare")
      end
    end)

    it("tells the kinds of file apart", function()
      local main = "int main(void) { return 0; }"
      assert.equal("pie", elf.read(box:cc("pie", main, "-pie", "-fPIE")).type)
      assert.equal("executable", elf.read(box:cc("fixed", main, "-no-pie")).type)
      assert.equal("object", elf.read(box:cc("main.o", main, "-c")).type)
      assert.equal("shared", elf.read(box:ok "cc -print-file-name=libc.so.6":sub(1, -2)).type)
      box:ok "eu-strip -f pie.debug pie"
      assert.equal("other", elf.read "pie.debug".type)
      assert.is_true(elf.read(box:cc("stack", main, "-Wl,-z,execstack")).execstack)
      box:write("text", "plain")
      sandbox.raises("text is not an ELF file", elf.read, "text")
    end)

    it("finds the x86 ISA level", function()
      if box:ok "uname -m" ~= "x86_64\n" then
        return pending "the machine is not x86-64"
      end
      assert.same({ 1, 3 }, { elf.read(build "a.so").isa_level, elf.read(build("b.so", "-Wl,-z,x86-64-v3")).isa_level })
    end)
  end)

  it("passes over what a wildcard should not touch, and refuses it by name", function()
    build "lib/a.so"
    box:cc("lib/a.o", LIBRARY, "-c")
    box:write { ["lib/notes.txt"] = "text", ["lib/empty"] = "" }
    box:cc("lib/static", "void _start(void) {}", "-static", "-nostdlib", "-s")
    assert.same({ "lib/a.o", "lib/a.so", "lib/static" }, elf.find "lib")
    assert.same({ "lib/a.so" }, elf.patch("lib/*", { rpath = { "/a", "/b" } }))
    assert.same({}, elf.patch("lib", { rpath = "/a:/b" }))
    assert.same({ "/a:/b" }, judge.entries(box, "lib/a.so", "RPATH"))
    assert.same({}, judge.entries(box, "lib/a.so", "RUNPATH"))
    assert.same({ "debug/lib/a.so.debug" }, elf.strip("lib/**", { debug_into = "debug" }))
    sandbox.raises("not an ELF file", elf.patch, "lib/notes.txt", { rpath = "/a" })
    sandbox.raises("object file", elf.strip, "lib/a.o")
    sandbox.raises("statically linked", elf.patch, "lib/static", { rpath = "/a" })
  end)

  it("spares a file that ! leaves out, even if it is named outright", function()
    local before = box:read(build "b.so")
    build "a.so"
    assert.same({ "a.so" }, elf.patch({ "a.so", "b.so", "!b.*" }, { soname = "x" }))
    assert.is_true(before == box:read "b.so")
  end)

  it("patches one named file into `output`, even with nothing to change, and leaves the original", function()
    local before = box:read(build "a.so")
    assert.same({ "out/b.so" }, elf.patch("a.so", { soname = "libb.so", output = "out/b.so" }))
    assert.same({ "libb.so" }, judge.entries(box, "out/b.so", "SONAME"))
    assert.same({ "same.so" }, elf.patch("a.so", { soname = "liba.so.1", output = "same.so" }))
    assert.is_true(before == box:read "a.so" and before == box:read "same.so")
    sandbox.raises("one output is named", elf.patch, { "a.so", "same.so" }, { soname = "x", output = "c.so" })
  end)

  it("keeps the kind of an rpath that it adds to", function()
    elf.patch(build "a.so", { add_rpath = { "/opt/a", "/new" } })
    assert.same({ "/opt/a:$ORIGIN:/new" }, judge.entries(box, "a.so", "RUNPATH"))
    elf.patch(box:cc("b.so", "int b;"), { add_rpath = "/new" })
    assert.same({ "/new" }, judge.entries(box, "b.so", "RPATH"))
  end)

  it("refuses edits that make no sense", function()
    build "a.so"
    for reason, edits in pairs {
      ['did you mean "soname"'] = { sonme = "x" },
      ["not both"] = { rpath = "/a", runpath = "/b" },
      ["not empty"] = { soname = "" },
      ["limit of 4095 bytes"] = { add_needed = ("n"):rep(4096) },
      ["one line"] = { rpath = "/a\n" },
      ["power of two"] = { page_size = 5000 },
    } do
      sandbox.raises(reason, elf.patch, "a.so", edits)
    end
  end)

  it("reports the faults that patchelf leaves", function()
    assert.same({}, image.problems(content.of_file(build "a.so")))
    box:ok { sandbox.judge "patchelf", "--remove-needed", "libm.so.6", "a.so" }
    sandbox.contains(image.problems(content.of_file "a.so")[1], "symbol versions of libm.so.6")
  end)

  it("plans past 4 GiB", function()
    local bytes, gap = box:read(build "a.so"), 5 << 30
    local headers = string.unpack("<I8", bytes, 41)
    local comment = headers + (tonumber(box:ok({ "readelf", "-SW", "a.so" }):match "(%d+)%] %.comment")) * 64
    judge.poke(box, "a.so", comment + 24, string.pack("<I8I8", #bytes, gap))
    box:ok { "truncate", "-s", #bytes + gap, "a.so" }
    local patched = image.patch(content.of_file "a.so", { rpath = ("/long"):rep(50) })
    local stripped = image.strip(patched, {})
    assert.is_true(string.unpack("<I8", content.read(stripped, 40, 8)) > gap)
    assert.equal(("/long"):rep(50), image.read(stripped).rpath)
  end)

  local function random_name()
    return ({ "lib", "api_root", "root", "m.so.6", "libm.so.6", "V1" })[math.random(12)] or ("n"):rep(math.random(90))
  end

  it("reads back as asked after any stack of edits and strips, with code and symbols intact", function()
    math.randomseed(1)
    local current = content.of_file(build("a.so", "-Wl,--spare-dynamic-tags=1"))
    local original = image.read(current, { symbols = true })
    for round = 1, 300 do
      local needed = image.read(current).needed
      local edits = {
        [math.random(2) == 1 and "rpath" or "runpath"] = "/" .. random_name(),
        soname = random_name(),
        add_needed = { random_name(), random_name() },
        remove_needed = { table.unpack(needed, 1, math.random(0, #needed)) },
        execstack = math.random(2) == 1,
      }
      current = image.patch(round % 100 == 0 and image.strip(current, { level = "debug" }) or current, edits)
      local facts = image.read(current, { symbols = true })
      for _, key in ipairs { "rpath", "runpath", "soname", "execstack" } do
        assert.equal(edits[key], facts[key])
      end
      assert.is_true(tables.contains(facts.needed, edits.add_needed[1]))
      assert.same(original.exports, facts.exports)
      assert.same(tables.pluck(original.imports, "name"), tables.pluck(facts.imports, "name"))
      assert.same({}, image.problems(current))
    end
    content.save(current, "b.so", tonumber("755", 8))
    assert.equal(judge.code_and_data(box, "a.so"), judge.code_and_data(box, "b.so"))
    assert.same({}, judge.new_complaints(box, "a.so", "b.so"))
    assert.is_true(current.size < #box:read "a.so" + 2048)
  end)
end)
