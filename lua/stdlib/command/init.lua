-- pkgrun init: writes a first recipe for a project, and what an editor needs to check it.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local text = require "pkgrun.base.text"

local TYPES = ".pkgrun/types"

local EDITOR_SETTINGS = [[
{
  "runtime.version": "Lua 5.4",
  "workspace.library": ["%s"]
}
]]

local HOW = {
  backend = "the project's own build backend",
  cmake = "CMake",
  make = "make",
  pure = "no compiler",
}

---@return string
local function recipe()
  local survey = require("pkgrun.init.detect").run()
  if not survey.kind then
    failure.raise("%s has no CMakeLists.txt, Makefile, build backend or Python package;"
      .. " run this in the top directory of a project", path.absolute ".")
  end
  log.info("found %s, so the recipe uses %s", survey.evidence, HOW[survey.kind])
  for _, package in ipairs { "nanobind", "pybind11" } do
    if survey.kind == "cmake" and survey.build_text:find("find_package%s*%(%s*" .. package) then
      log.info("CMake will look for %s; if your system lacks it, `pip install %s` first", package, package)
    end
  end
  return require("pkgrun.init.recipe").render(survey)
end

---@return string
local function definitions()
  return require("pkgrun.manual.definitions").render()
end

---@return string
local function editor_settings()
  return EDITOR_SETTINGS:format(TYPES)
end

---@param name string
---@param make_text fun(): string
local function write_new(name, make_text)
  local exists = file.readlink(name) or fs.exists(name)
  if not exists then
    fs.write(name, make_text())
  end
  print(exists and "kept  " .. name or "wrote " .. name)
end

---@param _ table
---@param operands string[]
---@return integer status
local function run(_, operands)
  if #operands > 1 then
    failure.usage "give one directory, or none for the current one"
  elseif operands[1] then
    file.chdir(operands[1])
  end
  write_new("wheel.lua", recipe)
  write_new(TYPES .. "/pkgrun.lua", definitions)
  if not fs.exists ".pkgrun/.gitignore" then
    fs.write(".pkgrun/.gitignore", "*\n")
  end
  write_new(".luarc.json", editor_settings)
  if not (fs.exists ".luarc.json" and fs.read(".luarc.json"):find(TYPES, 1, true)) then
    log.warn('for completion in an editor, add "%s" to "workspace.library" in .luarc.json', TYPES)
  end
  log.info("next: pkgrun %s", text.quote(path.tidy(path.join(operands[1] or ".", "wheel.lua"))))
  return 0
end

return {
  summary = "Write a first recipe for a project, and type definitions for editors",
  usage = "pkgrun init [DIR]",
  example = "pkgrun init && pkgrun wheel.lua",
  flags = {},
  run = run,
}
