-- rule.publish: uploads wheels, when the step is named on the command line.
local publish = require "pkgrun.release.publish"
local rule = require "pkgrun.recipe.rule"

return rule.define {
  fields = publish.FIELDS,
  step = function()
    -- Only the index knows what it holds.
    return { always = true }
  end,
  run = publish.run,
}
