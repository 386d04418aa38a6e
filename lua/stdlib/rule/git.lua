-- rule.git: a clone at a pinned commit. The result is its directory.
local checkout = require "pkgrun.git.checkout"
local content = require "pkgrun.content"
local fs = require "pkgrun.fs"
local git = require "pkgrun.git"
local path = require "pkgrun.path"
local rule = require "pkgrun.recipe.rule"

---@param options pkgrun.CheckoutOptions
---@param ctx pkgrun.Context
---@return string
local function run(options, ctx)
  local directory = git.checkout(options)
  -- The clone is not an output, as it may be edited. This is, so another pin or an edit reruns the steps that follow.
  fs.write(path.join(ctx.out, "state"), content.sha256_text(git.state(directory) or ""))
  return directory
end

return rule.define { fields = checkout.FIELDS, run = run }
