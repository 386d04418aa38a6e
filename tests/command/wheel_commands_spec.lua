local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"

local INFO = "demo-1.0.dist-info/"

describe("the wheel commands", function()
  local box = sandbox.each()

  local function pkgrun(arguments)
    local result = box:pkgrun(arguments)
    assert.equal(0, result.status, result.output)
    return (result.stdout:gsub("\n$", ""))
  end

  local function refuses(status, message, arguments)
    local result = box:pkgrun(arguments)
    assert.equal(status, result.status, result.output)
    sandbox.contains(result.stderr, message)
  end

  local function tree(directory, wheel_file)
    box:write { [directory .. "/" .. INFO .. "METADATA"] = judge.METADATA }
    box:write { [directory .. "/" .. INFO .. "WHEEL"] = wheel_file or judge.WHEEL }
  end

  local function native_tree(directory)
    tree(directory, judge.WHEEL:gsub("true", "false"):gsub("any", "linux_" .. box:ok("uname -m"):match "%S+"))
  end

  it("pack then unpack is the identity", function()
    local directory = "my [tree]*"
    local names = { ".hidden", "a b", "-x", "中文", "it's", 'q"q', "a,b", "[a]", "*", "{a}", "!" }
    tree(directory)
    math.randomseed(3)
    for index = 1, 60 do
      local name = ("%s/%s/%s%d"):format(directory, names[math.random(#names)], names[math.random(#names)], index)
      box:write(name, string.pack("j", math.random(0)):rep(math.random(0, 3000)))
      box:ok { "chmod", index % 3 == 0 and "755" or "644", name }
    end
    local file = pkgrun { "pack", directory, "--dest-dir", "dist", env = { LC_ALL = "C" } }
    judge.run(box, "read", file)
    assert.equal("out/demo-1.0", pkgrun { "unpack", file, "--dest", "out" })
    assert.equal(box:read(file), box:read(pkgrun { "pack", "out/demo-1.0/", "-d", "again" }))
    box:ok { "diff", "-r", "-x", "RECORD", directory, "out/demo-1.0" }
    local executables = { "sh", "-c", "find . -type f -perm -100 | sort" }
    assert.equal(box:ok { executables, cwd = directory }, box:ok { executables, cwd = "out/demo-1.0" })
  end)

  it("pack names a wheel as the wheel tool does, and leaves the directory alone", function()
    tree("t", judge.WHEEL .. "Tag: py2-none-any\nBuild: 5\n")
    for _, flags in ipairs { {}, { "--build-number", "7b" }, { "--build-number=" }, { "--local-version", "cu130" } } do
      box:ok "rm -rf copy theirs && cp -r t copy && mkdir theirs"
      box:ok { sandbox.judge "wheel", "pack", "copy", "-d", "theirs", flags }
      local file = pkgrun { "pack", "t", flags }
      assert.equal(box:files("theirs")[1], file)
      judge.run(box, "read", file)
    end
    assert.same({ INFO .. "METADATA", INFO .. "WHEEL" }, box:files "t")
  end)

  it("pack respells a name that has a hyphen", function()
    box:write { ["t/a-b-1.dist-info/METADATA"] = "Name: a-b\nVersion: 1\n", ["t/a-b-1.dist-info/WHEEL"] = judge.WHEEL }
    assert.equal("a_b-1-py3-none-any.whl", pkgrun { "pack", "t" })
  end)

  it("pack refuses a directory that is no wheel, or that was half renamed", function()
    refuses(1, "none is not a directory", { "pack", "none" })
    refuses(1, ". must have one .dist-info directory", { "pack", "." })
    tree "t"
    box:write("t/" .. INFO .. "METADATA", (judge.METADATA:gsub("1%.0", "1.1")))
    refuses(1, "says demo 1.0, but METADATA says demo 1.1", { "pack", "t" })
    refuses(2, "give one directory", { "pack" })
    refuses(2, 'from 0 to 12, not "13"', { "pack", "t", "-z", "13" })
  end)

  it("unpack writes nothing when RECORD disagrees, but lets a renamed wheel be mended", function()
    refuses(1, "demo.py is in the wheel, but not in RECORD",
      { "unpack", judge.forge(box, { [INFO .. "RECORD"] = "" }), "-d", "out" })
    assert.is_false(box:exists "out")
    local directory = pkgrun { "unpack", judge.forge(box, {}, "demo-1.0-py2-none-any.whl") }
    assert.equal("dist/demo-1.0-py3-none-any.whl", pkgrun { "pack", directory, "-d", "dist" })
  end)

  it("tags names a wheel as the wheel tool does", function()
    box:ok "mkdir ours theirs"
    local file = "demo-1.0-py2.py3-none-any.whl"
    judge.forge(box, { [INFO .. "WHEEL"] = judge.WHEEL .. "Tag: py2-none-any\n" }, file)
    for _, flags in ipairs {
      {}, { "--python-tag", "+py38.cp39" }, { "--python-tag=-py2", "--build", "1" }, { "--platform-tag", "linux_i686" },
    } do
      box:ok { "sh", "-c", 'rm -f ours/* theirs/*; cp "$0" ours; cp "$0" theirs', file }
      local name = pkgrun { "tags", "--remove", flags, "ours/" .. file }
      assert.equal(box:ok { sandbox.judge "wheel", "tags", "--remove", flags, "theirs/" .. file }, name .. "\n")
      assert.same({ name }, box:files "ours")
      judge.run(box, "read", "ours/" .. name)
    end
    refuses(1, "would leave no tag", { "tags", "--abi-tag=-none", file })
  end)

  it("pack leaves out the wheels that it has put in the directory", function()
    tree "t"
    local first = box:read("t/" .. pkgrun { "pack", ".", cwd = "t" })
    assert.equal(first, box:read("t/" .. pkgrun { "pack", ".", cwd = "t" }))
  end)

  it("unpack warns of files that an earlier wheel left", function()
    pkgrun { "unpack", judge.forge(box, { ["old.py"] = "" }) }
    assert.equal("", box:pkgrun({ "unpack", "demo-1.0-py3-none-any.whl", "-d", "./" }).stderr)
    sandbox.contains(box:pkgrun({ "unpack", judge.forge(box) }).stderr, "1 file that this wheel does not, such as")
  end)

  it("tags never lets two wheels become one", function()
    local first = judge.forge(box)
    local second = judge.forge(box, { [INFO .. "WHEEL"] = judge.WHEEL:gsub("py3", "py2") }, "demo-1.0-py2-none-any.whl")
    refuses(1, "would overwrite " .. second, { "tags", "--remove", "--python-tag", "py2", first, second })
    refuses(1, "would overwrite demo-1.0-py4", { "tags", "--remove", "--python-tag", "py4", first, second })
    assert.same({ second, "demo-1.0-py4-none-any.whl" }, box:files())
  end)

  it("tags refuses an architecture that the contents contradict, and keeps the original", function()
    native_tree "t"
    box:cc("t/lib.so", "int a;")
    local file = pkgrun { "pack", "t", "-d", "dist" }
    refuses(1, "lib.so", { "tags", "--remove", "--platform-tag", "manylinux_2_17_s390x", file })
    assert.same({ file:match "[^/]*$" }, box:files "dist")
  end)

  it("edit renames a wheel, and copies its members' compressed bytes", function()
    local file = judge.forge(box, { ["demo-1.0.data/data/numbers"] = box:ok "seq 30000" })
    local edited = pkgrun { "edit", file, "--name=Demo-CUDA", "--version=2.0", "--local-version=cu1", "-w", "out" }
    assert.equal("out/demo_cuda-2.0+cu1-py3-none-any.whl", edited)
    judge.run(box, "read", edited)
    sandbox.contains(box:read(edited), box:read(file):match "data/numbers(.-)PK\3\4")
    refuses(1, '"2.x" is invalid', { "edit", file, "--version", "2.x", "-w", "out" })
    refuses(2, "say what to change", { "edit", file, "-w", "out" })
  end)

  it("edit warns when an extra still requires the old name", function()
    local file = judge.forge(box, { [INFO .. "METADATA"] = judge.METADATA .. "Requires-Dist: Demo[a]; extra == 'b'\n" })
    sandbox.contains(box:pkgrun({ "edit", file, "--name=demo-gpu", "-w", "out" }).stderr, "still requires it: Demo[a]")
    assert.equal("", box:pkgrun({ "edit", file, "--version=2", "-w", "out" }).stderr)
  end)

  it("diff reports metadata, members, modes and dynamic entries", function()
    native_tree "t"
    box:write { ["t/same"] = "1", ["t/gone"] = "12", ["t/tool"] = "#!", ["t/demo-1.0.data/data/x"] = "" }
    box:cc("t/lib.so", "int a;", "-Wl,-soname,old.so")
    local old = pkgrun { "pack", "t" }
    box:ok "mv t/gone t/new; chmod +x t/tool"
    box:cc("t/lib.so", "int a;", "-Wl,-soname,new.so,--no-as-needed,--enable-new-dtags,-rpath,$ORIGIN", "-lm")
    local new = pkgrun { "pack", "t", "--local-version", "x" }

    local result = box:pkgrun { "diff", old, new }
    assert.equal(1, result.status)
    for _, part in ipairs {
      "  - Version: 1.0\n  + Version: 1.0+x\nMembers\n  - gone  2 B\n  ~ lib.so  ", "      + needed: libm.so.6\n",
      "      + runpath: $ORIGIN\n      - soname: old.so\n      + soname: new.so\n",
      "  + new  2 B\n  ~ tool  same bytes\n      - mode: 644\n      + mode: 755\nUnpacked: ",
    } do
      sandbox.contains(result.stdout, part)
    end
    box:write("diff.json", box:pkgrun({ "diff", "--json", old, new }).stdout)
    assert.equal("removed changed added changed\n", box:ok { sandbox.judge "python", "-c",
      "import json; print(*(member['status'] for member in json.load(open('diff.json'))['members']))" })
    sandbox.contains(pkgrun { "diff", old, old }, "the same")
  end)
end)
