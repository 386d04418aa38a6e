-- Tags for what is newer, older or odder than the usual build.
local projects = require "support.project"
local sandbox = require "support.sandbox"

projects.describe("tags", function(project, box)
  -- A library that was linked on a system whose `library` has this version.
  local function needing(library, version)
    box:write("versions", version .. " { global: novelty; };")
    local future = project:library("future/" .. library, "int novelty;", "-nostdlib", "-Wl,--version-script=versions")
    project:library("tree/demo/libdemo.so", "extern int novelty; int *use = &novelty;", "-nostdlib", future)
    return project:pack { python = "py3-none" }
  end

  local function passes(...)
    local result = box:pkgrun { "check", "--strict", ... }
    assert.equal(0, result.status, result.output)
  end

  local function fails(message, ...)
    local result = box:pkgrun { "check", ... }
    assert.equal(1, result.status, result.output)
    sandbox.contains(result.output, message)
  end

  for _, case in ipairs {
    { "libc.so.6", "GLIBC_2.43", 43 },
    { "libm.so.6", "GLIBC_2.51", 51 },
    { "libc.so.6", "GLIBC_ABI_GNU2_TLS", 42 },
    { "libc.so.6", "GLIBC_ABI_DT_X86_64_PLT", 42 },
    { "libstdc++.so.6", "GLIBCXX_3.4.34", 42 },
    { "libstdc++.so.6", "CXXABI_1.3.17", 43 },
  } do
    local library, version, minor = table.unpack(case)
    it(("are manylinux_2_%d, and no older, for %s"):format(minor, version), function()
      local wheel, tag = needing(library, version), ("manylinux_2_%d_x86_64"):format(minor)
      local repaired = project:repair(wheel)
      assert.equal(("wheelhouse/demo-1.0-py3-none-%s.whl"):format(tag), repaired)
      passes(repaired)
      assert.equal(tag, project:query(box:pkgrun({ "show", "--json", wheel }).stdout, "j['repaired_tag']"))
      sandbox.contains(project:refused(wheel, { "--plat", "manylinux_2_" .. minor - 1 }), "it fits " .. tag)
    end)
  end

  for version, library in pairs { ["GLIBCXX_3.4.99"] = "libstdc++.so.6", GLIBC_ABI_NOVEL = "libc.so.6" } do
    it("promise nothing for " .. version .. ", which no known system has, unless the user does", function()
      local wheel = needing(library, version)
      local repaired, messages = project:repair(wheel)
      assert.equal("wheelhouse/demo-1.0-py3-none-linux_x86_64.whl", repaired)
      assert.matches("warning: .*" .. version .. ".*newer than this pkgrun knows", messages)
      sandbox.contains(project:refused(wheel, { "--plat", "manylinux_2_60" }), version)
      assert.matches("manylinux_2_60", (project:repair(wheel, { "--plat", "manylinux_2_60", "--allow", "version" })))
    end)
  end

  it("are refused for a private version of the C library", function()
    sandbox.contains(project:refused(needing("libc.so.6", "GLIBC_PRIVATE")), "GLIBC_PRIVATE")
  end)

  for _, suffix in ipairs { "abi3-x86_64-linux-gnu", "abi3t", "abi3t-x86_64-linux-gnu" } do
    it(("are the stable ABI of 3.15 or later for m.%s.so"):format(suffix), function()
      box:cc(("tree/demo/m.%s.so"):format(suffix), "void PyInit_m(void) {}")
      box:write("wheel.lua", [[
        return rule.wheel "w" {
          name = "demo", version = "1", python_tag = option "TAG", files = { "demo", from = "tree" },
        }]])
      local result = box:pkgrun { "wheel.lua", "-D", "TAG=cp39" }
      assert.equal(1, result.status, result.output)
      sandbox.contains(result.output, "looks for only from 3.15 on, but the wheel is tagged cp39")
      box:ok { sandbox.pkgrun, "wheel.lua", "-D", "TAG=cp315" }
      assert.matches(suffix:find "abi3t" and "%-cp315%-abi3%.abi3t%-" or "%-cp315%-abi3%-", box:files("dist")[1])
    end)
  end

  it("may be older than 3.15 beside a build that older Pythons find, or if those do not install the wheel", function()
    box:cc("tree/demo/m.abi3-x86_64-linux-gnu.so", "void PyInit_m(void) {}")
    fails("rename it to end in .abi3.so", project:pack { python = "cp314-abi3" })
    passes(project:pack { python = "cp314-abi3", metadata = "Requires-Python: <4, >=3.15\n" })
    box:cc("tree/demo/m.abi3.so", "void PyInit_m(void) {} int other;")
    passes(project:pack { python = "cp314-abi3" })
  end)

  it("do not fit a stable suffix that names another processor", function()
    box:cc("tree/demo/m.abi3-aarch64-linux-gnu.so", "void PyInit_m(void) {}")
    fails('with "x86_64" in place of "aarch64"', project:pack { python = "cp315-abi3" })
  end)

  it("stay installable on armv6l", function()
    if not (sandbox.has "clang" and sandbox.has "ld.lld") then
      return pending "needs clang and lld"
    end
    box:write { ["empty.c"] = "", ["tree/demo/__init__.py"] = "" }
    local link = { "clang", "--target=armv6-linux-musleabihf", "-fuse-ld=lld", "-shared", "-nostdlib", "empty.c" }
    box:ok { link, "-o", "libc.so", "-Wl,-soname,libc.musl-armhf.so.1" }
    box:ok { link, "-o", "tree/demo/libdemo.so", "libc.so" }
    for _, tag in ipairs { "linux_armv6l", "musllinux_1_2_armv6l" } do
      local repaired = project:repair(project:pack { python = "py3-none", platform = tag })
      assert.equal(("wheelhouse/demo-1.0-py3-none-%s.musllinux_1_2_armv7l.whl"):format(tag), repaired)
      passes(repaired)
    end
  end)

  it("that only the file name has are mended as the refusal advises", function()
    box:cc("tree/demo/libdemo.so", "int a;")
    local wheel = "demo-1.0-py3-none-manylinux1_x86_64.whl"
    box:ok { "mv", project:pack { python = "py3-none", platform = "any" }, wheel }
    sandbox.contains(project:refused(wheel), "`pkgrun tags WHEEL`")
    passes(box:ok({ sandbox.pkgrun, "edit", wheel, "--version", "2", "-w", "edited" }):match "%S+")
    local result = box:pkgrun { "tags", "--remove", wheel }
    assert.equal(wheel .. "\n", result.stdout, result.output)
    sandbox.contains(result.stderr, "but WHEEL has py3-none-any")
    project:repair(wheel)

    box:ok { "mv", wheel, "other-1.0-py2-none-manylinux1_x86_64.whl" }
    sandbox.contains(box:pkgrun({ "tags", "other-1.0-py2-none-manylinux1_x86_64.whl" }).stderr, "contradicts itself")
  end)
end)
