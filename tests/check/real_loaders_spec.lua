-- The check against the real loaders, on random libraries with versions, weak symbols, filters and faults.
-- PKGRUN_SEEDS=1-1000 tries more of them.
local json = require "pkgrun.json"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local first, last = (os.getenv "PKGRUN_SEEDS" or "1-20"):match "^(%d+)%-?(%d*)$"
local ABOUT_LOADING = tables.set { "symbol", "missing", "unreachable", "bundled-version" }

-- Nothing else is loaded here, so a finding of any level foretells a failure. The one exception is the warning for a
-- library without any versions, which glibc accepts. Libraries that no module loads are not opened.
local function objections(result)
  return tables.filter(tables.append({}, result.errors, result.warnings, result.notes), function(problem)
    local is_tolerated = problem.kind == "bundled-version" and problem.warning
    return ABOUT_LOADING[problem.kind] and not is_tolerated and problem.chain and problem.chain[1]:find "^demo/m"
  end)
end

-- The loader stops at the first symbol that it misses. Unless a library is at fault too, we must name that one.
local function names_the_same(found, answer)
  local symbol = answer:match "undefined symbol: ([%w_]+)" or answer:match "([%w_]+): symbol not found"
  for _, problem in ipairs(found) do
    if not symbol or problem.kind ~= "symbol" or tables.contains(problem.symbols, symbol) then
      return true
    end
  end
  return false
end

projects.describe("the check #slow", function(_, box)
  for libc, compiler in pairs { glibc = "gcc", musl = "musl-gcc" } do
    it("objects to a wheel exactly when " .. libc .. "'s loader refuses one of its modules", function()
      if not sandbox.has(compiler) then
        return pending(compiler .. " is not installed")
      end
      local generator = sandbox.root .. "/tests/support/random_libraries.py"
      local wheels, answers = {}, {}
      for wheel, answer in box:ok({ sandbox.judge "python", generator, libc, first, last == "" and first or last })
        :gmatch "([^\t\n]+)\t([^\n]*)" do
        wheels[#wheels + 1], answers[wheel] = wheel, answer
      end
      local disagreements, loading = {}, 0
      for _, result in ipairs(json.decode(box:pkgrun({ "check", "--json", wheels }).stdout).wheels) do
        local found, answer = objections(result), answers[result.wheel]
        loading = loading + (answer == "loads" and 1 or 0)
        if answer == "loads" and found[1] or answer ~= "loads" and not names_the_same(found, answer) then
          table.insert(disagreements, ("%s: %s, but: %s"):format(result.wheel, answer, (found[1] or {}).message))
        end
      end
      assert.equal("", table.concat(disagreements, "\n"))
      assert(#wheels < 20 or loading > #wheels / 5 and loading < #wheels * 4 / 5, loading .. " wheels load")
    end)
  end
end)
