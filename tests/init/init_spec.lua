-- The recipe from `pkgrun init` must run as it is, for each kind of project.
local samples = require "support.samples"
local sandbox = require "support.sandbox"

local PURE = { ["demo/__init__.py"] = "def answer():\n    return 42\n" }

describe("pkgrun init #slow", function()
  local box = sandbox.each()

  local function members(wheel)
    return box:ok { "unzip", "-Z1", "demo/dist/" .. wheel, "-x", "*.dist-info/*" }
  end

  it("follows CMake's install rules, and takes the metadata from pyproject.toml", function()
    samples.write(box, "demo", samples.cmake, {
      ["CMakeLists.txt"] = "\239\187\191"
        .. (samples.cmake["CMakeLists.txt"] .. "add_subdirectory(rules) # é"):gsub("\n", "\r\n"),
      ["rules/CMakeLists.txt"] = "INSTALL( TARGETS _core DESTINATION demo)\n",
      ["pyproject.toml"] = '[project]\nname = "the-demo"\ndynamic = ["version", "description", "urls", "keywords"]\n',
      ["tests/__init__.py"] = "",
    })
    local wheel = samples.package(box, "demo")
    assert.matches("^the_demo%-1%.2%-cp3", wheel)
    assert.matches("^demo/__init__.py\ndemo/_core[^\n]*%.so\n$", members(wheel))
  end)

  it("does not follow install rules that lead into site-packages, or that are other people's", function()
    for name, rule in pairs {
      site = 'install(TARGETS _core DESTINATION "${Python_SITEARCH}/demo")',
      absolute = "install(TARGETS _core LIBRARY DESTINATION /opt/demo)",
      vendored = "add_subdirectory(third_party/fmt)",
    } do
      samples.write(box, name, samples.cmake, {
        ["CMakeLists.txt"] = samples.cmake["CMakeLists.txt"] .. rule,
        ["third_party/fmt/CMakeLists.txt"] = "install(TARGETS fmt)",
      })
      box:ok { sandbox.pkgrun, "init", name }
      sandbox.contains(box:read(name .. "/wheel.lua"), "install = false,")
    end
  end)

  it("leaves a Makefile of chores alone, and follows the package's __version__", function()
    box:write {
      ["demo/pyproject.toml"] = '[project]\nname = "demo"\ndynamic = ["version"]\n',
      ["demo/Makefile"] = "publish:\n\ttouch published\n",
      ["demo/demo/__init__.py"] = "__version__ = '2.3'\n",
      ["demo/scripts/__init__.py"] = "",
    }
    box:ok { sandbox.pkgrun, "init", "demo" }
    box:write("demo/demo/__init__.py", '__version__: str = "2.4"\r\n')
    box:ok { sandbox.pkgrun, "demo/wheel.lua" }
    assert.equal("demo/__init__.py\n", members "demo-2.4-py3-none-any.whl")
    assert.is_false(box:exists "demo/published")
  end)

  it("finds a namespace package", function()
    box:write("demo/src/acme/demo/__init__.py", "")
    box:ok { sandbox.pkgrun, "init", "demo" }
    box:ok { sandbox.pkgrun, "demo/wheel.lua" }
    assert.equal("acme/demo/__init__.py\n", members "acme-0.1.0-py3-none-any.whl")
  end)

  it("runs a Makefile with the chosen Python, and picks up its module", function()
    samples.write(box, "demo", {
      ["demo.c"] = samples.extension "demo",
      Makefile = "demo.so: demo.c\n\tcc -shared -fPIC -o $@ $< "
        .. [[-I"$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')"]],
      [".venv/lib/other.so"] = "",
    })
    assert.equal("demo.so\n", members(samples.package(box, "demo")))
  end)

  it("gives a wheel for any Python when the Makefile builds a plain library", function()
    samples.write(box, "demo", {
      ["core.c"] = "int answer(void) { return 42; }",
      Makefile = "libcore.so: core.c\n\tcc -shared -fPIC -o $@ $<\n",
      ["python/demo/__init__.py"] = "import ctypes\nanswer = ctypes.CDLL(__path__[0] + '/libcore.so').answer\n",
    })
    assert.matches("^demo%-0%.1%.0%-py3%-none%-manylinux", samples.package(box, "demo"))
  end)

  it("writes no wheel when the Makefile leaves its library where the recipe does not look", function()
    box:write {
      ["demo/Makefile"] = "out/libcore.so:\n\tmkdir out && cc -shared -o $@ -xc /dev/null\n",
      ["demo/demo/__init__.py"] = "",
    }
    box:ok { sandbox.pkgrun, "init", "demo" }
    sandbox.contains(box:pkgrun({ "demo/wheel.lua" }).stderr, 'no member matches "**/*.so*"')
    assert.is_false(box:exists "demo/dist/demo-0.1.0-py3-none-any.whl")
  end)

  it("leaves the building to a project's own backend", function()
    local prebuilt = box:path "pure/dist/demo-0.1.0-py3-none-any.whl"
    samples.write(box, "demo", samples.cmake, {
      ["pyproject.toml"] = '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n',
      ["own.py"] = "import os, shutil\ndef build_wheel(into, *_, **__):\n"
        .. ("    return os.path.basename(shutil.copy(%q, into))\n"):format(prebuilt),
    })
    samples.write(box, "pure", PURE)
    assert.equal("demo-0.1.0-py3-none-any.whl", samples.package(box, "pure"))
    assert.equal("demo-0.1.0-py3-none-any.whl", samples.package(box, "demo"))
  end)

  it("keeps odd names as text", function()
    samples.write(box, "my [démo]", PURE, { ['a"[b]/__init__.py'] = "" })
    assert.equal("my_d_mo-0.1.0-py3-none-any.whl", samples.package(box, "my [démo]"))
  end)

  it("says what a pybind11 project needs", function()
    box:write(samples.pybind11)
    sandbox.contains(box:pkgrun({ "init" }).stderr, "`pip install pybind11`")
  end)

  it("overwrites nothing, and writes what is missing", function()
    box:write { ["wheel.lua"] = "mine", [".luarc.json"] = "{}" }
    local result = box:pkgrun { "init" }
    assert.equal("kept  wheel.lua\nwrote .pkgrun/types/pkgrun.lua\nkept  .luarc.json\n", result.stdout)
    assert.is_nil(box:ok("git init -q && git status --porcelain"):find ".pkgrun")
    sandbox.contains(result.stderr, 'add ".pkgrun/types" to "workspace.library"')
    box:write(".pkgrun/types/pkgrun.lua", "edited")
    box:ok "ln -sf nowhere .luarc.json"
    assert.equal(0, box:pkgrun({ "init" }).status)
    assert.same({ "mine", "edited" }, { box:read "wheel.lua", box:read ".pkgrun/types/pkgrun.lua" })
    assert.is_false(box:exists "nowhere")
  end)

  it("writes nothing where it finds no project, or a broken one", function()
    local result = box:pkgrun { "init" }
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, "has no CMakeLists.txt, Makefile")
    box:write("pyproject.toml", "[project")
    sandbox.contains(box:pkgrun({ "init" }).stderr, "pyproject.toml")
    assert.same({ "pyproject.toml" }, box:files())
  end)
end)
