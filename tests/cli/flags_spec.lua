local flags = require "pkgrun.cli.flags"
local sandbox = require "support.sandbox"

describe("flags", function()
  local COMMAND = {
    flags = {
      { "-k", "--keep-going" },
      { "-j", key = "jobs", value = "N" },
      { "-D", key = "defines", value = "NAME=VALUE", many = true },
      { "--replace", value = "OLD NEW" },
    },
  }

  it("takes the usual spellings", function()
    local options, operands =
      flags.parse(COMMAND, { "-kj4", "a", "-DX=1", "-D", "-Y", "--replace=o", "n", "-", "--", "-k" })
    assert.same({ keep_going = true, jobs = "4", defines = { "X=1", "-Y" }, replace = { "o", "n" } }, options)
    assert.same({ "a", "-", "-k" }, operands)
  end)

  it("says what is wrong", function()
    sandbox.raises('unknown flag --keep-goin; did you mean "--keep-going"?', flags.parse, COMMAND, { "--keep-goin" })
    sandbox.raises("--replace needs a value: --replace OLD NEW", flags.parse, COMMAND, { "--replace", "o" })
    sandbox.raises("--keep-going takes no value", flags.parse, COMMAND, { "--keep-going=1" })
  end)
end)
