-- pkgrun smoke, with a real installer and Python.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("pkgrun smoke", function(project, box)
  local function smoke(status, ...)
    box:write("tmp/keep", "")
    local env = { TMPDIR = box:path "tmp", UV_OFFLINE = "1", PATH = sandbox.judge "" .. ":" .. os.getenv "PATH" }
    local result = box:pkgrun { "smoke", { ... }, env = env }
    assert.equal(status, result.status, result.output)
    assert.same({ "keep" }, box:files "tmp")
    return result
  end

  it("imports the package and each extension module, with the wheels that it requires", function()
    box:write {
      ["tree/demo/__init__.py"] = "import part", ["tree/demo/optional.py"] = "import absent",
      ["part/part.py"] = "",
      ["part/part-1.dist-info/METADATA"] = "Metadata-Version: 2.4\nName: part\nVersion: 1\n",
      ["part/part-1.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    box:ok { sandbox.judge "wheel", "pack", "part" }
    project:answer()
    local part, plain = "part-1-py3-none-any.whl", project:pack { metadata = "Requires-Dist: part\n" }
    local repaired = project:repair(plain)
    box:ok { "rm", "-r", "sys" }
    local result = smoke(1, part, plain, repaired)
    contains(result.stdout, plain .. " with " .. part .. ": failed\n")
    contains(result.stderr, "libanswer.so.1: cannot open")
    contains(result.stdout, repaired .. " with " .. part .. ": ok, 3 modules imported\n")
    contains(smoke(1, part, "--command", "python -c 'import part' && exit 7").stderr, "7")
  end)

  it("passes over a module that lacks a package, if the wheel has extras", function()
    box:write { ["tree/demo/__init__.py"] = "", ["tree/demo/fast/__init__.py"] = "import absent_backend" }
    project:extension("tree/demo/fast/ext.so", "", "1")
    contains(smoke(0, project:pack { metadata = 'Requires-Dist: absent; extra == "fast"\n' }).stdout,
      "ok, 1 module imported, 1 not:\n  demo.fast.ext needs absent_backend")
    contains(smoke(1, project:pack()).stderr, "No module named 'absent_backend'")
  end)

  it("says what is wrong with its operands", function()
    contains(smoke(2).stderr, "give a wheel")
    contains(smoke(1, "no-1-py3-none-any.whl").stderr, "no-1-py3-none-any.whl")
  end)
end)
