-- Sets pkgrun's listing beside cuobjdump's for every shared library under some directories, then prunes a copy of each
-- to one GPU. What is kept must extract to the same bytes, nothing else may change, and what loaded must still load.
local judge = require "support.gpu_judge"
local sandbox = require "support.sandbox"

local GPU = "9.0"

local box = sandbox.new()
local totals = { files = 0, with_code = 0, listed = 0, kept = 0, loaded = 0, broken = 0 }

local function try(file)
  local listed, directory = judge.same_listing(box, file), file:match "(.*)/"
  totals.files, totals.listed = totals.files + 1, totals.listed + listed
  if listed == 0 then
    return
  end
  local kept = judge.prune(box, file, GPU, "pruned.so")
  box:ok { "cp", file, "copy.so" }
  local loaded = judge.loads(box, "copy.so", directory)
  assert(not loaded or judge.loads(box, "pruned.so", directory), "it no longer loads")
  totals.with_code, totals.kept = totals.with_code + 1, totals.kept + kept
  totals.loaded = totals.loaded + (loaded and 1 or 0)
  print(("ok    %s: %d entries, %d kept%s"):format(file, listed, kept, loaded and ", loads" or ""))
end

for file in box:ok({ "find", "-H", { table.unpack(arg) }, "-type", "f", "-name", "*.so*" }):gmatch "[^\n]+" do
  if require("pkgrun.elf").find(require("pkgrun.path").escape(file))[1] then
    local ok, problem = pcall(try, file)
    if not ok then
      totals.broken = totals.broken + 1
      print(("FAIL  %s: %s"):format(file, tostring(problem):sub(1, 2000)))
    end
  end
end
box:close()
print(("%d libraries, %d with GPU code; %d entries listed; %d kept for %s and compared; %d loaded; %d broken"):format(
  totals.files, totals.with_code, totals.listed, totals.kept, GPU, totals.loaded, totals.broken))
os.exit(totals.broken == 0 and totals.with_code > 0)
