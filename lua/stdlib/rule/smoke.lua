-- rule.smoke: installs a wheel into a clean environment, and imports or runs something there.
local rule = require "pkgrun.recipe.rule"
local smoke = require "pkgrun.python.smoke"

return rule.define {
  fields = smoke.FIELDS,
  step = function()
    -- Its commands read nothing but the wheel, which is traced, and write only in ctx.tmp.
    return { inputs = {}, outputs = {} }
  end,
  run = smoke.run,
}
