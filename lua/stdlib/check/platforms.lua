-- Whether a wheel's binaries are for the architecture and the C library that its tags name.
local inventory = require "pkgrun.loader.inventory"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Claim
---@field tag string
---@field arch? string absent for "any" and for other systems
---@field libc? pkgrun.LibcName
---@field policy? pkgrun.Policy

---What the tags promise. Of those for one architecture and libc, the oldest implies the others.
---@param tags string[]
---@return pkgrun.Claim[]
function M.claims(tags)
  local claims, position = {}, {}
  for _, tag in ipairs(tags) do
    local parts = policy.parse(tag) or {}
    local claim = { tag = tag, arch = policy.binary_arch(parts.arch), libc = parts.libc, minor = parts.minor }
    -- A tag older than its architecture's first policy can promise no more than that one.
    claim.policy = policy.of_tag(tag) or claim.libc and claim.arch and policy.all(claim.libc, claim.arch)[1] or nil
    local key = claim.libc and claim.libc .. (claim.arch or "") or tag
    if not position[key] and not tag:find "^android_" then
      position[key], claims[#claims + 1] = #claims + 1, claim
    elseif claim.minor and claim.minor < claims[position[key]].minor then
      claims[position[key]] = claim
    end
  end
  return claims
end

---A program or library for another platform may be cargo, such as a helper for 32-bit processes. So it is only
---a warning, as long as something in the wheel fits the tag. An extension module is never cargo.
---@param claim pkgrun.Claim
---@param binaries pkgrun.Binary[]
---@param libc? pkgrun.LibcName nil compares only architectures
---@return pkgrun.Problem[]
local function contradictions(claim, binaries, libc)
  local native, foreign = inventory.split(binaries, claim.arch, libc)
  local modules, found = {}, {}
  for _, binary in ipairs(native) do
    modules[inventory.module_of(binary)] = true
  end
  for index, binary in ipairs(foreign) do
    local other_arch = binary.facts.arch ~= claim.arch
    local is = other_arch and binary.facts.arch or binary.libc
    found[index] = problems.of(binary, {
      kind = other_arch and "architecture" or "libc",
      warning = #native > 0 and (binary.role ~= "extension" or modules[inventory.module_of(binary)]) or nil,
      message = ("is built for %s, but the wheel is tagged %s"):format(is, claim.tag),
      advice = "give the wheel the tag of its binaries, or leave the member out",
    })
  end
  return found
end

---@param tags string[]
---@param binaries pkgrun.Binary[]
---@return pkgrun.Problem[]
function M.other_architectures(tags, binaries)
  local found = {}
  for _, claim in ipairs(M.claims(tags)) do
    tables.append(found, contradictions(claim, binaries, nil))
  end
  return found
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found = {}
  for _, claim in ipairs(subject.claims) do
    tables.append(found, contradictions(claim, subject.binaries, claim.libc))
  end
  return found
end

return M
