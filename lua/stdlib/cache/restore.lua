-- Brings the files of a cache's entry into the checkout, as the step would have written them.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

M.DAMAGED = "an entry is damaged"

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param entry pkgrun.CacheEntry
---@return string? # a file in the way that is not this step's to replace
function M.obstacle(run, step, entry)
  local ledger = run.ledger
  local names = run.state:names_outside(step.id, tables.pluck(tables.filter(entry.files, function(cached)
    return cached.link or cached.sha256
  end), "name"))
  local all_keys = ledger:keys(names)
  local ours = ledger:ours(all_keys)
  for i, key in ipairs(all_keys) do
    if file.lstat(key) and not ours[key] or run.made_by[names[i]] or key:lower():find "%.git/" then
      return names[i]
    end
  end
end

---@param store pkgrun.Store
---@param entry pkgrun.CacheEntry
---@return table<string, string>? # a verified file for each digest; nil if the cache has dropped one
function M.download(store, entry)
  local room, objects, paths = scratch.directory "cache", {}, {}
  for _, cached in ipairs(entry.files) do
    local digest = cached.sha256
    if digest and not paths[digest] then
      paths[digest] = path.join(room, digest)
      objects[#objects + 1] = { name = "cas/" .. digest, path = paths[digest], size = cached.size }
    end
  end
  if tables.contains(store.get(objects), false) then
    return nil
  end
  for i, digest in ipairs(content.sha256(tables.map(tables.pluck(objects, "path"), content.of_file))) do
    if objects[i].name ~= "cas/" .. digest then
      failure.raise(M.DAMAGED)
    end
  end
  return paths
end

---@param cached pkgrun.CachedFile
---@param source string
---@param is_last boolean whether no other file has these bytes
local function put_file(cached, source, is_last)
  file.chmod(source, cached.mode)
  if not (is_last and file.rename(source, cached.name)) then
    file.chmod(source, content.mode())
    content.save(content.of_file(source), cached.name, cached.mode)
  end
end

---@param entry pkgrun.CacheEntry
---@param paths table<string, string> as `download` gives them
function M.place(entry, paths)
  local written, products, last = {}, {}, {}
  for _, cached in ipairs(entry.files) do
    if cached.is_written then
      table.insert(cached.role and products or written, cached.name)
    end
    last[cached.sha256 or ""] = cached
  end
  trace.will_write(written)
  trace.will_write(products, { role = "product" })
  for _, cached in ipairs(entry.files) do
    file.mkdir(path.dirname(cached.name))
    if cached.sha256 then
      put_file(cached, paths[cached.sha256], last[cached.sha256] == cached)
    elseif cached.link then
      os.remove(cached.name)
      file.symlink(cached.link, cached.name)
    else
      trace.will_make_directory(cached.name)
      file.mkdir(cached.name)
    end
  end
  trace.wrote(tables.append(written, products))
end

return M
