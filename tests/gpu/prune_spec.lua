local content = require "pkgrun.sys.content"
local elf = require "pkgrun.elf"
local fatbins = require "support.fatbins"
local judge = require "support.wheel_judge"
local native = require "pkgrun.native.gpu"
local prune = require "pkgrun.gpu.prune"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local targets = require "pkgrun.gpu.targets"

describe("pruning", function()
  local box = sandbox.each { enter = true }
  local WIDE = { "sm_80", "sm_86", "sm_90", "sm_90a", "sm_100f", "sm_103a", "compute_80", "compute_90" }

  local function layout(file)
    return fatbins.layout(elf.read(file, { gpu = true }).gpu)
  end

  local function pruned(gpus, spec)
    local file = fatbins.library(box, "x.so", spec)
    local plan = prune.plan(content.of_file(file), elf.read(file, { gpu = true }).gpu, targets.parse("gpus", gpus))
    content.save(plan, "pruned.so", content.mode())
    return layout "pruned.so"
  end

  it("keeps what the driver would choose", function()
    for gpus, kept in pairs {
      ["8.0"] = "sm_80",
      ["8.9"] = "sm_86",
      ["8.7"] = "sm_86 compute_80",
      ["8.0 8.6+PTX"] = "sm_80 sm_86 compute_80",
      ["9.0"] = "sm_90 sm_90a",
      ["10.3"] = "sm_103a",
      ["10.7"] = "sm_100f",
      ["12.0"] = "compute_90",
    } do
      assert.same({ kept }, pruned(gpus, { WIDE }), gpus)
    end
    assert.same({ "sm_86 lto_80" }, pruned("8.9", { { "sm_86", "sm_87", "lto_80", "lto_90" } }))
    assert.same({ "compute_80" }, pruned("12.0", { { "compute_80", "compute_90a", "compute_100f" } }))
  end)

  it("empties containers that are for other GPUs, unless that would hide a gap from the check", function()
    assert.same({ "", "", "sm_80", "sm_80 sm_90a" }, pruned("9.0 10.0", {
      { "sm_120a" }, { "sm_75", kernel = false }, { "sm_80", "sm_120" }, { "sm_80", "sm_90a" },
    }))
  end)

  it("keeps what the driver needs to link relocatable code anew", function()
    local spec = { { "sm_80", "sm_90" }, relocatable = { { "sm_80", "sm_90", "compute_90" } } }
    assert.same({ "sm_90", "sm_90" }, pruned("9.0", spec))
    assert.same({ "sm_80", "compute_90" }, pruned("12.0", spec))
  end)

  it("leaves alone what it does not understand", function()
    assert.same({ "sm_80 sm_90 unknown", "sm_90", "", "gfx942" }, pruned("9.0", {
      { "sm_80", "sm_90", "tile_90" }, { "sm_80", "sm_90" }, "junk" .. fatbins.container(box, { "sm_80", "sm_90" }),
      rocm = { fatbins.bundle(box, { "gfx942" }) },
    }))
    local entry = elf.read("x.so", { gpu = true }).gpu.containers[1].entries[1]
    sandbox.raises("no safe plan was found for pruning it", native.prune, content.of_file "x.so", { entry.offset })
  end)

  it("stacks with other edits, and passes over grafts and frozen members", function()
    recipes.settle(box, [[
      return rule.wheel "w" {
        name = "demo", version = "1.0", repair = false, strip = true, prune = { gpus = { 9.0 } },
        files = { "demo", { "frozen.so", frozen = true }, { "a.so", as = "demo.libs/libb-0123abcd.so" } },
        patch = { { "demo/*.so", soname = ("long"):rep(99) } },
      }]], { ["demo/a.so"] = box:read(fatbins.library(box, "a.so", { WIDE })), ["frozen.so"] = box:read "a.so" })
    box:ok "unzip -q dist/*.whl -d out && cmp out/frozen.so a.so"
    assert.same({ "sm_90 sm_90a" }, layout "out/demo/a.so")
    assert.same(layout "a.so", layout "out/demo.libs/libb-0123abcd.so")
    sandbox.contains(box:ok "readelf -d out/demo/a.so", "longlong")
  end)

  it("refuses a slip, and changes nothing then", function()
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_80", "sm_90" } }, ["demo.libs/b.so"] = { WIDE },
      ["c.so"] = { { "sm_80" }, frozen = true } })
    sandbox.raises("cannot prune to sm_100: none of the wheel's own code runs there; it was compiled for sm_80, sm_90",
      w.prune, w, "**", { gpus = "9.0 10.0" })
    sandbox.raises("b.so is a graft", w.prune, w, "demo.libs/b.so", { gpus = "9.0" })
    sandbox.raises("c.so is frozen", w.prune, w, { "a.so", "c.so" }, { gpus = "9.0" })
    sandbox.raises("only CUDA code can be pruned", w.prune, w, "**", { gpus = "gfx942" })
    sandbox.raises('the field "gpus" is missing', w.prune, w, "**")
    sandbox.raises("gpus goes in a table after the patterns", w.prune, w, { "**", gpus = "9.0" })
    assert.same({ "sm_80 sm_90" }, fatbins.layout(w:elf("a.so", { gpu = true }).gpu))
  end)

  it("is a command, which says that it is unproved and what is lacking", function()
    local file = fatbins.wheel(box, { ["a.so"] = { WIDE, { "sm_80" } } }):write "dist"
    local result = box:pkgrun { "prune", file, "--gpus", "9.0", "-w", "out" }
    assert.same({ 0, file:gsub("^dist", "out") .. "\n" }, { result.status, result.stdout })
    sandbox.contains(result.stderr, "pruning is unproved on a GPU")
    sandbox.contains(result.stderr, "a.so has kernels that were not compiled for sm_90")
    local once = result.stdout:match "[^\n]+"
    judge.read(box, once)
    box:ok { "cmp", once, box:pkgrun({ "prune", once, "--gpus=90", "-w", "again" }).stdout:match "[^\n]+" }
    sandbox.contains(box:pkgrun({ "prune", file, "--gpus", "9.0", "-w", "./dist" }).stderr, "would replace " .. file)
    assert.equal(2, box:pkgrun({ "prune", file, "--gpus", "H100", "-w", "out" }).status)
  end)
end)
