-- Binaries and wheels for Android, macOS and Windows are named, and never taken for Linux's.
local findings = require "support.findings"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

local ANDROID_NOTE = '__asm__(".pushsection .note.android.ident,\\"a\\",@note; .balign 4; .long 8, 4, 1; \z
  .asciz \\"Android\\"; .long 24; .popsection");'

projects.describe("other systems", function(project, box)
  local function cross(target, file, ...)
    box:write { ["f.c"] = "int f(void) { return 1; }", ["tree/demo/__init__.py"] = "" }
    box:ok { "clang", "--target=" .. target, "-fuse-ld=lld", "-shared", "-nostdlib", "f.c", "-o", file, ... }
  end

  it("are named by repair, show, check and elf, for macOS and Windows", function()
    if not (sandbox.has "clang" and sandbox.has "ld.lld") then
      return pending "clang or lld is not installed"
    end
    cross("arm64-apple-macos11", "tree/demo/m.abi3.so", "-Wl,-platform_version,macos,11.0,11.0")
    cross("x86_64-pc-windows-msvc", "tree/demo/m.pyd", "-Wl,-noentry")
    box:ok { "cp", "tree/demo/m.pyd", "tree/demo/cargo.dll" }
    local function pack(platform)
      return project:pack { python = "py3-none", platform = platform }
    end
    assert.same({ "warning other-system demo/m.abi3.so", "warning other-system demo/m.pyd" },
      (findings(box, pack "any")))
    assert.same({ "error other-system demo/m.abi3.so", "error other-system demo/m.pyd",
      "warning other-system demo/cargo.dll" }, (findings(box, pack "linux_x86_64")))
    contains(project:refused(pack "linux_x86_64"), "demo/cargo.dll is built for Windows")
    for platform, system in pairs { macosx_11_0_arm64 = "macOS", win32 = "Windows" } do
      local wheel = pack(platform)
      contains(project:refused(wheel), "it is tagged for " .. system)
      contains(box:pkgrun({ "show", wheel }).stderr, "it is tagged for " .. system)
      contains(box:pkgrun({ "show", "--json", wheel }).stdout, "it is tagged for " .. system)
      contains(select(2, findings(box, wheel)), "is for " .. system .. ", so its binaries were not checked")
      assert.equal(0, box:pkgrun({ "tags", wheel, "--build", "1" }).status)
    end
    contains(box:pkgrun({ "elf", "--print-needed", "tree/demo/m.abi3.so" }).stderr, "but a binary for macOS")
  end)

  it("include Android, whose C library has the name of musl's", function()
    local libc = project:library("sys/libc.so", "", "-nostdlib")
    project:library("tree/demo/libdroid.so", ANDROID_NOTE, "-nostdlib", libc)
    contains(project:refused(project:pack()), "demo/libdroid.so is built for Android")
    contains(project:refused(project:pack { platform = "android_24_x86_64" }), "it is tagged for Android")
    local found, report = findings(box, project:pack { platform = "musllinux_1_2_x86_64" })
    assert.same({ "error libc demo/libdroid.so" }, found)
    contains(report, "is built for Android")
    project:extension("tree/demo/ext.so", "", "getpid()")
    local wheel, messages = project:repair(project:pack())
    contains(wheel, "manylinux")
    contains(messages, "demo/libdroid.so is built for Android")
  end)
end)
