-- The machines that pkgrun is released for, and how to compile it for each on an x86-64 one.
--
-- What takes long is kept below build/release by the scripts, since a step would rerun whenever pkgrun itself changes.
local libraries = require "tools.release.libraries"

local M = {}

M.GLIBC = "2.17"

local GCC = "14.3.0"
local ROOT = path.absolute "build/release"
local TOOLCHAIN = ROOT .. "/toolchain"

---@class release.Target
---@field name string as its tarball has it
---@field arch string
---@field is_musl? boolean
---@field platform string

---@type release.Target[]
local ALL = {
  { name = "linux-x86_64", arch = "x86_64", platform = "manylinux_2_17" },
  { name = "linux-aarch64", arch = "aarch64", platform = "manylinux_2_17" },
  { name = "linux-musl-x86_64", arch = "x86_64", is_musl = true, platform = "musllinux_1_2" },
  { name = "linux-musl-aarch64", arch = "aarch64", is_musl = true, platform = "musllinux_1_2" },
}

---@param names string[] none stands for all
---@return release.Target[]
function M.choose(names)
  local by_name, known, chosen = {}, {}, {}
  for index, target in ipairs(ALL) do
    by_name[target.name], known[index] = target, target.name
  end
  for index, name in ipairs(names[1] and names or known) do
    chosen[index] = by_name[name] or error(("%s is not one of %s"):format(name, table.concat(known, ", ")))
  end
  return chosen
end

