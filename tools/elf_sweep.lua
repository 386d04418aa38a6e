-- Edits and strips a copy of every shared library under some directories, and of fresh Rust, Go and nvcc output.
-- Whatever loaded before must still load, with its GPU code at the same address and unchanged.
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"

local RPATH = "/a/directory/that/does/not/exist" .. ("/deeper"):rep(20)
local LARGEST_LINTED = 20 << 20

local HOST = [[
#include <dlfcn.h>
#include <unistd.h>
int main(int count, char **words) { _exit(!dlopen(words[1], RTLD_LAZY)); }
]]

local SOURCES = {
  ["main.rs"] = "pub fn main() { assert_eq!(vec![1, 2].len(), 2); }\n#[no_mangle] pub extern \"C\" fn f() { main() }",
  ["main.go"] = 'package main\nimport "os/user"\nfunc main() { user.Current() }\n',
  ["main.cu"] = "__global__ void kernel(int *x) { *x = 1; }\nint main() { kernel<<<1, 1>>>(0); return 0; }\n",
}

-- The last word of each is the file that it makes.
local BUILDS = {
  { "rustc", "-g", "main.rs", "-o", "rust-program" },
  { "rustc", "-g", "--crate-type=cdylib", "main.rs", "-o", "rust.so" },
  { "sh", "-c", 'go build -o "$0" main.go', "go-program", needs = "go" },
  { "sh", "-c", 'go build -buildmode=pie -o "$0" main.go', "go-pie", needs = "go" },
  { "sh", "-c", 'go build -buildmode=c-shared -o "$0" main.go', "go.so", needs = "go" },
  { "nvcc", "-g", "main.cu", "-o", "cuda-program" },
  { "nvcc", "-g", "-shared", "-Xcompiler", "-fPIC", "main.cu", "-o", "cuda.so" },
}

local box = sandbox.new()
local totals = { files = 0, bytes = 0, loaded = 0, fatbins = 0, refused = 0, broken = 0 }

local function works(name, is_library, directory)
  local command = { "timeout", "20", is_library and "./host", "./" .. name, env = { LD_LIBRARY_PATH = directory } }
  return box:run(command).status == 0
end

local function fatbin(name)
  local section = judge.sections(box, name)[".nv_fatbin"]
  return section and section.address .. " " .. judge.digest(box, name, section)
end

local function report(kind, source, reason)
  totals[kind] = totals[kind] + 1
  print(("%s %s: %s"):format(kind, source, (reason:gsub("\n+$", ""))))
end

local function try(source, is_library)
  local directory, size = source:match "^(.*)/", tonumber(box:ok { "stat", "-c", "%s", source })
  totals.files, totals.bytes = totals.files + 1, totals.bytes + size
  box:ok { "cp", "-f", source, "original" }
  local result = box:pkgrun { "elf", "--add-rpath", RPATH, is_library and { "--set-soname", "libswept-01234567.so" },
    "--add-needed", "libm.so.6", "original", "--output", "edited" }
  if result.status == 0 then
    result = box:pkgrun { "strip", "--debug-into", "debug", "edited", "-o", "stripped" }
  end
  if result.status ~= 0 then
    return report("refused", source, result.stderr)
  end
  local loaded, gpu_code = works("original", is_library, directory), fatbin "original"
  totals.loaded, totals.fatbins = totals.loaded + (loaded and 1 or 0), totals.fatbins + (gpu_code and 1 or 0)
  local complaint = size <= LARGEST_LINTED and judge.new_complaints(box, "original", "edited")[1]
  if loaded and not (works("edited", is_library, directory) and works("stripped", is_library, directory)) then
    report("broken", source, "it no longer loads")
  elseif gpu_code and fatbin "stripped" ~= gpu_code then
    report("broken", source, ".nv_fatbin changed")
  elseif complaint then
    print(("eu-elflint on %s: %s"):format(source, complaint))
  end
end

local function is_shared_object(name)
  local file <close> = io.open(name, "rb")
  return file and (file:read(18) or ""):find "^\127ELF............\0?\3" ~= nil
end

box:cc("host", HOST, "-ldl")
box:write(SOURCES)
for _, build in ipairs(BUILDS) do
  if sandbox.has(build.needs or build[1]) then
    box:ok(build)
    assert(works(build[#build], build[#build]:find "%.so$" ~= nil, box.dir), build[#build] .. " does not work unedited")
    try(box:path(build[#build]), build[#build]:find "%.so$" ~= nil)
  else
    print(("skipped %s: %s is not installed"):format(build[#build], build.needs or build[1]))
  end
end
for name in box:run({ "find", "-H", arg, "-type", "f", "-name", "*.so*" }).stdout:gmatch "[^\n]+" do
  if is_shared_object(name) then
    try(name, true)
  end
end
box:close()

print(("%d files, %.1f GB, %d with GPU code; %d loaded before; %d refused; %d broken"):format(totals.files,
  totals.bytes / 1e9, totals.fatbins, totals.loaded, totals.refused, totals.broken))
os.exit(totals.broken == 0)
