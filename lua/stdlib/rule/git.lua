-- rule.git: a clone at a pinned commit. The result is its directory.
local checkout = require "pkgrun.git.checkout"
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local git = require "pkgrun.git"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local query = require "pkgrun.git.query"
local rule = require "pkgrun.recipe.rule"

---A clone may hold work, so it is never removed. But a wildcard could still find it.
---@param step_name string
---@param directory string
local function warn_of_earlier_clone(step_name, directory)
  local note = path.join(context.get().state_dir --[[@as string]], "clones", content.sha256_text(step_name))
  local earlier = file.stat(note) and file.read(note)
  if earlier and file.stat(earlier .. "/.git") and file.realpath(earlier) ~= file.realpath(directory) then
    log.warn("this step's earlier clone, %s, is still there; remove it if nothing needs it", earlier)
  end
  file.write(note, path.relative(directory))
end

---@param options pkgrun.CheckoutOptions
---@param ctx pkgrun.Context
---@return string
local function run(options, ctx)
  local directory = git.checkout(options)
  warn_of_earlier_clone(ctx.name, directory)
  -- The clone is not an output, as it may be edited. This is, so that a change to it reruns the steps that follow.
  local description = query.try(directory, { "describe", "--tags", "--always" })
  fs.write(path.join(ctx.out, "state"), plain.digest { git.state(directory), description, options.submodules == true })
  return directory
end

return rule.define { fields = checkout.FIELDS, run = run }
