-- Follows each page of the cookbook in a stand-in project, and has another tool judge what the page promises.
local checkout = require "support.checkout"
local cookbook = require "support.cookbook"
local example = require "support.example"
local fatbins = require "support.fatbins"
local gpu_judge = require "support.gpu_judge"
local manual = require "support.manual"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local server = require "support.server"
local tables = require "pkgrun.base.tables"
local variants = require "support.variants"

local PYTHON = sandbox.judge "python"
local PYPROJECT = '[project]\nname = "engine"\nversion = "1.0"\n'

-- The module works out `answer` on import. It declares the little that it needs, since Python.h is slow to compile.
local MODULE = [[
#ifdef __cplusplus
extern "C" {
#endif
void *PyModule_Create2(void *, int);
int PyModule_AddIntConstant(void *, const char *, long);
void *PyInit__core(void) {
    static struct { long head[5]; const char *name, *rest[7]; } definition = {{1}, "_core"};
    void *module = PyModule_Create2(&definition, 3);
    PyModule_AddIntConstant(module, "answer", %s);
    return module;
}
#ifdef __cplusplus
}
#endif
]]

local CMAKE = [[
cmake_minimum_required(VERSION 3.18)
project(engine C)
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
Python_add_library(_core MODULE WITH_SOABI csrc/core.c)
install(TARGETS _core DESTINATION engine)
]]

