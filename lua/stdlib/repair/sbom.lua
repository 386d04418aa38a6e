-- The CycloneDX document (PEP 770) that says which libraries were grafted, from which packages, and which were not.
--
-- It has no time stamp and no path of the build machine, so that the same inputs give the same wheel.
local contracts = require "pkgrun.repair.contract"
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local license = require "pkgrun.metadata.license"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

local MEMBER = ".dist-info/sboms/pkgrun.cdx.json"
local LEFT_TO, DIRECTORY, ALLOW = "pkgrun:left-to", "pkgrun:directory", "pkgrun:allow"
local LICENSE_FILE = "pkgrun:license-file"
local PLAIN_DATA = "pkgrun:plain-data"
local MAX_SIZE, MAX_PROPERTY_LENGTH = 16 << 20, 2000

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

---CycloneDX takes a list of identifiers and names, or one expression.
---@param stated string[]
---@return table[]
local function license_entries(stated)
  return tables.map(stated, function(name)
    if license.identifier(name) then
      return { license = { id = license.identifier(name) } }
    end
    local expression = #stated == 1 and license.normalise(name)
    if expression then
      return { expression = expression }
    end
    return { license = { name = name } }
  end)
end

---@param library pkgrun.BundledLibrary
---@return table
local function component(library)
  local owner = library.owner
  return {
    type = "library",
    name = owner and owner.name or library.soname or path.basename(library.source or library.member),
    version = owner and owner.version or nil,
    purl = owner and purl(owner) or nil,
    licenses = owner and owner.license and { { license = { name = owner.license } } } or nil,
    hashes = library.sha256 and { { alg = "SHA-256", content = library.sha256 } },
  }
end

---CycloneDX 1.4 has no field for a component that is needed and not shipped, so properties say that.
---@param contract pkgrun.Contract
---@return table[]
local function external_components(contract)
  return tables.map(tables.keys(tables.merge(contract.system, contract.provided)), function(name)
    local properties = { { name = LEFT_TO, value = "system" } }
    if contract.provided[name] then
      properties = { { name = LEFT_TO, value = "wheel" }, { name = DIRECTORY, value = contract.provided[name] } }
    end
    return { type = "library", ["bom-ref"] = "external:" .. name, name = name, properties = properties }
  end)
end

---@param w pkgrun.Wheel
---@param by_member table<string, table> the component for each graft
---@param contract pkgrun.Contract
local function put(w, by_member, contract)
  local components = tables.append(tables.map(tables.keys(by_member), function(member)
    return tables.merge(by_member[member], { ["bom-ref"] = member })
  end), external_components(contract))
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
    components = components,
    dependencies = { { ref = wheel, dependsOn = tables.pluck(components, "bom-ref") } },
  }
  for name, values in tables.sorted { [ALLOW] = contract.waived, [PLAIN_DATA] = contract.plain_data } do
    for _, value in ipairs(values) do
      document.metadata.properties = document.metadata.properties or {}
      table.insert(document.metadata.properties, { name = name, value = value })
    end
  end
  local bytes = json.encode(document, { indent = 2 }) .. "\n"
  if not w:stat(MEMBER) or w:read(MEMBER) ~= bytes then
    w:put(MEMBER, bytes, { replace = true })
  end
end

---The objects in a list of a document, which anyone may have edited.
---@param owner any
---@param key string
---@return table[]
local function objects(owner, key)
  local list = type(owner) == "table" and owner[key]
  return tables.filter(type(list) == "table" and list or {}, function(item)
    return type(item) == "table"
  end)
end

---@param value any
---@return boolean
local function is_short_text(value)
  return type(value) == "string" and value ~= "" and #value <= MAX_PROPERTY_LENGTH
end

