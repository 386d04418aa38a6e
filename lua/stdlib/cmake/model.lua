-- What CMake's file API says of a tree: its targets, and the files that configuring has read. Untraced.
local file = require "pkgrun.native.file"
local json = require "pkgrun.json"
local path = require "pkgrun.path"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.CMakeTarget
---@field name string
---@field artifacts string[] what it links, as absolute paths; for a versioned library, the symlink without a version
---@field generated string[] the first output of each of its custom commands
---@field dependencies pkgrun.CMakeTarget[]

---@class pkgrun.CMakeModel
---@field targets pkgrun.CMakeTarget[]
---@field inputs table<string, string> the absolute path of each of the project's files, by CMake's name for it
---@field since integer when configuring began, by the clock of the tree's file system

local API = ".cmake/api/v1"
local CLIENT = "client-pkgrun"
local CODEMODEL, FILES = "codemodel-v2", "cmakeFiles-v1"

---Call it just before configuring.
---@param directory string
function M.request(directory)
  for _, query in ipairs { CODEMODEL, FILES } do
    file.write(path.join(directory, API, "query", CLIENT, query), "")
  end
end

---@param directory string
---@param name string
---@return table
local function read_reply(directory, name)
  name = path.join(directory, API, "reply", name)
  return json.decode(file.read(name), name)
end

---@param paths { source: string, build: string }
---@param reply table
---@return pkgrun.CMakeTarget
local function target_of(paths, reply)
  local target = { name = reply.name, artifacts = {}, generated = {} }
  if reply.type ~= "OBJECT_LIBRARY" then
    for _, artifact in ipairs(reply.artifacts or {}) do
      table.insert(target.artifacts, path.join(paths.build, artifact.path))
    end
  end
  for _, source in ipairs(reply.sources or {}) do
    local output = source.isGenerated and source.path:match "^(.*)%.rule$"
    if output then
      table.insert(target.generated, path.join(paths.source, output))
    end
  end
  return target
end

---@param directory string
---@param codemodel table
---@param build_type string
---@return pkgrun.CMakeTarget[]
local function read_targets(directory, codemodel, build_type)
  local configuration = tables.filter(codemodel.configurations, function(candidate)
    return candidate.name:lower() == build_type:lower()
  end)[1] or codemodel.configurations[1]
  local targets, replies, by_id = {}, {}, {}
  for i, item in ipairs(configuration.targets) do
    replies[i] = read_reply(directory, item.jsonFile)
    targets[i] = target_of(codemodel.paths, replies[i])
    by_id[item.id] = targets[i]
  end
  for i, target in ipairs(targets) do
    target.dependencies = {}
    for _, dependency in ipairs(replies[i].dependencies or {}) do
      target.dependencies[#target.dependencies + 1] = by_id[dependency.id]
    end
  end
  return targets
end

---A pattern such as `**/*.json` must not find the replies. They stay only if another client has asked too.
---@param directory string
local function withdraw(directory)
  file.remove(path.join(directory, API, "query", CLIENT))
  if file.rmdir(path.join(directory, API, "query")) then
    file.remove(path.join(directory, ".cmake/api"))
    file.rmdir(path.join(directory, ".cmake"))
  end
end

---Call it once after configuring.
---@param directory string
---@param build_type string
---@return pkgrun.CMakeModel
function M.read(directory, build_type)
  local indexes = file.find(path.join(directory, API, "reply"), "index-*.json")
  local replies = read_reply(directory, indexes[#indexes].name).reply[CLIENT]
  local files, inputs = read_reply(directory, replies[FILES].jsonFile), {}
  for _, input in ipairs(files.inputs) do
    if not input.isCMake and not input.isGenerated then
      inputs[input.path] = path.join(files.paths.source, input.path)
    end
  end
  local since = stamp.parse(file.stat(path.join(directory, API, "query", CLIENT, CODEMODEL)).stamp).changed
  local targets = read_targets(directory, read_reply(directory, replies[CODEMODEL].jsonFile), build_type)
  withdraw(directory)
  return { targets = targets, inputs = inputs, since = since }
end

return M
