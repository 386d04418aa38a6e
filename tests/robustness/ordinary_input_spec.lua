-- Files as people save them, paths as they name them, and text that must stay text.
local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"

local WHEEL = "demo-1.0-py3-none-any.whl"

local PROJECT = {
  ["r.lua"] = [==[
-- Zoë's recipe
local greeting = [[
héllo
]]
local generated = step "generated" { run = function()
  fs.write("build/greeting.txt", greeting .. fs.text "version.txt")
end }
return rule.wheel "wheel" {
  needs = generated,
  pyproject = "pyproject.toml",
  files = { fs.lines "files.txt", { "build/*.txt", into = "demo" } },
}
]==],
  ["pyproject.toml"] = '[project]\nname = "demo"\nversion = "1.0"\nreadme = "README.md"\ndescription = """\nCafé"""\n',
  ["README.md"] = "# Démo\n\nText.\n",
  ["files.txt"] = "demo/__init__.py\ndemo/données.py\n",
  ["version.txt"] = "1.0\n",
}

local SAVED = {
  ["CRLF"] = function(text) return (text:gsub("\n", "\r\n")) end,
  ["a byte-order mark"] = function(text) return "\u{FEFF}" .. text end,
  ["no final newline"] = function(text) return text:sub(1, -2) end,
}

