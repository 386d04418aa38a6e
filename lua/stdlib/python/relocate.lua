-- Mends a virtual environment that was moved or copied, whose scripts would still run the Python of the old place, and
-- install there. Only paths change. Untraced.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- Older kernels cut a #! line here.
local LONGEST_SHEBANG = 127
local HEAD_BYTES = 4096

-- How installers start a script whose Python cannot stand in a #! line. Both sh and Python can read it.
local THROUGH_SHELL = "#!/bin/sh\n'''exec' %s \"$0\" \"$@\"\n' '''\n"

---@param head string the start of a file
---@return string? python
---@return string arguments
---@return integer after where the rest of the script starts
local function launcher_of(head)
  local word, after = head:match "^#!/bin/sh\n'''exec' ([^\n]*) \"%$0\" \"%$@\"\n' '''[^\n]*\n()"
  if word then
    local quoted = word:match '^"(.*)"$' or word:match "^'(.*)'$"
    return quoted and quoted:gsub([['"'"']], "'"):gsub([['\'']], "'") or word, "", after
  end
  return head:match "^#!(/%S+)([^\n]*)\n()"
end

---@param info pkgrun.FileInfo
---@return string
local function head_of(info)
  return info.kind == "file" and content.read(content.of_file(info.path), 0, HEAD_BYTES) or ""
end

---The places that an environment's files take it to be in, other than where it is.
---@param directory string
---@param programs pkgrun.FileInfo[]
---@return string[]
local function former_places(directory, programs)
  local activate = file.stat(directory .. "/bin/activate") and file.read(directory .. "/bin/activate") or ""
  local places = {}
  for _, shape in ipairs { 'VIRTUAL_ENV="(/[^\n]*)"\n', "VIRTUAL_ENV='(/[^\n]*)'\n", "VIRTUAL_ENV=(/%S*)\n" } do
    places[#places + 1] = activate:match(shape)
  end
  for _, info in ipairs(programs) do
    local place = (launcher_of(head_of(info)) or ""):match "^(/.*)/bin/[^/]+$"
    if place and path.basename(place) == path.basename(directory) then
      places[#places + 1] = place
    end
  end
  return tables.filter(tables.unique(places), function(place)
    return file.realpath(place) ~= file.realpath(directory)
  end)
end

---@param name string
---@param edit fun(source: string): string
local function rewrite(name, edit)
  local info = file.lstat(name)
  local source = info and info.kind == "file" and file.read(name)
  local edited = source and edit(source)
  if edited ~= source then
    file.write(name, edited, info.mode) -- by rename, so a hard link in the original keeps its text
  end
end

---@param literal string
---@return string
local function as_pattern(literal)
  return (literal:gsub("%p", "%%%0"))
end

---@param info pkgrun.FileInfo
---@param old string
---@param new string
local function mend_program(info, old, new)
  local target = file.readlink(info.path)
  local python, arguments, after = launcher_of(head_of(info))
  if target and text.starts(target, old .. "/") then
    file.remove(info.path)
    file.symlink(new .. target:sub(#old + 1), info.path)
  elseif python and text.starts(python, old .. "/") then
    python = new .. python:sub(#old + 1)
    local line = "#!" .. python .. arguments .. "\n"
    if python:find "%s" or #line > LONGEST_SHEBANG then
      line = THROUGH_SHELL:format(text.quote(python) .. arguments)
    end
    rewrite(info.path, function(source)
      return line .. source:sub(after)
    end)
  end
end

---An editable install names a directory of the project, which has moved with the environment.
---@param directory string
---@param old string
local function mend_editables(directory, old)
  local below = "/" .. path.relative(directory)
  if not path.is_within(directory, ".") or not text.ends(old, below) or old == below then
    return
  end
  local old_base, base = as_pattern(old:sub(1, -#below - 1)), file.cwd()
  local function moved(rest)
    return (rest == "" or text.starts(rest, "/")) and file.stat(base .. rest) and base .. rest or nil
  end
  for _, info in ipairs(file.find(directory, "lib/*/site-packages/*.pth")) do
    rewrite(info.path, function(source)
      return (source:gsub("%f[^\n\0]" .. old_base .. "([^\n]*)", moved))
    end)
  end
  for _, info in ipairs(file.find(directory, "lib/*/site-packages/*editable*.py")) do
    rewrite(info.path, function(source)
      return (source:gsub("'" .. old_base .. "([^'\n]*)'", function(rest)
        return moved(rest) and "'" .. (base .. rest):gsub("[\\']", "\\%0") .. "'"
      end))
    end)
  end
end

---@param directory string
---@param old string
local function mend_settings(directory, old)
  local whole = as_pattern(old) .. "%f[%s/'\")\0]"
  rewrite(directory .. "/pyvenv.cfg", function(source)
    return (source:gsub(whole, (directory:gsub("%%", "%%%%"))))
  end)
  -- The plain script goes last, since it is what shows that there is more to mend.
  local scripts = tables.pluck(file.find(directory, "bin/activate.*sh"), "path")
  for _, name in ipairs(tables.append(scripts, { directory .. "/bin/activate" })) do
    rewrite(name, function(source)
      return (source:gsub("(['\"]?)" .. whole .. "%1", (text.quote(directory):gsub("%%", "%%%%"))))
    end)
  end
end

---@param directory string an absolute path
function M.run(directory)
  if not file.stat(directory .. "/pyvenv.cfg") then
    return
  end
  local programs = tables.map(tables.pluck(file.find(directory, "bin/*", true), "path"), file.lstat)
  for _, old in ipairs(former_places(directory, programs)) do
    log.info("the virtual environment %s was made at %s, so its paths are brought up to date", directory, old)
    mend_editables(directory, old)
    for _, info in ipairs(programs) do
      mend_program(info, old, directory)
    end
    mend_settings(directory, old)
  end
end

return M
