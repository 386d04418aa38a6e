-- Makes libraries with GPU code by hand: for other toolkits than the one installed, for damage, and for speed.
local sandbox = require "support.sandbox"
local wheel = require "pkgrun.wheel"

local M = {}

local KINDS = { compute = 1, sm = 2, lto = 8 }
local FLAGS = { lz4 = 0x2000, zstd = 0x8000, a = 0x100000, f = 0x200000 }
local PTX_VERSIONS = { ["11.8"] = { 7, 8 }, ["12.1"] = { 8, 1 }, ["12.9"] = { 8, 8 }, ["13.0"] = { 9, 0 },
  ["13.2"] = { 9, 2 } }

local function padded(bytes, alignment)
  return bytes .. ("\0"):rep(-#bytes % alignment)
end

local function compress(box, method, bytes)
  box:write("../payload", bytes)
  if method == "zlib" then
    local code = "import sys, zlib; sys.stdout.buffer.write(zlib.compress(open('../payload', 'rb').read()))"
    return box:ok { sandbox.judge "python", "-Sc", code }
  end
  -- LZ4's legacy frame is a magic number and a length before a raw block.
  return method == "zstd" and box:ok "zstd -c ../payload" or box:ok("lz4 -lc ../payload"):sub(9)
end

local function payload_of(kind, name, spec)
  local kernel, toolkit = spec.kernel == nil and "kernel" or spec.kernel, spec.toolkit or "13.0"
  if kind == "compute" then
    return (".version 9.0\n.target %s\n%s"):format(name, kernel and ".visible .entry " .. kernel .. "(\n)" or "")
  end
  local number = math.tointeger(tonumber((toolkit:gsub("%.", ""))))
  local header = number < 130 and string.pack("<c8I8I4I4", "\127ELF\2\1\1\51", 7, 0, number) or "\127ELF\2\1\1\65\8"
  local note = number < 130 and "" or "Cuda compilation tools, release " .. toolkit .. ", V"
  local section = kernel and ".nv.constant0." .. kernel or ""
  return table.concat({ padded(header, 64), ("x"):rep(spec.names_size or 0), section, note, name }, "\0")
end

local function entry(box, name, spec)
  local kind, sm, suffix = name:match "^(%w+)_(%d+)([af]?)$"
  local payload, source = payload_of(kind, name, spec), spec.source or ""
  local stored = spec.compression and compress(box, spec.compression, payload) or payload
  local version = kind == "compute" and PTX_VERSIONS[spec.toolkit or "13.0"] or { 1, 8 }
  local flags = 0x11 | (FLAGS[spec.compression] or 0) | (FLAGS[suffix] or 0) | (spec.flags or 0)
  return string.pack("<I2I2I4I8I4I4I2I2I4I4I4I8I8I8", KINDS[kind] or 0x80, 0x101, 64 + #padded(source, 8),
    #padded(stored, 8), spec.compression and #stored or 0, 0, version[2], version[1], tonumber(sm), 64, #source, flags,
    0, spec.compression and #payload or 0) .. padded(source, 8) .. padded(stored, 8)
end

-- { "sm_80", "compute_90", ..., toolkit =, kernel = a name or false, source =, compression =, flags =, names_size = }
function M.container(box, spec)
  local entries = {}
  for index, name in ipairs(spec) do
    entries[index] = entry(box, name, spec)
  end
  return string.pack("<I4I2I2s8", 0xBA55ED50, 1, 16, table.concat(entries))
end

-- clang's own tool makes the bundle. The code for the Nth target has N kB.
function M.bundle(box, targets)
  local ids, inputs = { "host-x86_64-unknown-linux" }, { "/dev/null" }
  for index, target in ipairs(targets) do
    ids[index + 1], inputs[index + 1] = "hipv4-amdgcn-amd-amdhsa--" .. target, "../part" .. index
    box:write(inputs[index + 1], ("x"):rep(1000 * index))
  end
  local bundler = box:ok({ "clang", "-print-prog-name=clang-offload-bundler" }):match "[^\n]+"
  box:ok { bundler, "-type=o", "-targets=" .. table.concat(ids, ","), "-inputs=" .. table.concat(inputs, ","),
    "-outputs=../bundle" }
  return box:read "../bundle"
end

function M.compressed_bundle(box, bundle, version, method)
  local packed, width = compress(box, method, bundle), version == 3 and "I8" or "I4"
  local rest = string.pack("<" .. width .. "I8", #bundle, 0) .. packed
  local size = version > 1 and string.pack("<" .. width, 8 + string.packsize(width) + #rest) or ""
  return string.pack("<c4I2I2", "CCOB", version, method == "zstd" and 1 or 0) .. size .. rest
end

-- A source file with { container..., relocatable = {...}, rocm = {...} }. A container is its bytes, or a table for
-- `container`. With `relocatable`, the first container is the device linker's.
function M.assembly(box, spec)
  local lines = { '.section .note.GNU-stack, ""' }
  for index, section in ipairs { ".nv_fatbin", "__nv_relfatbin", ".hip_fatbin" } do
    local parts = {}
    for _, part in ipairs(({ spec, spec.relocatable or {}, spec.rocm or {} })[index]) do
      parts[#parts + 1] = padded(type(part) == "table" and M.container(box, part) or part, 8)
    end
    if parts[1] then
      box:write("../section" .. index, table.concat(parts))
      lines[#lines + 1] = ('.section %s, "a"\n.balign 8\nstart%d: .incbin "../section%d"'):format(section, index, index)
    end
  end
  if spec.relocatable then
    lines[#lines + 1] = '.section .nvFatBinSegment, "aw"\n.long 0x466243b1, 2\n.quad start1, 0'
  end
  box:write("../library.s", table.concat(lines, "\n") .. "\n")
  return "../library.s"
end

-- The same, linked with `flags`.
function M.library(box, name, spec)
  box:ok { "mkdir", "-p", "./" .. (name:match "^(.*)/" or "") }
  local source = M.assembly(box, spec)
  box:ok { "cc", "-shared", "-nostdlib", "-Wl,-z,noseparate-code", source, "-o", name, spec.flags or false }
  return name
end

-- A wheel value with these libraries, from each member's name to what `library` takes. The test is in its sandbox.
function M.wheel(box, libraries)
  local w = wheel.new { name = "demo", version = "1.0" }
  for name, spec in pairs(libraries) do
    box.libraries = (box.libraries or 0) + 1
    w:add { M.library(box, ("made/%d.so"):format(box.libraries), spec), as = name, frozen = spec.frozen }
  end
  return w
end

-- For each container, the names of its entries with spaces between.
function M.layout(code)
  local layout = {}
  for index, container in ipairs(code.containers) do
    layout[index] = table.concat(require("pkgrun.base.tables").pluck(container.entries, "name"), " ")
  end
  return layout
end

return M
