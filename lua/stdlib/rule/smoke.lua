-- rule.smoke: installs a wheel into a clean environment, and imports or runs something there.
local manifest = require "pkgrun.zip.split_manifest"
local rule = require "pkgrun.recipe.rule"
local smoke = require "pkgrun.python.smoke"
local tables = require "pkgrun.base.tables"

return rule.define {
  fields = smoke.FIELDS,
  step = function()
    -- Its commands read nothing but the wheel, which is traced, and write only in ctx.tmp.
    return { inputs = {}, outputs = {} }
  end,
  run = function(fields)
    -- The first wheel chooses the Python.
    local wheels = tables.unique(tables.append({ fields.wheel[1] }, manifest.with_parts(fields.wheel)))
    smoke.run(tables.merge(fields, { wheel = wheels }))
  end,
}
