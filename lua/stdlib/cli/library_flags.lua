-- The flags that repair, show, lddtree and check have in common, and the options that they stand for.
local failure = require "pkgrun.base.failure"
local kinds = require "pkgrun.loader.kinds"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

---@type pkgrun.Flag[]
M.RULES = {
  { "--exclude", value = "GLOB", many = true, help = "leave a library to the user's system" },
  { "--with", value = "WHEEL|DIR", many = true, help = "read dependencies from a wheel or an environment" },
  { "--provided-by", value = "GLOB=DIR", many = true, help = "another wheel has a library, in DIR" },
  { "--forbid", value = "GLOB", many = true, help = "fail if anything needs this library" },
  { "--plain-data", value = "GLOB", many = true, help = "members that nothing runs or loads, such as test fixtures" },
  { "--allow", value = "KIND[:GLOB]", many = true, help = "waive a kind of finding, in the members that match" },
  { "--disable-isa-ext-check", help = "accept binaries for x86-64-v2 and later" },
}

---@type pkgrun.Flag[]
M.SEARCH = {
  { "--search", value = "DIR", many = true, help = "look for libraries here too" },
  { "--ldpaths", value = "DIR:DIR", help = "replace LD_LIBRARY_PATH and the system's paths" },
  { "--sysroot", value = "DIR", help = "look in this root instead of /" },
  { "-v", "--verbose", help = "show each place that is searched" },
}

---@param options table
---@return pkgrun.LibraryRules
function M.rules(options)
  local provided_by = {}
  for _, given in ipairs(options.provided_by or {}) do
    local names, directory = given:match "^([^=]+)=(.+)$"
    if not names then
      failure.usage('--provided-by takes GLOB=DIR, such as "libtorch*.so=torch/lib", not "%s"', text.printable(given))
    end
    provided_by[names] = directory
  end
  kinds.allowed(options.allow) -- refuses a misspelt kind before any wheel is read
  return {
    exclude = options.exclude,
    forbid = options.forbid,
    provided_by = provided_by,
    with = options.with,
    plain_data = options.plain_data,
    allow = options.allow,
    isa_check = not options.disable_isa_ext_check,
  }
end

---@param options table
---@return pkgrun.SearchOptions
function M.search(options)
  terminal.verbosity = options.verbose and 2 or terminal.verbosity
  local ldpaths = options.ldpaths and text.matches(options.ldpaths, "[^:]+")
  return { search = options.search, ldpaths = ldpaths, sysroot = options.sysroot }
end

return M
