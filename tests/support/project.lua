-- Builds the inputs of the repair and check tests with the compiler and the `wheel` tool, and judges the outputs
-- with readelf, unzip and a real Python. A project's files are laid out in tree/, and its outside libraries in sys/.
local assert = require "luassert"
local sandbox = require "support.sandbox"

local M = {}

local python -- asked for once

local EXTENSION = [[
#include <Python.h>
%s
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "%s"};
PyMODINIT_FUNC PyInit_%s(void) {
  PyObject *module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "value", %s);
  return module;
}
]]

local Project = {}
Project.__index = Project

-- A describe block whose body gets a project and its sandbox, which are new for each test. The tests name x86_64's
-- tags and glibc's versions, so elsewhere it is skipped.
function M.describe(title, body)
  local busted = require "busted"
  if not os.execute 'test "$(uname -m)" = x86_64 && getconf GNU_LIBC_VERSION >/dev/null 2>&1' then
    return busted.pending(title .. " needs x86_64 with glibc")
  end
  busted.describe(title, function()
    local box = sandbox.each()
    body(setmetatable({ box = box }, Project), box)
  end)
end

function Project:python()
  if not python then
    local script = "import sys, sysconfig; print(sysconfig.get_path('include'), 'cp%d%d' % sys.version_info[:2])"
    local include, tag = self.box:ok({ sandbox.judge "python", "-c", script }):match "^(.*) (%S+)"
    python = { include = include, tag = tag }
  end
  return python
end

-- A library whose soname is its file name. Further arguments are flags; every library among them is needed.
function Project:library(file, source, ...)
  self.box:cc(file, source, "-Wl,-soname," .. file:match "[^/]+$", "-Wl,--no-as-needed", ...)
  return file
end

-- A module whose `value` is a C expression, which may call the functions that `prelude` declares.
function Project:extension(file, prelude, expression, ...)
  local name = file:match "([^/.]+)[^/]*$"
  local source = EXTENSION:format(prelude, name, name, expression)
  self.box:cc(file, source, "-I" .. self:python().include, "-Wl,--no-as-needed", ...)
  return file
end

-- The usual case: demo.ext, whose value is 42, needs sys/libanswer.so.1 through an absolute rpath.
function Project:answer(file, ...)
  local library = self:library("sys/libanswer.so.1", "int answer(void) { return 42; }")
  return self:extension(file or "tree/demo/ext.so", "int answer(void);", "answer()", library, self:rpath "sys", ...)
end

function Project:rpath(directory)
  return "-Wl,-rpath," .. self.box:path(directory)
end

-- Packs tree/ as demo 1.0, and returns the wheel's path.
function Project:pack(options)
  options = options or {}
  local interpreter = options.python or self:python().tag .. "-" .. self:python().tag
  local tag = interpreter .. "-" .. (options.platform or "linux_" .. self.box:ok({ "uname", "-m" }):match "%S+")
  local info = ("tree/demo-%s.dist-info/"):format(options.version or "1.0")
  self.box:write {
    [info .. "METADATA"] = ("Metadata-Version: 2.4\nName: demo\nVersion: %s\n%s"):format(options.version or "1.0",
      options.metadata or ""),
    [info .. "WHEEL"] = ("Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: false\nTag: %s\n"):format(tag),
  }
  self.box:ok { "mkdir", "-p", "in" }
  self.box:ok { sandbox.judge "wheel", "pack", "tree", "-d", "in" }
  return ("in/demo-%s-%s.whl"):format(options.version or "1.0", tag)
end

-- Unpacks a wheel into site/, which is all that installing does to one without a .data directory.
function Project:unpack(wheel)
  self.box:ok { "rm", "-rf", "site" }
  self.box:ok { "unzip", "-q", wheel, "-d", "site" }
end

-- Runs `pkgrun repair`, which must succeed, and unpacks the result. Returns its path and the messages.
function Project:repair(wheel, arguments)
  arguments = arguments or {}
  local result = self.box:pkgrun { "repair", wheel, arguments, env = arguments.env }
  assert(result.status == 0, result.output)
  self:unpack(result.stdout:match "[^\n]+")
  return result.stdout:match "[^\n]+", result.stderr
end

-- Runs `pkgrun repair`, which must fail and leave nothing. Returns the messages.
function Project:refused(wheel, arguments)
  local result = self.box:pkgrun { "repair", wheel, "-w", "refused", arguments or {} }
  assert(result.status == 1, result.output)
  assert.same({}, self.box:files "refused")
  return result.stderr
end

-- The `value` of a module in site/, imported while sys/ is out of the way.
function Project:value(module, prelude)
  local script = ("import sys; sys.path.insert(0, 'site'); %s\nimport %s as m; print(m.value)"):format(prelude or "",
    module or "demo.ext")
  os.rename(self.box:path "sys", self.box:path "hidden")
  local result = self.box:run { sandbox.judge "python", "-ISBc", script }
  os.rename(self.box:path "hidden", self.box:path "sys")
  return tonumber(result.stdout) or result.output
end

-- A file's dynamic entries, by readelf: { NEEDED = { ... }, SONAME =, RPATH =, RUNPATH = }.
function Project:dynamic(file)
  local entries = { NEEDED = {} }
  for tag, value in self.box:ok({ "readelf", "-dW", file }):gmatch "%((%u+)%)[^[\n]*%[([^\n]*)%]" do
    if tag == "NEEDED" then
      table.insert(entries.NEEDED, value)
    else
      entries[tag] = value
    end
  end
  return entries
end

-- The name that auditwheel would give a graft of this file.
function Project:graft_name(file)
  local stem, rest = file:match "([^/.]+)([^/]*)$"
  return ("%s-%s%s"):format(stem, self.box:ok({ "sha256sum", file }):sub(1, 8), rest)
end

-- Evaluates a Python expression in which `j` is the parsed JSON, and returns it as printed.
function Project:query(json, expression)
  self.box:write(self.box.outer .. "/query.json", json)
  local script = ("import json, sys; j = json.load(open(sys.argv[1])); print(%s, end='')"):format(expression)
  return self.box:ok { sandbox.judge "python", "-ISc", script, self.box.outer .. "/query.json" }
end

return M
