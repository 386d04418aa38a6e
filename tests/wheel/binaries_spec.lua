local elf_judge = require "support.elf_judge"
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local wheel = require "pkgrun.wheel"

describe("a wheel with binaries", function()
  local box = sandbox.each { enter = true }
  local linux = "linux_" .. sandbox.arch

  local function new(fields)
    return wheel.new(tables.merge({ name = "demo", version = "1.0" }, fields))
  end

  local function tags_with(names, fields)
    local w = new(fields)
    for _, name in ipairs(names) do
      w:add { "m.so", as = name }
    end
    return w:file_name():match "^demo%-1%.0%-(.*)%.whl$"
  end

  it("gets its tags from the names of its extension modules", function()
    box:cc("m.so", "void PyInit_m(void) {}")
    assert.equal("py3-none-any", tags_with {})
    assert.equal("cp312-cp312-" .. linux, tags_with { "m.cpython-312-x86_64-linux-gnu.so", "n.abi3.so" })
    assert.equal("cp313-cp313t-" .. linux, tags_with { "m.cpython-313t-x86_64-linux-gnu.so" })
    assert.equal("cp37-cp37m-" .. linux, tags_with { "m.cpython-37m-x86_64-linux-gnu.so" })
    assert.equal("pp311-pypy311_pp73-" .. linux, tags_with { "m.pypy311-pp73-x86_64-linux-gnu.so" })
    assert.equal("cp39-abi3-" .. linux, tags_with({ "m.abi3.so" }, { python_tag = "cp39" }))
    assert.equal("cp315-abi3.abi3t-" .. linux, tags_with({ "m.abi3t.so" }, { python_tag = "cp315" }))
    assert.equal("cp314-cp314t-" .. linux, tags_with({ "m.so" }, { abi_tag = "cp314t" }))
    assert.equal("cp310-cp310-many" .. linux:gsub("_", "_2_28_", 1),
      tags_with({ "m.so" }, { python_tag = "cp310", platform = "manylinux_2_28" }))
    assert.equal("7-py2.py3-none-any", tags_with({}, { python_tag = { "py3", "py2" }, build_tag = 7 }))
  end)

  it("gets its tags from a source's name, and from an interpreter", function()
    local w = new()
    w:add { box:cc("m.cpython-310-x86_64-linux-gnu.so", "void PyInit_m(void) {}"), as = "m.so" }
    assert.same({ python = { "cp310" }, abi = { "cp310" }, platform = { linux } }, w:tags())
    local tag = box:ok { sandbox.judge "python", "-c", "import sys; print(end='cp3%d' % sys.version_info.minor)" }
    w:set { python = sandbox.judge "python" }
    assert.same({ python = { tag }, abi = { tag }, platform = { linux } }, w:tags())
    w:remove "m.so"
    assert.same({ python = { tag }, abi = { "none" }, platform = { "any" } }, w:tags())
  end)

  it("takes a library with another module's init function for a library, in the tags as in the audit", function()
    local w = new()
    w:add(box:cc("libembedded.so", "void PyInit__abc(void) {}"))
    assert.equal("library", w:audit().binaries["libembedded.so"].role)
    assert.same({ python = { "py3" }, abi = { "none" }, platform = { linux } }, w:tags())
  end)

  it("asks rather than guess a Python", function()
    box:cc("m.so", "void PyModExport_m(void) {}")
    sandbox.raises("m.so is an extension module, but its name does not say for which Python", tags_with, { "m.so" })
    sandbox.raises("give it python_tag", tags_with, { "m.abi3.so" })
    sandbox.raises("cp310 (a.cpython-310.so) and cp311 (b.cpython-311.so)", tags_with,
      { "a.cpython-310.so", "b.cpython-311.so" })
    box:cc("m.so", "void plain(void) {}")
    assert.equal("py3-none-" .. linux, tags_with { "m.so" })
  end)

  it("patches what a wildcard matches, but for frozen members and files with nothing to patch", function()
    local w = new()
    w:add { box:cc("liba.so", "int a;"), into = "p" }
    w:add { "liba.so", as = "p/frozen.so", frozen = true }
    w:add { box:cc("a.o", "int a;", "-c"), into = "p" }
    w:add { "liba.so", as = "p/later.so" }
    w:freeze "p/lat*"
    w:add { box:cc("static", "void _start(void) {}", "-static", "-nostdlib"), into = "p" }
    w:put("p/text.so", "INPUT(liba.so)")
    local original = box:read "liba.so"
    w:patch("p/*", { runpath = "$ORIGIN/x" })
    sandbox.raises("w:patch: p/frozen.so is frozen", w.patch, w, "p/frozen.so", { soname = "x" })
    sandbox.raises("w:strip: p/text.so is not an ELF file", w.strip, w, "p/text.so")
    assert.same({ "p/a.o", "p/frozen.so", "p/later.so", "p/liba.so", "p/static" }, w:elves())
    assert.equal("$ORIGIN/x", w:elf("p/liba.so").runpath)
    assert.is_nil(w:elf("p/later.so").runpath)
    assert.is_nil(w:elf "p/text.so")

    local file = w:write "dist"
    assert.truthy(tables.contains(judge.read(box, file).wheel, "Root-Is-Purelib: false"))
    box:ok { sandbox.judge "wheel", "unpack", file }
    sandbox.contains(box:ok "readelf -d demo-1.0/p/liba.so", "runpath: [$ORIGIN/x]")
    assert.same({ original, original }, { box:read "demo-1.0/p/frozen.so", box:read "liba.so" })
  end)

  it("writes debug files in a folder named for the wheel, and keeps the first of two", function()
    local w = new()
    w:add { box:cc("one/lib.so", "int first(void) { return 1; }", "-g"), into = "one" }
    w:add { box:cc("two/lib.so", "\nint second(void) { return 2; }", "-g"), into = "two" }
    w:strip("**", { level = "debug", debug_into = "debug" })
    w:strip("**", { level = "all", debug_into = "debug" })
    w:set { local_version = "x" }
    box:ok { sandbox.judge "wheel", "unpack", w:write "dist" }
    local folder = "demo-1.0+x-py3-none-" .. linux
    assert.same({ folder .. "/one/lib.so.debug", folder .. "/two/lib.so.debug" }, box:files "debug")
    assert.falsy(box:ok("readelf -S demo-1.0+x/two/lib.so"):find "debug_info")
    box:ok { "cp", "-r", "debug/" .. folder .. "/.", "demo-1.0+x" }
    local address = box:ok("nm -D demo-1.0+x/two/lib.so"):match "(%x+) T second"
    sandbox.contains(box:ok { "addr2line", "-e", "demo-1.0+x/two/lib.so", address }, ".c:2")
  end)

  it("can put debug files in a .build-id tree", function()
    local w = new()
    w:add(box:cc("lib.so", "int a;", "-g", "-Wl,--build-id=0xabcdef01"))
    box:ok "strip -g lib.so -o poorer.so"
    w:add "poorer.so"
    w:strip("*.so", { debug_into = "debug", debug_layout = "build-id" })
    w:write "dist"
    local debug_file = "demo-1.0-py3-none-" .. linux .. "/.build-id/ab/cdef01.debug"
    assert.same({ debug_file }, box:files "debug")
    assert.truthy(elf_judge.sections(box, "debug/" .. debug_file)[".debug_info"])
  end)

  it("stacks edits and strips in any order", function()
    local source, long = "static int zeroed[99];\nint main(void) { return zeroed[98]; }", ("/long"):rep(40)
    box:cc("usual", source, "-g", "-Wl,--spare-dynamic-tags=1")
    elf_judge.link_with_early_code(box, "early", source, "-g", "-Wl,--spare-dynamic-tags=1")
    local steps = {
      r = { "patch", { runpath = long } },
      n = { "patch", { add_needed = { "libm.so.6", "libdl.so.2" } } },
      g = { "strip", { level = "debug", debug_into = "debug" } },
      s = { "strip", { debug_into = "debug" } },
    }
    local orders = { "rngs", "nrsg", "rgns", "nsrg", "grsn", "gnsr", "srng", "sgnr" }
    for program, line in pairs { usual = ".c:2", early = ".c:3" } do
      local packed = new { name = program }
      for _, order in ipairs(orders) do
        packed:add { program, as = order }
      end
      local w = wheel.open(packed:write "plain")
      for _, order in ipairs(orders) do
        for letter in order:gmatch "." do
          w[steps[letter][1]](w, order, steps[letter][2])
        end
      end
      box:ok { "python3", "-m", "zipfile", "-e", w:write("dist", { check = false }), "out" }
      box:ok(("cp debug/%s-*/* out && chmod +x out/*"):format(program))
      local address = box:ok({ "nm", program }):match "(%x+) T main"
      for _, order in ipairs(orders) do
        box:ok { "out/" .. order }
        assert.same({ long }, elf_judge.entries(box, "out/" .. order, "RUNPATH"))
        assert.same({ "libm.so.6", "libdl.so.2", "libc.so.6" }, elf_judge.entries(box, "out/" .. order, "NEEDED"))
        sandbox.contains(box:ok { "addr2line", "-e", "out/" .. order, address }, line)
      end
    end
  end)

  it("names the member when a binary is damaged", function()
    local w = new()
    w:put("p/cut.so", box:read(box:cc("lib.so", "int a;")):sub(1, 200))
    sandbox.raises("p/cut.so: ", w.patch, w, "**", { soname = "x" })
  end)
end)
