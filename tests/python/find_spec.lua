local python = require "pkgrun.python"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

describe("python.find", function()
  local box = sandbox.each { enter = true }

  it("reports the tags that packaging gives, and paths that exist", function()
    local judge = sandbox.judge "python"
    local found = python.find(judge)
    local best = box:ok { judge, "-c", "from packaging import tags; print(next(tags.sys_tags()))" }
    assert.equal(best:match "^[^-]+%-[^-]+", found.python_tag .. "-" .. found.abi_tag)
    assert.equal(box:ok { judge, "--version" }, "Python " .. found.version .. "\n")
    assert.is_true(found.is_venv)
    assert.is_true(box:exists(found.include .. "/Python.h"))
    assert.is_true(box:exists(found.site_packages .. "/packaging"))
    assert.same(found, python.find(found))
    assert.same(found, python.find(found.prefix))
  end)

  it("takes a version in each of its spellings, and does not take 3.1 for 3.1x", function()
    for _, executable in ipairs(pythons.some(2)) do
      local wanted = python.find(executable)
      local tag = wanted.python_tag
      for _, spec in ipairs { wanted.short_version, wanted.version, tag, tag:sub(3), tag .. "-" .. wanted.abi_tag } do
        assert.equal(wanted.abi_tag, python.find(spec).abi_tag)
      end
    end
    assert.is_nil(python.find("3.1", { optional = true }))
  end)

  it("lists one interpreter for each ABI, the oldest first", function()
    local seen, last = {}, 0
    for _, found in ipairs(python.list()) do
      assert.is_nil(seen[found.abi_tag])
      seen[found.abi_tag] = true
      if found.implementation == "cpython" then
        local minor = tonumber(found.short_version:sub(3))
        assert.is_true(minor >= last)
        last = minor
      end
    end
    assert.is_true(seen[python.find(pythons.some(1)[1]).abi_tag])
  end)

  it("locates a package as its interpreter would, but not in the current directory", function()
    local judge = python.find(sandbox.judge "python")
    box:write("packaging/__init__.py", "")
    assert.equal(judge.site_packages .. "/packaging", python.locate("packaging", { python = judge }))
    assert.is_nil(python.locate("absent", { python = judge, optional = true }))
    sandbox.raises("has no module absent", python.locate, "absent", { python = judge })
  end)

  it("passes over a directory on PATH that it may not list", function()
    box:write("r.lua", 'python.find "3.99"')
    box:ok "mkdir -m 0 closed"
    local result = box:pkgrun_as_user { "r.lua", env = { PATH = box:path "closed:" .. os.getenv "PATH" } }
    sandbox.contains(result.stderr, "it is not on PATH")
  end)

  it("says why a Python cannot be used", function()
    sandbox.raises('cannot use the Python "3.99": it is not on PATH', python.find, "3.99")
    sandbox.raises("there is no such program", python.find, "./nowhere")
    sandbox.raises("does not answer as Python", python.find, "true")
    sandbox.raises('a Python, such as "3.10", must be a string, not 3.1', python.find, 3.10)
  end)
end)
