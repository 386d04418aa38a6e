-- pkgrun as a PEP 517 backend, installed by each front end from the wheel of this checkout.
local checkout = require "support.checkout"
local samples = require "support.samples"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

local SYSTEM = '[build-system]\nrequires = ["pkgrun"]\nbuild-backend = "pkgrun"\n'

local PROJECT = {
  ["pyproject.toml"] = SYSTEM .. '[project]\nname = "My.Demo"\nversion = "1.0"\ndependencies = []\n',
  ["demo.c"] = samples.extension "demo",
  [".gitignore"] = "/build\n/dist\n",
  ["data/café.txt"] = "",
  ["wheel.lua"] = [[
local py, labels = python.find(), option("LABELS", {})
local module = "build/demo" .. py.ext_suffix
local compile = step "compile" {
  outputs = { module },
  run = { "cc", "-shared", "-fPIC", "-I", py.include, "demo.c", "-o", module },
}
return rule.wheel "wheel" {
  needs = { compile },
  pyproject = "pyproject.toml",
  files = { module },
  set = { keywords = { labels, option("FAST", false) and "fast" } },
}
]],
}

local PURE_RULE = 'rule.wheel "%s" { name = "%s", version = "2.0", dependencies = "numpy", files = "wheel.lua" }'

describe("the backend #slow", function()
  if sandbox.cross then
    return pending "the backend is a pkgrun that is built for this machine"
  end
  local box, shared, index = sandbox.each(), nil, nil

  setup(function()
    shared = sandbox.new()
    index = { "--no-index", "--find-links", (checkout.wheel(shared):match "(.*)/") }
    shared:ok { sandbox.judge "pip", "--isolated", "install", "-q", "--target", "site", index, "pkgrun" }
  end)

  teardown(function()
    shared:close()
  end)

  local function uv(...)
    return { sandbox.judge "uv", "--no-cache", "--offline", "--no-config", ... }
  end

  -- Calls a hook as a front end would, without the cost of an environment.
  local function hook(name, env)
    box:ok "mkdir -p out"
    local code = ("import pkgrun; print(pkgrun.%s('out'))"):format(name)
    env = env or {}
    env.PYTHONPATH, env.PIP_NO_INDEX, env.UV_OFFLINE = shared:path "site", 1, 1
    return box:run { sandbox.judge "python", "-c", code, env = env }
  end

  local function refuses(name, message)
    local result = hook(name)
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, message)
    assert.not_matches("Traceback", result.stderr)
    assert.same({}, box:files "out")
  end

  it("lets pip install a project for the calling interpreter, with config settings as options", function()
    box:write(PROJECT)
    for _, python in ipairs(pythons.some(2)) do
      box:ok(uv("venv", "--clear", "--python", python, "../venv"))
      box:ok {
        sandbox.judge "pip", "--isolated", "--python", "../venv/bin/python", "install", "--no-cache-dir", index, ".",
        "-C", "FAST=on", "-C", "LABELS=a", "-C", "LABELS=$(b)",
      }
      local code = "import demo, importlib.metadata as m; print(demo.answer(), m.metadata('my.demo')['Keywords'])"
      assert.equal("42 a,$(b),fast\n", box:ok { "../venv/bin/python", "-I", "-c", code })
    end
  end)

  it("lets uv build an sdist of the tracked files, and a wheel from that", function()
    box:write(PROJECT)
    checkout.commit(box)
    box:write("untracked.txt", "")
    box:ok(uv("build", "--python", sandbox.judge "python", index))
    local _, wheel, sdist = table.unpack(box:files "dist")
    assert.equal("my_demo-1.0.tar.gz", sdist)
    assert.equal("PKG-INFO .gitignore data/café.txt demo.c pyproject.toml wheel.lua ",
      (box:ok({ "tar", "--quoting-style=literal", "-tf", "dist/" .. sdist }):gsub("my_demo%-1%.0/(.-)\n", "%1 ")))
    box:ok { sandbox.judge "twine", "check", "dist/" .. sdist }
    box:ok { box:install("dist/" .. wheel) .. "/python", "-I", "-c", "import demo" }
  end)

  it("lets python -m build take the metadata from the recipe, and write where the recipe does", function()
    box:write { ["pyproject.toml"] = SYSTEM, ["wheel.lua"] = "return " .. PURE_RULE:format("wheel", "pure") }
    checkout.commit(box)
    local build = { sandbox.judge "python", "-m", "build", "--installer", "uv" }
    local env = { UV_OFFLINE = 1, UV_NO_CACHE = 1, UV_NO_INDEX = 1, UV_FIND_LINKS = index[3] }
    box:ok { build, env = env }
    box:ok { build, "--wheel", env = env }
    assert.same({ "pure-2.0-py3-none-any.whl", "pure-2.0.tar.gz" }, box:files "dist")
    local pkg_info = box:ok { "tar", "-xOf", "dist/pure-2.0.tar.gz", "pure-2.0/PKG-INFO" }
    sandbox.contains(pkg_info, "\nRequires-Dist: numpy\n")
    sandbox.contains(pkg_info, "\nDynamic: Requires-Dist\n")
  end)

  it("follows symlinks in an sdist, and leaves the licences of grafts out of its metadata", function()
    box:write { ["pyproject.toml"] = SYSTEM, LICENSE = "own", ["data/a [1]"] = "a" }
    box:cc("libfoo.so", "int foo;")
    box:ok "ln -s data linked"
    box:write("wheel.lua", [[return rule.wheel "wheel" { name = "a", version = "1", files = "libfoo.so",
      license_files = "LICENSE", repair = { licenses = { ["libfoo*"] = "LICENSE" } } }]])
    checkout.commit(box)
    assert.equal(0, hook("build_sdist").status)
    assert.equal("a", box:ok { "tar", "-xOf", "out/a-1.tar.gz", "a-1/linked/a [1]" })
    local pkg_info = box:ok "tar -xOf out/a-1.tar.gz a-1/PKG-INFO"
    sandbox.contains(pkg_info, "\nLicense-File: LICENSE\n")
    sandbox.contains(pkg_info, "\nDynamic: License-File\n")
    assert.not_matches("libfoo", pkg_info)
  end)

  it("makes the same sdist whatever the files' times and modes", function()
    box:write(PROJECT)
    checkout.commit(box)
    assert.equal("my_demo-1.0.tar.gz\n", hook("build_sdist").stdout)
    local first = box:read "out/my_demo-1.0.tar.gz"
    box:ok "rm -r out && touch -d 2001-01-01 demo.c && chmod 600 wheel.lua"
    hook("build_sdist", { TZ = "Asia/Tokyo" })
    assert.equal(first, box:read "out/my_demo-1.0.tar.gz")
  end)

  it("lets CMake find what the build requires", function()
    box:write("wheel.lua", 'print(env.get "CMAKE_PREFIX_PATH") return ' .. PURE_RULE:format("wheel", "pure"))
    sandbox.contains(hook("build_wheel", { CMAKE_PREFIX_PATH = "/mine" }).stdout, shared:path "site" .. ":/mine\n")
  end)

  it("takes the wheel that a default step without one needs", function()
    box:write("wheel.lua", ('return step "all" { needs = { %s } }'):format(PURE_RULE:format("a", "a")))
    assert.equal(0, hook("build_wheel").status)
    assert.same({ "a-2.0-py3-none-any.whl" }, box:files "out")
  end)

  it("leaves no part of a wheel that it cannot deliver", function()
    box:write("wheel.lua", 'return rule.wheel "wheel" { name = "a", version = "1", files = "noise" }')
    box:ok "head -c 500000 /dev/urandom >noise"
    assert.equal(0, hook("build_wheel").status)
    box:ok "rm out/*"
    local code = "import pkgrun; pkgrun.build_wheel('out')"
    local result = box:run { "sh", "-c", 'ulimit -f 200; exec "$@"', "sh", sandbox.judge "python", "-c", code,
      env = { PYTHONPATH = shared:path "site" } }
    sandbox.contains(result.stderr, "File too large")
    assert.same({}, box:files "out")
  end)

  it("refuses a recipe that gives no wheel, or two, or fails", function()
    refuses("build_wheel", "there is no wheel.lua")
    box:write("wheel.lua", 'return step "none" { run = { "true" } }')
    refuses("build_wheel", "gives no wheel")
    box:write("wheel.lua", ("return %s, %s"):format(PURE_RULE:format("a", "a"), PURE_RULE:format("b", "b")))
    refuses("build_wheel", "gives a-2.0-py3-none-any.whl and b-2.0-py3-none-any.whl")
    box:write("wheel.lua", 'return step "broken" { run = { "false" } }')
    refuses("build_wheel", 'step "broken" failed')
  end)

  it("refuses a recipe that would call the backend again", function()
    box:write { ["pyproject.toml"] = SYSTEM, ["wheel.lua"] = 'return rule.wheel "wheel" { build = "." }' }
    refuses("build_wheel", "rule.cmake")
  end)

  it("refuses an sdist that could not be built, and editable installs", function()
    box:write("pyproject.toml", SYSTEM)
    refuses("build_sdist", "here is no commit")
    checkout.commit(box)
    box:write("wheel.lua", "")
    refuses("build_sdist", "git add wheel.lua")
    refuses("build_editable", "editable installs are not supported")
  end)
end)
