-- Independent verdicts on GPU code: cuobjdump's listing and extracts, readelf's layout, and the loader's.
local assert = require "luassert"
local content = require "pkgrun.sys.content"
local elf = require "pkgrun.elf"
local prune = require "pkgrun.gpu.prune"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"

local M = {}

local PREFIXES = { elf = "sm_", ptx = "compute_", nvvm = "lto_" }

local function cuobjdump(box, ...)
  local pattern = sandbox.quote(sandbox.root) .. "/build/venv/lib/*/site-packages/nvidia/*/bin/cuobjdump"
  return { box:ok("ls " .. pattern):match "[^\n]+", "-all", ... }
end

function M.read(box, file)
  return elf.read(box:path(file), { gpu = true, symbols = false }).gpu
end

-- cuobjdump takes the relocatable containers last, wherever they lie.
local function in_their_order(code)
  local first, last = {}, {}
  for _, container in ipairs(code and code.containers or {}) do
    table.insert(container.relocatable and last or first, container)
  end
  return tables.append(first, last)
end

-- Asserts that pkgrun lists the entries that cuobjdump does, in its order. Returns how many there are.
function M.same_listing(box, file)
  local theirs, ours = {}, {}
  local listing = box:run(cuobjdump(box, file)).stdout .. "\n\n"
  for kind, target, rest in listing:gmatch "Fatbin (%a+) code:\n=+\narch = sm_(%w+)\n(.-\n)\n" do
    local isa = kind == "ptx" and rest:match "version = %[(%d+,%d+)":gsub(",", ".") or ""
    theirs[#theirs + 1] = table.concat({ PREFIXES[kind] .. target, isa, rest:match "compressed" or "" }, " ")
  end
  for _, container in ipairs(in_their_order(M.read(box, file))) do
    assert.is_true(container.understood, file)
    for _, entry in ipairs(container.entries) do
      ours[#ours + 1] = table.concat({ entry.name, entry.isa or "", entry.compression and "compressed" or "" }, " ")
    end
  end
  assert.same(theirs, ours, file)
  return #ours
end

-- The digests of the cubins and the PTX that cuobjdump extracts, each in order.
local function extracted(box, file, kind, names)
  box:ok "rm -rf ../extracted && mkdir ../extracted"
  local printed = box:run { cuobjdump(box, "-x" .. kind, names, box:path(file)), cwd = "../extracted" }.stdout
  local digests, by_number, architectures = {}, {}, {}
  for digest, name in box:ok("find ../extracted -type f -exec sha256sum {} +"):gmatch "(%x+)  [^\n]*/([^\n]+)" do
    digests[name] = digest
  end
  for number, name in printed:gmatch "(%d+): (%S+)" do
    by_number[tonumber(number)], architectures[name:match "sm_%d+"] = digests[name], true
  end
  return by_number, tables.keys(architectures)
end

local function entries_of(code, kind)
  local entries = {}
  for _, container in ipairs(in_their_order(code)) do
    for _, entry in ipairs(container.entries) do
      if entry.kind == kind then
        entries[#entries + 1] = { name = entry.name, container = container.offset }
      end
    end
  end
  return entries
end

-- Each entry that is left must extract to the bytes of the entry with its name in the same container.
local function same_extracts(box, original, pruned, kind, flag)
  local before, after = entries_of(M.read(box, original), kind), entries_of(M.read(box, pruned), kind)
  local new, architectures = extracted(box, pruned, flag, "all")
  assert.equal(#after, #new, pruned)
  local old = after[1] and extracted(box, original, flag, table.concat(architectures, ",")) or {}
  local position = 0
  for index, entry in ipairs(after) do
    repeat
      position = position + 1
    until before[position].name == entry.name and before[position].container == entry.container
    assert.is_true(new[index] ~= nil and new[index] == old[position], entry.name)
  end
  return #after
end

local function same_outside_gpu_code(box, original, pruned)
  local layout, start = box:ok { "readelf", "-hSldW", original }, 0
  assert.equal(layout, box:ok { "readelf", "-hSldW", pruned })
  for offset, size in layout:gmatch "nv_%a*fatbin +PROGBITS +%x+ (%x+) (%x+)" do
    box:ok { "cmp", "-i", start, "-n", tonumber(offset, 16) - start, original, pruned }
    start = tonumber(offset, 16) + tonumber(size, 16)
  end
  box:ok { "cmp", "-i", start, original, pruned }
end

function M.loads(box, file, directory)
  local code = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], os.RTLD_LAZY); os._exit(0)"
  local environment = { LD_LIBRARY_PATH = directory }
  return box:run { sandbox.judge "python", "-Sc", code, box:path(file), env = environment }.status == 0
end

-- Prunes a file to `output`, and asserts that nothing else changed. Returns how many entries were compared.
function M.prune(box, file, gpus, output)
  local planned = prune.plan(content.of_file(box:path(file)), M.read(box, file), targets.parse("gpus", gpus))
  content.save(planned, box:path(output), content.mode(true))
  M.same_listing(box, output)
  same_outside_gpu_code(box, file, output)
  return same_extracts(box, file, output, "machine", "elf") + same_extracts(box, file, output, "ptx", "ptx")
end

return M
