-- Modules and other distributions for the tests of symbols, and the real loader as their judge.
local assert = require "luassert"
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"

local M = {}

M.MANYLINUX = "manylinux_2_28_x86_64"

-- A module that calls each of some functions. It needs no Python.h, which takes longer to compile than all the rest.
function M.module(project, file, functions, ...)
  local lines = {}
  for index, name in ipairs(functions) do
    lines[index] = ('{ extern void f%d(void) __asm__("%s"); f%d(); }'):format(index, name, index)
  end
  local source = ("void PyInit_%s(void) { %s }"):format(file:match "([^/.]+)[^/]*$", table.concat(lines, "\n"))
  project.box:cc(file, source, "-Wl,--no-as-needed", ...)
  return file
end

-- C text that defines some functions.
function M.defining(functions)
  local lines = {}
  for index, name in ipairs(functions) do
    lines[index] = ('void f%d(void) __asm__("%s"); void f%d(void) {}'):format(index, name, index)
  end
  return table.concat(lines, "\n")
end

-- Packs a directory with pkgrun, which starts much faster than the `wheel` tool.
local function pack(box, directory, name, version, tag, metadata, into)
  local info = ("%s/%s-%s.dist-info/"):format(directory, name, version)
  box:write {
    [info .. "METADATA"] = ("Metadata-Version: 2.4\nName: %s\nVersion: %s\n%s"):format(name, version, metadata),
    [info .. "WHEEL"] = ("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: %s\n"):format(tag),
  }
  box:ok { sandbox.pkgrun, "pack", directory, "-d", into }
  return ("%s/%s-%s-%s.whl"):format(into, name, version, tag)
end

-- Packs tree/ as demo 1.0. The options are `python`, `platform` and further lines of `metadata`.
function M.demo(box, options)
  local tag = (options.python or "py3-none") .. "-" .. (options.platform or M.MANYLINUX)
  return pack(box, "tree", "demo", "1.0", tag, options.metadata or "", "in")
end

-- Packs the directory NAME/ as a wheel in deps/. Further arguments are its requirements.
function M.distribution(box, name, version, ...)
  local metadata = ""
  for _, requirement in ipairs { ... } do
    metadata = metadata .. "Requires-Dist: " .. requirement .. "\n"
  end
  return pack(box, name, name, version, "py3-none-" .. M.MANYLINUX, metadata, "deps")
end

-- What the loader says when Python opens a file, or "loads".
function M.open(box, file)
  local script = "import _ctypes, sys; _ctypes.dlopen(sys.argv[1], 2)"
  local result = box:run { sandbox.judge "python", "-ISc", script, box:path(file) }
  return result.status == 0 and "loads" or result.stderr
end

-- The findings of `pkgrun check` about the first wheel that it is given, a line each: "LEVEL KIND: MESSAGE (ADVICE)".
function M.findings(box, ...)
  local run = box:pkgrun { "check", "--json", { ... } }
  assert(run.stdout ~= "", run.stderr)
  local result, lines = json.decode(run.stdout).wheels[1], {}
  for _, level in ipairs { "error", "warning", "note" } do
    for _, problem in ipairs(result[level .. "s"]) do
      lines[#lines + 1] = ("%s %s: %s (%s)"):format(level, problem.kind, problem.message, problem.advice)
    end
  end
  return table.concat(lines, "\n")
end

-- Asserts that findings are one line for each of some beginnings.
function M.are(findings, ...)
  local expected, position = { ... }, 0
  for line in findings:gmatch "[^\n]+" do
    position = position + 1
    assert(expected[position] and line:sub(1, #expected[position]) == expected[position], findings)
  end
  assert.equal(#expected, position, findings)
end

return M