---@param owner any
---@param name string
---@return string[]
local function property_values(owner, name)
  local values = {}
  for _, property in ipairs(objects(owner, "properties")) do
    if property.name == name and is_short_text(property.value) then
      values[#values + 1] = property.value
    end
  end
  return values
end

---A document that cannot be read says nothing.
---@param w pkgrun.Wheel
---@return table
local function read_leniently(w)
  local stat = w:stat(MEMBER)
  if not stat or stat.size > MAX_SIZE then
    return {}
  end
  local is_json, document = failure.try(json.decode, w:read(MEMBER), MEMBER)
  return is_json and type(document) == "table" and document or {}
end

---The members that came from this machine's libraries. Only those have the hash of the file as it was found.
---@param w pkgrun.Wheel
---@return string[]
function M.grafts(w)
  return tables.pluck(tables.filter(objects(read_leniently(w), "components"), function(entry)
    return entry.hashes and is_short_text(entry["bom-ref"])
  end), "bom-ref")
end

---What the wheel says that it leaves to others.
---@param w pkgrun.Wheel
---@return pkgrun.Contract
function M.contract(w)
  local contract, document = contracts.empty(), read_leniently(w)
  for _, entry in ipairs(objects(document, "components")) do
    local left_to = is_short_text(entry.name) and property_values(entry, LEFT_TO)[1]
    if left_to == "system" then
      contract.system[entry.name] = true
    elseif left_to == "wheel" then
      contract.provided[entry.name] = property_values(entry, DIRECTORY)[1]
    end
  end
  contract.waived = property_values(document.metadata, ALLOW)
  contract.plain_data = property_values(document.metadata, PLAIN_DATA)
  return contract
end

---The grafts in the document that is there, by the member that each one is now. One that was moved is known by
---its file name.
---@param w pkgrun.Wheel
---@param holder? pkgrun.Wheel of the document, if that is another wheel
---@return table<string, table>
local function recorded(w, holder)
  holder = holder or w
  local by_member, by_file = {}, {}
  for _, name in ipairs(w:elves()) do
    by_file[path.basename(name)] = name
  end
  local document = holder:stat(MEMBER) and json.decode(holder:read(MEMBER), MEMBER)
  for _, earlier in ipairs(objects(document, "components")) do
    local name = tostring(earlier["bom-ref"])
    name = w:stat(name) and name or by_file[path.basename(name)]
    if name and not property_values(earlier, LEFT_TO)[1] then
      by_member[name] = earlier
    end
  end
  return by_member
end

---For each library that the document has, those of its licence texts that are still in the wheel.
---@param w pkgrun.Wheel
---@return table<string, string[]> # by member
function M.license_files(w)
  local by_member = {}
  for member, entry in pairs(recorded(w)) do
    by_member[member] = tables.filter(property_values(entry, LICENSE_FILE), function(name)
      return w:stat(".dist-info/licenses/" .. name)
    end)
  end
  return by_member
end

---Writes the document, keeping the entries of an earlier repair whose grafts are still there.
---@param w pkgrun.Wheel
---@param libraries pkgrun.BundledLibrary[]
function M.add(w, libraries)
  local by_member = recorded(w)
  for _, library in ipairs(libraries) do
    local entry = library.is_recorded and by_member[library.member] or component(library)
    if library.licenses and library.licenses[1] then
      entry.licenses = license_entries(library.licenses)
    end
    if library.license_files and library.license_files[1] then
      entry.properties = tables.map(library.license_files, function(name)
        return { name = LICENSE_FILE, value = name }
      end)
    end
    by_member[library.member] = entry
  end
  put(w, by_member, contracts.empty())
  w.sbom_is_settled = true
end

---Records the grafts of other wheels too, whose members it now has.
---@param w pkgrun.Wheel
---@param others pkgrun.Wheel[]
function M.adopt(w, others)
  if w:stat(MEMBER) then
    local by_member = recorded(w)
    for _, other in ipairs(others) do
      by_member = tables.merge(by_member, recorded(w, other))
    end
    put(w, by_member, M.contract(w))
  end
end

---Replaces the contract. A wheel gets a document for that alone, unless it was to have none or has had it removed.
---@param w pkgrun.Wheel
---@param contract pkgrun.Contract
function M.set_contract(w, contract)
  if w:stat(MEMBER) or not (w.sbom_is_settled or contracts.is_empty(contract)) then
    put(w, recorded(w), contract)
    w.sbom_is_settled = true
  end
end

---Makes the document, if there is one, follow the wheel's name and version and the grafts that were moved or removed.
---@param w pkgrun.Wheel
function M.refresh(w)
  if w:stat(MEMBER) then
    put(w, recorded(w), M.contract(w))
  end
end

return M
