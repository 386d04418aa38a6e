-- A temporary directory to run real programs in. `sandbox.each()` in a describe block gives every test a new one.
local assert = require "luassert"
local lfs = require "lfs"

local M = {}

M.root = os.getenv "PKGRUN_ROOT"
M.pkgrun = os.getenv "PKGRUN_BUILD" .. "/pkgrun"
M.sanitized = M.pkgrun:find "/sanitize%-" ~= nil

-- Under `make test-cross`, pkgrun is built for another machine, while compilers, Pythons and every other program are
-- this one's. A test that cannot hold then is skipped, with `pending`.
M.cross = os.getenv "PKGRUN_CROSS_ARCH" and {
  arch = os.getenv "PKGRUN_CROSS_ARCH",
  libc = os.getenv "PKGRUN_CROSS_LIBC", -- "musl", or as in "glibc 2.17"
  cc = os.getenv "PKGRUN_CROSS_CC",
}
M.arch = M.cross and "x86_64" or require("pkgrun.host").arch -- the compiler's: the release is built on x86-64
M.emulated = M.cross and M.cross.arch ~= M.arch
M.demangles = not M.cross or require("pkgrun.native.symbols").demangle "_Z1fv" ~= nil

-- The path of one of the Python judges: auditwheel, patchelf, wheel, uv, twine, python.
function M.judge(name)
  return M.root .. "/build/venv/bin/" .. name
end

function M.quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

