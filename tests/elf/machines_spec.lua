-- Files for machines that the tests cannot run, judged by readelf, eu-elflint and llvm-addr2line.
local elf = require "pkgrun.elf"
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"

local RPATH = ("/long"):rep(40)

describe("a file for another machine", function()
  local box = sandbox.each { enter = true }

  local function edit_for(target)
    local clang = { "clang", "--target=" .. target, "-g", "-fPIC", "-nostdlib", "-fuse-ld=lld" }
    box:write { ["start.c"] = "\nvoid start(void) { for (;;); }\n", ["dep.c"] = "int dep;" }
    box:ok { clang, "-shared", "dep.c", "-o", "libdep.so" }
    -- A RISC-V file may end in a segment that cannot grow. Then a new header needs the room of a usual string table.
    local strings = target:find "^riscv" and "-Wl,-soname," .. ("x"):rep(60) or false
    box:ok { clang, strings, "-pie", "start.c", "libdep.so", "-Wl,-e,start", "-o", "program" }
    elf.patch("program", { rpath = RPATH, add_needed = { "liba.so", "libb.so" }, output = "edited" })
    elf.strip("edited", { debug_into = ".debug" })
  end

  for target, arch in pairs {
    ["armv7a-linux-gnueabihf"] = "armv7l",
    ["armv7a-linux-gnueabi"] = false,
    ["powerpc64le-linux-gnu"] = "ppc64le",
    ["powerpc-linux-gnu"] = false,
    ["riscv64-linux-gnu"] = "riscv64",
  } do
    it("is edited and stripped: " .. target, function()
      if not (sandbox.has "clang" and sandbox.has "ld.lld" and sandbox.has "llvm-addr2line") then
        return pending "clang, lld or llvm is not installed"
      end
      edit_for(target)
      assert.equal(arch, elf.read "edited".arch or false)
      assert.same({ RPATH }, judge.entries(box, "edited", "RPATH"))
      assert.same({ "liba.so", "libb.so", "libdep.so" }, judge.entries(box, "edited", "NEEDED"))
      assert.equal(judge.code_and_data(box, "program"), judge.code_and_data(box, "edited"))
      assert.same({}, judge.new_complaints(box, "program", "edited"))
      local entry = box:ok({ "readelf", "-h", "edited" }):match "Entry point address: +(%w+)"
      sandbox.contains(box:ok { "llvm-addr2line", "-e", "edited", entry }, "start.c:2")
    end)
  end

  it("keeps the target of the MIPS entry that counts from its own address", function()
    if not (sandbox.has "clang" and sandbox.has "ld.lld") then
      return pending "clang or lld is not installed"
    end
    edit_for "mips-linux-gnu"
    local before, value = box:ok({ "readelf", "-dW", "edited" }):match "^(.*)%(MIPS_RLD_MAP_REL%) +(%w+)"
    local index, sections = select(2, before:gsub("\n 0x", "")) - 1, judge.sections(box, "edited")
    assert.truthy(sections[".dynamic.old"])
    assert.equal(sections[".rld_map"].address, sections[".dynamic"].address + 8 * index + tonumber(value) & 0xffffffff)
  end)
end)