describe("the cookbook #slow", function()
  local box, followed = sandbox.each(), {}

  before_each(function()
    box:write { ["pyproject.toml"] = PYPROJECT, ["src/engine/__init__.py"] = "from ._core import answer\n" }
  end)

  -- The test gets a function that opens the page, and must use every block of it.
  local function page(name, promise, test)
    followed[name] = true
    it(("%s: %s"):format(name, promise), function()
      local reader
      test(function(words)
        reader = cookbook.open(box, name, words)
        return reader
      end)
      assert.same({}, reader.unread)
    end)
  end

  local function library(file, source, ...)
    return box:cc(file, source, "-Wl,-soname," .. file:match "[^/]+$", ...)
  end

  local function module(declarations, answer, ...)
    box:cc("build/_core" .. example.ext_suffix(box, PYTHON), declarations .. "\n" .. MODULE:format(answer), ...)
  end

  local function cmake_project(declarations, answer, lines)
    box:write { ["csrc/core.c"] = declarations .. "\n" .. MODULE:format(answer), ["CMakeLists.txt"] = CMAKE .. lines }
  end

  -- Packs the package and build/*.so as the project's own backend would, with no repair.
  local function build_wheel(into)
    box:write("../backend.lua", ([[
return step "wheel" { run = function()
  local w = wheel.new { pyproject = "pyproject.toml" }
  w:add { "src/engine" }
  w:add { "build/*.so", into = "engine" }
  return w:write(%q, { check = { needs = false } })
end }]]):format(into or "dist"))
    box:ok { sandbox.pkgrun, "../backend.lua", "-C", ".", "--state-dir", box:path "../state" }
  end

  local function only(pattern)
    return assert(box:ok("ls " .. pattern):match "^([^\n]+)\n$")
  end

  local function members(wheel)
    return box:ok { "unzip", "-Z1", wheel }
  end

  local function answer(wheel, python)
    return tonumber(example.python(box, wheel, python, "import engine; print(engine.answer)"))
  end

  page("replace-auditwheel.md", "the wheel has auditwheel's name and graft, and imports", function(open)
    local codec = library("deps/lib/libcodec.so.1", "int decode(void) { return 42; }")
    local link = { codec, "-Wl,-rpath," .. box:path "deps/lib" }
    module("int decode(void);", "decode()", link)
    build_wheel()
    local reader = open()
    reader:follow()
    local command = reader:take("toml"):match 'repair%-wheel%-command = "(.-)"'
    local words = { dest_dir = "cibuildwheel", wheel = only "dist/*.whl" }
    reader:ok("AUDITWHEEL_PLAT=manylinux_2_28_x86_64 " .. command:gsub("{(.-)}", words))
    box:ok "diff -r wheelhouse cibuildwheel"
    reader:ok "auditwheel repair dist/*.whl --plat manylinux_2_28_x86_64 -w theirs"
    assert.same(box:files "theirs", box:files "wheelhouse")
    sandbox.contains(members(only "theirs/*"), members(only "wheelhouse/*"):match "engine%.libs/lib%S+")

    sandbox.contains(reader:ok "pkgrun repair dist/*.whl -w other --exclude '*deps*'", "grafted")
    assert.is_nil(reader:ok("pkgrun repair dist/*.whl -w other --exclude '*/deps/*'"):find "grafted")

    box:ok "mv deps away"
    reader:follow()
    assert.equal(42, answer(only "wheelhouse/*"))
    box:ok "mv away deps"

    module("int decode(void), encode(void);", "decode() + encode()", link)
    build_wheel()
    reader:stumbles("pkgrun repair dist/*.whl", 1)
    reader:ok "pkgrun repair dist/*.whl --allow symbol"
  end)

  page("system-cuda.md", "the wheel holds no CUDA, and imports with the system's", function(open)
    local versioned = "-Wl,--default-symver"
    local cuda = {
      library("../cuda/libcudart.so.13", "int cudaGetLastError(void) { return 30; }", versioned),
      library("../cuda/libcublas.so.13", "int cublasCreate_v2(void) { return 10; }", versioned),
      library("../cuda/libcuda.so.1", "int cuInit(void) { return 2; }"),
    }
    cmake_project("int cudaGetLastError(void), cublasCreate_v2(void), cuInit(void);",
      "cudaGetLastError() + cublasCreate_v2() + cuInit()",
      ("target_link_libraries(_core PRIVATE %s)\n"):format(table.concat(cuda, " ")))
    local reader = open()
    reader:follow()
    assert.is_nil(members(only "dist/*"):find "libcu")
    box:ok { box:install(only "dist/*") .. "/python", "-c", "import engine; assert engine.answer == 42",
      env = { LD_LIBRARY_PATH = box:path "../cuda" } }

    -- The driver of a machine with a GPU must stay out of sight.
    reader:edit("wheel.lua", 'exclude = { "libcuda.so*"', 'ldpaths = {}, exclude = { "libcuda.so"')
    reader:stumbles("pkgrun wheel.lua", 1)
  end)

  page("several-pythons.md", "each Python imports its wheel, and the library is compiled once", function(open)
    local found, words = pythons.some(2), {}
    if #found < 2 then
      return pending "there is only one Python with headers"
    end
    for index, shown in ipairs { "3.13", "3.12" } do
      words[shown] = box:ok { found[index], "-Sc", "import sys; print('%d.%d' % sys.version_info[:2], end='')" }
    end
    box:write("csrc/large.c", "int work(void) { return 42; }\n")
    cmake_project("int work(void);", "work()", [[
add_library(large STATIC csrc/large.c)
set_target_properties(large PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(_core PRIVATE large)
]])
    local reader = open(words)
    local printed = reader:follow()
    assert.equal(1, select(2, printed:gsub("Building C object %S+/large%.c%.o", "")), printed)
    for _, python in ipairs(found) do
      assert.equal(42, answer(only(("dist/*-%s-*"):format(example.abi_tag(box, python))), python))
    end
    reader:stumbles("pkgrun wheel.lua -D PYTHONS=3.99", 1)
  end)

  page("plug-ins.md", "the plug-ins and the library open without the build's files", function(open)
    library("deps/lib/libcodec.so.1", "int decode(void) { return 1; }")
    local verbs = library("deps/lib/libverbs.so.1", "int post(void) { return 1; }")
    box:cc("build/plugins/tcp.so", "int start(void) { return 1; }")
    box:cc("build/plugins/rdma.so", "int post(void); int start(void) { return post(); }", verbs)
    module("#include <dlfcn.h>\nint opens(const char *name) { return dlopen(name, RTLD_NOW) != 0; }", "42", "-ldl")
    box:write("src/engine/__init__.py", [[
import ctypes, os
from . import _core
opens = ctypes.CDLL(_core.__file__).opens
def load(name): assert opens(f"{__path__[0]}/plugins/{name}.so".encode())
def load_codec(): assert opens(b"libcodec.so.1")
]])
    local reader = open()
    reader:follow()
    local wheel = only "dist/*"
    box:ok "mv build/plugins/rdma.so ."
    reader:stumbles("pkgrun wheel.lua", 1)
    reader:edit("wheel.lua", "  repair =", reader:take "text" .. "  repair =")
    reader:ok "mv rdma.so build/plugins && pkgrun wheel.lua wheel"

    box:ok "rm -r deps build"
    local python = box:install(wheel) .. "/python"
    box:ok { python, "-c", "import engine; engine.load('tcp'); engine.load('rdma'); engine.load_codec()" }
    box:ok { python, "-c", "import engine; assert engine.opens(b'tcp.so')" }
    local by_ctypes = "import ctypes, engine; ctypes.CDLL(%s'libcodec.so.1')"
    sandbox.contains(box:run({ python, "-c", by_ctypes:format "" }).stderr, "cannot open shared object")
    box:ok { python, "-c", by_ctypes:format "engine.__path__[0] + '/../engine.libs/' + " }
  end)

  page("licenses.md", "the installed wheel has the text of each graft", function(open)
    if not box:exists "/usr/share/doc/libdeflate0/copyright" then
      return pending "libdeflate is not Debian's, or has no documentation"
    end
    box:write { LICENSE = "The engine's terms\n", ["deps/codec/LICENSE"] = "The codec's terms\n" }
    local codec = library("deps/lib/libcodec.so.1", "int decode(void) { return 42; }")
    module("#include <libdeflate.h>\nint decode(void);", "decode() + libdeflate_crc32(0, 0, 0)", codec, "-ldeflate",
      "-Wl,-rpath," .. box:path "deps/lib")
    build_wheel()
    local reader = open()
    assert.is_nil(reader:follow(1):find "warning")
    box:ok "mv wheelhouse by-command"
    assert.is_nil(reader:follow():find "warning")
    box:ok "diff -r wheelhouse by-command"
    local texts = example.python(box, only "wheelhouse/*", nil, [[
import importlib.metadata
engine = importlib.metadata.distribution("engine")
for name in engine.metadata.get_all("License-File"):
    print(engine.read_text("licenses/" + name))]])
    for _, file in ipairs { "LICENSE", "deps/codec/LICENSE", "/usr/share/doc/libdeflate0/copyright" } do
      sandbox.contains(texts, box:read(file))
    end
    reader:stumbles("pkgrun repair dist/*.whl --licenses", 0)
  end)

  page("shared-cache.md", "a second checkout gets a working wheel, and compiles nothing", function(open)
    cmake_project("", "42", "")
    checkout.commit(box)
    box:ok "git config user.name test && git config user.email test@example.invalid && git config commit.gpgsign false"
    local reader = open()
    reader:follow()
    assert.is_false(box:exists "../second/build")
    box:ok "diff -r dist ../second/dist"
    assert.equal(42, answer(only "../second/dist/*"))

    reader:edit("wheel.lua", "  inputs =", "  -- inputs =")
    reader:stumbles("pkgrun wheel.lua --cache ../cache --cache-write", 0)
    box:ok "git checkout -q wheel.lua"

    box:write("../second/csrc/core.c", MODULE:format "43")
    reader:stumbles("pkgrun ../second/wheel.lua --cache ../cache", 0)
    assert.equal(43, answer(only "../second/dist/*"))

    reader:ok "for checkout in . ../second; do uv venv -q --python $PKGRUN_PYTHON $checkout/.venv; done"
    reader.env.PKGRUN_PYTHON = ".venv"
    reader:ok "cp ../second/csrc/core.c csrc && pkgrun wheel.lua --cache ../other --cache-write"
    reader:stumbles("pkgrun ../second/wheel.lua --cache ../other", 0)
  end)

  page("private-index.md", "pip installs the flavour whose index it is given", function(open)
    module("", "42")
    local site <close> = server.start(box, "files", "site")
    local reader = open { ["https://wheels.example.org/cu129"] = site.url .. "/cu129" }
    reader.env.PIP_NO_INDEX, reader.env.PIP_CONFIG_FILE, reader.env.PIP_EXTRA_INDEX_URL = false, "/dev/null", false
    reader:follow()
    local code = "import engine, importlib.metadata as m; print(engine.answer, m.version('engine'))"
    assert.equal("42 1.0+cu129\n", box:ok { PYTHON, "-c", code, env = { PYTHONPATH = "installed" } })

    box:ok "cp -r site served && rm -r site dist .pkgrun && mv served site"
    reader:edit("pyproject.toml", "1.0", "1.1")
    reader:ok "pkgrun wheel.lua"
    local listed = box:ok { "curl", "-sf", site.url .. "/cu130/engine/" }
    sandbox.contains(listed, ">engine-1.0+cu130-")
    sandbox.contains(listed, ">engine-1.1+cu130-")
  end)

  page("gpus.md", "uv picks the variant that has the machine's code alone", function(open)
    if not sandbox.demangles then
      return pending "there is no libstdc++ for pkgrun's machine"
    end
    if not sandbox.has "nvcc" then
      return pending "nvcc is not installed"
    end
    local function compile(name, ...)
      box:write(name .. ".cu", ("__global__ void %s(float *x) { *x *= 2; }\n"):format(name))
      box:ok { "nvcc", "-c", "-Xcompiler=-fPIC", name .. ".cu", { ... } }
    end
    local function link(...)
      box:ok { "nvcc", "-shared", "--no-device-link", "-o", "build/libkernels.so", { ... }, "-L..", "-lcuda",
        "-Xlinker=--no-as-needed" }
    end
    local ampere, hopper = "-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"
    module("", "42")
    box:cc("../libcuda.so", "", "-Wl,-soname,libcuda.so.1")
    compile("scale", ampere, hopper)
    link "scale.o"
    build_wheel()
    local reader = open()
    reader:follow()
    local site <close> = server.start(box, "files", "site")
    local driver = box:ok("nvcc --version"):match "release ([%d.]+)"
    for gpu, expected in pairs { ["8.0"] = "ampere sm_80", ["9.0"] = "hopper sm_90" } do
      local label, installed = variants.install(box, site.url, "engine", driver, gpu)
      local kernels = installed .. "/engine/libkernels.so"
      gpu_judge.same_listing(box, kernels)
      assert.equal(expected, label .. " " .. table.concat(fatbins.layout(gpu_judge.read(box, kernels)), " "))
    end

    compile("attention", ampere)
    link("scale.o", "attention.o")
    build_wheel()
    reader:stumbles("pkgrun check dist/*.whl --gpus 8.0,9.0", 1)
    assert.equal(1, reader:run("pkgrun wheel.lua").status)
  end)

  page("torch-extension.md", "the module loads the libraries of the installed torch", function(open)
    local reader = open()
    local torch = box:path "../torch/torch"
    library("../torch/torch/lib/libc10.so", 'int rank(void) __asm__("_ZN3c104rankEv"); int rank(void) { return 40; }')
    library("../torch/torch/lib/libtorch_cpu.so", 'int sum(void) __asm__("_ZN2at3sumEv"); int sum(void) { return 2; }')
    box:write {
      [torch .. "/__init__.py"] = "",
      [torch .. "-2.16.0.dist-info/METADATA"] = "Metadata-Version: 2.4\nName: torch\nVersion: 2.16.0\n",
      [torch .. "-2.16.0.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n",
      ["pyproject.toml"] = reader:take "toml",
      ["core.cpp"] = "namespace c10 { int rank(); }\nnamespace at { int sum(); }\n"
        .. MODULE:format "c10::rank() + at::sum()",
      ["setup.py"] = [[
import setuptools, torch
link = {"libraries": ["c10", "torch_cpu"], "library_dirs": [torch.__path__[0] + "/lib"]}
setuptools.setup(ext_modules=[setuptools.Extension("engine._core", ["core.cpp"], **link)])
]],
    }
    pythons.offline(box, { "setuptools" })
    reader:ok "pkgrun pack ../torch -d ../links"
    reader:ok "uv venv -q --python $PKGRUN_PYTHON && uv pip install setuptools torch"
    assert.is_nil(reader:follow():find "grafted")
    local wheel = only "dist/*"
    assert.is_nil(members(wheel):find "libtorch")
    reader:ok("uv venv -q --python $PKGRUN_PYTHON ../user && uv pip install --python ../user " .. wheel)
    box:ok "mv .venv away && ../user/bin/python -c 'import engine; assert engine.answer == 42' && mv away .venv"

    reader:edit("pyproject.toml", "torch==2.16.*", "torch>=2.4")
    reader:stumbles("pkgrun wheel.lua", 0)
    reader:edit("pyproject.toml", '"torch>=2.4"', "")
    reader:stumbles("pkgrun wheel.lua", 1)
    reader:edit("wheel.lua", "with = py", 'with = py, exclude = { "libtorch*", "libc10*" }')
    reader:ok "pkgrun wheel.lua"
  end)

  page("too-large.md", "every wheel is within PyPI's limit, and the one name installs them all", function(open)
    local function large_library(name, megabytes)
      box:ok(("head -c %d000000 /dev/urandom >../noise"):format(megabytes))
      return library(("build/lib%s.so"):format(name),
        ('__asm__(".section .rodata; .incbin \\"../noise\\"; .text"); int %s(void) { return 21; }'):format(name))
    end
    module("int kernels(void), solver(void);", "kernels() + solver()", large_library("kernels", 70),
      large_library("solver", 45), "-Wl,-rpath,$ORIGIN")
    build_wheel()
    local reader = open()
    reader:ok "pkgrun repair dist/*.whl"
    reader:follow()
    assert.equal("", box:ok "find upload -size +100M")
    reader:ok "uv venv -q --python $PKGRUN_PYTHON && uv pip install --find-links upload engine"
    box:ok ".venv/bin/python -c 'import engine; assert engine.answer == 42'"
    reader:stumbles("pkgrun split wheelhouse/*.whl --max-size 60MB -w small", 1)
  end)

  it("lists each of its pages, and each is followed here", function()
    local pages, listed = manual.pages "cookbook/", {}
    for name in pages["cookbook/README.md"]:gmatch "\n| %b[]%((.-)%)" do
      listed[name] = true
    end
    assert.same(followed, listed)
    assert.equal(#tables.keys(listed) + 1, #tables.keys(pages))
  end)
end)
