local host = require "pkgrun.host"
local libc = require "pkgrun.sys.libc"
local sandbox = require "support.sandbox"

describe("host", function()
  local box = sandbox.each()

  it("agrees with getconf, uname and the shell", function()
    local machine = sandbox.cross or { libc = box:ok "getconf GNU_LIBC_VERSION", arch = box:ok("uname -m"):match "%S+" }
    assert.equal(machine.arch, host.arch)
    if machine.libc == "musl" then
      assert.equal("musl", host.libc.name)
      assert.is_nil(host.manylinux)
    else
      local version = machine.libc:match "%d+%.%d+"
      assert.same({ name = "glibc", version = version }, host.libc)
      assert.equal(("manylinux_%s_%s"):format(version:gsub("%.", "_"), machine.arch), host.manylinux)
    end
    assert.equal(box:ok "command -v cc", host.which "cc" .. "\n")
    assert.is_nil(host.which "no-such-program")
  end)

  it("counts only the processors that it may use", function()
    box:write("cpus.lua", 'print(require("pkgrun.host").cpus)')
    local first = box:ok("grep Cpus_allowed_list /proc/self/status"):match "%d+"
    assert.equal("1\n", box:ok { "taskset", "-c", first, os.getenv "PKGRUN_BUILD" .. "/test-lua", "cpus.lua" })
  end)

  it("reads musl's version from its loader", function()
    if not sandbox.has "musl-gcc" then
      return pending "musl is not installed"
    end
    local loader = "/lib/ld-musl-" .. sandbox.arch .. ".so.1"
    assert.equal(box:run({ loader }).stderr:match "Version (%S+)", libc.musl_version(loader))
  end)
end)