local ODD_NAMES = { "two words", [[it's "quoted"]], "[a-z]*{b,c}?", "-dash", "!bang", "中文 目录", "100%s $(id) \\" }

describe("ordinary input", function()
  local box = sandbox.each()

  local function write_project(directory, save)
    for name, text in pairs(PROJECT) do
      box:write(directory .. "/" .. name, save and save(text) or text)
    end
    box:write { [directory .. "/demo/__init__.py"] = "", [directory .. "/demo/données.py"] = "" }
  end

  local function ok(arguments)
    local result = box:pkgrun(arguments)
    assert(result.status == 0, result.output)
    return result
  end

  local function build(directory, save, env)
    write_project(directory, save)
    ok { "--", directory .. "/r.lua", env = env }
    return box:read(directory .. "/dist/" .. WHEEL)
  end

  it("gives the same wheel however the recipe, pyproject.toml, the readme and the lists are saved", function()
    local clean = build "clean"
    assert.equal("Café", judge.read(box, "clean/dist/" .. WHEEL).metadata.summary)
    for how, save in pairs(SAVED) do
      assert(clean == build(how, save), how)
    end
  end)

  it("packs the same wheel however METADATA and WHEEL are saved", function()
    local function pack(save)
      box:write {
        ["tree/demo-1.0.dist-info/METADATA"] = save(judge.METADATA .. "Author: Zoë\n"),
        ["tree/demo-1.0.dist-info/WHEEL"] = save(judge.WHEEL),
      }
      ok { "pack", "tree" }
      local read = judge.read(box, WHEEL)
      return { read.metadata, read.wheel }
    end
    local clean = pack(tostring)
    for how, save in pairs(SAVED) do
      assert.same(clean, pack(save), how)
    end
  end)

  it("says so when a file is not UTF-8", function()
    for _, name in ipairs { "pyproject.toml", "README.md", "files.txt", "r.lua" } do
      write_project "."
      local text = PROJECT[name]
      box:write(name, name == "r.lua" and "\255\254" .. text:gsub(".", "%0\0") or text:gsub("é", "\233"))
      local result = box:pkgrun { "r.lua" }
      assert.are_not.equal(0, result.status)
      sandbox.contains(result.stderr, name)
      sandbox.contains(result.stderr, "UTF-8")
    end
  end)

  it("gives the same wheel in any locale and time zone", function()
    local clean = build("clean", nil, { LC_ALL = "C.UTF-8", TZ = "UTC" })
    for _, locale in ipairs { "C", "tr_TR.ISO-8859-9", "zh_CN.GB18030" } do
      assert(clean == build(locale, nil, { LC_ALL = locale, TZ = "XXX-13:45" }), locale)
    end
  end)

  it("builds, stays fresh and cleans in a directory of any name", function()
    local clean = build "clean"
    for _, name in ipairs(ODD_NAMES) do
      assert(clean == build(name, nil, { TMPDIR = box:path(name) }), name)
      for _, step in ipairs(json.decode(ok({ "--json", "--", name .. "/r.lua" }).stdout).steps) do
        assert.equal("fresh", step.status)
      end
      ok { "--clean", "--", name .. "/r.lua" }
      assert.is_false(box:exists(name .. "/dist"))
    end
  end)

  it("takes a path of any name in every command", function()
    box:cc("tree/demo/libuse.so", "int answer(void); int use(void) { return answer(); }", "-g",
      box:cc("sys/libanswer.so", "int answer(void) { return 42; }", "-Wl,-soname,libanswer.so"))
    local tag = "py3-none-linux_" .. sandbox.arch
    box:write {
      ["tree/demo-1.0.dist-info/METADATA"] = judge.METADATA,
      ["tree/demo-1.0.dist-info/WHEEL"] = ("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: %s\n"):format(tag),
    }
    local packed = ok({ "pack", "tree" }).stdout:match "[^/\n]+%.whl"
    local function through(name)
      local tree, wheel = name .. "/demo-1.0", name .. "/" .. packed
      ok { "unpack", "--dest=" .. name, packed }
      ok { "elf", "--set-soname", "libused.so", "--", tree .. "/demo/libuse.so" }
      ok { "strip", "--debug-into=" .. name, "--", tree .. "/demo/libuse.so" }
      ok { "pack", "--dest-dir=" .. name, "--", tree }
      ok { "tags", "--build", "1", "--", wheel }
      local env = { LD_LIBRARY_PATH = box:path "sys", TMPDIR = box:path(name) }
      local repaired = ok({ "repair", "--no-sbom", "--wheel-dir=" .. name, "--", wheel, env = env }).stdout
      assert.is_true(box:exists(("%s/%s/demo/libuse.so.debug"):format(name, tree)))
      return box:read(repaired:match "[^\n]+")
    end
    local clean = through "clean"
    for _, name in ipairs(ODD_NAMES) do
      assert(clean == through(name), name)
    end
  end)

  describe("in a read-only checkout", function()
    before_each(function()
      box:write("checkout/demo.py", "")
      box:write("checkout/r.lua", 'return rule.wheel "wheel" { name = "demo", version = "1.0", files = "*.py", '
        .. 'into = option("INTO", "dist") }')
      box:ok "mkdir free && chmod -R a-w checkout"
    end)

    it("works with --state-dir", function()
      local result = box:pkgrun_as_user { "checkout/r.lua", "--state-dir", "free", "-DINTO=" .. box:path "free" }
      assert(result.status == 0, result.output)
      assert.equal("demo.py", judge.read(box, "free/" .. WHEEL).names[1])
    end)

    it("says what it cannot write", function()
      sandbox.contains(box:pkgrun_as_user({ "checkout/r.lua" }).stderr, "Permission denied; --state-dir")
      local result = box:pkgrun_as_user { "checkout/r.lua", "--state-dir", "free" }
      sandbox.contains(result.stderr, "dist: Permission denied")
    end)

    it("removes the read-only copies that a step made of it", function()
      box:write("r.lua", [[return step "s" { run = function(ctx)
        exec { "cp", "-r", "checkout", ctx.tmp }
        exec { "cp", "-r", "checkout", "copy" }
        fs.remove "copy"
      end }]])
      local result = box:pkgrun_as_user { "r.lua" }
      assert(result.status == 0, result.output)
      assert.equal("./checkout/demo.py\n", box:ok "find . -name demo.py")
    end)
  end)
end)

describe("users' text", function()
  local box = sandbox.each()

  local TEXT = [[a "b" 'c' \n $(touch hit) `touch hit`; <b>&amp; %s, ::error::é]]

  local function run(recipe, ...)
    box:write("r.lua", ("local TEXT = %q\n%s"):format(TEXT, recipe))
    return box:pkgrun { "r.lua", ... }
  end

  it("stays one word in a command", function()
    local result = run [[return step "s" { run = function()
      exec { "printf", "%s\n", TEXT }
      sh("printf '%s\n' " .. sh.quote(TEXT))
      exec { "printenv", "X", env = { X = TEXT } }
    end }]]
    assert.equal((TEXT .. "\n"):rep(3), result.stdout)
    assert.is_false(box:exists "hit")
  end)

  it("stays in its header of METADATA, and in its row of RECORD", function()
    local result = run [[return step "s" { run = function()
      local w = wheel.new { name = "demo", version = "1.0", description = TEXT, keywords = { "k" },
        license = { text = TEXT .. "\n\nRequires-Dist: evil" } }
      w:put('demo/a,"b" é.txt', "")
      w:write "."
    end }]]
    assert(result.status == 0, result.output)
    local read = judge.read(box, WHEEL)
    assert.same({ TEXT, {} }, { read.metadata.summary, read.metadata.requires_dist })
    assert.equal('demo/a,"b" é.txt', read.names[1])
  end)

  it("cannot start a header of its own", function()
    for _, field in ipairs { "description = X", "keywords = { X }", "classifiers = { X }", "urls = { a = X }",
      "urls = { [X] = 'http://a' }", "authors = { { name = X } }", "dependencies = { X }", "scripts = { a = X }" } do
      for _, break_ in ipairs { "\n", "\r" } do
        local result = run(([[local X = %q
          return step "s" { run = function() wheel.new { name = "demo", version = "1.0", %s }:write "." end }]]):format(
          "a" .. break_ .. "Requires-Dist: evil", field))
        sandbox.contains(result.stderr, "this field has one line")
      end
    end
  end)

  it("stays a string in JSON, and a label in Graphviz", function()
    local recipe = "return step(TEXT) { help = TEXT, run = function() return TEXT end }"
    box:write("out.json", run(recipe, "--json").stdout)
    local script = "import json; s = json.load(open('out.json', 'rb'))['steps'][0]; print(s['name'], s['result'])"
    assert.equal(TEXT .. " " .. TEXT .. "\n", box:ok { sandbox.judge "python", "-ISXutf8", "-c", script })
    if not sandbox.has "dot" then
      return pending "needs Graphviz"
    end
    box:write("out.dot", run(recipe, "--graph").stdout)
    local drawn = json.decode(box:ok { "dot", "-Tjson", "out.dot" }).objects
    assert.equal(1, #drawn)
    assert.equal(TEXT, drawn[1]._ldraw_[#drawn[1]._ldraw_].text)
  end)

  it("cannot start a workflow command from a failure or a warning", function()
    box:write("r.lua", [[local name = "a\n ::warning::forged"
      return step "s" { run = function() log.warn(name) fs.read(name) end }]])
    local result = box:pkgrun { "r.lua", env = { GITHUB_ACTIONS = "true" } }
    assert.matches("\n::error [^\n]*a%%0A [^\n]*forged", result.stderr)
    assert.is_nil(result.output:find "\n%s*::warning")
  end)
end)
