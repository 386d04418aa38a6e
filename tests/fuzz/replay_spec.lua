-- A short, seeded run of each fuzzer. A finding is printed in base64; tests/fuzz/run.sh runs it again.
local sandbox = require "support.sandbox"

local RUNS = {
  elf = 3000, gpu = 3000, deflate = 1500, archive = 1500, wheel = 300, toml = 3000, pattern = 3000, record = 1000,
}

describe("fuzzing #slow", function()
  if sandbox.cross then
    return pending "the fuzzers are built for this machine"
  end
  local box = sandbox.each()

  for target, runs in require("pkgrun.base.tables").sorted(RUNS) do
    it("finds nothing in " .. target, function()
      if not sandbox.has "clang" then
        return pending "clang is not installed"
      end
      box:ok { "make", "-j2", "fuzzers", cwd = sandbox.root }
      local result = box:run { sandbox.root .. "/tests/fuzz/run.sh", os.getenv "PKGRUN_BUILD", target, "corpus",
        "-seed=1", "-runs=" .. runs, "-verbosity=0" }
      assert(result.status == 0, result.output)
      assert.equal(runs, tonumber(result.stderr:match "number_of_executed_units: (%d+)"))
    end)
  end
end)
