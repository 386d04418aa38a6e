-- Input past a limit is refused, and awkward input within the limits is handled, under a cap on memory and CPU time.
local elf_judge = require "support.elf_judge"
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"
local zips = require "support.zips"

local INFO = "demo-1.0.dist-info/"
local WHEEL = "demo-1.0-py3-none-any.whl"
-- The sanitizers reserve terabytes of address space, and are several times slower. So is an emulator.
local CAP = sandbox.sanitized and "ulimit -t 30" or sandbox.emulated and "ulimit -t 100"
  or "ulimit -t 10; ulimit -d 200000"

describe("under a cap,", function()
  local box = sandbox.each()

  local function expect(status, message, ...)
    local result = box:run { "sh", "-c", CAP .. '; exec "$@"', "sh", sandbox.pkgrun, { ... },
      env = { PKGRUN_THREADS = "2" } }
    assert(result.status == status, ("status %d\n%s"):format(result.status, result.output:sub(1, 2000)))
    sandbox.contains(result.output, message)
  end

  local function recipe(code)
    box:write("r.lua", 'return step "s" { run = function()\n' .. code .. "\nend }")
    return "r.lua"
  end

  describe("a wheel", function()
    for name, limit in pairs { METADATA = 16, WHEEL = 1, ["entry_points.txt"] = 1, RECORD = 256 } do
      it(("is refused when its %s is too large, before that is inflated"):format(name), function()
        local member = INFO .. name
        zips.make(box, WHEEL, ("z.writestr('%s', 'x'); z.getinfo('%s').file_size = %d"):format(member, member,
          (limit << 20) + 1))
        expect(1, ("the limit for that file is %d MiB"):format(limit), "check", WHEEL)
      end)
    end

    for message, files in pairs {
      ["more than 50000 lines of headers"] = { [INFO .. "METADATA"] = judge.METADATA .. ("a:\n"):rep(5000000) },
      ["more than 2000000 lines"] = { [INFO .. "RECORD"] = ("\n"):rep(20000000) },
    } do
      it("is refused for " .. message, function()
        expect(1, message, "check", judge.forge(box, files))
      end)
    end

    it("is refused when it would unpack to too much", function()
      zips.make(box, WHEEL, "for n in 'abc': z.writestr(n, 'x'); z.getinfo(n).file_size = 70 * 10**9")
      expect(1, '"c" takes the unpacked size over the limit of 200.0 GB', "unpack", WHEEL)
      assert.same({ WHEEL }, box:files())
    end)

    it("is refused for too long a name of a member", function()
      zips.make(box, WHEEL, "z.writestr('a/' * 30000 + 'a', '')")
      expect(1, "has a name of 60001 bytes; the limit is 4096", "unpack", WHEEL)
    end)

    it("is not written under too long a name", function()
      expect(1, "and the limit is 255", recipe 'wheel.new { name = ("a"):rep(250), version = "1" }:write "dist"')
    end)

    it("is checked whatever long runs its metadata has", function()
      local long = (" "):rep(300000)
      expect(1, "PyPI refuses Project-URL", "check", "--pypi", judge.forge(box, {
        [INFO .. "METADATA"] = judge.METADATA .. "Project-URL: a" .. long .. "b\n",
        [INFO .. "entry_points.txt"] = ("[a%s]\na%sb\n"):format(long, long) .. ("a\n"):rep(100000),
      }))
    end)

    it("is refused for a long entry point that goes wrong at its end", function()
      expect(1, "a reference is written as",
        recipe 'wheel.new { name = "a", version = "1", scripts = { a = ("a"):rep(300000) .. "!:main" } }')
    end)
  end)

  it("an archive is listed however deep its members lie", function()
    zips.make(box, "a.zip", "for n in range(200): z.writestr(str(n) + '/a' * 2000, '')")
    expect(0, "200 members", recipe 'log.info("%d members", #zip.list "a.zip")')
  end)

  describe("an ELF file is refused for", function()
    local PHNUM, SHOFF, SHNUM, SHSTRNDX, SH_SIZE = 56, 40, 60, 62, 32 -- offsets in the 64-bit headers

    it("too many segments", function()
      box:cc("a.so", "")
      elf_judge.poke(box, "a.so", PHNUM, string.pack("I2", 1025))
      expect(1, "past the limit of 1024 segments", "elf", "--print-needed", "a.so")
    end)

    it("too many sections", function()
      local first_section = string.unpack("I8", box:read(box:cc("a.so", "")), SHOFF + 1)
      elf_judge.poke(box, "a.so", SHNUM, "\0\0")
      elf_judge.poke(box, "a.so", first_section + SH_SIZE, string.pack("I8", 1 << 26))
      box:ok "truncate -s 5G a.so"
      expect(1, "past the limit of 1048576 sections", "strip", "a.so")
    end)

    it("too many dynamic entries", function()
      box:cc("a.so", "", "-Wl,--spare-dynamic-tags=9000")
      local DT_DEBUG, start = 21, elf_judge.sections(box, "a.so")[".dynamic"].offset
      local function fill(count)
        elf_judge.poke(box, "a.so", start, string.pack("I8I8", DT_DEBUG, 0):rep(count))
        return "a.so"
      end
      -- The entry that ends the table counts too.
      expect(0, "System V", "elf", "--print-os-abi", fill(8191))
      expect(1, "past the limit of 8192 dynamic entries", "elf", "--print-os-abi", fill(8192))
    end)

    it("too large a table", function()
      local bytes = box:read(box:cc("a.so", ""))
      local names = string.unpack("I8", bytes, SHOFF + 1) + 64 * string.unpack("I2", bytes, SHSTRNDX + 1)
      elf_judge.poke(box, "a.so", names + SH_SIZE, string.pack("I8", (1 << 30) + 1))
      box:ok "truncate -s 2G a.so"
      expect(1, "past the limit of 1 GiB for the section names", "strip", "a.so")
    end)

    it("symbols that stand for too much text", function()
      local names = { "int " .. ("n"):rep(1 << 20) .. ";" }
      for i = 1, 1100 do
        names[#names + 1] = ("int v%d;"):format(i)
      end
      local bytes = box:read(box:cc("a.so", table.concat(names)))
      local sections = elf_judge.sections(box, "a.so")
      local long = bytes:find("nnnn", sections[".dynstr"].offset, true) - 1 - sections[".dynstr"].offset
      for offset = 24, sections[".dynsym"].size - 1, 24 do
        elf_judge.poke(box, "a.so", sections[".dynsym"].offset + offset, string.pack("I4", long))
      end
      expect(1, "the names of its symbols are past the limit of 1 GiB", "strip", "a.so")
    end)

    it("too long a name of a library", function()
      box:cc("a.so", "", "-Wl,-soname," .. ("n"):rep(4096))
      expect(1, "past the limit of 4095 bytes", "elf", "--print-soname", "a.so")
    end)

    it("too many needed libraries", function()
      box:cc("a.so", "")
      expect(1, "at most 4096 libraries",
        recipe 'local n = {} for i = 1, 100000 do n[i] = "lib" .. i end elf.patch("a.so", { add_needed = n })')
    end)

    it("too long a chain of libraries", function()
      box:cc("a.so", "", "-Wl,-rpath,$ORIGIN")
      expect(1, "more than 200 levels deep", recipe [[
        for i = 1, 210 do
          fs.write("lib" .. i, fs.read "a.so")
          elf.patch("lib" .. i, { add_needed = "lib" .. i + 1 })
        end
        elf.deps "lib1"]])
    end)
  end)

  it("a refusal shows the control characters in a name as escapes", function()
    expect(1, "cannot read \\x1b[2J", recipe 'fs.read "\\27[2J"')
  end)

  it("a step is refused for too long a name", function()
    box:write("r.lua", 'return step(("s"):rep(201)) {}')
    expect(2, "a name of up to 200 bytes", "r.lua")
  end)

  describe("a recipe is refused for", function()
    local NEST = "local deep = {} for _ = 2, %d do deep = { deep } end "
    for _, case in ipairs {
      { "nested TOML arrays", 'toml.decode("a = " .. ("["):rep(10000000))', "nested more than 200 deep" },
      { "nested TOML keys", 'toml.decode("[" .. ("a."):rep(10000000))', "nested more than 200 deep" },
      { "nested JSON text", 'json.decode(("["):rep(10000000))', "depth" },
      { "nested tables for JSON", NEST:format(100000) .. "json.encode(deep)", "nest too deeply" },
      { "a nested result", NEST:format(100000) .. "return deep", "nested more than 64 deep" },
      { "a long pattern", 'fs.glob(("?"):rep(10000000))', "from 1 to 4096 characters" },
      { "many names in a pattern", 'fs.glob(("*/"):rep(64))', "more than 63 parts" },
      { "many expansions", 'fs.glob(("{a,b}"):rep(800))', "more than 4096 patterns" },
      { "many empty expansions", 'fs.glob(("{,}"):rep(800))', "more than 4096 patterns" },
      { "deep directories", 'fs.mkdir(("d/"):rep(300)) fs.glob "d/**"', "nest more than 256 deep" },
    } do
      it(case[1], function()
        expect(1, case[3], recipe(case[2]))
      end)
    end
  end)

  it("a result is kept when it is both wide and as deep as may be", function()
    local name = recipe [[
      local result = {}
      for _ = 2, 64 do
        local list = { ("x"):rep(49):byte(1, -1) }
        list[50], result = result, list
      end
      return result]]
    expect(0, '"ran"', name, "--json")
    expect(0, '"fresh"', name, "--json")
  end)
end)
