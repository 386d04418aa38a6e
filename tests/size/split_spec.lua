local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local pythons = require "support.pythons"
local recipes = require "support.recipes"
local release = require "pkgrun.release"
local sandbox = require "support.sandbox"
local server = require "support.server"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

local contains = sandbox.contains

local TAIL = "-manylinux_2_28_" .. sandbox.arch .. ".whl"
local MAIN = "demo-1.0-cp311-cp311" .. TAIL
local LIBS, LIBS2 = "demo_libs-1.0-py3-none" .. TAIL, "demo_libs2-1.0-py3-none" .. TAIL

local PACKAGE = [[
import ctypes, os
print(ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libentry.so")).answer())
]]

-- For each Python, a wheel with the same libraries. `%s` stands for the rule's other fields.
local RECIPE = [[
for _, minor in ipairs { 311, 312 } do
  rule.wheel("py" .. minor) {
    name = "demo", version = "1.0", platform = "manylinux_2_28",
    files = { { "lib/*", into = "demo" }, { "module.so", as = ("demo/_m.cpython-%%d.so"):format(minor) } },
    %s
  }
end
]]

local function noise(size, seed)
  math.randomseed(seed)
  local words = {}
  for index = 1, size // 8 do
    words[index] = string.pack("j", math.random(0))
  end
  return table.concat(words)
end

describe("a split #slow", function()
  local box, made = sandbox.each { enter = true }, nil

  -- libentry.so needs liba.so, which needs libb.so and has no rpath of its own to find it by.
  setup(function()
    made = sandbox.new()
    local function library(name, seed, source, ...)
      made:write("blob", noise(60000, seed))
      made:cc("lib/" .. name, '__asm__(".section .rodata\\n.incbin \\"blob\\"\\n.text");' .. source, "-Llib", ...)
    end
    library("libb.so", 1, "int b(void) { return 40; }")
    library("liba.so", 2, "int b(void); int a(void) { return b() + 1; }", "-lb")
    local rpath = "-Wl,--disable-new-dtags,-rpath,$ORIGIN"
    made:cc("lib/libentry.so", "int a(void); int answer(void) { return a() + 1; }", "-Llib", "-la", rpath)
    made:cc("module.so", "int answer(void); int PyInit__m(void) { return answer(); }", "-Llib", "-lentry", rpath)
    made:write { LICENSE = "MIT\n" }
  end)

  teardown(function()
    made:close()
  end)

  before_each(function()
    box:ok { "cp", "-r", made.dir .. "/.", "." }
  end)

  local function demo(fields)
    local w = wheel.new(tables.merge({ name = "demo", version = "1.0", platform = "manylinux_2_28", license = "MIT",
      license_files = "LICENSE", dependencies = { "absent; os_name == 'nt'" }, scripts = { demo = "demo:main" },
    }, fields))
    w:add { "lib/*", into = "demo" }
    w:put("demo/__init__.py", PACKAGE)
    return w
  end

  local function with_module(minor, fields)
    local w = demo(fields)
    w:add { "module.so", as = ("demo/_m.cpython-%d.so"):format(minor or 311) }
    return w
  end

  local function pkgrun(status, arguments)
    local result = box:pkgrun(arguments)
    assert.equal(status, result.status, result.output)
    return result.output
  end

  local function size(file)
    return #box:read(file)
  end

  local function installed_names(file)
    return tables.filter(judge.read(box, file).names, function(name) return not name:find "%.dist%-info/" end)
  end

  local function member(file, name)
    return box:ok { "unzip", "-p", file, "*.dist-info/" .. name }
  end

  it("by pattern gives a part for any Python, with metadata and licences of its own", function()
    local w = with_module(311, { classifiers = { "Private :: Do Not Upload", "Topic :: Utilities" } })
    local libs = w:split { "demo/lib*.so", "!demo/libentry.so" }
    assert.equal("dist/" .. LIBS, libs:write "dist")
    assert.same({ LIBS }, box:files "dist")
    assert.equal("dist/" .. MAIN, w:write "dist")
    assert.same({ "demo/liba.so", "demo/libb.so" }, installed_names("dist/" .. LIBS))
    assert.same({ "demo/__init__.py", "demo/_m.cpython-311.so", "demo/libentry.so" }, installed_names("dist/" .. MAIN))
    contains(member("dist/" .. MAIN, "METADATA"), "Requires-Dist: demo-libs==1.0\n")
    assert.equal("Metadata-Version: 2.4\nName: demo-libs\nVersion: 1.0\nLicense-Expression: MIT\n"
      .. "License-File: LICENSE\nClassifier: Private :: Do Not Upload\n"
      .. "Summary: A part of demo, which is the package to install\n",
      member("dist/" .. LIBS, "METADATA"))
    assert.equal("MIT\n", member("dist/" .. LIBS, "licenses/LICENSE"))
    box:ok { sandbox.judge "twine", "check", "dist/" .. LIBS }
  end)

  it("follows later changes to the wheel, and ties a part that holds a module to its Python", function()
    local w = with_module()
    w:put(".data/scripts/tool", "#!/bin/sh\n")
    w:put(".data/headers/demo.h", "")
    w:split { "demo/_m.*", ".data", name = "Demo.Core" }
    w:set { local_version = "cu13", build_tag = "2", dependencies = { "other" } }
    local main, part = w:write "dist", "dist/demo_core-1.0+cu13-2-cp311-cp311" .. TAIL
    assert.equal("dist/demo-1.0+cu13-2-cp311-cp311" .. TAIL, main)
    contains(member(main, "METADATA"), "Requires-Dist: other\nRequires-Dist: Demo.Core==1.0+cu13\n")
    assert.same({ "demo/_m.cpython-311.so", "demo_core-1.0+cu13.data/scripts/tool" }, installed_names(part))
  end)

  it("of a variant gives its parts the same label and properties", function()
    local variant = { label = "cu13", properties = "nvidia :: cuda_version_lower_bound :: 13.0" }
    local w = with_module(311, { variant = variant })
    w:split "demo/liba.so"
    local main = w:write "dist"
    assert.equal(member(main, "variant.json"), member("dist/" .. LIBS:gsub("%.whl", "-cu13.whl"), "variant.json"))
  end)

  it("remembers which members of a part are plain data", function()
    local w = with_module()
    w:add { box:cc("sample.so", "int absent(void); int f(void) { return absent(); }", "-Llib", "-Wl,--no-as-needed",
      "-lb"), into = "samples" }
    w:split "samples"
    local main = w:write("dist", { check = { plain_data = "samples/*" } })
    pkgrun(0, { "check", "--strict", main })
    pkgrun(0, { "check", "--strict", "dist/" .. LIBS })
  end)

  it("gives each wheel the grafts of its own in its SBOM", function()
    local w = wheel.new { name = "demo", version = "1.0" }
    w:add { "module.so", as = "demo/_m.cpython-311.so" }
    w:repair { search = "lib", platform = "manylinux_2_28", older_tags = false }
    w:split "demo.libs/lib[ab]-*"
    w:write "dist"
    local function grafts(file)
      local document = json.decode(member("dist/" .. file, "sboms/pkgrun.cdx.json"))
      local own = tables.filter(document.components, function(component) return component.hashes end)
      return document.metadata.component.name .. ": " .. table.concat(tables.pluck(own, "name"), " ")
    end
    assert.same({ "demo: libentry.so", "demo-libs: liba.so libb.so" }, { grafts(MAIN), grafts(LIBS) })
  end)

  it("to a size copies the compressed bytes, and check passes the set as one", function()
    local original = with_module():write("whole", { level = 1 })
    assert.equal(("dist/%s\ndist/%s\ndist/%s\n"):format(LIBS, LIBS2, MAIN),
      box:pkgrun({ "split", original, "--max-size", "100kB", "-w", "dist" }).stdout)
    local function listing(files)
      return box:ok("for f in " .. files .. "; do unzip -v $f; done | grep -E ' demo/' | sort -k8")
    end
    assert.equal(listing(original), listing "dist/*")
    for _, file in ipairs(box:files "dist") do
      assert.is_true(size("dist/" .. file) <= 100000)
    end
    local function check(status, ...)
      return pkgrun(status, { "check", "--strict", "--pypi", ... })
    end
    assert.equal(3, select(2, check(0, "dist/" .. LIBS2, "dist/" .. MAIN, "dist/" .. LIBS):gsub(": ok\n", "")))
    contains(check(1, "dist/" .. MAIN, "--forbid", "libb.so"), "liba.so needs libb.so")
    box:ok { "mv", "dist/" .. MAIN, "." }
    contains(pkgrun(0, { "check", MAIN }), "needs its part " .. LIBS)
  end)

  it("leaves a wheel that fits as it is, to the byte, and counts its size exactly", function()
    for _, level in ipairs { 0, 6, 12 } do
      local plain = with_module():write("plain", { level = level })
      local w = with_module()
      w:split { max_size = size(plain) }
      assert.equal(box:read(plain), box:read(w:write("same", { level = level })))
      assert.same({ MAIN }, box:files "same")
      w:split { max_size = size(plain) - 1 }
      w:write("more", { level = level })
      assert.is_true(box:exists("more/" .. LIBS))
    end
  end)

  it("moves data and then sources, if the libraries are not enough", function()
    local w = wheel.new { name = "demo", version = "1.0" }
    for index = 1, 150 do
      w:put(("demo/%d.json"):format(index), noise(200, index))
      w:put(("demo/m%d.py"):format(index), noise(200, -index))
    end
    w:split { max_size = "30kB" }
    w:write "dist"
    local count = 0
    for _, file in ipairs(box:files "dist") do
      assert.is_true(size("dist/" .. file) <= 30000)
      count = count + tonumber(box:ok("unzip -Z1 dist/" .. file .. " | grep -c ^demo/ || true"))
    end
    assert.equal(300, count)
  end)

  it("writes nothing if a member fits no part, or the set is faulty", function()
    local w = with_module()
    w:put("demo/table.bin", noise(120000, 3))
    w:split { max_size = "100kB" }
    sandbox.raises("no wheel of 100.0 kB can hold demo/table.bin, which has 120.0 kB", w.write, w, "dist")
    w = with_module()
    local libs = w:split "demo/lib*.so"
    sandbox.raises(LIBS .. " would be 12", w.write, w, "dist", { check = { max_size = "100kB" } })
    libs:put("demo/__init__.py", "")
    sandbox.raises("demo/__init__.py is in demo-libs and in another wheel", w.write, w, "dist")
    libs:remove { "demo/__init__.py", "demo/libb.so" }
    sandbox.raises("liba.so needs libb.so", libs.write, libs, "dist")
    assert.same({}, box:files "dist")
  end)

  it("refuses what cannot be meant", function()
    local w = with_module()
    sandbox.raises('no member matches "demo/libz.so"', w.split, w, "demo/libz.so")
    sandbox.raises("give patterns", w.split, w, { name = "x" })
    sandbox.raises("nothing to move", w.split, w, ".dist-info/**")
    sandbox.raises('"lots" is not a size', w.split, w, { max_size = "lots" })
    sandbox.raises("would be named Demo", w.split, w, { "demo/liba.so", name = "Demo" })
    assert.is_table(w:stat "demo/liba.so")
    assert.is_nil(w:split { "none/*", optional = true })
    w:split "demo/liba.so"
    sandbox.raises("call it before w:split", w.repair, w)
    local main = w:write "dist"
    contains(pkgrun(1, { "split", main, "--max-size", "1MB", "-w", "again" }), "comes from a split already")
    contains(pkgrun(1, { "split", with_module():write "whole", "--max-size", "1MB", "-w", "whole" }), "would replace")
  end)

  it("warns that its pins do not follow a new name or version", function()
    local w = demo()
    w:split "demo/liba.so"
    local main = w:write "dist"
    contains(pkgrun(0, { "edit", main, "--version", "2.0", "-w", "edited" }), "by their old names and version")
    contains(pkgrun(0, { "edit", "dist/" .. LIBS, "--name", "other", "-w", "edited" }), "comes from a split")
    assert.not_matches("warning", pkgrun(0, { "edit", "dist/" .. LIBS, "--strip", "-w", "edited" }))
  end)

  it("by the command shares a part among Pythons, and refuses one on which they disagree", function()
    local first, second = with_module(311):write "whole", with_module(312):write "whole"
    local part = { "--part", "demo-libs=demo/liba.so", "--part", "demo-libs=demo/libb.so", "-w", "dist" }
    pkgrun(0, { "split", first, part })
    local stamp = box:ok { "stat", "-c", "%i %y", "dist/" .. LIBS }
    pkgrun(0, { "split", second, part })
    assert.equal(stamp, box:ok { "stat", "-c", "%i %y", "dist/" .. LIBS })
    box:ok "echo >> lib/libb.so"
    with_module(312):write "whole"
    contains(pkgrun(1, { "split", first, second, part }), MAIN .. " needs other contents in dist/" .. LIBS)
    pkgrun(0, { "split", first, second, part, "--unshared" })
    assert.is_true(box:exists("dist/demo_libs-1.0-cp312-cp312" .. TAIL))
  end)

  it("in a recipe shares a part among the steps of several Pythons", function()
    recipes.settle(box, RECIPE:format 'split = { max_size = "100kB" }', {}, { "py311", "py312" })
    assert.same({ MAIN, "demo-1.0-cp312-cp312" .. TAIL, LIBS, LIBS2 }, box:files "dist")
    assert.same({ LIBS, LIBS2, MAIN, "demo-1.0-cp312-cp312" .. TAIL },
      text.matches(recipes.run(box, { "py311", "py312" }).stdout, "fresh dist/(%S*)"))
    for _, jobs in ipairs { "-j1", "-j2" } do
      box:ok "echo >> lib/libb.so"
      local result = recipes.run(box, { jobs, "py311", "py312" })
      assert.same({ 0, false }, { result.status, result.output:find "warning" ~= nil }, result.output)
      assert.equal("", recipes.reruns(box, { "py311", "py312" }))
    end
    box:ok { "rm", "dist/" .. LIBS }
    recipes.reruns(box, { "py312", "py311" })
    pkgrun(0, { "check", tables.map(box:files "dist", function(name) return "dist/" .. name end) })
    recipes.run(box, { "--clean" })
    assert.same({}, box:files "dist")
  end)

  it("warns of another Python's wheel after an option has changed only if that is not made again", function()
    recipes.settle(box, 'local note = option("NOTE", "a")\n' .. RECIPE:format [[split = "demo/note",
      edit = function(w) w:put("demo/note", note) end]], {}, { "py311", "py312" })
    assert.not_matches("warning", recipes.run(box, { "-j1", "-D", "NOTE=b", "py311", "py312" }).output)
    contains(recipes.run(box, { "-D", "NOTE=c", "py311" }).output, "must be built again")
  end)

  it("brings its parts along as a dependency", function()
    local core = demo()
    core:split "demo/lib*"
    local main = core:write "dist"
    local function plugin(source)
      local w = wheel.new { name = "plugin", version = "1", platform = "manylinux_2_28", dependencies = { "demo" } }
      w:add { box:cc("p.so", source, "-Llib", "-Wl,--no-as-needed,-rpath,$ORIGIN/../demo", "-lb"), into = "plugin" }
      return w
    end
    local w = plugin "int b(void); int f(void) { return b(); }"
    w:write("plugins", { check = { with = core, strict = true } })
    local file = w:write("plugins", { check = { with = main, strict = true } })
    assert.equal(file .. ": ok\n", pkgrun(0, { "check", file, "--with", main }))
    contains(pkgrun(0, { "check", file, main }), file .. ": ok\n")
  end)

  it("is a baseline together with its parts, and not without them", function()
    local old = with_module()
    old:split "demo/_m.*"
    local main, new = old:write "old", demo { version = "2.0" }:write "dist"
    contains(pkgrun(1, { "check", new, "--baseline", main }), "the extension module demo._m is gone since 1.0")
    pkgrun(0, { "check", with_module(311, { version = "2.0" }):write "dist", "--baseline", main })
    box:ok "rm old/demo_libs*"
    contains(pkgrun(2, { "check", new, "--baseline", main }), "needs its part demo_libs-1.0")
  end)

  it("is indexed for one Python without a warning, though another's step wrote the part", function()
    box:write("r.lua", RECIPE:format 'split = "demo/lib*"' .. [[
      step "index" { needs = "py312", run = function()
        release.index { "dist/*cp312*.whl", into = "simple" }
      end }
    ]])
    local result = recipes.run(box, { "-j1", "py311", "index" })
    assert.same({ 0, false }, { result.status, result.output:find "warning" ~= nil }, result.output)
    assert.is_true(box:exists("simple/demo-libs/" .. LIBS))
  end)

  it("in a recipe fails if the Pythons' libraries differ", function()
    box:write("r.lua", RECIPE:format [[split = { { "demo/lib*" }, { "demo/note", name = "notes" } },
      edit = function(w) w:put("demo/note", tostring(minor)) end]])
    for _, jobs in ipairs { "-j1", "-j2" } do
      local result = recipes.run(box, { jobs, "py311", "py312" })
      assert.equal(1, result.status)
      contains(result.output, "shared = false")
      box:ok "rm -r dist .pkgrun"
    end
  end)

  it("is made whole again for a front end, which takes one wheel", function()
    box:write("wheel.lua", [[
      return rule.wheel "wheel" {
        name = "demo", version = "1.0", files = { { "module.so", as = "demo/_m.cpython-311.so" } },
        repair = { search = "lib" }, split = option("SPLIT", true) and { "demo.libs/lib[ab]-*" } or nil,
      }
    ]])
    box:write("answers/.keep", "")
    local function delivered(...)
      pkgrun(0, { "backend", "wheel", box:path "answers/answer.json", ... })
      return json.decode(box:read "answers/answer.json")
    end
    local rejoined = delivered()
    assert.equal(2, #box:files "dist")
    box:ok { "unzip", "-q", rejoined, "-d", "rejoined" }
    box:ok { "unzip", "-q", delivered("-D", "SPLIT=false"), "-d", "unsplit" }
    box:ok "diff -r unsplit rejoined"
  end)

  it("is not indexed without its parts, or with another build of one", function()
    local w = demo()
    w:split "demo/libb.so"
    local main = w:write "dist"
    box:ok "echo >> lib/libb.so"
    demo():split("demo/libb.so"):write "other"
    box:ok { "mv", "other/" .. LIBS, "dist" }
    sandbox.raises("is not the part that", release.index, { main, into = "simple" })
    box:ok { "rm", "dist/" .. LIBS }
    sandbox.raises("needs its part " .. LIBS, release.index, { main, into = "simple" })
    assert.is_false(box:exists "simple")
  end)

  it("is installed, upgraded and removed whole by pip and uv", function()
    local env, python = pythons.offline(box), sandbox.judge "python"
    for _, version in ipairs { "1.0", "2.0" } do
      local w = demo { version = version }
      w:put("demo/" .. version .. ".bin", noise(2000, 4))
      w:split { max_size = "100kB" }
      release.index { w:write "dist", into = "simple" }
    end
    env.PIP_NO_INDEX, env.UV_CONFIG_FILE, env.UV_NO_CONFIG = false, false, "1"
    local index = { "--index-url", "file://" .. box:path "simple" }
    for name, tool in pairs {
      pip = { python, "-m", "pip", "--python", "pip/bin/python" }, uv = { "uv", "pip", "--offline" },
    } do
      env.VIRTUAL_ENV = box:path(name)
      box:ok { "uv", "venv", "--python", python, name, env = env }
      local before = box:ok { "find", name, "-not", "-path", "*/__pycache__*", "-not", "-name", ".lock" }
      box:ok { tool, "install", index, "demo==1.0", env = env }
      box:ok { tool, "install", index, "--upgrade", "demo", env = env }
      assert.equal("42\n", box:ok { name .. "/bin/python", "-B", "-c", "import demo" })
      assert.equal("", box:ok { "find", name, "-name", "1.0.bin", "-o", "-name", "demo*-1.0.*" })
      box:ok { tool, "uninstall", name == "pip" and "--yes", "demo-libs", "demo-libs2", "demo", env = env }
      assert.equal(before, box:ok { "find", name, "-not", "-path", "*/__pycache__*", "-not", "-name", ".lock" })
    end
  end)

  it("is tried and published with its parts, and those first", function()
    local index <close> = server.start(box, "pypi", "served", "root", "hunter22")
    box:write("r.lua", ([[
      local built = rule.wheel "wheel" {
        name = "demo", version = "1.0", files = { { "lib/*", "__init__.py", into = "demo" } },
        split = "demo/lib[ab].so",
      }
      rule.publish "up" { files = built, url = %q, needs = rule.smoke "try" { wheel = built, import = "demo" } }
    ]]):format(index.url))
    box:write("__init__.py", PACKAGE)
    local env = tables.merge(pythons.offline(box), { UV_PUBLISH_USERNAME = "root", UV_PUBLISH_PASSWORD = "hunter22" })
    local steps, result = recipes.steps(box, { "up", env = env })
    assert.equal(0, result.status, result.output)
    assert.same({ (steps.wheel.result:gsub("demo", "demo_libs")), steps.wheel.result }, steps.up.result)
  end)
end)

describe("w:take", function()
  local box = sandbox.each { enter = true }

  local function other()
    return wheel.open(judge.forge(box, { ["pkg/lib/a.txt"] = ("a"):rep(5000), ["demo-1.0.data/scripts/tool"] = "",
      ["demo-1.0.dist-info/LICENSE"] = "MIT" }))
  end

  it("brings all but .dist-info, and leaves the other wheel as it is", function()
    local w, source = wheel.new { name = "all", version = "2" }, other()
    assert.same({ "all-2.data/scripts/tool", "demo.py", "pkg/lib/a.txt" }, w:take(source))
    assert.same({ "all-2.dist-info/LICENSE" }, w:take(source, ".dist-info/LICENSE"))
    w:rename("demo.py", "all.py")
    assert.equal("x = 1\n", source:read "demo.py")
    assert.equal(7, #judge.read(box, w:write "dist").names)
  end)

  it("names members below `into` as move does, and refuses a clash", function()
    local w, source = wheel.new { name = "all", version = "2" }, other()
    assert.same({ "v/lib/a.txt" }, w:take(source, "pkg/**", { into = "v" }))
    assert.same({ "w/lib/a.txt" }, w:take(source, "pkg/lib", { into = "w" }))
    sandbox.raises("has two sources", w.take, w, source, "pkg/**", { into = "v" })
    w:take(source, "pkg/**", { into = "v", replace = true })
    sandbox.raises("must be a wheel value", w.take, w, "other.whl")
  end)

  it("keeps an edited binary readable after the other wheel is gone", function()
    local w = wheel.new { name = "all", version = "2" }
    local function take_edited()
      local made = wheel.new { name = "demo", version = "1" }
      made:add(box:cc("liba.so", "int a;"))
      local source = wheel.open(made:write "first")
      source:patch("liba.so", { soname = "libb.so" })
      w:take(source)
    end
    take_edited()
    collectgarbage()
    assert.equal("libb.so", wheel.open(w:write "dist"):elf("liba.so").soname)
  end)
end)
