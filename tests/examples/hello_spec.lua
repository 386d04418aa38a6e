local example = require "support.example"
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"

describe("examples/hello #slow", function()
  local box = sandbox.each()

  before_each(function()
    example.copy(box, "hello")
  end)

  local function build(arguments)
    local result = box:pkgrun { "wheel.lua", "--json", arguments or {}, env = arguments and arguments.env }
    assert.equal(0, result.status, result.output)
    return json.decode(result.stdout).steps
  end

  it("imports from a clean environment, and loads the grafted libyaml", function()
    local wheel = build()[2].result
    assert.matches("^dist/hello%-0%.1%.0%-cp3%d+%-cp3%d+%-manylinux", wheel)
    local output = box:ok { box:install(wheel) .. "/python", "-I", "-c",
      "import hello; print(hello.greet('world')); print(open('/proc/self/maps').read())" }
    assert.matches("^Hello, world, from libyaml %d", output)
    local mappings = 0
    for loaded in output:gmatch "(/%S*libyaml%S*)" do
      assert.matches("/site%-packages/hello%.libs/libyaml%-0%-%x+%.so", loaded)
      mappings = mappings + 1
    end
    assert.is_true(mappings > 0)
  end)

  it("skips what is fresh, and says why the rest reruns", function()
    build()
    local again = build()
    assert.same({ "fresh", "fresh" }, { again[1].status, again[2].status })
    box:write("hello/__init__.py", "")
    local edited = build()
    assert.same({ "fresh", "ran" }, { edited[1].status, edited[2].status })
    sandbox.contains(edited[2].reason, "hello/__init__.py")
  end)

  it("gives the same bytes under another umask, time zone and thread count", function()
    local wheel = build()[2].result
    local first = box:read(wheel)
    box:ok "rm -r build dist .pkgrun && touch -d 2001-02-03 hello/__init__.py && chmod 600 hello/__init__.py"
    box:ok { "sh", "-c", 'umask 077 && exec "$0" wheel.lua', sandbox.pkgrun,
      env = { TZ = "Asia/Kathmandu", PKGRUN_THREADS = "1" } }
    assert.is_true(first == box:read(wheel))
  end)

  it("starts none of the tools that it replaces", function()
    for _, tool in ipairs { "patchelf", "auditwheel", "strip", "objcopy", "ldd", "zip", "wheel", "getconf" } do
      box:write("../traps/" .. tool, "#!/bin/sh\ntouch " .. sandbox.quote(box:path "../started") .. "\nexit 1\n")
    end
    box:ok "chmod +x ../traps/*"
    build { env = { PATH = box:path "../traps" .. ":" .. os.getenv "PATH" } }
    assert.is_false(box:exists "../started")
  end)

  local MISTAKES = {
    { "a misspelt field", "sed -i s/strip/stirp/ wheel.lua", 2, 'wheel.lua:10: .*did you mean "strip"' },
    { "a missing file", "rm hello/__init__.py", 1, "wheel.lua:10: .*no file matches hello/%*%.py" },
    { "a failed command", "echo nonsense >> hello.c", 1, "wheel.lua:4: .*cc exited with status 1" },
  }
  for _, mistake in ipairs(MISTAKES) do
    it("reports " .. mistake[1] .. " with the recipe's line, and leaves no wheel", function()
      box:ok(mistake[2])
      local result = box:pkgrun { "wheel.lua" }
      assert.equal(mistake[3], result.status)
      assert.matches(mistake[4], result.stderr)
      assert.no.matches("traceback", result.stderr)
      assert.same({}, box:files "dist")
    end)
  end
end)
