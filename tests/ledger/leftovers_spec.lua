-- What other options, earlier runs and killed runs have left never reaches a wheel.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("leftovers", function()
  local box = sandbox.each()

  local PRELUDE = [[
    local cuda = option("CUDA", false)
    local function pack(needs)
      return rule.wheel "w" { needs = needs, name = "a", version = "1", local_version = cuda and "cu" or "cpu",
        files = { { "**", from = "stage" } } }
    end
    local function stage_sources()
      fs.copy { "src/*", into = "stage" }
      if cuda then fs.copy { "cuda/*", into = "stage/gpu" } end
    end
  ]]

  local function shipped(flavour)
    local listing = box:ok(("unzip -Z1 dist/a-1+%s-*.whl | grep -v dist-info | LC_ALL=C sort"):format(flavour))
    return (listing:gsub("\n$", ""):gsub("\n", " "))
  end

  local function start(body)
    box:write { ["src/a.py"] = "a", ["src/old.py"] = "old", ["cuda/k.py"] = "k", ["r.lua"] = PRELUDE .. body }
  end

  -- For each way to fill a staging directory. `on_disk` ones must also be out of the sight of commands.
  local WAYS = {
    ["a step's copies"] = 'return pack(step "s" { run = stage_sources })',
    ["copies that are declared too"] = 'return pack(step "s" { outputs = "stage", run = stage_sources })',
    ["copies that the step then edits by wildcard"] = [[
      return pack(step "s" { run = function() stage_sources() fs.chmod("stage/**", "-x") end })]],
    ["copies that the step asks about"] = [[
      return pack(step "s" { run = function()
        stage_sources()
        if fs.exists "stage/gpu/k.py" then fs.replace("stage/gpu/k.py", "k", "kk") end
      end })]],
    ["files that are written only if they differ"] = [[
      return pack(step "s" { run = function()
        for _, name in ipairs(fs.glob { "src/*", cuda and "cuda/*" }) do
          local target = "stage/" .. name:gsub("^src/", ""):gsub("^cuda/", "gpu/")
          if not fs.exists(target) or fs.read(target) ~= fs.read(name) then fs.write(target, fs.read(name)) end
        end
      end })]],
    ["a command's declared outputs"] = [[
      return pack(step "s" { inputs = { "src", "cuda" }, outputs = "stage", run = { "sh", "-c",
        "mkdir -p stage; cp src/* stage" .. (cuda and "; mkdir -p stage/gpu; cp cuda/* stage/gpu" or "") } })]],
    ["a step that only one variant has"] = [[
      local sources = step "s" { run = function() fs.copy { "src/*", into = "stage" } end }
      return pack { sources, cuda and step "gpu" { run = function() fs.copy { "cuda/*", into = "stage/gpu" } end } }]],
    ["a step that only one variant needs"] = [[
      local sources = step "s" { run = function() fs.copy { "src/*", into = "stage" } end }
      local gpu = step "gpu" { run = function() fs.copy { "cuda/*", into = "stage/gpu" } end }
      return pack(step "all" { needs = { sources, cuda and gpu } })]],
  }

  for way, body in pairs(WAYS) do
    it("of " .. way .. " are set aside, and come back for free", function()
      start(body)
      recipes.reruns(box, { "-DCUDA" })
      recipes.reruns(box)
      assert.equal("a.py gpu/k.py old.py", shipped "cu")
      assert.equal("a.py old.py", shipped "cpu")
      assert.equal("a.py\nold.py\n", box:ok "ls stage")
      for _, arguments in ipairs { { "-DCUDA" }, {}, { "-DCUDA" } } do
        local before = box:files()
        assert.equal("fresh", recipes.steps(box, { "-n", arguments }).w.status)
        assert.same(before, box:files())
        assert.equal("", recipes.reruns(box, arguments))
        assert.equal(arguments[1] ~= nil, box:exists "stage/gpu/k.py")
      end
      box:ok "rm src/old.py"
      recipes.reruns(box)
      assert.equal("a.py", shipped "cpu")
      assert.equal("", recipes.reruns(box))
    end)
  end

  it("of a step that also packs are out of its sight, and that of its commands", function()
    start [[
      return step "s" { inputs = {}, run = function()
        stage_sources()
        fs.write("listing", exec.output { "find", "stage", "-type", "f", "-name", "[ko]*" })
        local w = wheel.new { name = "a", version = "1", local_version = cuda and "cu" or "cpu" }
        w:add { "**", from = "stage" }
        return w:write "dist"
      end }]]
    recipes.reruns(box, { "-DCUDA" })
    box:ok "rm src/old.py"
    recipes.reruns(box)
    assert.same({ "a.py", "" }, { shipped "cpu", box:read "listing" })
    assert.equal("", recipes.reruns(box))
  end)

  it("that collect do not rerun the step that cannot see them", function()
    start [[return step "s" { run = function() fs.write("stage/" .. tostring(cuda), "") return fs.glob "stage" end }]]
    recipes.reruns(box)
    assert.same({ "stage/true" }, recipes.steps(box, { "-DCUDA" }).s.result)
    assert.equal("", recipes.reruns(box))
  end)

  for _, sequel in ipairs { "--clean", "the kill alone" } do
    it("that are in doubt after a kill stay, and stay out of the wheel, also after " .. sequel, function()
      start [[return pack { step "s" { run = stage_sources }, cuda and step "gpu" { outputs = "stage/k*",
        run = { "sh", "-c", "echo ready; sleep 30" } } }]]
      local run = recipes.start(box, "-DCUDA"):await "ready"
      run:signal("KILL", true)
      run:wait()
      box:write("stage/kernel.py", "")
      box:ok "touch -d '-0.5 seconds' .pkgrun/r/heartbeat"
      if sequel == "--clean" then
        recipes.run(box, { "--clean" })
      end
      recipes.reruns(box)
      assert.same({ "a.py old.py", true }, { shipped "cpu", box:exists "stage/kernel.py" })
    end)
  end

  it("of another wheel's needs, and archives, stay where they are but are passed over", function()
    start [[
      local sources = step "s" { run = function()
        fs.copy { "src/a.py", into = "stage" }
        if cuda then zip.pack("stage/kernels.zip", "cuda") end
      end }
      local gpu = step "gpu" { run = function() fs.copy { "cuda/*", into = "stage/gpu" } end }
      local other = step "other" { needs = { sources, gpu }, run = function() end }
      local packed = pack(sources)
      return cuda and other or packed]]
    recipes.reruns(box, { "-DCUDA" })
    sandbox.contains(recipes.run(box, { "-q" }).stderr, "stage/gpu/k.py, like 1 more, is packed into the wheel only if")
    assert.same({ "a.py", "gpu/k.py", "kernels.zip" }, box:files "stage")
    assert.equal("a.py", shipped "cpu")
    assert.equal("", recipes.reruns(box))
  end)

  it("are not the products, which collect although another step needs their makers", function()
    box:cc("lib/libx.so", "int f(void) { return 1; }", "-g")
    box:write("r.lua", [[
      local v = option("V", "1")
      local built = rule.wheel "w" { name = "a", version = v, files = "lib", strip = { debug_into = "dist/debug" } }
      local more = step "more" { needs = built, inputs = {}, outputs = "dist/*.tar", run = function()
        zip.pack("dist/sdk-" .. v .. ".jar", "lib")
        release.index { path.escape(built.result), into = "site/" .. v }
        exec { "tar", "cf", "dist/sdk-" .. v .. ".tar", "lib" }
      end }
      return step "last" { needs = more, run = function() fs.write("notes-" .. v, "") end }
    ]])
    recipes.reruns(box)
    local first = box:ok "find dist site notes-* -type f"
    recipes.reruns(box, { "-DV=2" })
    for name in first:gmatch "[^\n]+" do
      assert(box:exists(name), name)
    end
    assert.equal("", recipes.reruns(box))
  end)

  it("are put back when the step fails, and a file that it builds on stays", function()
    start [[
      return pack(step "s" { run = function()
        fs.write("log", (fs.exists "log" and fs.read "log" or "") .. "x")
        stage_sources()
        sh "test ! -e broken"
      end })]]
    recipes.reruns(box, { "-DCUDA" })
    box:write("broken", "")
    assert.equal(1, recipes.run(box).status)
    assert.same({ "a.py", "gpu/k.py", "old.py" }, box:files "stage")
    assert.equal("xx", box:read "log")
  end)

  for _, signal in ipairs { "TERM", "KILL" } do
    it("of a step that " .. signal .. " ended are known", function()
      start [[return pack(step "s" { run = function()
        stage_sources()
        if fs.exists "slow" then sh "echo ready; sleep 30" end
      end })]]
      box:write("slow", "")
      local run = recipes.start(box, "-DCUDA"):await "ready"
      run:signal(signal, true)
      run:wait()
      box:ok "rm slow src/old.py"
      recipes.reruns(box)
      assert.equal("a.py", shipped "cpu")
    end)
  end

  it("do not make an incremental command start over when only a source has changed, or been added", function()
    box:write { ["src/a"] = "1", ["r.lua"] = [[
      return step "s" { inputs = "src", outputs = "out/*",
        run = { "sh", "-c", 'mkdir -p out; for f in $(ls src); do test -e out/$f || cp src/$f out; done' } }
    ]] }
    recipes.reruns(box)
    box:write { ["src/a"] = "2", ["src/b"] = "" }
    recipes.reruns(box)
    assert.equal("1", box:read "out/a")
  end)

  it("do not include a build's files when only its count of jobs changes, and get a warning if not remade", function()
    box:write { Makefile = "stamp:\n\tmkdir -p pkg; touch pkg/generated stamp\n", ["r.lua"] = [[
      local s = step "s" { outputs = "pkg/*", run = { "sh", "-c",
        ("make -s -j%d %s; mkdir -p pkg; touch pkg/other"):format(option("JOBS", 1), option("FLAGS", "A=1")) } }
      return step "user" { needs = s, run = function() end }
    ]] }
    recipes.reruns(box)
    assert.equal("", recipes.run(box, { "-q", "-DJOBS=2" }).stderr)
    assert.is_true(box:exists "pkg/generated")
    sandbox.contains(recipes.run(box, { "-q", "-DFLAGS=A=2" }).stderr, 'step "s" did not make pkg/generated again')
  end)

  it("of a command leave with their directories, and when a toolchain variable changes", function()
    box:write("r.lua", [[
      local s = step "s" { inputs = {}, outputs = "stage",
        run = { "sh", "-c", "test -d stage || { mkdir stage; touch stage/sm_$CUDAARCHS; }" } }
      return step "user" { needs = s, run = function() end }
    ]])
    recipes.reruns(box, { env = { CUDAARCHS = "80" } })
    recipes.reruns(box, { env = { CUDAARCHS = "90" } })
    assert.same({ "sm_90" }, box:files "stage")
  end)

  it("of a step that has only ever failed, and staged archives, do not get in through a copy", function()
    start [[
      local sources = step "s" { run = function()
        fs.copy { "src/a.py", into = "first" }
        if cuda then fs.write("first/kernels.tar.gz", "") end
      end }
      local gpu = cuda and step "gpu" { needs = sources, run = function()
        fs.copy { "cuda/*", into = "first" }
        error "broken"
      end }
      local function copy() fs.copy { "first/*", into = "stage" } end
      return pack(step "copy" { needs = { sources, gpu }, run = copy })]]
    assert.equal(1, recipes.run(box, { "-DCUDA" }).status)
    recipes.reruns(box)
    assert.equal("a.py", shipped "cpu")
  end)

  it("that are the user's by now, or another target's, ship with a warning", function()
    start [[
      step "other" { needs = step "docs" { run = function() fs.write("stage/docs", "") end }, run = function() end }
      return pack(step "s" { run = stage_sources })]]
    recipes.reruns(box, { "-DCUDA" })
    recipes.reruns(box, { "other" })
    box:write("stage/gpu/k.py", "edited")
    local warnings = recipes.run(box, { "-q" }).stderr
    sandbox.contains(warnings, 'step "s" no longer writes stage/gpu/k.py')
    sandbox.contains(warnings, 'takes stage/docs, which step "docs" made in an earlier run')
    assert.equal("a.py docs gpu/k.py old.py", shipped "cpu")
  end)

  it("that come back are newer than what was built from the others", function()
    box:write { ["r.lua"] = [[
      local flavour = option("FLAVOUR", "a")
      local header = step "header" { run = function(ctx) fs.write(ctx.out .. "/h", flavour) end }
      return step "make" { needs = header, run = { "make", "-s", "H=" .. path.relative(header.out) .. "/h" } }
    ]], Makefile = "built: $(H)\n\tcp $< $@\n" }
    for _, flavour in ipairs { "a", "b", "a" } do
      box:ok "sleep 0.02"
      recipes.reruns(box, { "-DFLAVOUR=" .. flavour })
      assert.equal(flavour, box:read "built")
    end
  end)

  it("come back with their symlinks, from a state directory on another file system too", function()
    box:write("r.lua", [[
      local v = option("V", "1")
      local s = step "s" { run = function(ctx)
        for _, directory in ipairs { "stage/" .. v, ctx.out } do
          fs.write(directory .. "/lib.so." .. v, v)
          fs.symlink("lib.so." .. v, directory .. "/lib.so")
        end
      end }
      return step "user" { needs = s, run = function() return fs.read("stage/" .. v .. "/lib.so") end }
    ]])
    local elsewhere = box:ok "mktemp -d -p /dev/shm 2>/dev/null || mktemp -d":gsub("\n", "")
    finally(function()
      box:ok { "rm", "-r", elsewhere }
    end)
    recipes.reruns(box, { "--state-dir", elsewhere })
    recipes.reruns(box, { "--state-dir", elsewhere, "-DV=2" })
    assert.equal("", recipes.reruns(box, { "--state-dir", elsewhere }))
    assert.same({ "1/lib.so", "1/lib.so.1" }, box:files "stage")
    assert.equal("1", box:read "stage/1/lib.so")
  end)
end)

describe("the state", function()
  local box = sandbox.each()

  it("keeps the variants that were used last, and none that has long been idle", function()
    box:write("r.lua", [[
      local v = option("V", "0")
      local same = step "same" { run = function() end }
      return step("s" .. v) { needs = same, run = function(ctx) fs.write(ctx.out .. "/f", v) end }
    ]])
    for number = 1, 36 do
      recipes.reruns(box, { "-DV=" .. number })
      assert.equal("", number % 12 == 0 and recipes.reruns(box, { "-DV=2" }) or "")
    end
    assert.same({ true, false, true }, { box:exists ".pkgrun/r/out/s2", box:exists ".pkgrun/r/out/s3",
      box:exists ".pkgrun/r/out/s36" })
    assert.equal(32, #box:files ".pkgrun/r/records" - 1)
    box:ok "touch -d '1 year ago' .pkgrun/r/records/*"
    assert.equal("", recipes.reruns(box, { "-DV=36" }))
    assert.equal("s36\nsame\n", box:ok "LC_ALL=C ls .pkgrun/r/out")
  end)
end)
