-- Writes the inputs that a fuzzer starts from, with the tests' own helpers. Usage: seeds.lua TARGET DIRECTORY
local fatbins = require "support.fatbins"
local harness = require "fuzz.harness"
local judge = require "support.wheel_judge"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local zips = require "support.zips"

local PROGRAM = 'int puts(const char *); static int zeroed[99]; int main(void) { return puts("") + zeroed[7]++; }'

local TOML = [=[
strings = ["a\t\"\u00e9\U0001F600\e\x41", 'C:\x', """
one \
   two""""", '''a''''] # a comment
numbers = [1_000, -0, 0xFF, 0o17, 0b11, -9223372036854775808, 6.0e-1_0, -inf, nan, true]
times = [2024-02-29, 07:32, 1979-05-27t07:32:00.5z, 1979-05-27 07:32-07:00]
[a."b.c"]
point = { x = 1, y.z = [{}], }
[[list]]
[list.sub]
]=]

local TABLES_FOR_TEXT = [[
[project]
name = "a"
version = "1!2.0rc1.post2.dev3+x.1"
readme = { text = "A", content-type = "text/markdown; variant=GFM" }
license = { file = "LICENSE" }
import-names = ["a", "b.c; private"]
dependencies = ["a[b,c] (>=1.*,!=2) ; (os_name in 'nt' and extra == 'x')", "b @ https://example.org/b.whl"]
dynamic = []
]]

local function read_all(box, directory, seeds)
  for _, name in ipairs(box:files(directory)) do
    seeds[#seeds + 1] = box:read(directory .. "/" .. name)
  end
  return seeds
end

-- A wheel in the form that its target reads.
local function flatten(box, wheel)
  local parts = { wheel:match "([^/]*)%.whl$" }
  for name in box:ok({ "unzip", "-Z1", wheel }):gmatch "[^\n]+" do
    parts[#parts + 1] = name .. "\n" .. box:ok { "unzip", "-p", wheel, name }
  end
  return table.concat(parts, harness.MEMBER_MARK)
end

local SEEDS = {}

function SEEDS.elf(box)
  box:write { ["seed.c"] = PROGRAM, ["out/empty"] = "" }
  local function build(compiler, name, ...)
    box:ok { compiler, "seed.c", "-g1", "-fPIC", "-Wl,-z,max-page-size=4096", { ... }, "-o", "out/" .. name }
  end
  for _, linker in ipairs(require("support.elf_matrix").LINKERS) do
    build("gcc", linker .. ".so", "-fuse-ld=" .. linker, "-shared", "-Wl,-rpath,/opt/lib,-soname,libseed.so")
    build("gcc", linker, "-fuse-ld=" .. linker, "-no-pie")
  end
  build("i686-linux-gnu-gcc", "i686", "-Wl,-z,noseparate-code")
  build("s390x-linux-gnu-gcc", "s390x.so", "-shared", "-Wl,--emit-relocs,-soname,libseed.so,--default-symver")
  box:ok { "eu-strip", "--strip-sections", "out/lld.so", "-o", "out/bare.so" }
  return read_all(box, "out", {})
end

function SEEDS.gpu(box)
  local function packed(compression)
    return fatbins.container(box, { "sm_80", "sm_90a", "compute_90", compression = compression, source = "a.cu" })
  end
  local old = fatbins.container(box, { "sm_70", "lto_70", "sm_75", toolkit = "11.8" })
  local bundle = fatbins.bundle(box, { "gfx90a:xnack-", "gfx942" })
  fatbins.library(box, "out/cuda.so", { packed "zstd", packed "lz4", old })
  fatbins.library(box, "out/linked.so", { packed(), relocatable = { old } })
  fatbins.library(box, "out/rocm.so", { rocm = { bundle, fatbins.compressed_bundle(box, bundle, 2, "zlib"),
    fatbins.compressed_bundle(box, bundle, 3, "zstd") } })
  return read_all(box, "out", {})
end

function SEEDS.deflate(box)
  local seeds = {}
  for index, data in ipairs { PROGRAM, TOML .. zips.noise(99) .. ("abc"):rep(50000) .. TABLES_FOR_TEXT } do
    box:write("data", data)
    box:ok { sandbox.judge "python", sandbox.root .. "/tests/support/deflaters.py", "data", "streams.zip", index }
    local streams = box:read "streams.zip"
    for lead, entry in ipairs(require "pkgrun.zip.archive".open(box:path "streams.zip").entries) do
      if entry.compressed_size < 4000 then
        local stream = streams:sub(entry.offset + 1, entry.offset + entry.compressed_size)
        seeds[#seeds + 1] = string.pack(">BI3", lead, 999) .. stream
      end
    end
  end
  return seeds
end

function SEEDS.archive(box)
  box:ok { "mkdir", "out" }
  judge.forge(box, {}, "out/wheel.zip")
  zips.make(box, "out/kinds.zip", [[
z.writestr('d/', ''); z.writestr('d/é', 'abc' * 9999); z.writestr(info('x', 0o100755), b'\x7fELF' + bytes(99))
with z.open('large', 'w', force_zip64=True) as f: f.write(b'text')
z.comment = b'a comment']])
  box:ok "echo streamed | zip -q - - | cat > out/streamed.zip; echo large | zip -q -fz out/zip64.zip -"
  return read_all(box, "out", {})
end

function SEEDS.wheel(box)
  box:write(judge.PROJECT)
  recipes.settle(box, [[return step "w" { run = function()
    local w = wheel.new { pyproject = "pyproject.toml" }
    w:add "demo"
    w:put(".data/scripts/a,b", "#!python\n")
    w:write "out"
  end }]])
  local library = box:cc("ext.so", PROGRAM, "-s", "-nostartfiles", "-Wl,-z,noseparate-code,-z,norelro,-rpath,$ORIGIN")
  local binary = {
    ["demo/ext.abi3.so"] = box:read(library),
    ["demo-1.0.dist-info/WHEEL"] = judge.WHEEL:gsub("py3.*", "cp39-abi3-manylinux_2_17_x86_64\nBuild: 1\n"),
    ["demo-1.0.dist-info/METADATA"] = judge.METADATA .. "License-File: a/COPYING\nLicense: one\n  two\n\nText\n",
    ["demo-1.0.dist-info/COPYING"] = "",
  }
  return {
    flatten(box, "out/" .. box:files "out"[1]),
    flatten(box, judge.forge(box)),
    flatten(box, judge.forge(box, binary, "demo-1.0-1-cp39-abi3-manylinux_2_17_x86_64.whl")),
  }
end

function SEEDS.toml()
  return { TOML, TABLES_FOR_TEXT, (judge.PROJECT["pyproject.toml"]:gsub("third_party/%*%*/COPYING", "LICEN[CS]E*")) }
end

function SEEDS.pattern()
  return { "**/*.py\na/b.py", "lib?.so\nlib中.so", "[a-c]*[!0-9]\nbxé", "./pkg//sub/\n!a[1]{x,y}*?", "a/**/b\na/b/c",
    "{a,b{1,2},}.h\nb1.h", "\\{a,b\\}\n{a,b}", "![]a]\n]" }
end

function SEEDS.record(box)
  recipes.settle(box, [[return step "s" { inputs = { "*.txt" }, run = function()
    fs.write("out", fs.read "in.txt" .. tostring(env.HOME))
    return { 1, 2.5, name = "text" }
  end }]], { ["in.txt"] = "text" })
  return read_all(box, ".pkgrun/r/records", { box:read ".pkgrun/r/digests", "{tt{s{i12345678}f12345678=}s=}" })
end

local target, directory = arg[1], arg[2]
local box = sandbox.new()
local ok, seeds = pcall(SEEDS[target] or error("there is no target " .. target), box)
for index, seed in ipairs(ok and seeds or {}) do
  box:write(("%s/seed-%d"):format(directory, index), seed)
end
box:close()
assert(ok, seeds)
