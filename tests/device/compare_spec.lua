-- The verdicts of `make gpu-test`, on libraries that stand in for kernels.
local sandbox = require "support.sandbox"

local STAND_IN = [[
int run(unsigned seed, unsigned *values) {
    static const unsigned factors[] = {3, 5, 7, 11};
    for (unsigned i = 0, value; i < 1000; i++)
        value = seed + i * factors[i % 4], values[i] = (value ^ value >> 7) * 2654435761u;
    values[1000] = 90;
    TWIST;
    return 0;
}
]]

describe("the test on a GPU", function()
  local box, script = sandbox.each(), sandbox.root .. "/tests/device/compare.py"

  local function compare(built, edited, wrong)
    for directory, twist in pairs { built = built, edited = edited, wrong = wrong } do
      box:cc(directory .. "/a.so", STAND_IN, "-DTWIST=" .. twist)
    end
    local result = box:run { sandbox.judge "python", script, "built", "edited", "wrong" }
    return result.status, result.output:match "([^\n]*)\n$"
  end

  it("passes only if the same code gives the right results, and the wrong code none", function()
    assert.same({ 0, "3 passed, 0 failed" }, { compare("", "", "return 209") })
    assert.same({ 1, "1 passed, 2 failed" }, { compare("", "values[1000] = 75", "return 209") })
    assert.same({ 1, "0 passed, 3 failed" }, { compare("values[7]++", "values[7]++", "") })
    assert.matches("nothing was proved", select(2, compare("return 35", "return 35", "return 35")))
  end)
end)