M.toolchain = step "toolchain" {
  help = "install conda-forge's compilers and glibc " .. M.GLIBC,
  run = function()
    local packages = {}
    for _, platform in ipairs { "linux-64", "linux-aarch64" } do
      packages[#packages + 1] = ("gcc_impl_%s=%s"):format(platform, GCC)
      packages[#packages + 1] = ("sysroot_%s=%s"):format(platform, M.GLIBC)
    end
    assert(host.arch == "x86_64", "the release is built on x86-64")
    sh { [[
      root=$1 prefix=$2 && shift 2
      [ -f "$prefix/packages" ] && [ "$(cat "$prefix/packages")" = "$*" ] && exit
      rm -rf "$prefix" "$root"/linux-*
      micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
      echo "$*" >"$prefix/packages"]], ROOT, TOOLCHAIN, packages }
  end,
}

---@param library release.Library
---@return string
function M.archive(library)
  return ("%s/sources/%s-%s"):format(ROOT, library.name, library.version)
end

---@param target release.Target
---@param library release.Library
---@return string
function M.prefix(target, library)
  return ("%s/%s/%s-%s"):format(ROOT, target.name, library.name, library.version)
end

---@param name string
---@return release.Library
local function linked(name)
  for _, library in ipairs(libraries.LINKED) do
    if library.name == name then
      return library
    end
  end
  error("no library is named " .. name)
end

---What the names of conda-forge's tools for an architecture start with.
---@param arch string
---@return string
local function tools_for(arch)
  return ("%s/bin/%s-conda-linux-gnu-"):format(TOOLCHAIN, arch)
end

---@param target release.Target
---@return string
function M.cc(target)
  return target.is_musl and M.prefix(target, libraries.MUSL) .. "/bin/musl-gcc" or tools_for(target.arch) .. "gcc"
end

---The variables with which to compile for a target, against some of its libraries.
---@param target release.Target
---@param needs release.Library[]
---@return table<string, string>
local function compiler(target, needs)
  local tools = tools_for(target.arch)
  local prefixes, cppflags, ldflags, pc_directories = {}, { "-D_FORTIFY_SOURCE=2" }, { "-Wl,-z,relro,-z,now" }, {}
  for index, library in ipairs(needs) do
    local prefix = M.prefix(target, library)
    prefixes[index], pc_directories[index] = prefix, prefix .. "/lib/pkgconfig"
    cppflags[#cppflags + 1] = ("-isystem %s/include"):format(prefix)
    ldflags[#ldflags + 1] = ("-L%s/lib -Wl,-rpath,%s/lib"):format(prefix, prefix)
  end
  local variables = {
    ARCH = target.arch,
    TRIPLE = target.arch .. "-linux-gnu",
    CC = M.cc(target),
    AR = tools .. "ar",
    RANLIB = tools .. "ranlib",
    READELF = tools .. "readelf",
    -- Not -fPIE: the old glibc's loader, when started by name, gets the copy relocations of such a program wrong.
    CFLAGS = "-O2 -fstack-protector-strong -fPIC",
    CPPFLAGS = table.concat(cppflags, " "),
    LDFLAGS = table.concat(ldflags, " "),
    MAKEFLAGS = "-s -j" .. host.cpus,
    NEEDS = table.concat(prefixes, ":"),
    PKG_CONFIG_LIBDIR = table.concat(pc_directories, ":"),
    PKG_CONFIG_PATH = "",
  }
  if target.is_musl then
    variables.TRIPLE = target.arch .. "-linux-musl"
    if target.arch == "aarch64" then -- libgcc's helpers for atomics need a name that only glibc exports
      variables.CFLAGS = variables.CFLAGS .. " -mno-outline-atomics"
    end
  end
  return variables
end

---@param target release.Target
---@param library release.Library
local function build_library(target, library)
  local needs = {}
  for index, name in ipairs(library.needs or {}) do
    needs[index] = linked(name)
  end
  local variables = compiler(target, needs)
  if library == libraries.MUSL then
    variables.CC, variables.CPPFLAGS, variables.CFLAGS = tools_for(target.arch) .. "gcc", "", ""
  end
  variables.PREFIX, variables.VERSION = M.prefix(target, library), library.version
  exec { "tools/release/build_library.sh", M.archive(library), library.build, env = variables }
end

---@param list release.Library[]
local function get_sources(list)
  for _, library in ipairs(list) do
    exec { "tools/release/get_source.sh", library.name, library.version, library.sha256, M.archive(library) }
  end
end

M.sources = step "sources" {
  help = "get the pinned libraries' sources from Debian",
  lock = "apt",
  run = function()
    get_sources { libraries.MUSL, table.unpack(libraries.LINKED) }
  end,
}

M.test_sources = step "test-sources" {
  lock = "apt",
  run = function()
    get_sources(libraries.FOR_TESTS)
  end,
}

---Where make puts the target's objects and programs.
---@param target release.Target
---@return string
function M.build_directory(target)
  return ("%s/%s/pkgrun"):format(ROOT, target.name)
end

---Builds libraries, and then files below the target's build directory.
---@param target release.Target
---@param extra release.Library[] besides those that pkgrun links
---@param goals string[]
function M.make(target, extra, goals)
  local all, directory = { table.unpack(libraries.LINKED) }, M.build_directory(target)
  if target.is_musl then
    build_library(target, libraries.MUSL)
  end
  for _, library in ipairs(table.move(extra, 1, #extra, #all + 1, all)) do
    build_library(target, library)
  end
  local variables, files = compiler(target, all), {}
  variables.LDFLAGS = "-pie " .. variables.LDFLAGS
  if target.is_musl then
    -- What a compiler for musl would pass, and the wrapper does not.
    variables.LDFLAGS = variables.LDFLAGS .. (" -Wl,--eh-frame-hdr,-I,/lib/ld-musl-%s.so.1"):format(target.arch)
  end
  for index, goal in ipairs(goals) do
    files[index] = path.join(directory, goal)
  end
  -- make does not notice other flags, or other headers of libraries.
  sh { [[
    [ -f "$1/settings" ] && [ "$(cat "$1/settings")" = "$2" ] && exit
    rm -rf "$1" && mkdir -p "$1" && printf %s "$2" >"$1/settings"]],
    directory, GCC .. variables.CFLAGS .. compiler(target, libraries.LINKED).CPPFLAGS }
  exec { "make", "BUILD=" .. directory, "SANITIZE=", files, env = variables }
end

---The target's C library, as `pkgrun --version` starts to name it.
---@param target release.Target
---@return string
function M.libc(target)
  return target.is_musl and "musl" or "glibc " .. M.GLIBC
end

---What a program of the target starts with. Besides the C library it offers only zlib, which every tag promises.
---@param target release.Target
---@return { emulator: string|false, loader: string, directories: string[] }
function M.system(target)
  local emulator, zlib = target.arch ~= host.arch and "qemu-" .. target.arch, M.prefix(target, linked "zlib") .. "/lib"
  if target.is_musl then
    return { emulator = emulator, loader = M.prefix(target, libraries.MUSL) .. "/lib/libc.so", directories = { zlib } }
  end
  local glibc = ("%s/%s-conda-linux-gnu/sysroot/lib64"):format(TOOLCHAIN, target.arch)
  return { emulator = emulator, loader = ("%s/ld-%s.so"):format(glibc, M.GLIBC), directories = { glibc, zlib } }
end

---The command that starts a program, as it is, on that system.
---@param target release.Target
---@return table
function M.loader(target)
  local system = M.system(target)
  local search = { not target.is_musl and "--inhibit-cache", "--library-path", table.concat(system.directories, ":") }
  return { system.emulator, system.loader, search }
end

return M
