-- A whole release: each Python by each variant, checked and tried, then checksums, an index and publishing.
local version = option("VERSION", "1.0.0", "version of the wheels, or a tag such as v1.0.0"):gsub("^v", "")
local pythons = option("PYTHONS", nil, { type = "list", help = "such as 3.12,3.13" }) or { python.find().short_version }
local prebuilt = option("PREBUILT", false, "take the wheels in dist/, which other machines built and tried")
local upload_url = option("UPLOAD_URL", nil, "where to publish, if not to PyPI")

-- PyPI refuses a local version such as 1.0.0+openmp, so that variant is served by the static index alone.
local variants = {
  plain = { version = version, openmp = false },
  openmp = { version = version .. "+openmp", openmp = true },
}

-- With `inputs`, a build can come from a shared cache. So it is made once, however many machines package it.
local cores = {}
for name, variant in pairs(variants) do
  local defines = { SAXPY_OPENMP = variant.openmp }
  variant.core = rule.cmake("compile-core-" .. name) { source = "core", inputs = "core", defines = defines }
  cores[#cores + 1] = variant.core
end
step "core" { needs = cores, help = "build the library, which is the same for every Python" }

local tried, all_files, pypi_files = {}, {}, {}
for _, py in ipairs(pythons) do
  for name, variant in pairs(variants) do
    local id, for_pypi = py .. "-" .. name, not variant.version:find "+"

    local extension = rule.cmake("compile-" .. id) { python = py, defines = { SAXPY_CORE = variant.core } }
    local built = rule.wheel("wheel-" .. id) {
      needs = { extension },
      name = "saxpy",
      version = variant.version,
      description = "Computes a * x + y",
      requires_python = ">=3.9",
      files = { { "saxpy/*.py", into = "saxpy" }, { "**", from = variant.core.out }, { "**", from = extension.out } },
      strip = true,
      check = { strict = true, pypi = for_pypi },
    }
    tried[#tried + 1] = rule.smoke("test-" .. id) {
      wheel = built,
      code = "import saxpy; assert saxpy.saxpy(2, [1, 2], [10, 20]) == [12, 24]",
    }

    local file = ("dist/saxpy-%s-*-cp%s-*.whl"):format(variant.version, py:gsub("%.", ""))
    all_files[#all_files + 1] = file
    pypi_files[#pypi_files + 1] = for_pypi and file or nil
  end
end

local checksums = step "checksums" {
  needs = not prebuilt and tried,
  help = "write dist/SHA256SUMS; fails if a wheel is missing",
  run = function()
    return release.checksums(all_files)
  end,
}

local index = step "index" {
  needs = { checksums },
  help = "add the wheels to a static index in dist/simple",
  run = function()
    return release.index { all_files, into = "dist/simple" }
  end,
}

rule.publish "publish" { needs = { index }, help = "upload the plain wheels", files = pypi_files, url = upload_url }

return index
