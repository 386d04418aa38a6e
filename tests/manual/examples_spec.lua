-- Runs the examples of the manual and of --help, each in a new copy of one stand-in project.
local checkout = require "support.checkout"
local commands = require "pkgrun.cli.commands"
local fatbins = require "support.fatbins"
local manual = require "support.manual"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local toml = require "pkgrun.toml"

local LINUX_WHEEL = "dist/demo-1.0-cp312-cp312-linux_x86_64.whl"

local FILES = {
  ["pyproject.toml"] = '[project]\nname = "demo"\nversion = "1.0"\n',
  ["CMakeLists.txt"] = "cmake_minimum_required(VERSION 3.15)\nproject(demo NONE)\n"
    .. "install(FILES lib/libengine.so DESTINATION .)\n",
  ["src/demo/__init__.py"] = "",
  ["python/engine/__init__.py"] = "",
  ["licenses/A"] = "",
  [".venv/lib/python3.12/site-packages/torch-2.16.0.dist-info/METADATA"] = "Name: torch\nVersion: 2.16.0\n",
  ["src/hello.c"] = "#include <stdio.h>\n",
  ["build/include/demo.h"] = "",
  ["wheel.lua"] = [[
option("PYTHON")
option("CU13_BUILD", false)
return step "wheel" { run = function()
  local function write(version, files, directory)
    local w = wheel.new { name = "demo", version = version }
    w:add(files)
    w:write(directory)
  end
  write("1.0", { "build/engine.*.so", into = "demo" }, "dist")
  write("1.0", "src/demo", "wheelhouse")
  write("1.1", "src/demo", "wheelhouse")
end }
]],
}

local LIBRARIES = {
  "build/engine.so", "build/libengine.so", "build/lib/libcore.so", "build/kernels/k.so", "stage/lib/a.so",
  "lib/libengine.so",
}

-- What a fragment of a step's function may take for granted.
local FRAGMENT = [[
return step "example" { run = function(ctx)
  local w, verbose, targets = wheel.open %q, true, {}
  %s
end }
]]

local function make_project(box)
  box:write(FILES)
  checkout.commit(box)
  box:cc("build/engine.cpython-312-x86_64-linux-gnu.so", "int PyInit_engine(void) { return 0; }", "-g",
    fatbins.assembly(box, { { "sm_80", "sm_90", "sm_100" } }))
  box:cc("bin/tool", "int main(void) { return 0; }")
  for index, library in ipairs(LIBRARIES) do
    box:cc(library, ("int number = %d;"):format(index), "-g")
  end
  box:ok "cmake -S . -B build"
  box:ok { sandbox.pkgrun, "wheel.lua" }
  box:ok { sandbox.pkgrun, "unpack", LINUX_WHEEL }
  box:ok "rm -r .pkgrun"
end

describe("the example #slow", function()
  local box, project = sandbox.each(), nil

  setup(function()
    project = sandbox.new()
    make_project(project)
  end)

  teardown(function()
    project:close()
  end)

  before_each(function()
    box:ok { "cp", "-a", project.dir .. "/.", "." }
  end)

  local function shell(line)
    local env = pythons.offline(box)
    env.PATH = sandbox.pkgrun:match "(.*)/" .. ":" .. env.PATH
    box:ok(line:find "dist/[^ ]*%-any%.whl" and "cp wheelhouse/* dist" or "true")
    local result = box:run { "bash", "-ec", "exec 2>&1; " .. line, env = env }
    assert.equal(line:find "^pkgrun diff" and 1 or 0, result.status, line .. "\n" .. result.output)
    return result.output
  end

  local RUNNERS = {}

  function RUNNERS.lua(block)
    local declares = block.text:find 'step "' or block.text:find "rule%."
    box:write("example.lua", declares and block.text or FRAGMENT:format(LINUX_WHEEL, block.text))
    shell "pkgrun example.lua"
  end

  function RUNNERS.sh(block)
    for line in ("\n" .. block.text):gmatch "\n(pkgrun [^\n]*)" do
      shell(line)
    end
  end

  -- A session runs the recipe before it. Its times and sizes vary.
  function RUNNERS.console(block, before)
    for _, shown in ipairs(manual.session(block.text)) do
      box:write(shown.command:match "%S+%.lua", before.text)
      local output = shell(shown.command)
      assert(manual.printed(output, (shown.output:gsub("%d+%.%d+", "..."))), output)
    end
  end

  function RUNNERS.toml(block)
    local repair = block.text:match 'repair%-wheel%-command = "(.-)"'
    assert.is_table(toml.decode(block.text))
    if repair then
      local words = { dest_dir = "repaired", wheel = LINUX_WHEEL }
      shell("AUDITWHEEL_PLAT=manylinux_2_28_x86_64 " .. repair:gsub("{(.-)}", words))
      assert.matches("manylinux_2_28_x86_64", table.concat(box:files "repaired"))
    end
  end

  for name, page in tables.sorted(manual.pages()) do
    local blocks = name ~= "tutorial.md" and manual.blocks(page) or {}
    for index, block in ipairs(blocks) do
      if RUNNERS[block.language] and (block.language ~= "sh" or ("\n" .. block.text):find "\npkgrun ") then
        it(("at %s:%d runs"):format(name, block.line), function()
          RUNNERS[block.language](block, blocks[index - 1])
        end)
      end
    end
  end

  it("in the README runs", function()
    RUNNERS.lua(tables.filter(manual.blocks(box:read(sandbox.root .. "/README.md")), function(block)
      return block.language == "lua"
    end)[1])
  end)

  for _, entry in ipairs(commands.all()) do
    it(("in the help of %s runs"):format(entry.name), function()
      shell(entry.command.example)
    end)
  end
end)
