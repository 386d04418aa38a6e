-- Tags and binaries for Android, macOS, iOS and Windows, which pkgrun names and does not handle.
local failure = require "pkgrun.base.failure"
local image = require "pkgrun.elf.image"
local tables = require "pkgrun.base.tables"

local M = {}

local TAGS = { android = "Android", macosx = "macOS", ios = "iOS", win = "Windows", win32 = "Windows" }
local TOOLS = { Android = "auditwheel", macOS = "delocate", Windows = "delvewheel" }

M.MODULES, M.BINARIES = "**/*.{so,pyd}", "**/*.{so,pyd,dylib,dll,exe}"

---@param tag string
---@return string? system
function M.of_tag(tag)
  return TAGS[tag:match "^[^_]*"]
end

---The system that a wheel is tagged for, if none of its tags is for Linux.
---@param w pkgrun.Wheel
---@return string?
function M.of_wheel(w)
  local tags = w:tags().platform
  return #tables.filter(tags, M.of_tag) == #tags and M.of_tag(tags[1]) or nil
end

---Android's C library is named as musl's is. Its static programs run on any Linux.
---@param name string
---@param facts pkgrun.ElfFacts
---@return boolean
function M.is_android(name, facts)
  local has_its_versions = tables.contains(facts.version_needs["libc.so"] or {}, "LIBC")
  local has_its_loader = (facts.interpreter or ""):find "^/system/bin/linker" ~= nil
  return facts.android and facts.needed[1] ~= nil or has_its_versions or has_its_loader
    or name:find "%-linux%-android%a*%.so$" ~= nil
end

---The members that match and are binaries for macOS or Windows.
---@param w pkgrun.Wheel
---@param wanted string
---@return { name: string, system: string }[]
function M.members(w, wanted)
  local found = {}
  for _, name in ipairs(tables.without(w:files(wanted), w:elves())) do
    local system = image.other_system(w:content(name))
    found[#found + 1] = system and { name = name, system = system }
  end
  return found
end

---@param w pkgrun.Wheel
---@param what string such as "it is tagged"
---@param system string
function M.refuse(w, what, system)
  failure.raise("%s: %s for %s, and pkgrun repairs and shows only Linux wheels%s", w:file_name(), what, system,
    TOOLS[system] and "; use " .. TOOLS[system] or "")
end

---For a wheel without Linux binaries. A pure one may carry other systems' programs, as pip does.
---@param w pkgrun.Wheel
function M.refuse_any(w)
  local system = M.of_wheel(w)
  if system then
    M.refuse(w, "it is tagged", system)
  end
  local first = w:tags().platform[1] ~= "any" and M.members(w, M.BINARIES)[1]
  if first then
    M.refuse(w, first.name .. " is built", first.system)
  end
end

return M
