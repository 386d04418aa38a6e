-- Runs an example in a sandbox, so that tests never write to the checkout, and looks into the wheels that it makes.
local assert = require "luassert"
local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"

local M = {}

local uname <close> = io.popen "uname -m"
M.arch = uname:read "l"

function M.copy(box, name)
  box:ok { "cp", "-r", sandbox.root .. "/examples/" .. name .. "/.", "." }
  box:ok "rm -rf build dist .pkgrun"
  if box:exists ".gitignore" then
    box:ok "git init --quiet && git clean -fdXq && rm -rf .git"
  end
end

-- Runs wheel.lua, which must succeed. Returns the report's steps by name, and the log.
function M.run(box, arguments)
  local result, steps = box:pkgrun { "wheel.lua", "--json", { table.unpack(arguments) }, env = arguments.env }, {}
  assert(result.status == 0, result.output)
  for _, step in ipairs(json.decode(result.stdout).steps) do
    steps[step.name] = step
  end
  return steps, result.stderr
end

function M.ext_suffix(box, python)
  return box:ok { python, "-Sc", "import _imp; print(_imp.extension_suffixes()[0], end='')" }
end

function M.abi_tag(box, python)
  return "cp" .. M.ext_suffix(box, python):match "^%.cpython%-(%w+)"
end

-- Verifies a wheel, and asserts that these are all of its members outside .dist-info.
function M.has_members(box, wheel, expected)
  local names = {}
  for _, name in ipairs(judge.read(box, wheel).names) do
    names[#names + 1] = not name:find "%.dist%-info/" and name or nil
  end
  table.sort(names)
  table.sort(expected)
  assert.same(expected, names)
end

-- Returns the directory, with a final slash.
function M.unpack(box, wheel)
  box:ok { "rm", "-rf", "../unpacked" }
  box:ok { "unzip", "-q", wheel, "-d", "../unpacked" }
  return "../unpacked/"
end

-- Asserts that an unpacked member is stripped, and links to a file below `directory` that describes `symbol`.
function M.has_debug_file(box, unpacked, member, directory, symbol)
  assert.is_nil(box:ok({ "readelf", "-S", unpacked .. member }):find "%.debug_info")
  sandbox.contains(box:ok { "readelf", "-p", ".gnu_debuglink", unpacked .. member }, member:match "[^/]+$" .. ".debug")
  local file = box:ok { "find", directory, "-path", "*/" .. member .. ".debug" }:match "[^\n]+"
  sandbox.contains(box:ok { "readelf", "--debug-dump=info", assert(file) }, symbol)
end

-- Installs a wheel, and runs code with it away from the project.
function M.python(box, wheel, python, code)
  return box:ok { box:install(wheel, python) .. "/python", "-c", code, cwd = ".." }
end

return M
