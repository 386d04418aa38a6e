-- Platform tags, and what each manylinux or musllinux policy lets a binary count on.
local data = require "pkgrun.platform.policy_data"
local native = require "pkgrun.native.elf"
local tables = require "pkgrun.base.tables"
local versions = require "pkgrun.metadata.version"

local M = {}

---@alias pkgrun.LibcName "glibc"|"musl"

---@class pkgrun.Policy
---@field name string the whole tag, such as "manylinux_2_17_x86_64"
---@field alias? string the same in its older spelling
---@field libc pkgrun.LibcName
---@field arch string
---@field minor integer of glibc 2 or musl 1
---@field private ceilings table<string, string|false>
local Policy = {}
Policy.__index = Policy

local FAMILIES = tables.set(data.FAMILIES)

---@type table<string, integer>
local FIRST_WITH_LIBRARY = {}
for minor, names in pairs(data.LIBRARIES) do
  for name in names:gmatch "%S+" do
    FIRST_WITH_LIBRARY[name] = minor
  end
end

---@type table<string, { from: string, fixed?: integer, musl?: boolean }>
local BLACKLISTED = {}
for _, row in ipairs(data.BLACKLIST) do
  for symbol in row[1]:gmatch "%S+" do
    BLACKLISTED[symbol] = row
  end
end

local SAME_ARCH = { i386 = "i686", i586 = "i686", armv6l = "armv7l", armv8l = "armv7l" }

-- musl is one library, and answers to all these names itself.
local PARTS_OF_MUSL = tables.set { "c", "pthread", "rt", "m", "dl", "util", "xnet" }

---@param minor integer
---@param arch string
---@return table<string, string|false>
local function ceilings_of(minor, arch)
  local ceilings = { GLIBC = "2." .. minor }
  local exceptions = {} ---@type any
  for _, row in ipairs(data.CEILINGS) do
    if row[1] <= minor then
      for family in pairs(FAMILIES) do
        ceilings[family] = row[family] or ceilings[family]
      end
      exceptions = row[arch] or {}
    end
  end
  for family, ceiling in pairs(exceptions) do
    if family ~= "GLIBC" or versions.numbers_at_most(ceilings.GLIBC, ceiling) then
      ceilings[family] = ceiling
    end
  end
  return ceilings
end

---Whether `name` is a dynamic loader, which every system has.
---@type fun(name: string): boolean
M.is_loader = native.is_loader

---Whether some policy bans the symbol, so that a caller can pass over all others.
---@param symbol string
---@return boolean
function M.is_blacklisted(symbol)
  return BLACKLISTED[symbol] ~= nil
end

---Whether every system with this tag has the library.
---@param library string
---@return boolean
function Policy:provides(library)
  if M.is_loader(library) then
    return true
  elseif self.libc == "musl" then
    return library == "libz.so.1" or PARTS_OF_MUSL[library:match "^lib(%a+)%."] == true
  end
  return (FIRST_WITH_LIBRARY[library] or math.huge) <= self.minor
end

---Whether a binary may need this symbol version, such as "GLIBC_2.28".
---@param version string
---@return boolean
function Policy:allows(version)
  local family, number = version:match "^([^_]*)_(.*)$"
  if self.libc == "musl" or not FAMILIES[family] then
    return true
  elseif number:find "^%d[%d.]*$" then
    local ceiling = self.ceilings[family]
    return ceiling and versions.numbers_at_most(number, ceiling) or false
  end
  local first = data.NAMED_VERSIONS[version] or {}
  return (first[self.arch] or first.all or math.huge) <= self.minor
end

---Whether the tag promises no version at all of this one's family, as manylinux2014 for LIBATOMIC on x86_64.
---@param version string
---@return boolean
function Policy:lacks_family(version)
  return not self.ceilings[version:match "^[^_]*"]
end

---Whether some systems with this tag have the library without the symbol.
---@param library string
---@param symbol string
---@return boolean
function Policy:bans(library, symbol)
  local row = BLACKLISTED[symbol]
  if not row or not (" " .. row.from .. " "):find(" " .. library .. " ", 1, true) then
    return false
  elseif self.libc == "musl" then
    return row.musl == true
  end
  return self.minor < (row.fixed or math.huge)
end

---The tag and its alias.
---@return string[]
function Policy:tags()
  return { self.name, self.alias }
end

