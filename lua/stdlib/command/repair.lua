-- pkgrun repair: auditwheel's command of that name, with a policy for each library.
local analyse = require "pkgrun.repair.analyse"
local archive = require "pkgrun.zip.archive"
local baseline = require "pkgrun.check.baseline"
local compression = require "pkgrun.cli.compression"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local inventory = require "pkgrun.loader.inventory"
local library_flags = require "pkgrun.cli.library_flags"
local log = require "pkgrun.log"
local other_systems = require "pkgrun.loader.other_systems"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

---@param options table
---@return boolean|table<string, string[]>|nil
local function licenses(options)
  local named = {}
  for _, given in ipairs(options.license_file or {}) do
    local libraries, file = given:match "^([^=]+)=(.+)$"
    if not libraries then
      failure.usage('--license-file takes GLOB=FILE, such as "libfoo*=foo/LICENSE", not "%s"', text.printable(given))
    end
    named[libraries] = tables.append(named[libraries] or {}, { path.escape(file) })
  end
  return next(named) and named or options.licenses
end

---@param options table
---@return pkgrun.RepairOptions
local function repair_options(options)
  local platform = options.plat or env.get "AUDITWHEEL_PLAT"
  analyse.parse_platform(platform)
  if options.into and options.lib_sdir then
    failure.usage "give either --into or -L, since both say where the grafts go"
  elseif (options.patcher or env.get "AUDITWHEEL_PATCHER") == "none" then
    failure.usage 'the patcher "none" is not supported; to test a wheel without changing it, use pkgrun check'
  end
  return tables.merge(library_flags.rules(options), library_flags.search(options), {
    platform = platform,
    older_tags = not options.only_plat,
    update_tags = not options.no_update_tags,
    include = options.include,
    keep_name = options.keep_name,
    unique_names = options.unique_names,
    dedupe = options.dedupe,
    into = options.into,
    sbom = not options.no_sbom,
    licenses = licenses(options),
  })
end

---@param file string
---@param w pkgrun.Wheel
---@param options table
---@return string
local function pass_through(file, w, options)
  other_systems.refuse_any(w)
  if not (options.allow_pure_python_wheel and w:tags().platform[1] == "any") then
    local advice = w:tags().platform[1] == "any" and "; --allow-pure-python-wheel copies it as it is" or ""
    failure.raise("%s has no Linux program or library, so there is nothing to repair%s", file, advice)
  end
  local copy = path.join(options.wheel_dir, path.basename(file))
  if path.absolute(copy) ~= path.absolute(file) then
    fs.copy { path.escape(file), as = copy }
  end
  return copy
end

---@param file string
---@param w pkgrun.Wheel
---@param how pkgrun.RepairOptions
---@param options table
---@return string written
local function repair_one(file, w, how, options)
  local binaries, unreadable = inventory.read(w)
  if #binaries + #unreadable == 0 then
    return pass_through(file, w, options)
  end
  log.info("repairing %s", file)
  for _, wanted in ipairs(options.frozen or {}) do
    if not wanted:find "^!" and #w:files(wanted) == 0 then
      failure.raise('--frozen: no member of %s matches "%s"', file, wanted)
    end
  end
  if options.frozen then
    w:freeze(options.frozen)
  end
  w:repair(tables.merge(how, { into = options.lib_sdir and w:file_name():match "^[^-]+" .. options.lib_sdir }))
  if options.strip then
    w:strip(nil, { level = "all" })
  end
  local check = { strict = options.strict, expect = options.expect, baseline = options.baseline }
  return w:write(options.wheel_dir, { level = options.level, check = check })
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands == 0 then
    failure.usage "give a wheel to repair"
  end
  local how = repair_options(options)
  baseline.validate(options)
  options.level = compression.level(options.zip_compression_level or env.get "AUDITWHEEL_ZIP_COMPRESSION_LEVEL")
  options.wheel_dir = options.wheel_dir or "wheelhouse"
  local made_from = {}
  for position, file in ipairs(operands) do
    local w = wheel.open(file)
    local written = repair_one(file, w, how, options)
    if made_from[written] then
      log.warn("%s has replaced the repair of %s, which has the same name", written, made_from[written])
    end
    made_from[written] = file
    print(written)
    if position < #operands then
      archive.close(w.archive)
    end
  end
  return 0
end

return {
  summary = "Graft the libraries that a wheel needs into it, and tag it",
  usage = "pkgrun repair [FLAGS] WHEEL...",
  example = "pkgrun repair dist/*.whl --plat manylinux_2_28 --exclude 'libcuda.so*'",
  flags = tables.append({
    { "-w", "--wheel-dir", value = "DIR", help = "where the wheels go (wheelhouse)" },
    { "--plat", value = "PLATFORM", help = "such as manylinux_2_28 ($AUDITWHEEL_PLAT, or auto)" },
    { "--only-plat", help = "do not add an older tag that also fits" },
    { "--no-update-tags", help = "leave the tags as they are" },
    { "-L", "--lib-sdir", value = "SUFFIX", help = "grafts go in the project's name plus this (.libs)" },
    { "--into", value = "DIR", help = "grafts go in this directory of the wheel" },
    { "--include", value = "GLOB", many = true, help = "graft a library that is loaded with dlopen" },
    { "--keep-name", value = "GLOB", many = true, help = "graft a library under its own name" },
    { "--unique-names", help = "let a graft's hash cover the grafts that it loads" },
    { "--frozen", value = "GLOB", many = true, help = "never change these members" },
    { "--licenses", help = "ship the licence texts of the grafts" },
    { "--license-file", value = "GLOB=FILE", many = true, help = "the same, with FILE for the libraries that match" },
    { "--dedupe", help = "keep one copy of identical libraries" },
  }, library_flags.RULES, {
    { "--strip", help = "strip all symbols from the binaries" },
    { "--strict", help = "make the final check's warnings errors" },
    { "--expect", value = "GLOB", many = true, help = "a member that must be there" },
    { "--baseline", value = "WHEEL", help = "the last release, of which nothing may be lost" },
    { "--no-sbom", help = "do not record the libraries in .dist-info/sboms" },
    { "-z", "--zip-compression-level", value = "N", help = "0 to 12 ($AUDITWHEEL_ZIP_COMPRESSION_LEVEL)" },
    { "--allow-pure-python-wheel", help = "copy a pure wheel instead of failing" },
    { "--patcher", value = "NAME" },
  }, library_flags.SEARCH),
  run = run,
}
