-- Real Python interpreters for tests, found without pkgrun's help.
local M = {}

local CANDIDATES = '"${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.*/bin/python3 /opt/python/cp3*/bin/python3 /usr/bin/python3'
local ASK = [[import os, sys, sysconfig
if sys.version_info >= (3, 9) and os.path.exists(sysconfig.get_path("include") + "/Python.h"):
    print(sys.version_info[1])]]

local found, minors = {}, {}

-- The executables of up to `count` different versions, 3.9 or later, that have their headers.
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

return M
