-- Inputs and independent verdicts for the tests of the wheel value.
local sandbox = require "support.sandbox"

local M = {}

M.METADATA = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
M.WHEEL = "Wheel-Version: 1.0\nGenerator: hand\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

-- A project that uses every key of [project] that setuptools and twine both know.
M.PROJECT = {
  ["pyproject.toml"] = [=[
[project]
name = "My.Demo_kit"
version = "1.0-Beta_2"
description = "Café: a démo"
readme = "README.md"
requires-python = ">=3.9"
license = "mit or (apache-2.0 with llvm-exception)"
license-files = ["LICENSE", "third_party/**/COPYING"]
authors = [{ name = "Zoë" }, { name = "J. Doe", email = "j@example.org" }, { email = "team@example.org" }]
maintainers = [{ name = "One" }, { name = "Two" }]
keywords = ["kv cache", "gpu"]
classifiers = ["Programming Language :: C", "Topic :: Utilities"]
dependencies = ["numpy >= 1.26, <3", "tomli; python_version < '3.11'"]

[project.optional-dependencies]
Dev_Tools = ["pytest[testing]~=8.0", "colorama; os_name == 'nt' or os_name == 'java'"]
empty = []

[project.urls]
Homepage = "https://example.org"
"Bug Tracker" = "https://example.org/bugs?a=1,2"

[project.scripts]
demo-cli = "demo:main"

[project.gui-scripts]
demo-gui = "demo:main"

[project.entry-points."demo.plugins"]
first = "demo"

[tool.setuptools]
packages = ["demo"]
]=],
  ["README.md"] = "# Démo\n\nVersion: 9\n",
  LICENSE = "MIT\n",
  ["third_party/zlib/COPYING"] = "zlib\n",
  ["demo/__init__.py"] = "def main():\n    print('hello from demo')\n",
}

function M.run(box, ...)
  return box:ok { sandbox.judge "python", sandbox.root .. "/tests/support/wheel_judge.py", ... }
end

-- Verifies a wheel, and returns { names, executables, wheel, metadata }.
function M.read(box, file)
  return require("pkgrun.json").decode(M.run(box, "read", file))
end

-- Zips a small wheel with Python. `files` adds members, replaces them, or with false leaves them out.
function M.forge(box, files, file)
  local all = { ["demo.py"] = "x = 1\n", ["demo-1.0.dist-info/METADATA"] = M.METADATA }
  all["demo-1.0.dist-info/WHEEL"] = M.WHEEL
  box:ok "rm -rf ../forged"
  for name, text in pairs(files or {}) do
    all[name] = text or nil
  end
  for name, text in pairs(all) do
    box:write("../forged/" .. name, text)
  end
  file = file or "demo-1.0-py3-none-any.whl"
  M.run(box, "forge", file, "../forged")
  return file
end

return M