---The policy for a version of libc, or nil if the architecture has none that old. PEP 600 allows any glibc
---version, so one between the rows of our table gets the other libraries of the row before it.
---@param libc pkgrun.LibcName
---@param minor integer
---@param arch string
---@return pkgrun.Policy?
function M.get(libc, minor, arch)
  local known = data.ARCHITECTURES[arch] or {}
  local first = libc == "glibc" and known.first or libc == "musl" and known.musl and (known.first_musl or 1)
  if not first or minor < first then
    return nil
  end
  local alias = libc == "glibc" and data.ALIASES[minor]
  return setmetatable({
    name = (libc == "glibc" and "manylinux_2_%d_%s" or "musllinux_1_%d_%s"):format(minor, arch),
    alias = alias and alias .. "_" .. arch or nil,
    libc = libc,
    arch = arch,
    minor = minor,
    ceilings = ceilings_of(minor, arch),
  }, Policy)
end

local newest = {}

---Whether a library is a part of the newest platform, which has the same ones on every architecture.
---@param library string
---@param libc pkgrun.LibcName
---@return boolean
function M.in_any_platform(library, libc)
  newest[libc] = newest[libc] or table.remove(M.all(libc, "x86_64"))
  return newest[libc]:provides(library)
end

---The policies of our table, oldest first.
---@param libc pkgrun.LibcName
---@param arch string
---@return pkgrun.Policy[]
function M.all(libc, arch)
  local last = (data.ARCHITECTURES[arch] or {}).last or math.huge
  local policies = {}
  for _, minor in ipairs(libc == "glibc" and data.MANYLINUX or data.MUSLLINUX) do
    if minor <= last then
      policies[#policies + 1] = M.get(libc, minor, arch)
    end
  end
  return policies
end

---The policies for each glibc after one, to the end of our table, and then for a `minor` that is past even that.
---@param last pkgrun.Policy
---@param minor integer
---@return pkgrun.Policy[]
function M.after(last, minor)
  local policies = {}
  for later = last.minor + 1, data.NEWEST do
    policies[#policies + 1] = M.get("glibc", later, last.arch)
  end
  if minor > data.NEWEST then
    policies[#policies + 1] = M.get("glibc", minor, last.arch)
  end
  return policies
end

---@class pkgrun.PlatformTag
---@field libc? pkgrun.LibcName absent for a plain "linux"
---@field minor? integer
---@field arch? string absent where the text leaves it out

---Takes a Linux platform tag apart. Any other text gives nil.
---@param tag string
---@return pkgrun.PlatformTag?
function M.parse(tag)
  local kinds = { ["^manylinux_2_(%d%d?%d?)"] = "glibc", ["^musllinux_1_(%d%d?%d?)"] = "musl" }
  for minor, alias in pairs(data.ALIASES) do
    tag = tag:gsub("^" .. alias .. "%f[%W]", "manylinux_2_" .. minor)
  end
  for start, libc in pairs(kinds) do
    local minor, rest = tag:match(start .. "%f[%W](.*)$")
    if minor and (rest == "" or rest:find "^_[%w_]+$") then
      return { libc = libc, minor = tonumber(minor), arch = rest:match "^_(.+)" }
    end
  end
  if tag == "linux" or tag:find "^linux_[%w_]+$" then
    return { arch = tag:match "^linux_(.+)" }
  end
  return nil
end

---The architecture of a tag, as its binaries spell it.
---@param arch string?
---@return string?
function M.binary_arch(arch)
  return SAME_ARCH[arch] or arch
end

---No tag for armv7l installs on armv6l, though the binaries of the two look alike. So a wheel that is for armv6l
---keeps saying so.
---@param tags string[] the new ones
---@param earlier string[]
---@return string[]
function M.keeping_armv6l(tags, earlier)
  local all = tables.copy(tags)
  for _, old in ipairs(earlier) do
    if old == "linux_armv6l" then
      all[#all + 1] = old
    elseif old:find "_armv6l$" then
      all[#all + 1] = tags[1]:gsub("_armv7l$", "_armv6l")
    end
  end
  return tables.unique(all)
end

---The policy that a whole tag stands for, if any.
---@param tag string
---@return pkgrun.Policy?
function M.of_tag(tag)
  local parts = M.parse(tag)
  return parts and parts.libc and parts.arch and M.get(parts.libc, parts.minor, parts.arch) or nil
end

return M
