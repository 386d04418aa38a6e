-- `pkgrun strip`, judged by running the result and by asking gdb, addr2line and elfutils about it.
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"

local PROGRAM = [[
static int zeroed[4096];
static int hidden_helper(void) {
    return zeroed[9]++;
}
int main(void) { return hidden_helper(); }
]]

describe("pkgrun strip", function()
  local box = sandbox.each()

  local function strip(...)
    local result = box:pkgrun { "strip", ... }
    assert.same({ 0, "" }, { result.status, result.output })
  end

  local function section_names(name)
    local names = {}
    for section in pairs(judge.sections(box, name)) do
      names[section] = true
    end
    return names
  end

  local function helper_address(name)
    return "0x" .. box:ok({ "nm", name }):match "(%x+) t hidden_helper"
  end

  for _, level in ipairs { "-g", "--strip-unneeded", "-s" } do
    it("removes what GNU strip does with " .. level, function()
      box:cc("program", PROGRAM, "-g")
      box:ok { "strip", level, "program", "-o", "theirs" }
      strip(level, "program", "-o", "ours")
      assert.same(section_names "theirs", section_names "ours")
      assert.equal(level == "-g", box:run({ "nm", "ours" }).stdout:find "hidden_helper" ~= nil)
      assert.equal(judge.code_and_data(box, "program"), judge.code_and_data(box, "ours"))
      assert.same({}, judge.new_complaints(box, "program", "ours"))
      box:ok { "./ours" }
      local inode = box:ok "stat -c %i ours"
      strip(level, "ours")
      assert.equal(inode, box:ok "stat -c %i ours")
    end)
  end

  for name, flags in pairs { plain = "-g", compressed = { "-g", "-gz" }, ["non-PIE"] = { "-g", "-no-pie" } } do
    it("keeps " .. name .. " debug data where gdb, addr2line and eu-unstrip find it", function()
      box:cc("program", PROGRAM, flags)
      box:pkgrun { "elf", "--set-rpath", ("/long"):rep(50), "program" }
      local address = helper_address "program"
      strip("--debug-into", ".debug", "program")
      assert.is_nil(judge.sections(box, "program")[".debug_info"])
      sandbox.contains(box:ok { "addr2line", "-e", "program", address }, "program.c:2")
      local gdb = box:run { "gdb", "-nx", "-batch", "-ex", "info line hidden_helper", "program" }
      sandbox.contains(gdb.stdout, "Line 2 of")
      assert.is_nil(gdb.stderr:find "warning")
      box:ok "eu-unstrip program .debug/program.debug -o joined && ./program"
      assert.equal(address, helper_address "joined")
    end)
  end

  it("writes a .build-id tree that gdb reads", function()
    box:cc("program", PROGRAM, "-g", "-Wl,--build-id=0xabcdef0123456789")
    strip("--debug-into", "debug", "--build-id-tree", "program")
    assert.same({ ".build-id/ab/cdef0123456789.debug" }, box:files "debug")
    sandbox.contains(box:ok { "gdb", "-nx", "-batch", "-iex", "set debug-file-directory " .. box:path "debug", "-ex",
      "info line hidden_helper", "program" }, "Line 2 of")
    box:cc("anonymous", PROGRAM, "-g", "-Wl,--build-id=none")
    local result = box:pkgrun { "strip", "--debug-into", "debug", "--build-id-tree", "anonymous" }
    sandbox.contains(result.stderr, "no build id")
    assert.truthy(judge.sections(box, "anonymous")[".debug_info"])
  end)

  it("keeps the fuller debug file of two copies with one build id", function()
    box:cc("full", PROGRAM, "-g", "-Wl,--build-id=0xabcdef")
    box:ok "strip -g full -o before && cp before after"
    strip("--debug-into", "debug", "--build-id-tree", "before", "full", "after")
    assert.truthy(judge.sections(box, "debug/.build-id/ab/cdef.debug")[".debug_info"])
  end)

  it("refuses an empty name for what it writes, as an unset variable gives", function()
    local before = box:read(box:cc("program", PROGRAM, "-g"))
    for _, flag in ipairs { "--debug-into", "--output" } do
      sandbox.contains(box:pkgrun { "strip", flag, "", "program" }.stderr, "is empty")
    end
    assert.is_true(before == box:read "program")
  end)

  it("keeps the first debug file when a file is split again", function()
    box:cc("program", PROGRAM, "-g")
    local address = helper_address "program"
    strip("-g", "--debug-into", ".debug", "program")
    local first = box:read ".debug/program.debug"
    strip("-s", "--debug-into", ".debug", "program")
    strip("-s", "--debug-into", ".debug", "program")
    assert.is_true(first == box:read ".debug/program.debug")
    assert.is_nil(judge.sections(box, "program")[".symtab"])
    sandbox.contains(box:ok { "addr2line", "-e", "program", address }, "program.c:2")
  end)

  it("gives files of one name their own debug files", function()
    box:cc("a/program", PROGRAM, "-g")
    box:cc("b/program", PROGRAM, "-g")
    strip("--debug-into", "debug", "a/program", "b/program")
    assert.same({ "a/program.debug", "b/program.debug" }, box:files "debug")
  end)

  it("leaves the debug data in place if it cannot be saved", function()
    box:cc("program", PROGRAM, "-g")
    box:write("debug", "a file in the way")
    assert.equal(1, box:pkgrun { "strip", "--debug-into", "debug", "program" }.status)
    assert.truthy(judge.sections(box, "program")[".debug_info"])
  end)

  it("closes the gap when patchelf has left debug data between segments", function()
    box:cc("a.so", "int f(void) { return 7; }")
    box:write("blob", ("private"):rep(50000))
    box:ok { "objcopy", "--add-section", ".debug_blob=blob", "a.so" }
    box:ok { sandbox.judge "patchelf", "--set-rpath", ("/long"):rep(50), "a.so" }
    strip "a.so"
    assert.is_true(#box:read "a.so" < 30000)
    assert.is_nil(box:read("a.so"):find "private")
    box:cc("user", "int f(void); int main(void) { return f() - 7; }", "./a.so")
    box:ok { "./user" }
  end)

  for _, level in ipairs { "-g", "-s" } do
    it("renumbers symbols with " .. level .. " when relocations were kept", function()
      box:cc("a.so", "int value = 3; int f(void) { return value; }", "-g", "-Wl,--emit-relocs")
      strip(level, "a.so", "-o", "b.so")
      assert.equal(box:ok { "nm", "-D", "a.so" }, box:ok { "nm", "-D", "b.so" })
      assert.same({}, judge.new_complaints(box, "a.so", "b.so"))
    end)
  end

  it("strips a static program", function()
    box:cc("program", PROGRAM, "-g", "-static")
    strip "program"
    assert.is_nil(judge.sections(box, "program")[".symtab"])
    box:ok { "./program" }
  end)

  it("refuses an object file, a debug file, and a program with appended data", function()
    box:cc("a.o", PROGRAM, "-g", "-c")
    box:cc("program", PROGRAM, "-g")
    box:ok "objcopy --only-keep-debug program program.debug && echo payload >> program"
    for name, reason in pairs { ["a.o"] = "object file", ["program.debug"] = "debug data", program = "appended" } do
      local before, result = box:read(name), box:pkgrun { "strip", name }
      assert.equal(1, result.status)
      sandbox.contains(result.stderr, reason)
      assert.is_true(before == box:read(name))
    end
  end)
end)
