-- Puts pkgrun and patchelf through the matrix of toolchains, and prints the results side by side.
local matrix = require "support.elf_matrix"
local sandbox = require "support.sandbox"

local editors = {
  { command = { sandbox.pkgrun, "elf" }, failed = {}, growth = {}, total_growth = {} },
  { command = { sandbox.judge "patchelf" }, failed = {}, growth = {}, total_growth = {} },
}
local cells = 0

local function try(box, cell)
  cells = cells + 1
  for _, editor in ipairs(editors) do
    local failures
    failures, editor.growth[cells], editor.total_growth[cells] = matrix.try(box, cell, editor.command)
    for stage, problem in pairs(failures) do
      editor.failed[stage] = (editor.failed[stage] or 0) + 1
      io.stderr:write(("%s, %s %s from %s, %s: %s\n"):format(editor.command[1]:match "[^/]+$", cell.toolchain.name,
        cell.kind, cell.linker, stage, problem:match "[^\n]*"))
    end
  end
end

local function row(label, describe)
  print(("| %s | %s | %s |"):format(label, describe(editors[1]), describe(editors[2])))
end

local function median_bytes(key)
  return function(editor)
    table.sort(editor[key])
    return editor[key][(cells + 1) // 2] .. " bytes"
  end
end

for _, toolchain in ipairs(matrix.TOOLCHAINS) do
  local box = sandbox.new()
  matrix.prepare(box, toolchain)
  for _, linker in ipairs(matrix.LINKERS) do
    for _, kind in ipairs(matrix.exists(toolchain, linker) and matrix.KINDS or {}) do
      try(box, { toolchain = toolchain, linker = linker, kind = kind })
    end
  end
  box:close()
end

local version <close> = assert(io.popen(sandbox.quote(sandbox.judge "patchelf") .. " --version"))
print(("| Of %d files, those that pass | pkgrun | %s |\n|---|---|---|"):format(cells, version:read "l"))
for _, stage in ipairs(matrix.STAGES) do
  row(stage, function(editor)
    return cells - (editor.failed[stage] or 0)
  end)
end
row("Median growth", median_bytes "growth")
row("Median growth after 20 more", median_bytes "total_growth")
