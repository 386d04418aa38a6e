local example = require "support.example"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

local IMPORT = "import deep_ep, pplx_kernels; print(deep_ep.ranks, pplx_kernels.world_size())"

describe("examples/ep_kernels #slow", function()
  local box = sandbox.each()
  local interpreters, env = pythons.some(2), nil

  before_each(function()
    example.copy(box, "ep_kernels")
    env = pythons.offline(box, { "setuptools" })
  end)

  local function run(status, ...)
    local result = box:pkgrun { "wheel.lua", { ... }, env = env }
    assert.equal(status, result.status, result.output)
    return result.output
  end

  it("installs into the active environment through uv, and rebuilds with local edits", function()
    local python = pythons.with_setuptools(box, interpreters[1])
    env.VIRTUAL_ENV = python:gsub("/bin/python$", "")
    run(0)
    assert.equal("1 1\n", box:ok { python, "-c", IMPORT })
    assert.same({ "cmake/nvshmem/NVSHMEMConfig.cmake", "libnvshmem.a" }, box:files "build/workspace/nvshmem/lib")
    for _, clone in ipairs { "DeepEP", "pplx-kernels" } do
      assert.equal("", box:ok { "git", "status", "--porcelain", "--ignored", cwd = "build/workspace/" .. clone })
    end

    local again = example.run(box, { env = env })
    assert.same({ "fresh", "fresh" }, { again.DeepEP.status, again["pplx-kernels"].status })

    box:write("build/workspace/DeepEP/deep_ep/__init__.py", "ranks = 8\n")
    sandbox.contains(run(0, "install-DeepEP"), "has local changes on top of 73b6ea4")
    assert.equal("8 1\n", box:ok { python, "-c", IMPORT })
  end)

  it("builds wheels through pip, in an environment of its own", function()
    local python = interpreters[#interpreters]
    env.PKGRUN_INSTALLER, env.PKGRUN_PYTHON = "pip", python
    run(0, "-DMODE=wheel", "-DWORKSPACE=work space")
    local wheels = box:files "work space/dist"
    assert.equal(2, #wheels)
    local bin = box:install("work space/dist/" .. wheels[1], python)
    box:ok { "uv", "pip", "install", "-q", "--python", bin .. "/python", wheels[2], cwd = "work space/dist", env = env }
    assert.equal(1, box:run({ "work space/venv/bin/python", "-c", IMPORT }).status)
    box:ok { "rm", "-rf", "work space" }
    assert.equal("1 1\n", box:ok { bin .. "/python", "-c", IMPORT })
  end)

  it("refuses a misspelt mode and a wrong digest", function()
    sandbox.contains(run(2, "-DMODE=whel"), "wheel")
    sandbox.contains(run(1, "nvshmem", "-DNVSHMEM_SHA256=" .. ("0"):rep(64)), "is not the file that was pinned")
    assert.is_false(box:exists "build/workspace/nvshmem")
  end)
end)
