-- The interpreter's symbols against a wheel's Python tags, with abi3audit as the judge.
local dependents = require "support.dependents"
local json = require "pkgrun.json"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local are = dependents.are

-- All of the stable ABI that a release build for Linux has.
local STABLE_NAMES = [[
from abi3info import DATAS, FUNCTIONS
print(*(item.symbol.name for item in [*FUNCTIONS.values(), *DATAS.values()] if item.added.minor <= %d
        and (not item.ifdef or item.ifdef.name in ("HAVE_FORK", "PY_HAVE_THREAD_NATIVE_ID"))))]]

projects.describe("the check of the stable ABI #slow", function(project, box)
  local function pack(python, metadata)
    return dependents.demo(box, { python = python, metadata = metadata })
  end

  it("objects to the same names as abi3audit", function()
    local newest = require("pkgrun.platform.stable_abi_data").NEWEST
    local names = text.matches(box:ok { sandbox.judge "python", "-c", STABLE_NAMES:format(newest) }, "%S+")
    tables.append(names, { "PyCode_NewEmpty", "_PyLong_New", "PyFrame_Type" })
    dependents.module(project, "tree/demo/ext.abi3.so", names)
    local wheels = tables.map({ "cp37-abi3", "cp310-abi3", "cp312-abi3", "cp3" .. newest .. "-abi3" }, pack)
    local audit = box:run { sandbox.judge "abi3audit", "--report", wheels, env = { XDG_CACHE_HOME = box.outer } }
    local theirs = json.decode(audit.stdout).specs
    for _, ours in ipairs(json.decode(box:pkgrun({ "check", "--json", wheels }).stdout).wheels) do
      local verdict, named = theirs[ours.wheel].wheel[1].result, {}
      for _, problem in ipairs(tables.append(ours.errors, ours.warnings)) do
        assert.equal("abi3", problem.kind, problem.message)
        tables.append(named, problem.symbols)
        for _, name in ipairs(problem.symbols) do
          if problem.message:find "stable ABI has only" then
            sandbox.contains(problem.message, ("only from %s on"):format(verdict.future_abi3_objects[name]))
          end
        end
      end
      assert.equal(3, #verdict.non_abi3_symbols)
      assert.same(tables.set(tables.append(tables.keys(verdict.future_abi3_objects), verdict.non_abi3_symbols)),
        tables.set(named))
    end
  end)

  it("fails a name that the oldest Python lacks, and warns of one that it only does not promise", function()
    dependents.module(project, "tree/demo/ext.abi3.so", { "PyErr_GetRaisedException", "PyMem_RawFree" })
    are(dependents.findings(box, pack "cp310-abi3"),
      "error abi3: demo/ext.abi3.so uses PyErr_GetRaisedException, which Python has only from 3.12 on",
      "warning abi3: demo/ext.abi3.so uses PyMem_RawFree, which the stable ABI has only from 3.13 on")
    are(dependents.findings(box, pack("cp310-abi3", "Requires-Python: >=3.12.1\n")), "warning abi3", "warning abi3")
    are(dependents.findings(box, pack "cp311-cp311"), "error symbol: demo/ext.abi3.so uses PyErr_GetRaisedException")
    are(dependents.findings(box, pack "cp312-cp312"))
  end)

  it("leaves alone a build for one Python beside the one for all", function()
    dependents.module(project, "tree/demo/ext.abi3.so", { "PyErr_Clear" })
    dependents.module(project, "tree/demo/ext.cpython-312-x86_64-linux-gnu.so", { "PyErr_GetRaisedException" })
    dependents.module(project, "tree/demo/ext.cpython-310-x86_64-linux-gnu.so", { "PyCode_NewEmpty" })
    are(dependents.findings(box, pack "cp310-abi3"))
  end)
end)
