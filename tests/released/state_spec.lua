-- A release builds a project, and today's pkgrun takes over its state directory.
local checkout = require "support.checkout"
local recipes = require "support.recipes"
local releases = require "support.releases"
local sandbox = require "support.sandbox"

local STAGED = [[
local version, cuda = option("VERSION", "1"), option("CUDA", false)
local flavour = cuda and "cuda" or "cpu"
local stage = step "stage" { run = function(ctx)
  fs.copy { "pkg", into = "stage" }
  fs.write("stage/pkg/" .. flavour .. ".py", flavour)
  fs.write(ctx.out .. "/flavour.txt", flavour)
end }
local notes = step "notes" {
  inputs = {}, outputs = { "notes/*" }, run = { "sh", "-c", "echo $0 > notes/$0.txt", version },
}
return { notes, rule.wheel "wheel" {
  needs = { stage }, name = "demo", version = version, local_version = flavour,
  files = { "stage/pkg", { "*", from = stage.out, into = "pkg" } },
} }
]]
local SOURCES = { ["r.lua"] = STAGED, ["pkg/a.py"] = "a", ["pkg/old.py"] = "old", ["notes/mine.txt"] = "mine" }
local CPU_WHEEL = "dist/demo-1+cpu-py3-none-any.whl"

releases.describe("the state that release %s wrote #slow", function(release)
  local box = sandbox.each()

  local function run(program, ...)
    local result = box:pkgrun({ "r.lua", ... }, program)
    assert.equal(0, result.status, result.output)
    return result.output
  end

  local function released(...)
    return run(release.pkgrun, ...)
  end

  local function today(...)
    return run(sandbox.pkgrun, ...)
  end

  local function build_variants()
    box:write(SOURCES)
    released()
    released "-DVERSION=2"
    released "-DCUDA"
  end

  local function project_files()
    return box:ok [[find . -name .pkgrun -prune -o -name .git -prune -o -type f -printf '%P\n' | LC_ALL=C sort | xargs]]
  end

  local function members(wheel)
    return box:ok { "sh", "-c", [[unzip -Z1 "$0" 'pkg/*' | xargs]], wheel }
  end

  it("lets --clean remove the files of every variant", function()
    build_variants()
    assert.equal(3, #box:files "dist")
    today "--clean"
    assert.equal("notes/mine.txt pkg/a.py pkg/old.py r.lua\n", project_files())
  end)

  it("still does after today's pkgrun has built another variant", function()
    build_variants()
    today "-DVERSION=3"
    today "--clean"
    assert.equal("notes/mine.txt pkg/a.py pkg/old.py r.lua\n", project_files())
  end)

  it("lets --clean remove a wheel that is hashed in slices, unless the user has changed it", function()
    box:write(SOURCES)
    box:ok "head -c 3000000 /dev/urandom >pkg/weights"
    released()
    released "-DVERSION=2"
    box:ok { "sh", "-c", [[touch dist/* && echo >>"$0"]], CPU_WHEEL }
    today "--clean"
    assert.same({ CPU_WHEEL:match "[^/]+$" }, box:files "dist")
  end)

  it("lets --clean remove the files of one step", function()
    build_variants()
    today("--clean", "wheel")
    assert.same({}, box:files "dist")
    assert.same({ "1.txt", "2.txt", "mine.txt" }, box:files "notes")
    today "--clean"
    assert.same({ "mine.txt" }, box:files "notes")
  end)

  it("is left as it is by -n", function()
    build_variants()
    local snapshot = [[find . -printf '%p %i %s %T@ %C@\n' | sort]]
    local before = box:ok(snapshot)
    sandbox.contains(today "-n", "pkgrun changed")
    sandbox.contains(today("--clean", "-n"), CPU_WHEEL)
    today "--list"
    assert.equal(before, box:ok(snapshot))
  end)

  it("is rebuilt once, and is then fresh", function()
    build_variants()
    today()
    assert.equal("cpu", box:ok { "unzip", "-p", CPU_WHEEL, "pkg/flavour.txt" })
    assert.equal("", recipes.reruns(box))
    assert.equal(3, #box:files "dist")
  end)

  it("lets a rerun remove the staged copy of a deleted source", function()
    box:write(SOURCES)
    released()
    box:ok "rm pkg/old.py"
    today()
    assert.equal("pkg/a.py pkg/cpu.py pkg/flavour.txt\n", members(CPU_WHEEL))
  end)

  it("lets a rerun remove what other variants staged", function()
    build_variants()
    box:ok "rm pkg/old.py"
    today()
    assert.equal("pkg/a.py pkg/cpu.py pkg/flavour.txt\n", members(CPU_WHEEL))
  end)

  it("lets a rerun remove what a failed step staged", function()
    box:write(SOURCES)
    box:write("r.lua", (STAGED:gsub("\nend }", '\n  error "not yet"%0')))
    assert.equal(1, box:pkgrun({ "r.lua" }, release.pkgrun).status)
    assert.is_true(box:exists "stage/pkg/old.py")
    box:write("r.lua", STAGED)
    box:ok "rm pkg/old.py"
    today()
    assert.equal("pkg/a.py pkg/cpu.py pkg/flavour.txt\n", members(CPU_WHEEL))
  end)

  -- Each is kept by --clean, by a rerun that no longer writes it, and by --clean after that.
  local USERS_FILES = {
    {
      "an output that the user has edited", file = "config.mk",
      step = [[fs.write("config.mk", "made")]],
      afterwards = "echo mine >> config.mk",
    },
    { "a source that was edited in place", file = "version.py", step = [[fs.replace("version.py", "0", "1")]] },
    { "a source that was moved", file = "stage/version.py", step = [[fs.move { "version.py", into = "stage" }]] },
    {
      "a source that was overwritten after an earlier step read it", file = "version.py",
      earlier = [[return fs.read "version.py"]],
      step = [[fs.write("version.py", (earlier.result:gsub("0", "1")))]],
    },
    {
      "a source that git tracks, and that was overwritten", file = "version.py",
      prepare = checkout.commit,
      step = [[fs.write("version.py", exec.output { "sed", "s/0/1/", "version.py" })]],
    },
    {
      "debug data that was split in place", file = "debug/lib/liba.so.debug",
      prepare = function()
        box:cc("lib/liba.so", "int a(void) { return 1; }", "-g")
      end,
      step = [[elf.strip("lib", { debug_into = "debug" })]],
    },
  }

  local function write_recipe(earlier, step)
    box:write("r.lua", ([[
local earlier = step "earlier" { run = function() %s end }
return step "step" { needs = { earlier }, run = function() fs.write("made.txt", "") %s end }
]]):format(earlier or "", step or ""))
  end

  local function build_with(case)
    box:write("version.py", "version = 0\n")
    write_recipe(case.earlier, case.step)
    if case.prepare then
      case.prepare(box)
    end
    released()
    box:ok(case.afterwards or "true")
    return box:read(case.file)
  end

  for _, case in ipairs(USERS_FILES) do
    it("makes --clean keep " .. case[1], function()
      local content = build_with(case)
      today "--clean"
      assert.is_false(box:exists "made.txt")
      assert.is_true(content == box:read(case.file))
    end)

    it("makes a rerun keep " .. case[1], function()
      local content = build_with(case)
      write_recipe()
      today()
      today "--clean"
      assert.is_false(box:exists "made.txt")
      assert.is_true(content == box:read(case.file))
    end)
  end
end)
