-- For each wheel: what listing its GPU code adds to its check, and its size when pruned to one GPU.
local archive = require "pkgrun.zip.archive"
local check = require "pkgrun.check.check"
local clock = require("pkgrun.native.host").clock
local content = require "pkgrun.sys.content"
local gpu_members = require "pkgrun.repair.gpu_members"
local sandbox = require "support.sandbox"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

local GPU, RUNS = "9.0", 5

-- A wheel value remembers its listing, so the check that follows does all else that `pkgrun check` does.
local function added_share(file, now)
  local started = now()
  local w = wheel.open(file)
  local opened = now()
  gpu_members.of(w)
  local listing = now() - opened
  check.inspect(w, {})
  local rest = now() - started - listing
  archive.close(w.archive)
  return 100 * listing / rest
end

local function median_share(file, now)
  local shares = {}
  for run = 1, RUNS do
    shares[run] = added_share(file, now)
  end
  table.sort(shares)
  return shares[RUNS // 2 + 1]
end

local box <close> = sandbox.new()
for _, file in ipairs(arg) do
  local pruned = box:ok({ sandbox.pkgrun, "prune", require("pkgrun.path").absolute(file), "--gpus", GPU, "-w", "." })
  local before, after = content.of_file(file).size, content.of_file(box:path(text.trim(pruned))).size
  print(("%s\n  pruned to %s: from %s to %s, %.0f%% less\n  listing adds %.1f%% of CPU time, %.1f%% of elapsed time")
    :format(file, GPU, text.size(before), text.size(after), 100 - 100 * after / before, median_share(file, os.clock),
      median_share(file, clock)))
end
