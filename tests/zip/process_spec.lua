-- What only a whole process shows: the environment's influence on an archive, faults, and limits.
local sandbox = require "support.sandbox"
local zips = require "support.zips"

local contains = sandbox.contains

describe("zip, in a process of its own,", function()
  local box = sandbox.each()
  local data = zips.data(1000000):rep(5)

  -- Runs Lua in a step, after shell commands that set the scene.
  local function run(code, scene)
    box:write("recipe.lua", 'return step "zip" { always = true, run = function()\n' .. code .. "\nend }")
    box:ok "rm -rf .pkgrun"
    return box:run(("%s\nexec %s recipe.lua"):format(scene or "", sandbox.quote(sandbox.pkgrun)))
  end

  local function succeeds(code, scene)
    local result = run(code, scene)
    assert(result.status == 0, result.output)
    return result
  end

  local function fails(message, code, scene)
    local result = run(code, scene)
    contains(result.stderr, message)
    assert.equal(1, result.status)
  end

  local function preload(shim)
    return ("export %s ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0"):format(sandbox.quote(shim))
  end

  local PACK = 'zip.pack("dist/out.zip", "src")'
  -- The sanitizers reserve terabytes of address space.
  local MEMORY_CAP = sandbox.sanitized and "" or "ulimit -d 200000; export PKGRUN_THREADS=2"

  it("writes the same bytes whatever the threads, zone, umask and file times", function()
    box:write { ["src/large"] = data, ["src/z"] = data:sub(1, 2500000) }
    for i = 1, 300 do
      box:write("src/small" .. i, data:sub(i, i * 40))
    end
    succeeds(PACK, "export TZ=UTC0")
    local first = box:read "dist/out.zip"
    succeeds(PACK, "umask 077; chmod 600 src/*; touch -d 2001-02-03 src/*; export TZ=NZST-12 PKGRUN_THREADS=1")
    assert.is_true(first == box:read "dist/out.zip")
  end)

  it("writes the same bytes without temporary space, where the directory and RECORD are megabytes long", function()
    local code = [[
      local w = wheel.new { name = "many", version = "1" }
      for i = 1, 3000 do
        w:put(("many/%s%d"):format(("d"):rep(200):rep(4, "/"), i), "")
      end
      w:write "dist"
    ]]
    local name = "dist/many-1-py3-none-any.whl"
    succeeds(code)
    box:ok { sandbox.judge "wheel", "unpack", name }
    local first = box:read(name)
    succeeds(code, "rm -r dist; export TMPDIR=/dev/null/none")
    assert.is_true(first == box:read(name))
  end)

  it("dates members by SOURCE_DATE_EPOCH, in UTC, and leaves TZ as it was", function()
    box:write("src/a", "a")
    local function date_for(epoch)
      local scene = "export TZ=CET-1CEST,M3.5.0,M10.5.0/3 SOURCE_DATE_EPOCH=" .. epoch
      contains(succeeds(PACK .. ' sh "echo zone $TZ"', scene).output, "zone CET-1CEST")
      return zips.judge(box, "dist/out.zip")[1].date
    end
    assert.equal("2024-03-31 02:30:00", date_for "1711852200") -- an hour that the zone skips
    assert.equal("1980-01-01 00:00:00", date_for "0")
    assert.equal("2107-12-31 23:59:58", date_for "99999999999")
    fails("SOURCE_DATE_EPOCH must be a whole number", PACK, "export SOURCE_DATE_EPOCH=today")
  end)

  it("reuses nothing that another libdeflate compressed", function()
    box:write("src/a", data:sub(1, 100000))
    local other = box:shim("other", [[
      #include <dlfcn.h>
      void *libdeflate_alloc_compressor(int level) {
        return ((void *(*)(int))dlsym(RTLD_NEXT, "libdeflate_alloc_compressor"))(level - 4);
      }]])
    succeeds(PACK)
    local clean = box:read "dist/out.zip"
    succeeds(PACK, preload(other))
    assert.is_false(clean == box:read "dist/out.zip")
    box:ok { sandbox.pkgrun, "recipe.lua" }
    assert.is_true(clean == box:read "dist/out.zip")
  end)

  it("takes no more of the disk than the archive needs", function()
    box:write("src/noise", zips.noise(4200000))
    succeeds(PACK)
    local blocks, unit, size = box:ok "stat -c '%b %B %s' dist/out.zip":match "(%d+) (%d+) (%d+)"
    assert.is_true(blocks * unit < size + 1000000)
  end)

  it("writes an archive that just fits the limit on a file's size", function()
    -- tmpfs, unlike ext4, holds reserved room against that limit.
    local directory = box:ok "mktemp -d -p /dev/shm":match "%S+"
    finally(function()
      box:ok { "rm", "-r", directory }
    end)
    box:write("src/noise", zips.noise(4200000))
    succeeds(('zip.pack("%s/out.zip", "src")'):format(directory), "prlimit --pid $$ --fsize=4300000")
  end)

  it("keeps the earlier archive when there is no room for the new one", function()
    box:write { ["src/large"] = data, ["dist/out.zip"] = "earlier" }
    fails("cannot write dist/out.zip: File too large", PACK, "trap '' XFSZ; ulimit -f 1000")
    assert.same({ "out.zip" }, box:files "dist")
    assert.equal("earlier", box:read "dist/out.zip")
  end)

  it("keeps the earlier archive when only the last write fails", function()
    box:write { ["src/a"] = "a", ["dist/out.zip"] = "earlier" }
    local full = box:shim("full", [[
      #include <errno.h>
      #include <string.h>
      #include <sys/syscall.h>
      #include <unistd.h>
      ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t at) {
        errno = ENOSPC;
        return memmem(bytes, size, "PK\5\6", 4) ? -1 : syscall(SYS_pwrite64, fd, bytes, size, at);
      }]])
    fails("cannot write dist/out.zip: No space left on device", PACK, preload(full))
    assert.equal("earlier", box:read "dist/out.zip")
  end)

  it("leaves no partial file when there is no room to unpack", function()
    -- A member that is inflated at once, and one that is streamed and fails at its start or at its very end.
    for _, case in ipairs { { 4000000, 500000 }, { 20000000, 500000 }, { 20000000, 19999999 } } do
      zips.make(box, "a.zip", ("z.writestr('large', 'x' * %d)"):format(case[1]))
      local scene = ("trap '' XFSZ; prlimit --pid $$ --fsize=%d"):format(case[2])
      fails("cannot write out/large: File too large", 'zip.unpack("a.zip", "out")', scene)
      assert.same({}, box:files "out")
    end
  end)

  it("needs few descriptors, however many files there are", function()
    for i = 1, 200 do
      box:write("src/" .. i, tostring(i))
    end
    succeeds(PACK .. ' zip.unpack("dist/out.zip", "out")', "ulimit -n 32; export PKGRUN_THREADS=2")
    box:ok "diff -r src out/src"
  end)

  it("refuses too many members before it reads their list", function()
    local count, size = 50000000, 50000000 * 46
    local tail = string.pack("<c4I8I2I2I4I4I8I8I8I8", "PK\6\6", 44, 45, 45, 0, 0, count, count, size, 0)
      .. string.pack("<c4I4I8I4", "PK\6\7", 0, size, 1) .. "PK\5\6\0\0\0\0" .. ("\255"):rep(12) .. "\0\0"
    box:write("tail", tail)
    box:ok(("truncate -s %d a.zip && cat tail >> a.zip"):format(size))
    fails("a.zip has 50000000 members; the limit is 1000000", 'zip.list "a.zip"', MEMORY_CAP .. "\nulimit -t 20")
  end)

  it("packs and reads a member larger than its memory", function()
    box:ok "mkdir src && truncate -s 300M src/zeros"
    succeeds('zip.pack("out.zip", { "src", level = 1 }) zip.unpack("out.zip", "out")', MEMORY_CAP)
    box:ok "cmp src/zeros out/src/zeros"
  end)
end)
