-- Files and directories, traced. Every write goes by rename, so a failure leaves the old file.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local removal = require "pkgrun.sys.removal"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local GLOB_FIELDS = { ["..."] = "strings", from = "string", optional = "boolean", directories = "boolean" }
local COPY_FIELDS = tables.merge(selection.FIELDS, { links = "boolean" })

---@param call string
---@param name any
---@return string
local function check_path(call, name)
  if schema.value(call .. ": the path", name, "string") == "" then
    failure.raise("%s: the path is empty", call)
  end
  return name
end

---The file's bytes, as they are.
---@param name string
---@return string
function M.read(name)
  trace.read(check_path("fs.read", name))
  return file.read(name)
end

---@param call string
---@param name any
---@return string # with LF endings, whichever the file has
local function read_text(call, name)
  return (text.decode(M.read(check_path(call, name)), name):gsub("\r", "\n"))
end

---The lines of a UTF-8 text, without a byte-order mark, or the white space that ends a line or the file.
---@param name string
---@return string[]
function M.lines(name)
  return tables.map(text.lines(read_text("fs.lines", name):match "^.*%S" or ""), function(line)
    return line:match "^.*%S" or ""
  end)
end

---A UTF-8 text with LF endings and no white space around it, such as the version in a version.txt.
---@param name string
---@return string
function M.text(name)
  return text.trim(read_text("fs.text", name))
end

---Makes the parent directories too. An existing file keeps its mode, and a symlink its target.
---@param name string
---@param bytes string
---@param options? { executable?: boolean }
function M.write(name, bytes, options)
  check_path("fs.write", name)
  schema.value("fs.write: the text", bytes, "string")
  local executable = schema.check("fs.write", options, { executable = "boolean" }).executable
  if executable == nil and (file.stat(name) or {}).executable then
    trace.left_over({ name }, {}) -- a mode that an earlier run gave it is not kept
  end
  trace.will_write(name)
  local existing = file.stat(name)
  if existing and existing.kind ~= "file" then
    failure.raise("cannot write %s: it is not a regular file", name)
  end
  local mode = executable == nil and existing and existing.mode or content.mode(executable)
  file.write(file.realpath(name) or name, bytes, mode)
  trace.wrote(name)
end

local kind_of = trace.probe("kind", function(name)
  return "the presence of " .. name
end, function(name)
  local info = file.stat(name)
  return info and info.kind
end)

---@param call string
---@param name any
---@return string?
local function test(call, name)
  trace.will_test(check_path(call, name))
  return kind_of(name)
end

---@param name string
---@return boolean
function M.exists(name)
  return test("fs.exists", name) ~= nil
end

---@param name string
---@return boolean
function M.is_dir(name)
  return test("fs.is_dir", name) == "directory"
end

---The sorted paths that match.
---@param spec string|pkgrun.Selection
---@return string[]
function M.glob(spec)
  return tables.pluck(selection.matches(schema.check("fs.glob", spec, GLOB_FIELDS)), "path")
end

---@param name string
---@return string # in hex
function M.sha256(name)
  trace.read(check_path("fs.sha256", name))
  return (trace.sha256 { name } or {})[1] or content.sha256({ content.of_file(name) })[1]
end

---@return fun(name: string): string # gives one spelling for all paths to a directory entry
local function entry_namer()
  local real = {}
  return function(name)
    local directory = path.dirname(name)
    real[directory] = real[directory] or file.realpath(directory) or path.absolute(directory)
    return real[directory] .. "/" .. path.basename(name)
  end
end

---@param call string
---@param files pkgrun.Match[]
local function refuse_collisions(call, files)
  local entry_of, sources = entry_namer(), {}
  for _, match in ipairs(files) do
    local target = entry_of(match.name)
    if sources[target] then
      failure.raise("%s: both %s and %s would become %s", call, sources[target], match.path, match.name)
    end
    sources[target] = match.path
  end
  for _, match in ipairs(files) do
    local other = sources[entry_of(match.path)]
    if other and other ~= match.path then
      failure.raise('%s: %s would overwrite %s, which is selected too; leave one out with "!"', call, other, match.path)
    end
  end
end

---A link must not take the place of the file that it leads to, nor lead other copies away.
---@param files pkgrun.Match[]
local function refuse_harmful_links(files)
  local entry_of, links = entry_namer(), {}
  for _, match in ipairs(files) do
    if match.kind == "link" then
      links[match.name] = match.path
      if file.realpath(match.path) == entry_of(match.name) then
        failure.raise("fs.copy: the link %s would overwrite its own target, %s", match.path, match.name)
      end
    end
  end
  for _, match in ipairs(files) do
    for slash in match.name:gmatch "()/" do
      local link = links[match.name:sub(1, slash - 1)]
      if link then
        failure.raise('fs.copy: %s would be written through the copy of the link %s; leave one out with "!"',
          match.name, link)
      end
    end
  end
end

---Chooses the files of a copy or a move, and refuses it before anything has changed.
---@param call string
---@param spec pkgrun.Selection checked
---@return pkgrun.Match[]
local function plan_transfer(call, spec)
  if not spec.into and not spec.as then
    failure.raise('%s: say where to, as in %s { "a.txt", into = "dir" } or { "a.txt", as = "b.txt" }', call, call)
  end
  spec.into = spec.into and path.tidy(spec.into)
  local files = selection.files(spec, "copy")
  refuse_collisions(call, files)
  if spec.links then
    refuse_harmful_links(files)
  end
  trace.read(tables.pluck(files, "path"))
  return files
end