local function slurp(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function words_of(list, words)
  for _, item in ipairs(list) do
    if type(item) == "table" then
      words_of(item, words)
    elseif item then
      words[#words + 1] = M.quote(item)
    end
  end
  return words
end

-- Whether a program is on PATH. In CI a missing one is a failure; elsewhere the caller skips, with `pending`.
function M.has(program)
  local found = os.execute("command -v " .. M.quote(program) .. " >/dev/null") == true
  assert(found or not os.getenv "CI", program .. " is not installed; run make setup")
  return found
end

local Sandbox = {}
Sandbox.__index = Sandbox

function Sandbox:open()
  local pipe <close> = assert(io.popen "cd \"$(mktemp -d)\" && mkdir work && pwd -P")
  self.outer = pipe:read "l"
  self.dir = self.outer .. "/work"
  return self
end

function Sandbox:close()
  os.execute(("chmod -R u+rwX %s; rm -rf %s"):format(M.quote(self.outer), M.quote(self.outer)))
end

Sandbox.__close = Sandbox.close

function M.new()
  return setmetatable({}, Sandbox):open()
end

-- With `enter`, the sandbox is also this process's directory, for tests that call pkgrun's modules directly.
function M.each(options)
  local busted, box = require "busted", setmetatable({}, Sandbox)
  busted.before_each(function()
    box:open()
    assert(lfs.chdir(options and options.enter and box.dir or M.root))
  end)
  busted.after_each(function()
    lfs.chdir(M.root)
    box:close()
  end)
  return box
end

function Sandbox:path(name)
  return name:find "^/" and name or self.dir .. "/" .. name
end

-- write(name, text), or write { [name] = text, ... }
function Sandbox:write(name, text)
  for key, value in pairs(type(name) == "table" and name or { [name] = text }) do
    local path = self:path(key)
    for slash in path:gmatch "()/" do
      lfs.mkdir(path:sub(1, slash))
    end
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(value))
  end
end

function Sandbox:read(name)
  return slurp(self:path(name))
end

function Sandbox:exists(name)
  return lfs.symlinkattributes(self:path(name)) ~= nil
end

-- The sorted paths of all files below a directory, relative to it.
function Sandbox:files(directory)
  local found = {}
  if self:exists(directory or ".") then
    for name in self:ok({ "find", ".", "!", "-type", "d", cwd = directory }):gmatch "%./([^\n]+)" do
      found[#found + 1] = name
    end
  end
  table.sort(found)
  return found
end

-- Runs a shell line, or { word..., cwd =, env = }. Returns { status, stdout, stderr, output }.
function Sandbox:run(command)
  if type(command) == "string" then
    command = { "sh", "-c", command }
  end
  local words = {}
  for name, value in pairs(command.env or {}) do
    words[#words + 1] = value and ("export %s=%s;"):format(name, M.quote(value)) or ("unset %s;"):format(name)
  end
  words[#words + 1] = "exec"
  local out, err = self.outer .. "/stdout", self.outer .. "/stderr"
  local _, how, code = os.execute(("cd %s || exit; %s >%s 2>%s </dev/null"):format(
    M.quote(self:path(command.cwd or ".")), table.concat(words_of(command, words), " "), M.quote(out), M.quote(err)))
  local result = { status = how == "signal" and 128 + code or code, stdout = slurp(out), stderr = slurp(err) }
  result.output = result.stdout .. result.stderr
  return result
end

-- Runs a command that must succeed, and returns its standard output.
function Sandbox:ok(command)
  local result = self:run(command)
  assert(result.status == 0, ("status %d from %s\n%s"):format(result.status,
    type(command) == "table" and table.concat(words_of(command, {}), " ") or command, result.output))
  return result.stdout
end

-- Runs pkgrun. Whatever the test expects, a sanitizer's report or an internal error fails it.
function Sandbox:pkgrun(arguments, program)
  local result = self:run { program or M.pkgrun, arguments, cwd = arguments.cwd, env = arguments.env }
  assert(not (result.output:find "Sanitizer" or result.output:find "runtime error:"), result.output)
  assert(not result.output:find "internal error", result.output)
  return result
end

-- The same for a test of permissions. Root may do anything, so it hands the work directory to a user who owns no other.
function Sandbox:pkgrun_as_user(arguments)
  if self:ok { "id", "-u" } ~= "0\n" then
    return self:pkgrun(arguments)
  end
  self:ok { "install", M.pkgrun, self.outer }
  self:ok "chmod a+rx .. && chown -hR 65534 ."
  local as_nobody = { "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups" }
  return self:pkgrun(arguments, { as_nobody, self.outer .. "/pkgrun" })
end

-- Compiles C text to `output`; further arguments are flags. A name with ".so" gives a shared library.
function Sandbox:cc(output, source, ...)
  local name = self.outer .. "/" .. output:match "[^/]+$" .. ".c"
  self:write(name, source)
  self:ok { "mkdir", "-p", "./" .. (output:match "^(.*)/" or "") }
  self:ok { "cc", output:find "%.so" ~= nil and { "-shared", "-fPIC" }, name, "-o", output, { ... } }
  return self:path(output)
end

-- Compiles C text to a library for pkgrun's machine, and returns the NAME=VALUE that preloads it into pkgrun.
-- Further arguments are flags. On musl, the macro turns names such as pwrite64 into those that it has.
function Sandbox:shim(name, source, ...)
  local stem = self.outer .. "/" .. name
  self:write(stem .. ".c", source)
  self:ok { M.cross and M.cross.cc or "cc", "-D_GNU_SOURCE", "-D_LARGEFILE64_SOURCE", "-shared", "-fPIC", stem .. ".c",
    M.emulated and "-mno-outline-atomics" or {}, -- libgcc's helpers for them need glibc
    "-ldl", "-o", stem .. ".so", { ... } }
  return (M.emulated and "QEMU_SET_ENV=" or "") .. "LD_PRELOAD=" .. stem .. ".so"
end

-- Installs a wheel into a clean environment outside the work directory, and returns that one's bin directory.
function Sandbox:install(wheel, python)
  self.environments = (self.environments or 0) + 1
  local venv = ("%s/venv%d"):format(self.outer, self.environments)
  local uv = { M.judge "uv", "--quiet", "--no-cache", "--offline", "--no-config" }
  self:ok { uv, "venv", "--python", python or M.judge "python", venv }
  self:ok { uv, "pip", "install", "--no-deps", "--python", venv .. "/bin/python", self:path(wheel) }
  return venv .. "/bin"
end

-- Asserts that a text holds a plain substring, and shows the text if not.
function M.contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in:\n%s"):format(part, text))
end

-- Asserts that a call raises a message that holds `part`.
function M.raises(part, fn, ...)
  local ok, problem = pcall(fn, ...)
  assert(not ok, "expected an error with: " .. part)
  M.contains(tostring(problem), part)
end

return M
