local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"

describe("rule.wheel", function()
  local box = sandbox.each()

  local function run(recipe)
    box:write("wheel.lua", recipe)
    return box:pkgrun { "wheel.lua" }
  end

  local function build(recipe)
    local result = run(recipe)
    assert.equal(0, result.status, result.output)
  end

  it("adds, sets, patches, repairs and strips, in that order", function()
    box:cc("vendor/libdep.so", "int dep(void) { return 7; }", "-Wl,-soname,libdep.so")
    box:cc("build/libdemo.so", "int dep(void); int f(void) { return dep(); }", "-g", "-Lvendor", "-ldep")
    box:write("demo/__init__.py", "")
    build [[
      return rule.wheel "wheel" {
        name = "demo",
        version = function() return "1.0" end,
        files = { "demo", false, { "build/*.so", into = "demo" } },
        set = { local_version = "x" },
        patch = { { "demo/*.so", soname = "libnew.so" } },
        platform = "manylinux_2_28",
        repair = { search = { "vendor" } },
        strip = { debug_into = "debug" },
        into = "out",
      }
    ]]
    local stem = "demo-1.0+x-py3-none-manylinux_2_28_" .. box:ok("uname -m"):match "%S+"
    judge.run(box, "read", "out/" .. stem .. ".whl")
    assert.is_true(box:exists("debug/" .. stem .. "/demo/libdemo.so.debug"))
    box:ok { sandbox.judge "wheel", "unpack", "out/" .. stem .. ".whl" }
    sandbox.contains(box:ok "readelf -d demo-1.0+x/demo/libdemo.so", "[libnew.so]")
    assert.equal("7\n", box:ok { sandbox.judge "python", "-c",
      "import ctypes; print(ctypes.CDLL('demo-1.0+x/demo/libdemo.so').f())" })
  end)

  it("starts from another step's wheel, and reruns when the readme changes", function()
    box:write(judge.PROJECT)
    local recipe = [[
      local base = rule.wheel "base" { pyproject = "pyproject.toml", files = { "demo/*.py", into = "demo" } }
      return rule.wheel "variant" { open = base, name = "variant", into = "variants" }
    ]]
    build(recipe)
    box:write("README.md", "A new readme\n")
    build(recipe)
    local written = judge.run(box, "read", "variants/variant-1.0b2-py3-none-any.whl")
    sandbox.contains(written, "A new readme")
    sandbox.contains(written, "demo/__init__.py")
  end)

  it("calls edit before the repair and verify after it, and writes no wheel that verify refuses", function()
    box:cc("vendor/libdep.so", "int dep(void) { return 7; }", "-Wl,-soname,libdep.so")
    box:cc("libdemo.so", "int dep(void); int f(void) { return dep(); }", "-Lvendor", "-ldep")
    local recipe = [[
      return rule.wheel "wheel" { name = "demo", version = "1", repair = { search = "vendor" },
        edit = function(w, ctx) w:add { "libdemo.so", into = ctx.name } end,
        verify = function(w) %s end }
    ]]
    sandbox.contains(run(recipe:format 'return #w:elves() == 1, "a graft"').stderr, "refused the wheel: a graft")
    sandbox.contains(run(recipe:format 'return nil, "too big"').stderr, "refused the wheel: too big")
    sandbox.contains(run(recipe:format 'assert(w:stat "b.py", "no b")').stderr, ':3: step "wheel" failed: no b')
    assert.is_false(box:exists "dist")
    build(recipe:format "assert(#w:elves() == 2)")
    sandbox.contains(box:ok "unzip -Z1 dist/*.whl", "wheel/libdemo.so")
  end)

  it("keeps the licence files of an opened wheel, and takes more from a step's directory", function()
    box:write { ["theirs/LICENSE"] = "theirs", ["theirs/doc/NOTICE"] = "notice", LICENSE = "ours" }
    box:write("theirs/pyproject.toml", '[project]\nname = "a"\nversion = "1"\nlicense-files = ["LICENSE", "doc/*"]')
    local recipe = [[
      local base = rule.wheel "base" { pyproject = "theirs/pyproject.toml", files = {}, into = "base" }
      return rule.wheel "wheel" { open = base, edit = function(w, ctx)
        fs.write(ctx.tmp .. "/third/zlib.txt", "zlib")
        w:set { license_files = { %s, ctx.tmp .. "/third/*" } }
      end }
    ]]
    local function licences()
      return box:ok "unzip -p dist/*.whl '*/METADATA' | sed -n 's/^License-File: //p'"
        .. box:ok "unzip -p dist/*.whl '*/licenses/*'"
    end
    build(recipe:format "w.metadata.license_files")
    assert.equal("LICENSE\ndoc/NOTICE\nthird/zlib.txt\ntheirsnoticezlib", licences())
    build(recipe:format '"doc/NOTICE", "LICENSE"')
    assert.equal("doc/NOTICE\nLICENSE\nthird/zlib.txt\noursnoticezlib", licences())
  end)

  it("takes the calling interpreter for an extension module that names none", function()
    box:cc("m.so", "void PyInit_m(void) {}")
    sandbox.contains(run('return rule.wheel "wheel" { name = "m", version = "1", files = "m.so" }').stderr, "python =")
    assert.equal(0, box:pkgrun({ "wheel.lua", env = { PKGRUN_PYTHON = sandbox.judge "python" } }).status)
    local tag = box:ok { sandbox.judge "python", "-c", "import sys; print(end='cp3%d' % sys.version_info.minor)" }
    sandbox.contains(box:files("dist")[1], ("m-1-%s-%s-manylinux"):format(tag, tag))
  end)

  it("starts from what a back end builds", function()
    box:write(judge.PROJECT)
    build(([[
      return rule.wheel "wheel" { build = { ".", isolated = false }, python = %q, local_version = "x" }
    ]]):format(sandbox.judge "python"))
    sandbox.contains(judge.run(box, "read", "dist/my_demo_kit-1.0b2+x-py3-none-any.whl"), "demo/__init__.py")
  end)

  it("opens the one wheel that a pattern matches, and a path with wildcard characters as it is", function()
    local opens = 'return rule.wheel "wheel" { open = %q, name = "copy" }'
    local function make(version)
      box:write("make.lua", ([=[return step "%s" { run = function()
        wheel.new({ name = "a", version = "%s" }):write "in[1]" end }]=]):format(version, version))
      box:ok { sandbox.pkgrun, "make.lua", "--state-dir", "../state" .. version }
    end
    sandbox.contains(run(opens:format "in*/*.whl").stderr, "in*/*.whl")
    make "1"
    build(opens:format "in[1]/a-1-py3-none-any.whl")
    build(opens:format "in*/*.whl")
    assert.same({ "copy-1-py3-none-any.whl" }, box:files "dist")
    make "2"
    sandbox.contains(run(opens:format "in*/*.whl").stderr,
      "in*/*.whl matches in[1]/a-1-py3-none-any.whl, in[1]/a-2-py3-none-any.whl")
  end)

  it("refuses two places to start", function()
    local result = run 'return rule.wheel "wheel" { pyproject = "pyproject.toml", open = "a.whl" }'
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, "rule.wheel starts from one thing, but has both pyproject and open")
  end)

  it("refuses a bad name, version or platform before any step runs", function()
    for fields, message in pairs {
      ['name = "a b", version = "1"'] = 'rule.wheel: name: "a b" is invalid',
      ['name = "a", version = "one"'] = 'rule.wheel: version: "one"',
      ['name = "a", version = "1", repair = { platform = "manylinx" }'] = '"manylinx" is not a platform',
    } do
      local result = run(([[
        local compile = step "compile" { run = { "touch", "compiled" } }
        return rule.wheel "wheel" { needs = { compile }, %s }
      ]]):format(fields))
      assert.equal(2, result.status)
      sandbox.contains(result.stderr, message)
      assert.is_false(box:exists "compiled")
    end
  end)

  it("keeps the platform that it states, and leaves no wheel without its debug files", function()
    box:cc("lib.so", "int a;", "-g")
    local recipe = 'return rule.wheel "w" { name = "a", version = "1", files = "lib.so", platform = "linux", %s }'
    sandbox.contains(run(recipe:format 'strip = { debug_into = "lib.so/debug" }').stderr, "cannot make the directory")
    assert.same({}, box:files "dist")
    build(recipe:format 'strip = "*.so"')
    assert.same({ ("a-1-py3-none-linux_%s.whl"):format(box:ok("uname -m"):match "%S+") }, box:files "dist")
  end)

  it("holds a lone ! pattern against every item of files", function()
    box:write { ["demo/a.py"] = "", ["demo/a.pyc"] = "", ["more/b.py"] = "", ["more/b.pyc"] = "" }
    build 'return rule.wheel "w" { name = "a", version = "1", files = { "demo", "!**/*.pyc", { "more/*" } } }'
    assert.same({ "b.py", "demo/a.py", "a-1.dist-info/METADATA", "a-1.dist-info/WHEEL", "a-1.dist-info/RECORD" },
      judge.read(box, "dist/a-1-py3-none-any.whl").names)
  end)

  it("warns of a wheel that would hold more, or less, than was meant", function()
    box:write { ["demo/a.py"] = "", ["demo/a.pyc"] = "", ["demo/tests/t.py"] = "", ["demo/x/tests/t.py"] = "" }
    local function messages(fields)
      return run(('return rule.wheel "w" { name = "a", version = "1", %s }'):format(fields)).stderr
    end
    sandbox.contains(messages 'files = { "demo", "!*.pyc" }', 'whole of demo/a.pyc; did you mean "!**/*.pyc"?')
    sandbox.contains(messages "", "metadata only")
    assert.is_nil(messages 'files = { "**", "!tests", "!none", from = "demo" }':find "warning")
    sandbox.contains(messages 'files = "**", local_version = "b"', "dist/a-1-py3-none-any.whl is packed into the wheel")
  end)

  it("blames the line of the add when a source changes before write", function()
    box:write("a.py", "")
    local result = run [[
      return step "wheel" { run = function()
        local w = wheel.new { name = "demo", version = "1" }
        w:add "a.py"
        fs.write("a.py", "changed")
        return w:write "dist"
      end }
    ]]
    sandbox.contains(result.stderr, 'wheel.lua:3: step "wheel" failed: a.py changed after it was added')
    assert.same({}, box:files "dist")
  end)
end)
