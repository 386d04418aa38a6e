-- Edits to files of awkward shapes, judged by the real loader, readelf and eu-elflint.
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"

local LONG = "/a/long/directory" .. ("/and/more"):rep(30)
local LIBRARY = '#include <stdio.h>\nstatic int zeroed[4096];\nint check(void) { return zeroed[9]++ + (puts("") < 0); }'
local PROGRAM = LIBRARY .. "\nint main(void) { return check(); }"
local HOST = [[
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words) {
    void *library = dlopen(words[1], RTLD_LAZY);
    return library ? ((int (*)(void))dlsym(library, count > 2 ? words[2] : "check"))() : puts(dlerror()) * 0 + 9;
}
]]

describe("an ELF edit", function()
  local box, tools = sandbox.each(), nil
  setup(function()
    tools = sandbox.new()
    tools:cc("host", HOST, "-ldl")
  end)
  teardown(function()
    tools:close()
  end)

  local function edit(...)
    local result = box:pkgrun { "elf", ... }
    assert.same({ 0, "" }, { result.status, result.stderr })
  end

  local function loads(name, entry, env)
    box:ok { tools:path "host", box:path(name), entry, env = env }
  end

  local function size(name)
    return #box:read(name)
  end

  local function lint_is_quiet(before, after)
    assert.same({}, judge.new_complaints(box, before, after))
  end

  local function refuses(reason, name, ...)
    local before, files = box:read(name), box:files()
    local result = box:pkgrun { "elf", { ... }, name }
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, name)
    sandbox.contains(result.stderr, reason)
    assert.is_true(before == box:read(name))
    assert.same(files, box:files())
  end

  it("survives strip -s in a small library that gains a soname, a long rpath and a dependency", function()
    box:cc("small.so", "int check(void) { return 0; }")
    edit("--set-soname", "libsmall.so.1", "--set-rpath", LONG, "--add-needed", "libm.so.6", "small.so")
    box:ok { "strip", "-s", "small.so" }
    loads "small.so"
    assert.same({ LONG }, judge.entries(box, "small.so", "RUNPATH"))
  end)

  for name, extra in pairs { ["beside other versions"] = "puts(\"\");", ["when no version is left"] = "" } do
    it("drops the version needs of a removed library, " .. name, function()
      box:cc("omp.so", ([[
        int omp_get_max_threads(void), puts(const char *);
        int check(void) { %s return 0; }
        int threads(void) { return omp_get_max_threads() != 3; }]]):format(extra), "-fopenmp", "-nostartfiles")
      sandbox.contains(box:ok { "readelf", "-V", "omp.so" }, "libgomp.so.1")
      edit("--remove-needed", "libgomp.so.1", "omp.so", "--output", "cut.so")
      assert.is_nil(box:read("cut.so"):find("libgomp", 1, true))
      lint_is_quiet("omp.so", "cut.so")
      for _, stripper in ipairs { "true", "strip", "eu-strip" } do
        box:ok(("cp cut.so t.so && %s t.so"):format(stripper))
        loads "t.so"
        loads("t.so", "threads", { LD_PRELOAD = "libgomp.so.1", OMP_NUM_THREADS = 3 })
      end
      box:cc("user", "int check(void); int main(void) { return check(); }", "./cut.so", "-Wl,--no-as-needed", "-lgomp")
      box:ok { "./user" }
    end)
  end

  local WALKER = [[
    #include <link.h>
    #include <string.h>
    extern const char __ehdr_start[];
    int check(void) {
        const char *strings = 0;
        for (ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag; entry++)
            if (entry->d_tag == DT_STRTAB)
                strings = (char *)entry->d_un.d_ptr + (entry->d_un.d_ptr < 1 << 24 ? (size_t)__ehdr_start : 0);
        for (ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag; entry++)
            if (entry->d_tag == DT_SONAME)
                return strncmp(strings + entry->d_un.d_val, "libwalker", 9);
        return 1;
    }]]

  for name, flag in pairs { stays = "-Wl,--spare-dynamic-tags=9", moves = "-Wl,--spare-dynamic-tags=1" } do
    it("lets code walk its own _DYNAMIC when the table " .. name, function()
      box:cc("walker.so", WALKER, "-Wl,-soname,libwalker.so", flag)
      edit("--set-rpath", LONG, "--add-needed", "libm.so.6", "--add-needed", "libdl.so.2", "walker.so")
      assert.equal(name == "moves", judge.sections(box, "walker.so")[".dynamic.old"] ~= nil)
      loads "walker.so"
      box:ok { "strip", "walker.so" }
      edit("--set-soname", "libwalker-renamed.so", "--add-rpath", LONG .. "2", "walker.so")
      loads "walker.so"
    end)
  end

  it("leaves alone a symbol whose name is the tail of the rpath", function()
    box:cc("tail.so", "int lib(void) { return 0; }", "-Wl,-rpath,/opt/lib")
    assert.is_nil(box:read("tail.so"):sub(1, 2000):find("\0lib\0", 1, true))
    edit("--set-rpath", "/x", "tail.so")
    loads("tail.so", "lib")
    assert.is_nil(box:read("tail.so"):find("/opt/", 1, true))
  end)

  it("leaves alone an rpath that ends in the name of a renamed library", function()
    box:cc("tail.so", LIBRARY, "-Wl,--no-as-needed,-rpath,/opt/libm.so.6", "-lm")
    edit("--replace-needed", "libm.so.6", "libdl.so.2", "tail.so")
    assert.same({ "/opt/libm.so.6" }, judge.entries(box, "tail.so", "RUNPATH"))
    assert.same({ "libdl.so.2", "libc.so.6" }, judge.entries(box, "tail.so", "NEEDED"))
  end)

  it("erases a path that it removes or outgrows", function()
    box:cc("a.so", LIBRARY, "-Wl,-rpath,/home/builder/secret")
    edit("--remove-rpath", "a.so", "--output", "removed.so")
    edit("--set-rpath", LONG, "a.so", "--output", "grown.so")
    assert.is_nil(box:read("removed.so"):find "secret")
    assert.is_nil(box:read("grown.so"):find "secret")
    assert.equal(size "a.so", size "removed.so")
  end)

  it("grows a library of 3,000 symbols by one string table, however often", function()
    local functions = { LIBRARY }
    for i = 1, 3000 do
      functions[i + 1] = ("int a_rather_long_variable_name_%d;"):format(i)
    end
    box:cc("many.so", table.concat(functions, "\n"))
    local before, strings = size "many.so", judge.sections(box, "many.so")[".dynstr"].size
    for i = 1, 5 do
      edit("--add-rpath", "/directory/" .. i, "many.so")
    end
    assert.is_true(size "many.so" < before + strings + 256)
    loads "many.so"
  end)

  it("adds no padding to a file with 2 MiB pages", function()
    box:cc("wide.so", LIBRARY, "-Wl,-z,max-page-size=0x200000")
    local before = size "wide.so"
    edit("--set-rpath", LONG, "wide.so")
    assert.is_true(size "wide.so" <= before + judge.sections(box, "wide.so")[".dynstr"].size + 32)
    for _, load in ipairs(judge.loads(box, "wide.so")) do
      assert.same({ 0x200000, load.offset % 0x200000 }, { load.alignment, load.address % 0x200000 })
    end
    loads "wide.so"
  end)

  it("keeps .bss zero in a non-PIE program from mold, after GNU strip", function()
    if not sandbox.has "mold" then
      return pending "mold is not installed"
    end
    box:cc("program", PROGRAM, "-no-pie", "-fuse-ld=mold")
    edit("--set-rpath", LONG, "program")
    box:ok "strip program && ./program"
  end)

  for name, remove in pairs {
    ["were stripped"] = function(file)
      box:ok { "eu-strip", "--strip-sections", file }
    end,
    ["were only unlinked"] = function(file)
      judge.poke(box, file, 40, ("\0"):rep(8))
      judge.poke(box, file, 60, ("\0"):rep(4))
    end,
  } do
    it("works on files whose section headers " .. name, function()
      box:cc("program", PROGRAM, "-no-pie", "-Wl,--spare-dynamic-tags=1")
      box:cc("bare.so", LIBRARY)
      remove "program"
      remove "bare.so"
      local sizes = {}
      for round = 1, 4 do
        edit("--set-rpath", LONG .. round, "--add-needed", "libm.so.6", "program", "bare.so")
        sizes[round] = size "program" + size "bare.so"
      end
      assert.equal(sizes[1], sizes[4])
      assert.same({ LONG .. 4 }, judge.entries(box, "program", "RUNPATH"))
      box:ok { "./program" }
      loads "bare.so"
    end)
  end

  for name, flags in pairs {
    ["a 256 MiB .bss"] = { "-DHUGE" },
    ["packed relocations"] = { "-Wl,-z,pack-relative-relocs" },
    ["only the old hash table"] = { "-Wl,--hash-style=sysv" },
    ["code in the first segment"] = { "-Wl,-z,noseparate-code" },
    ["kept relocations"] = { "-Wl,--emit-relocs" },
    ["hardly any strings"] = { "-nostdlib", "-DBARE" },
  } do
    it("moves no code or data in a library with " .. name, function()
      box:cc("a.so", "#ifdef HUGE\nchar huge[256 << 20];\n#endif\n#ifdef BARE\nint check(void) { return 0; }\n#else\n"
        .. LIBRARY .. "\n#endif", flags)
      edit("--set-soname", "liba.so.1", "--set-rpath", LONG, "a.so", "--output", "b.so")
      assert.equal(judge.code_and_data(box, "a.so"), judge.code_and_data(box, "b.so"))
      assert.is_true(size "b.so" < size "a.so" + 1024)
      lint_is_quiet("a.so", "b.so")
      loads "b.so"
    end)
  end

  it("does not move a note that the program finds by its address", function()
    box:cc("noted.so", [[
      __attribute__((section(".note.mine"), aligned(4))) static const int note[] = {4, 4, 1, 'e' << 8 | 'm', 77};
      static int zeroed[64];
      int check(void) { return ((const volatile int *)note)[4] != 77 || zeroed[9]++; }]])
    local address = judge.sections(box, "noted.so")[".note.mine"].address
    edit("--set-rpath", LONG, "noted.so")
    assert.equal(address, judge.sections(box, "noted.so")[".note.mine"].address)
    for _, stripper in ipairs { "true", "strip", "eu-strip" } do
      box:ok(("cp noted.so t.so && %s t.so"):format(stripper))
      loads "t.so"
    end
  end)

  it("extends the last segment when code lies right behind the headers", function()
    judge.link_with_early_code(box, "a.so", LIBRARY)
    judge.link_with_early_code(box, "a", PROGRAM, "-no-pie")
    for before, after in pairs { ["a.so"] = "b.so", a = "b" } do
      edit("--set-rpath", LONG, "--add-needed", "libm.so.6", before, "--output", after)
      assert.equal(#judge.loads(box, before), #judge.loads(box, after))
      assert.equal(judge.code_and_data(box, before), (judge.code_and_data(box, after):gsub("%.bss [^\n]*\n", "")))
      local complaints = judge.new_complaints(box, before, after)
      assert.equal(1, #complaints)
      sandbox.contains(complaints[1], "'.bss' has wrong type")
      edit("--add-rpath", "/more", after)
      assert.is_true(size(after) < size(before) + judge.sections(box, before)[".bss"].size + 1024)
    end
    local ours = sandbox.quote(sandbox.pkgrun) .. " strip"
    for _, stripper in ipairs { "true", "strip", "eu-strip", "llvm-strip", ours } do
      box:ok(("cp b.so t.so && cp b t && %s t.so t && ./t"):format(stripper))
      loads "t.so"
    end
  end)

  it("warns of a large .bss that it must write out, and refuses a huge one", function()
    judge.link_with_early_code(box, "large.so", "char large[17 << 20];")
    sandbox.contains(box:pkgrun { "elf", "--set-rpath", LONG, "large.so" }.stderr, "large.so makes it 17")
    judge.link_with_early_code(box, "huge.so", "char huge[1100 << 20];")
    refuses("another program header", "huge.so", "--set-rpath", LONG)
  end)

  it("works on what patchelf has edited, and the other way round", function()
    box:cc("a.so", LIBRARY)
    box:cc("program", PROGRAM, "-no-pie")
    for round = 1, 3 do
      box:ok { sandbox.judge "patchelf", "--add-rpath", LONG .. round, "a.so", "program" }
      edit("--add-rpath", LONG .. -round, "--add-needed", "libm.so.6", "a.so", "program")
      loads "a.so"
      box:ok { "./program" }
    end
  end)

  it("adds a stack header to a file that has none", function()
    box:write("f.s", ".data\n.globl value\nvalue: .long 1\n")
    box:ok "cc -c f.s && ld -shared f.o -o a.so"
    assert.equal("execstack: ?\n", box:pkgrun { "elf", "--print-execstack", "a.so" }.stdout)
    edit("--clear-execstack", "a.so", "--output", "b.so")
    assert.truthy(box:ok({ "readelf", "-lW", "b.so" }):find "GNU_STACK[^\n]* RW ")
    lint_is_quiet("a.so", "b.so")
    box:ok { "env", "LD_PRELOAD=./b.so", "LD_DEBUG=files", "true" }
  end)

  it("leaves the file untouched when nothing changes, and returns to the same bytes", function()
    box:cc("a.so", LIBRARY)
    edit("--set-rpath", LONG, "--add-needed", "libm.so.6", "a.so")
    local bytes, inode = box:read "a.so", box:ok "stat -c %i a.so"
    edit("--set-rpath", LONG, "--add-needed", "libm.so.6", "--remove-needed", "libnone.so", "--clear-execstack", "a.so")
    edit("--add-rpath", LONG, "a.so")
    assert.equal(inode, box:ok "stat -c %i a.so")
    edit("--set-rpath", "/short", "a.so")
    edit("--set-rpath", LONG, "a.so")
    assert.is_true(bytes == box:read "a.so")
  end)

  it("replaces a symlink's target by rename, with its mode", function()
    box:cc("real/a.so.1", LIBRARY)
    box:ok "chmod 0551 real/a.so.1 && ln -s real/a.so.1 a.so && ln real/a.so.1 hard"
    edit("--set-rpath", LONG, "a.so", "real/a.so.1")
    assert.equal("symbolic link\n551\n", box:ok "LC_ALL=C stat -c %F a.so; stat -c %a real/a.so.1")
    assert.same({ LONG }, judge.entries(box, "real/a.so.1", "RUNPATH"))
    assert.same({}, judge.entries(box, "hard", "RUNPATH"))
  end)

  it("keeps the owner of a set-user-ID program", function()
    if box:ok "id -u" ~= "0\n" then
      return pending "only root can give a file away"
    end
    box:cc("program", PROGRAM)
    box:ok "chown 1234:4321 program && chmod 4755 program"
    edit("--set-rpath", LONG, "program")
    edit("--remove-rpath", "program", "--output", "copy")
    assert.equal("1234 4321 4755\n0 0 755\n", box:ok "stat -c '%u %g %a' program copy")
  end)

  it("leaves the original, and nothing else, when the disk fills", function()
    box:cc("a.so", LIBRARY)
    local before = box:read "a.so"
    local result = box:run(("ulimit -f 4; exec %s elf --set-rpath %s a.so"):format(sandbox.quote(sandbox.pkgrun), LONG))
    assert.is_true(result.status ~= 0)
    assert.is_true(before == box:read "a.so")
    assert.same({ "a.so" }, box:files())
  end)

  it("changes none of the files if one is refused", function()
    box:cc("a.so", LIBRARY)
    box:write("b.so", "INPUT(a.so)\n")
    refuses("not an ELF file", "b.so", "--set-rpath", LONG, "a.so")
    assert.same({}, judge.entries(box, "a.so", "RUNPATH"))
  end)

  it("refuses a truncated or inconsistent file", function()
    local bytes = box:read(box:cc("a.so", LIBRARY))
    for _, length in ipairs { 5, 40, 200, #bytes // 2, #bytes - 1 } do
      box:write("cut.so", bytes:sub(1, length))
      refuses("truncated", "cut.so", "--set-rpath", "/x")
    end
    judge.poke(box, "a.so", 64 + 56 + 8, "\8")
    refuses("inconsistent", "a.so", "--set-rpath", "/x")
  end)

  it("refuses to displace appended data, but edits around it where it can", function()
    box:cc("program", PROGRAM, "-Wl,-rpath,/room/for/a/short/path")
    box:write("program", box:read "program" .. "PK payload")
    refuses("appended", "program", "--set-rpath", LONG)
    edit("--set-rpath", "/short", "program")
    assert.equal("PK payload", box:read("program"):sub(-10))
  end)

  it("refuses what would not load afterwards", function()
    box:cc("static", PROGRAM, "-static")
    refuses("statically linked", "static", "--set-rpath", "/x")
    box:cc("static-pie", PROGRAM, "-static-pie")
    refuses("static PIE", "static-pie", "--set-rpath", "/x")
    box:cc("a.o", LIBRARY, "-c")
    refuses("object file", "a.o", "--set-rpath", "/x")
    box:cc("a.so", LIBRARY)
    refuses("no interpreter", "a.so", "--set-interpreter", "/x")
  end)
end)
