local sandbox = require "support.sandbox"

describe("a file system without flock", function()
  local box = sandbox.each()

  local function run(code)
    local source = "#include <errno.h>\nint flock(int fd, int operation) { errno = CODE; return -1; }"
    local shim = box:shim("flock", source, "-DCODE=" .. code)
    box:write("r.lua", ('return step "s" { run = function() fs.write("out", %q) end }'):format(code))
    local sanitizer = (os.getenv "ASAN_OPTIONS" or "") .. ":verify_asan_link_order=0"
    return box:pkgrun({ "r.lua", env = { ASAN_OPTIONS = sanitizer } }, { "env", shim, sandbox.pkgrun })
  end

  it("runs a recipe, with a warning", function()
    for _, code in ipairs { "ENOSYS", "ENOLCK", "EOPNOTSUPP" } do
      assert.matches("has no locks.*%-%-state%-dir", run(code).stderr)
      assert.equal(code, box:read "out")
    end
  end)

  it("is not assumed for any other error", function()
    sandbox.contains(run("EIO").stderr, "cannot lock")
    assert.is_false(box:exists "out")
  end)
end)
