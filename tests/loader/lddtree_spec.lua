-- Finding libraries, with the real loader as the judge.
local projects = require "support.project"
local sandbox = require "support.sandbox"

projects.describe("pkgrun lddtree", function(project, box)
  local function rpath(directories)
    return "-Wl,--disable-new-dtags,-rpath," .. directories
  end

  local function runpath(directories)
    return "-Wl,--enable-new-dtags,-rpath," .. directories
  end

  -- top.so needs mid/libmid.so, which needs libleaf.so; a/ and b/ each have one.
  local function build(top_flags, mid_flags)
    project:library("a/libleaf.so", "")
    box:ok "mkdir b; cp a/libleaf.so b"
    project:library("mid/libmid.so", "", "a/libleaf.so", mid_flags)
    project:library("top.so", "", "mid/libmid.so", top_flags)
  end

  local function found(output)
    local file = output:match "libleaf.so => (%S+)"
    return file == "not" and "not found" or box:ok({ "realpath", "--relative-to=.", file }):match "^(.*)/"
  end

  local function ours(env, ...)
    return found(box:pkgrun({ "lddtree", "top.so", { ... }, env = env }).stdout)
  end

  local function agree(expected, env)
    assert.equal(expected, found(box:ok { "ldd", "./top.so", env = env }))
    assert.equal(expected, ours(env))
  end

  it("prefers a library's own RPATH to the one that it inherits, and both to LD_LIBRARY_PATH", function()
    build(rpath "$ORIGIN/mid:$ORIGIN/a", rpath "${ORIGIN}/../b")
    agree("b", { LD_LIBRARY_PATH = "a" })
  end)

  it("prefers LD_LIBRARY_PATH to a RUNPATH, and a RUNPATH hides the inherited RPATH", function()
    build(rpath "$ORIGIN/mid:$ORIGIN/a", runpath "$ORIGIN/../b")
    agree "b"
    agree("a", { LD_LIBRARY_PATH = "/nowhere;a" })
  end)

  it("passes a middle library's RPATH on", function()
    build(rpath "$ORIGIN/mid")
    box:ok "mv top.so mid/libupper.so"
    project:library("mid/libupper.so", "", "mid/libmid.so", rpath "$ORIGIN:$ORIGIN/../b")
    project:library("top.so", "", "mid/libupper.so", runpath "$ORIGIN/mid")
    agree "b"
  end)

  it("goes breadth first, and reuses what is loaded", function()
    build({ "a/libleaf.so", runpath "$ORIGIN/mid:$ORIGIN/a" }, rpath "$ORIGIN/../b")
    agree "a"
  end)

  it("passes over a library for another machine", function()
    build(rpath "$ORIGIN/mid:$ORIGIN/a:$ORIGIN/b")
    local bytes = box:read "a/libleaf.so"
    box:write("a/libleaf.so", bytes:sub(1, 18) .. string.pack("<I2", 22) .. bytes:sub(21))
    agree "b"
  end)

  it("takes $ORIGIN from where a link was found, and expands $LIB", function()
    build(rpath "$ORIGIN/links", rpath "$ORIGIN/$LIB")
    box:ok "mkdir -p links/lib; ln -s ../mid/libmid.so links; mv b links/lib/x86_64-linux-gnu"
    agree "links/lib/x86_64-linux-gnu"
  end)

  it("succeeds through the top file's RUNPATH, as auditwheel does and the loader does not", function()
    build(runpath "$ORIGIN/mid:$ORIGIN/b")
    assert.equal("not found", found(box:ok { "ldd", "./top.so" }))
    assert.equal("b", ours())
  end)

  it("honours --search, AUDITWHEEL_LD_LIBRARY_PATH and --ldpaths", function()
    build(runpath "$ORIGIN/mid")
    assert.equal("not found", ours())
    sandbox.contains(box:pkgrun({ "-v", "lddtree", "top.so" }).stderr, "libmid.so needs libleaf.so: not at /lib/")
    assert.equal("a", ours { AUDITWHEEL_LD_LIBRARY_PATH = "a", LD_LIBRARY_PATH = "b" })
    assert.equal("b", ours({ AUDITWHEEL_LD_LIBRARY_PATH = "a" }, "--search", "b"))
    assert.equal("b", ours({ LD_LIBRARY_PATH = "a" }, "--ldpaths", "x:b"))
    sandbox.contains(box:pkgrun({ "lddtree", "top.so", "--ldpaths", "" }).stdout, "libc.so.6 => not found")
  end)

  it("reads a sysroot's own ld.so.conf, ld.so.cache and absolute links", function()
    build(runpath "$ORIGIN/mid")
    box:write { ["root/etc/ld.so.conf"] = "include conf.d/*.conf\n", ["root/etc/conf.d/x.conf"] = "# x\r\n/opt/x # y" }
    box:ok "mkdir -p root/opt/x root/usr/real; cp a/libleaf.so root/usr/real; ln -s /usr/real/libleaf.so root/opt/x"
    local output = box:pkgrun({ "lddtree", "top.so", "--sysroot", "root", "--json" }).stdout
    assert.equal(box:path "root/usr/real/libleaf.so", project:query(output, "j['libraries']['libleaf.so']['realpath']"))
    assert.equal("None", project:query(output, "j['libraries']['libc.so.6']['path']"))

    box:ok "mkdir root/cached; cp a/libleaf.so root/cached"
    local strings = "libleaf.so\0/cached/libleaf.so\0"
    box:write("root/etc/ld.so.cache", string.pack("c20I4I4c20 I4I4I4I4I8", "glibc-ld.so.cache1.1", 1, #strings, "",
      0x303, 72, 83, 0, 0) .. strings)
    assert.equal("root/cached", ours(nil, "--sysroot", "root"))
  end)

  it("finds what ldd finds for a program of this system", function()
    local program = box:ok("command -v readelf"):match "%S+"
    local tree, count = box:pkgrun({ "lddtree", program }).stdout, 0
    for line in box:ok({ "ldd", program }):gmatch "%S+ => %S+" do
      sandbox.contains(tree, line)
      count = count + 1
    end
    assert(count > 0)
  end)

  it("refuses what is not ELF", function()
    box:write("notes.txt", "text")
    sandbox.contains(box:pkgrun({ "lddtree", "notes.txt" }).stderr, "notes.txt is missing or is not an ELF file")
  end)
end)
