-- Repairing wheels for other processors and for musl. The repaired program then runs under the real loader.
local projects = require "support.project"
local sandbox = require "support.sandbox"

projects.describe("a repair for another platform", function(project, box)
  -- A program that exits with 42 if it finds two levels of libraries. This machine's own build of one lies in the way.
  local function build(compiler, directory)
    box:write {
      ["leaf.c"] = "int leaf(void) { return 40; }",
      ["mid.c"] = "int leaf(void); int mid(void) { return leaf() + 2; }",
      ["main.c"] = "int mid(void); int main(void) { return mid(); }",
    }
    project:library("native/libmid.so", "")
    box:ok { "mkdir", "-p", directory, "tree/demo" }
    box:ok { compiler, "-shared", "-fPIC", "leaf.c", "-o", directory .. "/libleaf.so" }
    box:ok { compiler, "-shared", "-fPIC", "mid.c", "-o", directory .. "/libmid.so", "-L" .. directory, "-lleaf" }
    box:ok { compiler, "main.c", "-o", "tree/demo/tool", "-L" .. directory, "-lmid", "-Wl,-rpath-link," .. directory }
  end

  for arch, qemu in pairs { aarch64 = "qemu-aarch64", s390x = "qemu-s390x", i686 = "qemu-i386" } do
    it("finds " .. arch .. " libraries in a sysroot", function()
      local triplet = arch .. "-linux-gnu"
      if not (sandbox.has(triplet .. "-gcc") and sandbox.has(qemu)) then
        return pending("needs a cross compiler and qemu for " .. arch)
      end
      build(triplet .. "-gcc", "root/usr/lib")
      box:write("root/var/lib/dpkg/status", "Package: libmid1\nVersion: 1:2.0+x\n")
      box:write("root/var/lib/dpkg/info/libmid1:any.list", "/usr\n/lib/libmid.so\n")
      local wheel = project:repair(project:pack { python = "py3-none", platform = "linux_" .. arch },
        { "--sysroot", "root", "--search", "native" })
      assert.matches("%-manylinux_2_34_" .. arch .. ".whl$", wheel)
      sandbox.contains(box:read "site/demo-1.0.dist-info/sboms/pkgrun.cdx.json", '"pkg:deb/libmid1@1:2.0%2Bx"')
      sandbox.contains(box:ok { sandbox.judge "auditwheel", "show", wheel }, '"manylinux_2_34_' .. arch)
      box:ok "rm -r root"
      assert.equal(42, box:run({ qemu, "-L", "/usr/" .. triplet, "site/demo/tool" }).status)
    end)
  end

  it("asks rpm about the libraries of a sysroot", function()
    if not sandbox.has "rpmbuild" then
      return pending "needs rpmbuild"
    end
    build("cc", "root/usr/lib64")
    box:write("mid.spec", "Name: mid\nVersion: 2.0\nRelease: 3.el8\nSummary: x\nLicense: MIT\nAutoReqProv: no\n"
      .. "%description\n%files\n/usr/lib64/libmid.so\n")
    box:ok "cp -r root staged; rm staged/usr/lib64/libleaf.so; mkdir -p root/var/lib/rpm"
    box:ok 'HOME=$PWD rpmbuild -bb mid.spec --buildroot "$PWD/staged"'
    box:ok 'rpm --dbpath "$PWD/root/var/lib/rpm" --install --justdb --nodeps rpmbuild/RPMS/*/mid-2*.rpm'
    project:repair(project:pack { python = "py3-none" }, { "--sysroot", "root" })
    local sbom = box:read "site/demo-1.0.dist-info/sboms/pkgrun.cdx.json"
    assert.equal("[None, 'pkg:rpm/mid@2.0-3.el8']", project:query(sbom, "[c.get('purl') for c in j['components']]"))
  end)

  it("finds musl libraries by its path file, and their packages in apk's database", function()
    if not sandbox.has "musl-gcc" then
      return pending "needs musl-gcc"
    end
    build("musl-gcc", "root/usr/special")
    box:write {
      ["root/etc/ld-musl-x86_64.path"] = "/lib\n/usr/special\n",
      ["root/etc/os-release"] = 'NAME="Alpine Linux"\nID=alpine\n',
      ["root/lib/apk/db/installed"] = "C:x\nP:other\nV:9\nF:usr/lib\nR:libmid.so\n\n"
        .. "C:y\nP:mid\nV:1.2-r0\nF:usr/special\nR:libmid.so\n",
    }
    local wheel = project:repair(project:pack { python = "py3-none" }, { "--sysroot", "root", "--search", "native" })
    assert.matches("%-musllinux_1_2_x86_64.whl$", wheel)
    sandbox.contains(box:read "site/demo-1.0.dist-info/sboms/pkgrun.cdx.json", '"pkg:apk/alpine/mid@1.2-r0"')
    box:ok "rm -r root"
    assert.equal(42, box:run({ "site/demo/tool" }).status)
  end)
end)
