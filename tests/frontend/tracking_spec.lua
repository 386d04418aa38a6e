-- When a step with wheel.build reruns. The backend is a few lines in the project, so that a build takes no time.
local checkout = require "support.checkout"
local pythons = require "support.pythons"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local BACKEND = [[
import base64, glob, hashlib, os, subprocess, warnings, zipfile

def get_requires_for_build_wheel(config=None):
    return os.environ.get("MORE", "").split()

def build_wheel(into, config=None, metadata=None):
    exec(open("script.txt").read())
    files = {name: open(name, "rb").read() for name in glob.glob("pkg/**/*.*", recursive=True)}
    files["p-1.dist-info/METADATA"] = b"Metadata-Version: 2.1\nName: p\nVersion: 1\n"
    files["p-1.dist-info/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = "p-1.dist-info/RECORD,,\n"
    with zipfile.ZipFile(into + "/p-1-py3-none-any.whl", "w") as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(data)}\n"
        wheel.writestr("p-1.dist-info/RECORD", record)
    return "p-1-py3-none-any.whl"
]]
local PYPROJECT = '[build-system]\nrequires = [%s]\nbuild-backend = "own"\nbackend-path = ["."]\n'

describe("a step with wheel.build #slow", function()
  local box, env = sandbox.each(), nil

  before_each(function()
    env = pythons.offline(box)
  end)

  local function write_project(directory, script, isolated)
    local at = directory == "." and "" or directory .. "/"
    box:write {
      [at .. "pyproject.toml"] = PYPROJECT:format "",
      [at .. "own.py"] = BACKEND,
      [at .. "script.txt"] = script or "",
      [at .. "pkg/__init__.py"] = "",
      ["r.lua"] = ('return rule.wheel "w" { build = { %q, isolated = %s } }'):format(directory, isolated == true),
    }
  end

  local function reruns(variables)
    return recipes.reruns(box, { env = tables.merge(env, variables) })
  end

  local function reruns_once(reason, variables)
    assert.equal("w: " .. reason, reruns(variables))
    assert.equal("", reruns(variables))
  end

  it("sees the files of an sdist, and not what tools leave beside them", function()
    write_project "."
    reruns_once "it has not run before"
    box:write {
      ["pkg/__pycache__/a.pyc"] = "", ["build/a.o"] = "", ["build.log"] = "", ["p.egg-info/PKG-INFO"] = "",
      ["env/pyvenv.cfg"] = "", ["env/a.py"] = "", ["pkg/.a.py.swp"] = "",
    }
    box:ok "touch pkg/__init__.py"
    assert.equal("", reruns())
    box:write("pkg/build/new.py", "")
    reruns_once "pkg/build/new.py appeared"
    box:write("pkg/build/new.py", "x = 1")
    reruns_once "pkg/build/new.py changed"
    box:ok "rm -r pkg/build"
    reruns_once "pkg/build/new.py is gone"
    box:write("pkg/expected.out", "")
    assert.equal("w: pkg/expected.out appeared", reruns())
  end)

  it("sees commits and tags, and the ignored files that a backend would ship", function()
    write_project "."
    box:write(".gitignore", "*.dat\n/notes/\n")
    checkout.commit(box)
    reruns_once "it has not run before"
    box:write { ["notes/todo.txt"] = "", ["a.dat"] = "" }
    assert.equal("", reruns())
    box:ok "git tag v2"
    reruns_once "the git tags changed"
    box:write("pkg/table.dat", "")
    reruns_once "pkg/table.dat appeared"
    box:ok "git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m again"
    reruns_once "the git commit changed"
    box:ok "rm pkg/__init__.py"
    reruns_once "pkg/__init__.py is gone, and 1 more"
  end)

  it("sees a tag in a repository that git will not read", function()
    write_project "."
    checkout.commit(box)
    local refusing = { GIT_TEST_ASSUME_DIFFERENT_OWNER = "1" }
    reruns_once("it has not run before", refusing)
    box:ok "git tag v2"
    reruns_once("the git commit or tags changed", refusing)
  end)

  it("sees the rest of the repository only if the build reaches there", function()
    write_project "python"
    box:write { ["src/a.c"] = "", ["src/b.c"] = "" }
    checkout.commit(box)
    box:write("src/b.c", "int b;")
    reruns_once "it has not run before"
    box:write("src/a.c", "int a;")
    assert.equal("", reruns())
    box:write("python/script.txt", 'subprocess.run("cat src/a.c".split(), cwd=os.pardir)')
    reruns_once "python/script.txt changed"
    box:write("src/b.c", "")
    reruns_once "src/b.c changed"
  end)

  it("sees the variables that the backend reads or a script names, and no others", function()
    write_project(".", 'os.environ.get("FLA" + "VOUR"); dict(os.environ)')
    box:write("CMakeLists.txt", "$ENV{ZMQ_PREFIX} $ENV{USE_${feature}} find_package(Geos)")
    reruns_once "it has not run before"
    assert.equal("", reruns { UNRELATED = "1", TERM = "other", MAX_JOBS = "3" })
    for _, name in ipairs { "FLAVOUR", "ZMQ_PREFIX", "USE_PARALLEL", "USE_COLOR", "Geos_ROOT", "CFLAGS" } do
      local steps = recipes.steps(box, { "-n", env = tables.merge(env, { [name] = "1" }) })
      assert.equal(("the variable %s changed"):format(name), steps.w.reason)
    end
  end)

  it("sees another interpreter, and another compiler", function()
    write_project "."
    reruns_once "it has not run before"
    box:write("../bin/cc", "#!/bin/sh\n")
    box:ok "chmod +x ../bin/cc"
    reruns_once "the program cc changed"
    box:ok { "uv", "venv", "-q", "../other", "--python", env.PKGRUN_PYTHON, env = env }
    reruns_once("the default Python changed", { PKGRUN_PYTHON = box.outer .. "/other" })
  end)

  it("reruns for a file that was edited or added while it ran", function()
    write_project(".", [[
open("pkg/__init__.py").read()
if "/once" in os.environ["PATH"]: os.system("sleep 0.02; echo > pkg/__init__.py; touch notes.txt")]])
    reruns { PATH = env.PATH .. ":/once" }
    reruns_once "notes.txt changed while it last ran, and 1 more"
  end)

  it("takes what one variant wrote beside the sources out of the next, unless it is the user's", function()
    write_project(".", 'for name in os.environ["KINDS"].split(): open(f"pkg/{name}.py", "w").write("")')
    reruns_once("it has not run before", { KINDS = "cuda edited" })
    box:write("pkg/edited.py", "mine = True")
    reruns_once("the variable KINDS changed", { KINDS = "rocm" })
    assert.equal("pkg/__init__.py\npkg/edited.py\npkg/rocm.py\n", box:ok "unzip -Z1 dist/*.whl 'pkg/*' | sort")
    recipes.run(box, { "--clean" })
    assert.same({ "__init__.py", "edited.py" }, box:files "pkg")
  end)

  it("loses no file of the user's that a build has moved or backed up, or that appeared meanwhile", function()
    write_project(".", [[
import shutil
if "FIRST" in os.environ:
    os.rename("pkg/aside.py", "away"); os.rename("away", "pkg/aside.py")
    shutil.copy("pkg/patched.py", "patched.bak"); open("pkg/patched.py", "w")
    os.rename("vendor/moved.bin", "pkg/moved.bin")
    open("late/__init__.py", "w"); open("pkg/empty/a.txt", "w"); os.system("echo copied > libcopied.so")
    os.mkdir("pkg/made"); open("pkg/made/a.txt", "w")]])
    box:write { [".gitignore"] = "*.so\n!libcopied.so\nvendor\n", ["late/a.txt"] = "" }
    checkout.commit(box)
    box:write { ["pkg/aside.py"] = "1", ["pkg/patched.py"] = "2", ["vendor/moved.bin"] = "3", ["late/libold.so"] = "4" }
    box:ok "mkdir pkg/empty"
    reruns { FIRST = "1" }
    reruns()
    assert.equal("1234copied\n",
      box:ok "cat pkg/aside.py patched.bak pkg/moved.bin late/libold.so .pkgrun/r/rescued/w/libraries/libcopied.so")
    assert.equal("pkg\npkg/empty\n", box:ok "find pkg -type d && test ! -e libcopied.so")
  end)

  it("sees an edit during the build of a file whose namesake the backend removes", function()
    write_project(".", [[
import shutil
open("top.py").read(); os.mkdir(into + "/t"); open(into + "/t/top.py", "w")
os.system("sleep 0.02; echo 2 > top.py"); shutil.rmtree(into + "/t")]])
    box:write("top.py", "1")
    reruns()
    assert.equal("w: top.py changed while it last ran", reruns())
  end)

  it("warns of a file beside the sources if it cannot tell who made it", function()
    write_project(".", 'os.system("touch pkg/$KIND.py")')
    box:write("Makefile", "$(KIND)")
    reruns_once("it has not run before", { KIND = "cuda" })
    sandbox.contains(recipes.run(box, { "-q", env = tables.merge(env, { KIND = "rocm" }) }).stderr,
      "the backend has used pkg/cuda.py, which appeared during a build with other settings")
  end)

  it("passes on the backend's warnings, even under -q", function()
    write_project(".", [[
warnings.warn("\n!!\n\n  ****\n  The licence table\n  is deprecated.\n  ****\n!!")
print("CMake Warning at CMakeLists.txt:3 (message):\n  No CUDA\n  here.\n\n\n-- Configuring done")
print("../meson.build:2: WARNING: old option\nwarning: no previously-included files found matching 'a'")
for line in range(9): print(f"a.c:{line}:1: warning: unused")]])
    local said = recipes.run(box, { "-q", env = env }).stderr:gsub("warning: the build backend says: ", "")
    assert.matches("^The licence table is deprecated.\nCMake Warning at CMakeLists.txt:3 %(message%): No CUDA here.\n"
      .. "../meson.build:2: WARNING: old option\na.c:0:1: warning: unused\n.*log has 2 more", said)
  end)

  for _, installer in ipairs { "uv", "pip" } do
    it("keeps the environment that " .. installer .. " made, while the requirements are the same", function()
      env = tables.merge(pythons.offline(box, { "pathspec", "pyproject_hooks" }), { PKGRUN_INSTALLER = installer })
      write_project(".", [[
from importlib.util import find_spec
open("pkg/found.txt", "w").write(" ".join(filter(find_spec, ["pathspec", "pyproject_hooks", "wheel"])))
]], true)
      box:write("pyproject.toml", PYPROJECT:format '"pathspec"')
      reruns { MORE = "pyproject_hooks" }
      assert.equal("pathspec pyproject_hooks", box:read "pkg/found.txt")
      box:ok "mv ../links ../away && mkdir ../links && echo > pkg/__init__.py"
      assert.equal("w: pkg/__init__.py changed", reruns { MORE = "pyproject_hooks" })
      box:ok "mv ../away/* ../links"
      reruns()
      assert.equal("pathspec", box:read "pkg/found.txt")
      recipes.run(box, { "--clean", "w" })
      assert.is_false(box:exists ".pkgrun/r/builds/w")
    end)
  end

  it("keeps nothing only where a recursive glob starts at the top of the project", function()
    write_project "."
    for start, sweeps in pairs { p_SOURCE_DIR = true, PROJECT_SOURCE_DIR = true, sodium_SOURCE_DIR = false } do
      box:write("CMakeLists.txt", ('project(p)\nfile(GLOB_RECURSE all "${%s}/*.c")'):format(start))
      assert.equal(sweeps, recipes.run(box, { env = env }).stderr:find "nothing of the build is kept" ~= nil, start)
    end
  end)

  it("comes from a shared cache in a new checkout at the same path, unless a file or a variable differs", function()
    write_project "."
    recipes.run(box, { "--cache", "../cache", "--cache-write", env = env })
    local function anew(variables)
      box:ok "rm -r .pkgrun dist"
      return recipes.steps(box, { "--cache", "../cache", env = tables.merge(env, variables) }).w
    end
    assert.equal("cached", anew().status)
    assert.equal("the variable CMAKE_ARGS changed", anew({ CMAKE_ARGS = "-DA=1" }).cache_miss)
    box:write("pkg/new.py", "")
    assert.equal("pkg/new.py appeared", anew().cache_miss)
  end)

  for _, directory in ipairs { ".", "below" } do
    it("leaves the build to uv if [tool.uv] has a say in it, in " .. directory, function()
      env = pythons.offline(box, { "pathspec" })
      write_project(directory, "import pathspec", true)
      box:write(directory .. "/pyproject.toml", PYPROJECT:format "" .. '[project]\nname = "p"\nversion = "1"\n'
        .. '[tool.uv.extra-build-dependencies]\np = ["pathspec"]\n')
      env.UV_CONFIG_FILE, env.UV_OFFLINE = false, "1"
      reruns()
      assert.equal("w: it runs a command and has no inputs", reruns())
    end)
  end
end)
