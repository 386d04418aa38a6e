-- The CycloneDX document (PEP 770) that says which libraries were grafted, and from which packages.
--
-- It has no time stamp and no path of the build machine, so that the same inputs give the same wheel.
local json = require "pkgrun.json"
local owners = require "pkgrun.repair.package_owners"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

local MEMBER = ".dist-info/sboms/pkgrun.cdx.json"

---@param part string
---@return string
local function percent_encoded(part)
  return (part:gsub("[^%w.:_~-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

---@param owner { type: string, namespace?: string, name: string, version: string }
---@return string
local function purl(owner)
  local namespace = owner.namespace and percent_encoded(owner.namespace) .. "/" or ""
  return ("pkg:%s/%s%s@%s"):format(owner.type, namespace, percent_encoded(owner.name), percent_encoded(owner.version))
end

---@param copy pkgrun.Placement
---@param owner pkgrun.Owner|false
---@return table
local function component(copy, owner)
  return {
    type = "library",
    name = owner and owner.name or copy.binary.facts.soname or path.basename(copy.binary.realpath),
    version = owner and owner.version or nil,
    purl = owner and purl(owner) or nil,
    licenses = owner and owner.license and { { license = { name = owner.license } } } or nil,
    hashes = { { alg = "SHA-256", content = copy.sha256 } },
  }
end

---@param w pkgrun.Wheel
---@param by_member table<string, table> the component for each graft
local function put(w, by_member)
  local members = tables.keys(by_member)
  local project, version = wheel_name.normalise(w.metadata.name), assert(w.metadata.version)
  local wheel = purl { type = "pypi", name = project, version = version }
  local document = {
    bomFormat = "CycloneDX",
    specVersion = "1.4",
    version = 1,
    metadata = {
      component = { type = "library", ["bom-ref"] = wheel, name = project, version = version, purl = wheel },
      tools = { { name = "pkgrun" } },
    },
    components = tables.map(members, function(member)
      return tables.merge(by_member[member], { ["bom-ref"] = member })
    end),
    dependencies = { { ref = wheel, dependsOn = members } },
  }
  local bytes = json.encode(document, { indent = 2 }) .. "\n"
  if not w:stat(MEMBER) or w:read(MEMBER) ~= bytes then
    w:put(MEMBER, bytes, { replace = true })
  end
end

---The components of the document that is there, by the member that each one is now. One that was moved is known by
---its file name.
---@param w pkgrun.Wheel
---@return table<string, table>
local function recorded(w)
  local by_member, by_file = {}, {}
  for _, name in ipairs(w:elves()) do
    by_file[path.basename(name)] = name
  end
  local document = w:stat(MEMBER) and json.decode(w:read(MEMBER), MEMBER)
  local components = type(document) == "table" and document.components
  if type(components) ~= "table" then
    return by_member
  end
  for _, earlier in ipairs(components) do
    local name = type(earlier) == "table" and tostring(earlier["bom-ref"]) or ""
    name = w:stat(name) and name or by_file[path.basename(name)]
    if name then
      by_member[name] = earlier
    end
  end
  return by_member
end

---Writes the document, keeping the entries of an earlier repair whose grafts are still there.
---@param w pkgrun.Wheel
---@param added pkgrun.Placement[]
---@param root string the sysroot, or ""
function M.add(w, added, root)
  local by_member = recorded(w)
  for index, owner in ipairs(owners.find(tables.pluck(tables.pluck(added, "binary"), "realpath"), root)) do
    by_member[added[index].copy_as] = component(added[index], owner)
  end
  put(w, by_member)
end

---Makes the document, if there is one, follow the wheel's name and version and the grafts that were moved or removed.
---@param w pkgrun.Wheel
function M.refresh(w)
  if w:stat(MEMBER) then
    put(w, recorded(w))
  end
end

return M
