-- Every toolchain, linker and kind of file runs after an edit, after each stripper, and after 20 more edits.
local matrix = require "support.elf_matrix"
local sandbox = require "support.sandbox"

for _, toolchain in ipairs(matrix.TOOLCHAINS) do
  describe("an edited " .. toolchain.name .. " file", function()
    local box
    teardown(function()
      return box and box:close()
    end)

    local function check(linker, kind)
      if not box then
        box = sandbox.new()
        matrix.prepare(box, toolchain)
      end
      local cell = { toolchain = toolchain, linker = linker, kind = kind }
      local failures, growth, total_growth = matrix.try(box, cell, { sandbox.pkgrun, "elf" })
      assert.same({}, failures)
      assert.is_true(growth < 2048, growth .. " bytes of growth")
      assert.is_true(total_growth < 4096, total_growth .. " bytes of growth")
    end

    for _, linker in ipairs(matrix.LINKERS) do
      for _, kind in ipairs(matrix.exists(toolchain, linker) and matrix.KINDS or {}) do
        it(("works: %s from %s"):format(kind, linker), function()
          local missing = matrix.missing(toolchain, linker)
          if missing then
            return pending(missing .. " is not installed")
          end
          check(linker, kind)
        end)
      end
    end
  end)
end
