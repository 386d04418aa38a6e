local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local wheel = require "pkgrun.wheel"

describe("a wheel's metadata", function()
  local box = sandbox.each { enter = true }

  local function new(fields)
    return wheel.new(tables.merge({ name = "demo", version = "1.0" }, fields))
  end

  local function from_project(lines, fields)
    box:write("p/pyproject.toml", '[project]\nname = "demo"\n' .. lines)
    return wheel.new(tables.merge({ pyproject = "p/pyproject.toml" }, fields))
  end

  local function compare_with_setuptools()
    local w = wheel.new { pyproject = "pyproject.toml" }
    local info = box:ok({ sandbox.judge "python", "-c",
      "import setuptools.build_meta as b; print(b.prepare_metadata_for_build_wheel('.'))" }):match "(%S+)\n$"
    local theirs, ours = json.decode(judge.run(box, "metadata", info .. "/METADATA")), judge.read(box, w:write "dist")
    theirs.dynamic = nil
    assert.same(theirs, ours.metadata)
    assert.equal(info, w:dist_info())
    return w, info
  end

  it("is what setuptools makes of the same pyproject.toml", function()
    box:write(judge.PROJECT)
    local w, info = compare_with_setuptools()
    assert.equal(box:read(info .. "/entry_points.txt"), w:read ".dist-info/entry_points.txt")
    assert.equal("zlib\n", w:read ".dist-info/licenses/third_party/zlib/COPYING")
  end)

  it("is so too with the older form of licence", function()
    box:write {
      COPYING = "First line\n\nName: not a header",
      ["pyproject.toml"] = '[project]\nname = "a"\nversion = "1"\nlicense = { file = "COPYING" }\n'
        .. 'readme = { text = "Text", content-type = "text/plain" }\n',
    }
    assert.same({ "COPYING" }, compare_with_setuptools().metadata.license_files)
  end)

  it("is the same from files saved on Windows", function()
    box:write(judge.PROJECT)
    local clean = box:read(wheel.new({ pyproject = "pyproject.toml" }):write "dist")
    for _, name in ipairs { "pyproject.toml", "README.md" } do
      box:write(name, "\239\187\191" .. judge.PROJECT[name]:sub(1, -2):gsub("\n", "\r\n"))
    end
    assert.equal(clean, box:read(wheel.new({ pyproject = "pyproject.toml" }):write "dist"))
    box:write("README.md", "D\233mo")
    sandbox.raises("README.md is not UTF-8", wheel.new, { pyproject = "pyproject.toml" })
  end)

  it("survives a round trip, for random text", function()
    local pieces = { "a", "Zoë", "中", " ", ": ", ";", '"', "\\", "<", ">", "#", "=", "%s", "(", "." }
    local function words(extra)
      local chosen = {}
      for index = 1, math.random(0, 6) do
        chosen[index] = extra and math.random(3) == 1 and extra or pieces[math.random(#pieces)]
      end
      return "x" .. table.concat(chosen) .. "y"
    end
    math.randomseed(11)
    for _ = 1, 100 do
      local fields = {
        description = words ",",
        readme = { text = "\n" .. words "\n" .. "\n", content_type = "text/plain" },
        license = { text = words "\n" },
        authors = { { name = words() }, { name = words ",", email = "a@b.c" }, { name = words(), email = "d@e.f" } },
        keywords = { words(), words() },
        classifiers = { words "," },
        urls = { [words()] = words "," },
        dependencies = { "a>1", 'b; os_name == "x"' },
        optional_dependencies = { one = { 'c; os_name == "x" or os_name == "y"', "d @ https://x/y;z" }, two = {} },
        scripts = { run = "a.b:c" },
        entry_points = { ["a.b"] = { [words():gsub("=", "")] = "a" } },
        import_names = { "a.b; private" },
      }
      local reopened = wheel.open(new(fields):write "dist").metadata
      for key, value in pairs(fields) do
        assert.same(value, reopened[key], key)
      end
    end
  end)

  it("refuses an invalid value by name", function()
    for message, fields in pairs {
      ['wheel.new: name: "my demo" is invalid'] = { name = "my demo" },
      ['version: "1.0-" is invalid'] = { version = "1.0-" },
      ['local_version: "a b" is invalid'] = { local_version = "a b" },
      ['requires_python: "3.9" is invalid'] = { requires_python = "3.9" },
      ['dependencies: "numpy=1" is invalid'] = { dependencies = { "numpy=1" } },
      ['did you mean "Apache-2.0"?'] = { license = "Apache-2" },
      ["the same normal form"] = { optional_dependencies = { a_b = {}, ["a-b"] = {} } },
      ["it must name a function too"] = { scripts = { run = "demo" } },
      ["a file name without spaces"] = { scripts = { ["../run"] = "demo:main" } },
      ["scripts have fields of their own"] = { entry_points = { console_scripts = {} } },
      ["has no comma"] = { urls = { ["a, b"] = "https://example.org" } },
      ["must be a list of people"] = { authors = { name = "A" } },
      ["or a content type"] = { readme = "README.adoc" },
      ["readme: NONE.md does not exist"] = { readme = "NONE.md" },
      ["must lie in the project's directory"] = { license_files = "../LICENSE" },
      ["no file matches NONE"] = { license_files = "NONE" },
      ["among both the import names"] = { import_names = "a; private", import_namespaces = "a" },
      ['platform: "linux-x86_64" is invalid'] = { platform = "linux-x86_64" },
      ['build_tag: "a1" is invalid'] = { build_tag = "a1" },
      ['did you mean "description"?'] = { descripton = "x" },
    } do
      sandbox.raises(message, new, fields)
    end
  end)

  it("never lets a value start another header", function()
    for _, line_break in ipairs { "\n", "\r", "\v", "\u{85}", "\u{2028}" } do
      local value = "a" .. line_break .. "Requires-Dist: other"
      for _, fields in ipairs {
        { description = value }, { keywords = value }, { classifiers = value }, { urls = { a = value } },
        { urls = { [value] = "a" } }, { authors = { { name = value } } }, { scripts = { a = value } },
      } do
        sandbox.raises("this field has one line", new, fields)
      end
    end
    local written = judge.read(box, new({ license = { text = "a\rRequires-Dist: b\n\nc" } }):write "dist")
    assert.same({}, written.metadata.requires_dist)
    assert.is_nil(written.metadata.description)
  end)

  it("takes dynamic fields from the recipe", function()
    local lines = 'dynamic = ["version", "dependencies", "urls"]\ndependencies = ["a"]\nurls = { a = "b" }\n'
    local fields = from_project(lines, { version = "2.0\n", dependencies = "b", urls = { c = "d" } }).metadata
    assert.same({ "2.0", { "a", "b" }, { a = "b", c = "d" } }, { fields.version, fields.dependencies, fields.urls })
    sandbox.raises("p/pyproject.toml: project.version is dynamic: give it", from_project, lines)
    sandbox.raises("can only be added to", from_project, lines, { version = "1", urls = { a = "c" } })
    sandbox.raises("project.version is missing", from_project, "")
    sandbox.raises('"name" cannot be dynamic', from_project, 'dynamic = ["name"]')
    sandbox.raises("is listed as dynamic too", from_project, 'version = "1"\ndynamic = ["version"]')
    sandbox.raises('did you mean "requires-python"?', from_project, 'requires_python = ">3"')
  end)

  it("does not look at a field that the recipe replaces", function()
    local w = from_project('version = "${V}"\nreadme = "gone.md"', { version = "2", readme = "" })
    assert.same({ "2" }, { w.metadata.version, w.metadata.readme })
  end)

  it("finds files beside the pyproject.toml, and needs format 2.5 only for import names", function()
    box:write { ["p/README.RST"] = "Text\n", ["p/LICENSE.txt"] = "MIT", LICENSE = "not this one" }
    local w = from_project 'version = "1"\nreadme = "README.RST"\nimport-names = []'
    local written = judge.read(box, w:write "dist").metadata
    assert.same({ "2.5", "text/x-rst", { "LICENSE.txt" }, {} },
      { written.metadata_version, written.description_content_type, written.license_files, written.import_names })
    assert.same({}, from_project('version = "1"\nlicense-files = []'):files())
  end)

  it("is followed by the file name and the directories", function()
    local w = new { keywords = "a", scripts = { run = "a:b" }, description = "gone" }
    w:put(".data/data/x", "")
    w:set { name = "New.Name", version = "V2.0-RC1", local_version = "CU_130", build_tag = "1", description = "" }
    w:set { keywords = { w.metadata.keywords, "b" }, gui_scripts = { show = "a:c" } }
    local file = w:write "dist"
    assert.equal("dist/new_name-2.0rc1+cu.130-1-py3-none-any.whl", file)
    local stem = "new_name-2.0rc1+cu.130"
    assert.same({ stem .. ".data/data/x", stem .. ".dist-info/entry_points.txt" }, w:files())
    assert.same({ metadata_version = "2.4", name = "New.Name", version = "2.0rc1+cu.130", keywords = { "a", "b" },
      requires_dist = {} }, judge.read(box, file).metadata)
    assert.same({ run = "a:b" }, w.metadata.scripts)
  end)

  it("does not lose a change made in place without a word", function()
    local w = new()
    table.insert(w.metadata.keywords, "a")
    sandbox.raises("w.metadata.keywords was changed in place", w.write, w, "dist")
    w:set { keywords = w.metadata.keywords }
    assert.same({ "a" }, wheel.open(w:write "dist").metadata.keywords)
  end)
end)
