local elf = require "pkgrun.elf"
local fatbins = require "support.fatbins"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

describe("reading GPU code", function()
  local box = sandbox.each { enter = true }

  local function read(spec)
    return elf.read(fatbins.library(box, "x.so", spec), { gpu = true }).gpu
  end

  local function names(code)
    return table.concat(tables.pluck(code.architectures, "name"), " ")
  end

  it("happens only when asked, and gives nothing for other files", function()
    assert.is_nil(elf.read(fatbins.library(box, "x.so", { { "sm_90" } })).gpu)
    assert.is_nil(elf.read(box:cc("plain.so", "int x;"), { gpu = true }).gpu)
  end)

  it("gives each architecture's kind, bytes and places", function()
    local code = read { { "sm_100f", "compute_90", "sm_80" }, ("\0"):rep(100000), { "sm_80", "lto_80", "sm_90a" } }
    assert.equal("sm_80 sm_90a sm_100f compute_90 lto_80", names(code))
    assert.same({ "machine", "machine", "machine", "ptx", "lto" }, tables.pluck(code.architectures, "kind"))
    local sm_80, bytes, total = code.architectures[1], box:read "x.so", 2 * 16
    assert.equal(2, #sm_80.entries)
    assert.equal(sm_80.size, sm_80.entries[1].size + sm_80.entries[2].size)
    for _, entry in ipairs(sm_80.entries) do
      assert.matches("^\2\0\1\1.*sm_80\0*$", bytes:sub(entry.offset + 1, entry.offset + entry.size))
    end
    for _, architecture in ipairs(code.architectures) do
      total = total + architecture.size
    end
    assert.equal(code.size, total)
  end)

  it("finds the toolkit, the oldest driver, the source and a kernel, however they are packed", function()
    for _, case in ipairs {
      { "11.8", "11.0", { "sm_80" } },
      { "12.9", "12.0", { "sm_80", "compute_80", compression = "lz4" } },
      { "12.9", "12.4", { "sm_80", compression = "zstd" } },
      { "12.9", "12.9", { "compute_80" } },
      { "13.2", "13.0", { "sm_90", names_size = 700000 } },
      { "13.2", "13.0", { "sm_90", names_size = 700000, compression = "lz4", source = ("a"):rep(999) } },
    } do
      local spec = tables.merge({ toolkit = case[1], kernel = "_Z3addPf", source = "add.cu " }, case[3])
      local code = read { spec }
      assert.same({ case[1], case[2], "_Z3addPf" }, { code.toolkit, code.driver, code.containers[1].kernel })
      assert.equal(spec.source:match "%S+", code.containers[1].source)
    end
    assert.equal("13.0", read { { "sm_80", toolkit = "11.8" }, { "sm_80" } }.toolkit)
  end)

  it("tells containers without kernels, and the device linker's", function()
    for _, linker in ipairs { "bfd", "lld" } do
      local containers = read { { "sm_90" }, { "sm_75", kernel = false }, relocatable = { { "sm_90" } },
        flags = "-fuse-ld=" .. linker }.containers
      assert.same({ true, false, false }, tables.pluck(containers, "linked"))
      assert.same({ false, true, false }, tables.pluck(containers, "idle"))
      assert.same({ false, false, true }, tables.pluck(containers, "relocatable"))
    end
  end)

  it("says unknown for a new kind, a new flag, damage and a payload that swells", function()
    local good = fatbins.container(box, { "sm_90" })
    local code = read { { "sm_80", "tile_80" }, { "sm_86", flags = 1 << 40 }, good:sub(1, 24) .. "\255" .. good:sub(26),
      good, "what is this?", good }
    assert.equal("sm_80 sm_90 unknown", names(code))
    assert.same({ false, false, false, true, false }, tables.pluck(code.containers, "understood"))
    local swollen = read { { "sm_90", names_size = 5000000, compression = "zstd" } }
    assert.same({ false }, { swollen.containers[1].idle, swollen.toolkit })
  end)

  it("stops at its limits, and calls the rest unknown", function()
    local containers = read { fatbins.container(box, {}):rep(66000) }.containers
    assert.same({ 65537, false }, { #containers, containers[#containers].understood })
  end)

  it("lists the targets of ROCm's bundles, plain and compressed", function()
    local bundle = fatbins.bundle(box, { "gfx90a:xnack-", "gfx1100" })
    local code = read { rocm = { bundle, ("\0"):rep(4000), bundle } }
    assert.same({ "gfx1100 gfx90a:xnack-", 4000, 2000 }, { names(code), code.architectures[1].size,
      code.architectures[2].size })
    for _, form in ipairs { { 1, "zstd" }, { 2, "zlib" }, { 2, "zstd" }, { 3, "zstd" } } do
      local packed = fatbins.compressed_bundle(box, bundle, table.unpack(form))
      code = read { rocm = { packed, packed } }
      assert.equal("gfx1100 gfx90a:xnack-", names(code))
      assert.same(form[1] == 1 and { false } or { true, true }, tables.pluck(code.containers, "understood"))
      assert.is_true(code.architectures[1].size + code.architectures[2].size <= code.size)
    end
    assert.equal("unknown", names(read { rocm = { bundle:sub(1, 200) } }))
  end)
end)
