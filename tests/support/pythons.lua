-- Real Python interpreters for tests, found without pkgrun's help.
local sandbox = require "support.sandbox"

local M = {}

local CANDIDATES = '"${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.*/bin/python3 /opt/python/cp3*/bin/python3'
  .. ' /usr/bin/python3'
local ASK = [[import os, sys, sysconfig
if sys.version_info >= (3, 10) and os.path.exists(sysconfig.get_path("include") + "/Python.h"):
    print(sys.version_info[1])]]

local found, minors = {}, {}

-- The executables of up to `count` different versions, 3.10 or later, that have their headers.
function M.some(count)
  local names <close> = assert(io.popen("ls " .. CANDIDATES .. " 2>/dev/null | sort -Vr"))
  for executable in names:lines() do
    if #found < count then
      local answer <close> = assert(io.popen(("'%s' -c '%s'"):format(executable, ASK)))
      local minor = answer:read "n"
      if minor and not minors[minor] then
        found[#found + 1], minors[minor] = executable, true
      end
    end
  end
  return table.move(found, 1, count, 1, {})
end

local REPACK = [[
import importlib.metadata, sys, zipfile
for name in sys.argv[2:]:
    package = importlib.metadata.distribution(name)
    with zipfile.ZipFile(f"{sys.argv[1]}/{name}-{package.version}-py3-none-any.whl", "w") as wheel:
        for file in package.files:
            if file.suffix != ".pyc" and file.parts[0] != "..":
                wheel.write(file.locate(), str(file))
]]

-- The variables under which pip and uv use no network: they see only these pure packages of the judges'.
-- uv is on PATH.
function M.offline(box, packages)
  local links, bin = box.outer .. "/links", box.outer .. "/bin"
  box:ok { "mkdir", "-p", links, bin }
  box:ok { "ln", "-sf", sandbox.judge "uv", sandbox.judge "twine", bin }
  if packages then
    box:ok { sandbox.judge "python", "-c", REPACK, links, packages }
  end
  box:write(box.outer .. "/uv.toml", ("no-index = true\nfind-links = [%q]\n"):format(links))
  return {
    PATH = bin .. ":" .. os.getenv "PATH",
    PKGRUN_PYTHON = sandbox.judge "python",
    PIP_NO_INDEX = "1",
    PIP_FIND_LINKS = links,
    PIP_NO_CACHE_DIR = "1",
    PIP_DISABLE_PIP_VERSION_CHECK = "1",
    UV_CONFIG_FILE = box.outer .. "/uv.toml",
    UV_CACHE_DIR = box.outer .. "/uv-cache",
    VIRTUAL_ENV = false,
  }
end

-- The interpreter of a new virtual environment that has setuptools.
function M.with_setuptools(box, executable)
  local env = M.offline(box, { "setuptools" })
  local venv = box:ok({ "mktemp", "-d", box.outer .. "/python-XXXXXX" }):gsub("\n", "")
  box:ok { "uv", "venv", "--quiet", "--python", executable, venv, env = env }
  box:ok { "uv", "pip", "install", "--quiet", "--python", venv, "setuptools", env = env }
  return venv .. "/bin/python"
end

return M
