-- The ways to install pkgrun, each followed by `pkgrun init` and a wheel that imports.
local checkout = require "support.checkout"
local samples = require "support.samples"
local sandbox = require "support.sandbox"

local UV = { sandbox.judge "uv", "--quiet", "--no-cache", "--offline", "--no-config" }

local function pip_install(box, what, env)
  box:ok { UV, "venv", "--python", sandbox.judge "python", "venv" }
  return box:run {
    sandbox.judge "pip", "--isolated", "--disable-pip-version-check", "--python", "venv/bin/python",
    "install", "--no-index", "--no-cache-dir", what,
    env = env,
  }
end

describe("installing pkgrun #slow", function()
  local box = sandbox.each()

  it("works from a wheel with bundled libraries, through uv tool, with no launcher", function()
    local plain = checkout.wheel(box)
    local libraries = plain:match "(pkgrun%-[^-]+)%-py3[^/]*$" .. ".data/data/libexec/pkgrun"
    local bundled = box:ok { sandbox.pkgrun, "repair", plain, "--into", libraries, "-w", "bundled", "-z", 1 }
    box:ok {
      UV, "tool", "install", "--python", sandbox.judge "python", bundled:match "[^\n]+",
      env = { UV_TOOL_DIR = box:path "tools", UV_TOOL_BIN_DIR = box:path "bin" },
    }
    assert.equal("\127ELF", box:read("bin/pkgrun"):sub(1, 4))
    local loaded = box:ok { "bin/pkgrun", env = { LD_TRACE_LOADED_OBJECTS = 1 } }
    sandbox.contains(loaded, "tools/pkgrun/bin/../libexec/pkgrun/libzip-")
    samples.write(box, "demo", samples.pybind11)
    assert.matches("^demo%-1%.2%-cp3%d+%-cp3%d+%-manylinux", samples.package(box, "demo", box:path "bin/pkgrun"))
  end)

  it("works from a git URL, through pip, and clang has no warning", function()
    if sandbox.cross then
      return pending "tests a pkgrun that it builds for this machine"
    end
    checkout.copy(box, "source")
    checkout.commit(box, "source")
    local compiler = sandbox.has "clang" and "clang" or "cc"
    local result = pip_install(box, "git+file://" .. box:path "source", { CC = compiler, CFLAGS = "-O0 -Werror" })
    assert.equal(0, result.status, result.output)
    box:ok "rm -rf source"
    assert.is_true(box:exists "venv/share/man/man1/pkgrun.1")
    samples.write(box, "demo", samples.cmake)
    samples.package(box, "demo", box:path "venv/bin/pkgrun")
  end)

  it("names the libraries that a build from source lacks", function()
    checkout.copy(box, "source")
    box:write("pkg-config", 'case "$*" in *libzip* | *jansson*) exit 1 ;; esac\nexec pkg-config "$@"\n')
    local result = pip_install(box, "./source", { PKG_CONFIG = "sh " .. box:path "pkg-config" })
    assert.not_equal(0, result.status)
    sandbox.contains(result.output, "cannot be built without: libzip jansson\n")
    sandbox.contains(result.output, "apt-get install libzip-dev libjansson-dev\n")
    assert.not_matches("Traceback", result.output)
  end)

  it("says which version it needs of a library that is installed", function()
    box:write("pc/lua5.3.pc", "Name: Lua\nDescription: Lua\nVersion: 5.3.6\n")
    local script = { "sh", sandbox.root .. "/src/libraries.sh", "cc", "lua5.4", "libdeflate" }
    local env = { PKG_CONFIG = "pkg-config", PKG_CONFIG_LIBDIR = "pc", PKG_CONFIG_PATH = "" }
    local result = box:run { script, env = env }
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, "Lua 5.3.6 is installed, but pkgrun needs Lua 5.4")
    sandbox.contains(result.stderr, "without libdeflate.pc: pkgrun needs version 1.9 or later")
  end)

  it("works from make install, with the checkout gone", function()
    if sandbox.cross then
      return pending "tests a pkgrun that it builds for this machine"
    end
    checkout.copy_built(box, "source")
    local where = { "DESTDIR=" .. box:path "it's staged", "PREFIX=/opt/my tools" }
    box:ok { "make", "install", where, cwd = "source" }
    box:ok { "cp", "-r", "it's staged/opt/my tools", "prefix" }
    box:ok { "make", "uninstall", where, cwd = "source" }
    assert.same({}, box:files "it's staged")
    box:ok "rm -rf source"
    assert.same({ "bin/pkgrun", "share/bash-completion/completions/pkgrun", "share/man/man1/pkgrun.1" },
      box:files "prefix")
    samples.write(box, "demo", samples.cmake)
    samples.package(box, "demo", box:path "prefix/bin/pkgrun")
  end)
end)
