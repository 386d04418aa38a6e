-- The order in which a dynamic loader visits libraries, and the rpaths that it applies to each request.
--
-- Nothing here touches the disk, so the same rules serve files on this machine and members of a wheel.
local failure = require "pkgrun.base.failure"
local path = require "pkgrun.path"
local policy = require "pkgrun.platform.policy"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local MAX_DEPTH = 200

---A member of a wheel, or a file on this machine.
---@class pkgrun.Binary
---@field label string how messages name it
---@field facts pkgrun.ElfFacts
---@field role "extension"|"executable"|"library"
---@field size integer
---@field libc? pkgrun.LibcName
---@field member? string its name in the wheel
---@field place? string where a member is installed
---@field source? string the file that a member was added from
---@field frozen? boolean
---@field removed_needs? string[] the libraries that a member needed until the recipe patched it
---@field distribution? pkgrun.Distribution set if it is a member of a dependency
---@field content? pkgrun.Content likewise
---@field path? string where a file on this machine was found
---@field realpath? string
---@field origin string the directory that $ORIGIN stands for
---@field other_origin? string a second guess at that directory, for when the loader's own search fails
---@field dead_ends? table<string, boolean> rpath entries that lead nowhere from `origin`, whatever they seem to say

---A binary in a process, and what caused it to be loaded.
---@class pkgrun.Link
---@field binary pkgrun.Binary
---@field root pkgrun.Binary the first binary of the process
---@field parent? pkgrun.Link
---@field depth integer

-- Debian's name for each architecture's library directory.
M.TRIPLETS = {
  x86_64 = "x86_64-linux-gnu",
  i686 = "i386-linux-gnu",
  aarch64 = "aarch64-linux-gnu",
  armv7l = "arm-linux-gnueabihf",
  ppc64 = "powerpc64-linux-gnu",
  ppc64le = "powerpc64le-linux-gnu",
  s390x = "s390x-linux-gnu",
  riscv64 = "riscv64-linux-gnu",
  loongarch64 = "loongarch64-linux-gnu",
}

---Which C library a file was linked against, if it shows.
---@param facts pkgrun.ElfFacts
---@return pkgrun.LibcName?
function M.libc_of(facts)
  for _, name in ipairs(tables.append({ facts.interpreter and path.basename(facts.interpreter) }, facts.needed)) do
    if name == "libc.so" or name:find "^libc%.musl%-" or name:find "^ld%-musl%-" then
      return "musl"
    elseif name == "libc.so.6" or name == "libm.so.6" or policy.is_loader(name) then
      return "glibc"
    end
  end
  return nil
end

---The entries of the one path that counts: RUNPATH hides RPATH.
---@param facts pkgrun.ElfFacts
---@return string[]
function M.entries(facts)
  local stored = facts.runpath or facts.rpath or ""
  return stored ~= "" and text.split(stored, ":") or {}
end

---The places that an rpath entry can mean. $LIB is fixed when glibc is built, so each usual value is tried.
---@param entry string
---@param origin string
---@param arch? string
---@return string[]
function M.expand(entry, origin, arch)
  if not entry:find("$", 1, true) then
    return { entry == "" and "." or entry }
  elseif entry:find "^%$ORIGIN/[^$]*$" then -- nearly all, and far quicker
    return { origin .. entry:sub(#"$ORIGIN" + 1) }
  end
  local places = {}
  for _, lib in ipairs { "lib/" .. (M.TRIPLETS[arch] or ""), "lib64", "lib" } do
    local values = { ORIGIN = origin, LIB = lib, PLATFORM = arch }
    places[#places + 1] = entry:gsub("%${([%w_]+)}", values):gsub("%$([%w_]+)", values)
  end
  return tables.unique(places)
end

---The directories on a binary's own rpath.
---@param binary pkgrun.Binary
---@param origin? string in place of the binary's
---@return string[]
function M.own_directories(binary, origin)
  local directories = {}
  for _, entry in ipairs(M.entries(binary.facts)) do
    if origin or not (binary.dead_ends or {})[entry] then
      tables.append(directories, M.expand(entry, origin or binary.origin, binary.facts.arch))
    end
  end
  return directories
end

---The rpath directories for a request: those that come before LD_LIBRARY_PATH, and those that come after.
---@param link pkgrun.Link the requester
---@param libc pkgrun.LibcName
---@return string[] before
---@return string[] after
function M.rpath_directories(link, libc)
  if libc == "glibc" and link.binary.facts.runpath then
    return {}, M.own_directories(link.binary)
  end
  local inherited = {}
  local ancestor = link ---@type pkgrun.Link?
  while ancestor do
    if libc == "musl" or not ancestor.binary.facts.runpath then
      tables.append(inherited, M.own_directories(ancestor.binary))
    end
    ancestor = ancestor.parent
  end
  if libc == "musl" then
    return {}, inherited
  end
  return inherited, {}
end

---The names of the libraries that are loaded with a binary. glibc also loads those that it filters, and musl does not.
---@param binary pkgrun.Binary
---@return string[]
function M.wanted(binary)
  if binary.libc == "musl" then
    return tables.unique(binary.facts.needed)
  end
  return tables.unique(tables.append({}, binary.facts.filters, binary.facts.auxiliaries, binary.facts.needed))
end

---The link of a binary that starts a process.
---@param binary pkgrun.Binary
---@return pkgrun.Link
function M.first_link(binary)
  return { binary = binary, root = binary, depth = 1 }
end

---The labels from the first binary of the process down to this one.
---@param link pkgrun.Link
---@return string[]
function M.chain(link)
  return tables.append(link.parent and M.chain(link.parent) or {}, { link.binary.label })
end

---Loads `root` breadth first. `resolve` is asked about every need of every binary, and told what the process
---already has under that name. It returns the binary to load, or nil to look no further down that branch.
---@param root pkgrun.Binary
---@param resolve fun(name: string, requester: pkgrun.Link, loaded?: pkgrun.Binary): pkgrun.Binary?
---@param settled? table<pkgrun.Binary, boolean> the walk ends when only these are left to visit
---@return pkgrun.Link[] links in load order, the root first
function M.load(root, resolve, settled)
  local links, seen, last_unsettled = { M.first_link(root) }, { [root] = true }, 1
  local loaded = { [root.facts.soname or ""] = root }
  for position, link in ipairs(links) do
    if position > last_unsettled then
      break
    elseif link.depth > MAX_DEPTH then
      failure.raise("%s: its libraries need each other more than %d levels deep", root.label, MAX_DEPTH)
    end
    for _, name in ipairs(M.wanted(link.binary)) do
      local binary = resolve(name, link, loaded[name])
      loaded[name] = loaded[name] or binary
      if binary and not seen[binary] then
        seen[binary] = true
        loaded[binary.facts.soname or name] = loaded[binary.facts.soname or name] or binary
        links[#links + 1] = { binary = binary, root = root, parent = link, depth = link.depth + 1 }
        last_unsettled = settled and settled[binary] and last_unsettled or #links
      end
    end
  end
  return links
end

return M