---@param match pkgrun.Match
local function copy_file(match)
  content.save(match, match.name, content.mode(match.executable))
end

---@param match pkgrun.Match
local function copy_link(match)
  local target, existing = file.readlink(match.path), file.lstat(match.name)
  if existing and existing.kind == "directory" and not file.rmdir(match.name) then
    failure.raise("cannot make the link %s: a directory with files has that name", match.name)
  end
  file.remove(match.name)
  file.mkdir(path.dirname(match.name))
  file.symlink(target, match.name)
end

---Copies files. It follows symlinks, unless `links` is set.
---
---    fs.copy { "build/*.so", "!*_test.so", into = "stage/lib" }
---@param spec pkgrun.Selection
---@return string[] # the copies
function M.copy(spec)
  local files = plan_transfer("fs.copy", schema.check("fs.copy", spec, COPY_FIELDS))
  local copies = tables.pluck(files, "name")
  trace.will_write(copies, { originals = tables.pluck(files, "path") })
  for _, match in ipairs(files) do
    if match.kind == "link" then
      copy_link(match)
    else
      copy_file(match)
    end
  end
  trace.wrote(copies)
  return copies
end

---Moves files, chosen and named as by `fs.copy`.
---@param spec pkgrun.Selection
---@return string[] # the new paths
function M.move(spec)
  local files = plan_transfer("fs.move", schema.check("fs.move", spec, selection.FIELDS))
  local old, new = tables.pluck(files, "path"), tables.pluck(files, "name")
  removal.refuse_symlinked(old, "move")
  trace.will_move(old, new)
  for _, match in ipairs(files) do
    file.mkdir(path.dirname(match.name))
    if not file.rename(match.path, match.name) then
      copy_file(match)
      file.remove(match.path)
    end
  end
  trace.moved(old, new)
  return new
end

---Removes the files and whole directories that match. No match is no error.
---@param spec string|string[]
---@return string[] # what was removed
function M.remove(spec)
  local patterns = schema.value("fs.remove: the path", spec, "strings")
  pattern.check(patterns)
  local paths = removal.expand(patterns)
  trace.will_remove(paths, patterns)
  removal.remove(paths)
  trace.removed(paths)
  -- Traced, so that the step runs again if something comes back.
  selection.matches(tables.merge(patterns, { optional = true, directories = true }))
  return paths
end

---Makes a directory and its parents.
---@param name string
function M.mkdir(name)
  check_path("fs.mkdir", name)
  -- An empty list asks only whether writing is allowed now: steps may share a directory.
  trace.will_write {}
  trace.will_make_directory(name)
  file.mkdir(name)
  kind_of(name) -- so that the step runs again if the directory goes
end

---Makes `name` a symlink to `target`, replacing an earlier link.
---@param target string
---@param name string
function M.symlink(target, name)
  check_path("fs.symlink", target)
  trace.left_over({ check_path("fs.symlink", name) }, {}) -- an earlier run may have put a file there
  trace.will_write(name)
  if file.readlink(name) then
    file.remove(name)
  end
  file.mkdir(path.dirname(name))
  file.symlink(target, name)
  trace.wrote(name)
end

---@param spec string|string[] patterns
---@param mode string octal digits such as "755", or "+x" or "-x"
function M.chmod(spec, mode)
  local exact = type(mode) == "string" and mode:find "^[0-7][0-7][0-7][0-7]?$" and tonumber(mode, 8)
  if not exact and mode ~= "+x" and mode ~= "-x" then
    failure.raise('fs.chmod: the mode must be a string such as "755", "+x" or "-x"')
  end
  local files = selection.matches(schema.check("fs.chmod", spec, GLOB_FIELDS))
  local paths, execute = tables.pluck(files, "path"), tonumber("111", 8)
  trace.read(paths)
  trace.will_write(paths)
  for _, match in ipairs(files) do
    file.chmod(match.path, exact or mode == "+x" and match.mode | match.mode >> 2 & execute or match.mode & ~execute)
  end
  trace.wrote(paths)
end

---The arguments of `gsub` for a plain text. In a file with CRLF endings, its line breaks stand for those.
---@param source string
---@param old string
---@param new string
---@return string pattern
---@return string replacement
local function as_plain(source, old, new)
  if source:find("\r\n", 1, true) and not (" " .. source):find "[^\r]\n" and not (old .. new):find "\r" then
    old, new = old:gsub("\n", "\r\n"), new:gsub("\n", "\r\n")
  end
  return (old:gsub("%p", "%%%0")), (new:gsub("%%", "%%%%"))
end

---Replaces every occurrence of a text in a file. It fails if there is none, where sed would pass silently.
---@param name string
---@param old string
---@param new string
---@param options? { pattern?: boolean } take `old` and `new` as `string.gsub` does
---@return integer # how many were replaced
function M.replace(name, old, new, options)
  local shown = text.printable(schema.value("fs.replace: the old text", old, "string"))
  schema.value("fs.replace: the new text", new, "string")
  local source = M.read(check_path("fs.replace", name))
  if not schema.check("fs.replace", options, { pattern = "boolean" }).pattern then
    old, new = as_plain(source, old, new)
  end
  local ok, replaced, count = pcall(string.gsub, source, old, new)
  if not ok then
    failure.raise("fs.replace: %s", replaced)
  elseif count == 0 or old == "" then
    failure.raise('fs.replace: %s does not contain "%s"', name, shown)
  end
  M.write(name, replaced)
  return count
end

for _, name in ipairs { "glob", "copy", "move", "remove" } do
  M[name] = schema.without_spare_arguments("fs." .. name, M[name])
end

return failure.public(M)
