-- rule.git: a clone at a pinned commit. The result is its directory.
local checkout = require "pkgrun.git.checkout"
local git = require "pkgrun.git"
local rule = require "pkgrun.recipe.rule"

return rule.define { fields = checkout.FIELDS, run = git.checkout }
