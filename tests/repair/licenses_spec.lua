-- Licence texts from each kind of package database. All but this machine's own are made in a sysroot.
local copyright = require "pkgrun.repair.debian_copyright"
local json = require "pkgrun.json"
local projects = require "support.project"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local INFO = "site/demo-1.0.dist-info/"
local BUNDLED = INFO .. "licenses/bundled-libraries/"
local IN_ROOT = { "--licenses", "--sysroot", "root" }

local COPYRIGHT = [[
Format: a machine-readable one

Files: *
License: LGPL-3+ or GPL-2
 See `/usr/share/common-licenses/LGPL-3' and /usr/share/common-licenses/GPL-2.

Files: tools/*
License: Expat and BSD-3-clause, and Apache-2 or home-made

Files: debian/*
License: WTFPL

License: Zlib
 A text without files.
]]

projects.describe("the licences of grafts", function(project, box)
  local shared

  -- tree/demo/tool needs libone and libtwo, which are in root/usr/lib.
  local function build()
    if not shared then
      project:library("root/usr/lib/libone.so.1", "int one;")
      project:library("root/usr/lib/libtwo.so.2", "int two;")
      box:cc("tree/demo/tool", "int main(void) { return 0; }", "-Wl,--no-as-needed", "root/usr/lib/libone.so.1",
        "root/usr/lib/libtwo.so.2")
      project:pack { python = "py3-none" }
      shared = sandbox.new()
      box:ok { "cp", "-a", ".", shared.dir }
    end
    box:ok { "cp", "-a", shared.dir .. "/.", "." }
    return "in/demo-1.0-py3-none-linux_x86_64.whl"
  end

  teardown(function()
    if shared then
      shared:close()
    end
  end)

  local function components()
    local by_name = {}
    for _, component in ipairs(json.decode(box:read(INFO .. "sboms/pkgrun.cdx.json")).components) do
      by_name[component.name] = component
    end
    return by_name
  end

  local function declared()
    local script = "import sys; from packaging.metadata import Metadata\n"
      .. "print(*Metadata.from_email(open(sys.argv[1]).read()).license_files or [], end='')"
    return box:ok { sandbox.judge "python", "-c", script, INFO .. "METADATA" }
  end

  local function install_debs()
    box:write {
      ["root/var/lib/dpkg/status"] = "Package: libone1\nVersion: 1\n\nPackage: libtwo2\nVersion: 2\n",
      ["root/var/lib/dpkg/info/libone1:amd64.list"] = "/usr/lib/libone.so.1\n",
      ["root/var/lib/dpkg/info/libtwo2.list"] = "/lib/libtwo.so.2\n",
      ["root/usr/share/doc/one-base/copyright"] = COPYRIGHT,
    }
    for _, name in ipairs { "GPL-2", "GPL-3", "LGPL-3", "MPL-2.0" } do
      box:write("root/usr/share/common-licenses/" .. name, name)
    end
    box:ok "ln -s one-base root/usr/share/doc/libone1"
  end

  it("come from dpkg with the common licences, and a graft without any is named", function()
    local wheel = build()
    install_debs()
    local repaired, messages = project:repair(wheel, IN_ROOT)
    local texts = { "common-licenses/GPL-2", "common-licenses/GPL-3", "common-licenses/LGPL-3", "libone1/copyright" }
    assert.same(texts, box:files(BUNDLED))
    assert.equal(COPYRIGHT, box:read(BUNDLED .. "libone1/copyright"))
    assert.equal("bundled-libraries/" .. table.concat(texts, " bundled-libraries/"), declared())
    assert.same({
      { id = "Apache-2.0" }, { id = "BSD-3-Clause" }, { id = "GPL-2.0-only" }, { id = "LGPL-3.0-or-later" },
      { id = "MIT" }, { name = "home-made" },
    }, tables.pluck(components().libone1.licenses, "license"))
    assert.equal("bundled-libraries/libone1/copyright", components().libone1.properties[1].value)
    assert.matches("no licence text for demo.libs/libtwo%-%x+.so.2: the package libtwo2 has no", messages)
    assert.not_matches("text for demo.libs/libone", messages)
    assert.equal(0, box:pkgrun({ "check", "--pypi", repaired }).status)

    messages = select(2, project:repair(repaired, { "--licenses", "-w", "again" }))
    assert.matches("text for demo.libs/libtwo%S+ it was grafted by an earlier repair", messages)
    assert.not_matches("text for demo.libs/libone", messages)
    box:write("two [1].txt", "two")
    messages = select(2, project:repair(repaired, { "--license-file", "libtwo.so.2=two [1].txt", "-w", "again" }))
    assert.not_matches("warning", messages)
    assert.equal("two", box:read(BUNDLED .. "libtwo/two__1_.txt"))
    assert.equal("pkg:deb/libtwo2@2", components().libtwo2.purl)
  end)

  it("get no License-File in an older format or another encoding, and are not shipped unasked", function()
    local wheel = build()
    install_debs()
    project:repair(wheel, { "--sysroot", "root" })
    assert.same({}, box:files(BUNDLED))
    box:write("root/usr/share/doc/one-base/copyright", "Ren\xe9")
    project:repair(wheel, { IN_ROOT, "--no-sbom" })
    assert.equal("Ren\xe9", box:read(BUNDLED .. "libone1/copyright"))
    assert.equal("", declared())
    box:write("root/usr/share/doc/one-base/copyright", "Rene")
    box:ok "sed -i s/2.4/2.1/ tree/*.dist-info/METADATA"
    box:ok { sandbox.judge "wheel", "pack", "tree", "-d", "in" }
    project:repair(wheel, IN_ROOT)
    assert.same({ "libone1/copyright" }, box:files(BUNDLED))
    assert.equal("", declared())
  end)

  it("come from rpm, which is asked once, or from a package of the same source", function()
    if not sandbox.has "rpmbuild" then
      return pending "needs rpmbuild"
    end
    local wheel = build()
    box:write {
      ["root/usr/share/licenses/one/TERMS"] = "terms",
      ["root/usr/share/doc/one/COPYING"] = "copying",
      ["root/usr/share/doc/one/README"] = "readme",
      ["one.spec"] = "Name: one\nVersion: 1\nRelease: 1\nSummary: x\nLicense: mit or Apache-2.0\nAutoReqProv: no\n"
        .. "%define __os_install_post %nil\n%description\n%files\n/usr/lib/libone.so.1\n"
        .. "%license /usr/share/licenses/one/TERMS\n%doc /usr/share/doc/one\n"
        .. "%package two\nSummary: x\nLicense: LGPLv2+\n%description two\n%files two\n/usr/lib/libtwo.so.2\n",
      ["bin/rpm"] = ('#!/bin/sh\necho >>%s\nexec %s "$@"\n'):format(box:path "calls",
        box:ok("command -v rpm"):match "%S+"),
    }
    box:ok 'cp -r root staged; mkdir -p root/var/lib/rpm; HOME=$PWD rpmbuild -bb one.spec --buildroot "$PWD/staged"'
    box:ok 'chmod +x bin/rpm; rpm --dbpath "$PWD/root/var/lib/rpm" --install --justdb --nodeps rpmbuild/RPMS/*/*.rpm'
    project:repair(wheel, { "--sysroot", "root", env = { PATH = box:path "bin:" .. os.getenv "PATH" } })
    assert.equal("\n", box:read "calls")
    assert.not_matches("warning", select(2, project:repair(wheel, IN_ROOT)))
    assert.same({ "one/COPYING", "one/TERMS" }, box:files(BUNDLED))
    assert.same({ { expression = "MIT OR Apache-2.0" } }, components().one.licenses)
    assert.same({ { license = { name = "LGPLv2+" } } }, components()["one-two"].licenses)

    local watched = { env = { PATH = box:path "bin:" .. os.getenv "PATH" } }
    recipes.settle(box, ('return rule.wheel "w" { open = %q, repair = { sysroot = "root", licenses = true } }'):format(
      wheel), {}, watched)
    assert.equal("\n\n\n", box:read "calls") -- the recipe's first run adds one about the grafts, and one about all
    box:ok 'rpm --dbpath "$PWD/root/var/lib/rpm" --erase --justdb --nodeps one-two'
    sandbox.contains(recipes.reruns(box, watched), "the packages that the grafts come from changed")
  end)

  it("are looked up in dpkg's lists again once it has replaced one, or its status", function()
    local wheel = build()
    install_debs()
    recipes.settle(box, ('return rule.wheel "w" { open = %q, repair = { sysroot = "root" } }'):format(wheel))
    for name, edit in pairs { status = "s/Version: 2/Version: 3/", ["info/libone1:amd64.list"] = "d" } do
      box:ok { "sed", "-i", edit, "root/var/lib/dpkg/" .. name }
      sandbox.contains(recipes.reruns(box), "the packages that the grafts come from changed")
    end
  end)

  it("come from apk, by the package's origin", function()
    local wheel = build()
    box:write {
      ["root/lib/apk/db/installed"] = "P:libone\nV:1\nL:MIT\no:one\nF:usr/lib\nR:libone.so.1\n\n"
        .. "P:two\nV:2\nL:Zlib\no:two\nF:usr/lib\nR:libtwo.so.2\n",
      ["root/usr/share/licenses/one/COPYING"] = "one",
    }
    sandbox.contains(select(2, project:repair(wheel, IN_ROOT)), "the package two has no licence file")
    assert.same({ "one/COPYING" }, box:files(BUNDLED))
    assert.same({ { license = { id = "Zlib" } } }, components().two.licenses)
  end)

  it("come from conda, also for what w:add took, and follow the files that they are read from", function()
    build()
    local function record(name, files)
      local cache = box:path("pkgs/" .. name)
      return json.encode { name = name, version = "1", license = "MIT", files = files, extracted_package_dir = cache }
    end
    project:library("root/usr/lib/libplugin.so", "int plugin;")
    recipes.settle(box, [[
      return step "wheel" { run = function()
        local w = wheel.new { name = "demo", version = "1.0" }
        w:add { "tree/demo", "root/usr/lib/libplugin.so", into = "demo", flatten = true }
        w:repair { search = "root/usr/lib", licenses = { ["libtwo*"] = { "a/LICENSE", "b/LICENSE" } } }
        w:set { license_files = "OWN" }
        return w:write "dist"
      end }]], {
      ["root/usr/conda-meta/one.json"] = record("one", { "lib/libone.so.1" }),
      ["root/usr/conda-meta/plugin.json"] = record("plugin", { "lib/libplugin.so", "share/licenses/plugin/NOTICE" }),
      ["root/usr/share/licenses/plugin/NOTICE"] = "plugin",
      ["pkgs/one/info/licenses/sub/LICENSE"] = "one",
      ["a/LICENSE"] = "a", ["b/LICENSE"] = "b", OWN = "own",
    })
    box:write("pkgs/one/info/licenses/MORE", "more")
    assert.are_not.equal("", recipes.reruns(box))
    box:write("a/LICENSE", "new")
    assert.are_not.equal("", recipes.reruns(box))
    project:unpack("dist/" .. box:files("dist")[1])
    local texts = { "libtwo/LICENSE", "libtwo/LICENSE-2", "one/MORE", "one/sub/LICENSE", "plugin/NOTICE" }
    assert.same(texts, box:files(BUNDLED))
    assert.equal("new", box:read(BUNDLED .. "libtwo/LICENSE"))
    assert.equal("bundled-libraries/" .. table.concat(texts, " bundled-libraries/") .. " OWN", declared())
    assert.same({ "libtwo.so.2", "one", "plugin" }, tables.keys(components()))
    assert.equal(box:ok("sha256sum root/usr/lib/libplugin.so"):sub(1, 64), components().plugin.hashes[1].content)
  end)

  it("come from this machine's own packages", function()
    if not sandbox.has "dpkg-query" then
      return pending "needs dpkg"
    end
    box:cc("tree/demo/tool", "int main(void) { return 0; }", "-Wl,--no-as-needed", "-ldeflate")
    project:repair(project:pack { python = "py3-none" }, { "--licenses" })
    assert.equal(box:read "/usr/share/doc/libdeflate0/copyright", box:read(BUNDLED .. "libdeflate0/copyright"))
    local stated = tables.pluck(components().libdeflate0.licenses, "license")
    assert.is_true(tables.contains(tables.pluck(stated, "id"), "MIT"))
  end)

  it("refuse a file that is not there, and warn of a pattern without a library", function()
    local wheel = build()
    sandbox.contains(project:refused(wheel, { IN_ROOT, "--license-file", "libone*=NONE" }), "no file matches NONE")
    box:write("LICENSE", "text")
    local _, messages = project:repair(wheel, { IN_ROOT, "--license-file", "libthree*=LICENSE" })
    sandbox.contains(messages, '"libthree*" matches no binary')
    sandbox.contains(messages, "no package owns " .. box:path "root/usr/lib/libone.so.1")
  end)
end)

describe("a Debian copyright file", function()
  it("gives the same with CRLF, a byte-order mark and spaces on blank lines", function()
    local saved = "\u{FEFF}" .. COPYRIGHT:gsub("\n\n", "\n \n"):gsub("\n", "\r\n")
    assert.same(copyright.licenses(COPYRIGHT), copyright.licenses(saved))
    assert.same({ "LGPL-3", "GPL-3", "GPL-2" }, copyright.common_licenses(saved))
  end)

  it("may point to several common licences in braces, or spell one with a final .0", function()
    assert.same({ "MPL-1.1", "LGPL-2.1", "GPL-2", "Apache-2.0" }, copyright.common_licenses(
      "`/usr/share/common-licenses/{MPL-1.1,LGPL-2.1}', common-licenses/GPL-2.0 and common-licenses/Apache-2.0."))
  end)

  it("does not take the start of a licence's text for names", function()
    assert.same({ "GPL-2+ with Autoconf exception", "public domain" }, copyright.licenses(
      "Files: a\nLicense: Permission to use, copy, modify, and distribute\n this software\n\n"
      .. "Files: b\nLicense: GPL-2+ with Autoconf exception or public domain\n"))
  end)

  it("in prose gives only what is surely an identifier", function()
    assert.same({ "GPL-2.0-or-later", "LGPL-3.0-or-later" },
      copyright.licenses "License: The main library is free\n\nLicense: LGPLv3+_or_GPLv2+\n")
  end)
end)
