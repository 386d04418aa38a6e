-- What the numbers in an ELF header mean for wheels.
local M = {}

local I386, MIPS, PPC, PPC64, S390, ARM, SPARC64, X86_64 = 3, 8, 20, 21, 22, 40, 43, 62
local AARCH64, RISCV, LOONGARCH = 183, 243, 258

local ARCHES = {
  ["32 little"] = { [I386] = "i686", [ARM] = "armv7l" },
  ["64 little"] = {
    [X86_64] = "x86_64",
    [AARCH64] = "aarch64",
    [PPC64] = "ppc64le",
    [RISCV] = "riscv64",
    [LOONGARCH] = "loongarch64",
  },
  ["32 big"] = {},
  ["64 big"] = { [PPC64] = "ppc64", [S390] = "s390x" },
}

local ARM_ABI_MASK, ARM_EABI5_HARD_FLOAT = 0xff000400, 0x05000400

-- These are older than the stack header, so their loaders take its absence to ask for an executable stack.
local EXECSTACK_BY_DEFAULT = {
  [I386] = true,
  [X86_64] = true,
  [ARM] = true,
  [S390] = true,
  [PPC] = true,
  [MIPS] = true,
  [SPARC64] = true,
}

---@param facts pkgrun.ElfFacts
---@return string? # nil if wheels have no tag for it
function M.arch(facts)
  if facts.machine == ARM and facts.flags & ARM_ABI_MASK ~= ARM_EABI5_HARD_FLOAT then
    return nil
  end
  return ARCHES[facts.class .. " " .. facts.endian][facts.machine]
end

---Whether a program or library without a stack header gets an executable stack.
---@param facts pkgrun.ElfFacts
---@return boolean
function M.implies_execstack(facts)
  return EXECSTACK_BY_DEFAULT[facts.machine] or false
end

return M
