-- Packages pkgrun itself. The default step links this machine's libraries; `dist` makes what is released.
--
-- The program goes where `make install` would put it, below the environment's prefix, so no launcher is needed.
local cross_tests = require "tools.release.cross_tests"
local libraries = require "tools.release.libraries"
local proof = require "tools.release.proof"
local targets = require "tools.release.targets"

local MACHINES = option("MACHINES", {}, { help = "machines for `dist` and `test-cross`, if not all", env = false })
local TESTS = option("TESTS", {}, { help = "files for `test-cross`, if not all", env = false })

local function new_wheel(prefix)
  local w = wheel.new { pyproject = "pyproject.toml" }
  w:add { "src/python/pkgrun/*.py", into = "pkgrun" }
  w:add { "**", from = prefix, into = ".data/data" }
  return w
end

local native = step "native" {
  help = "compile against this machine's libraries",
  run = function(ctx)
    exec { "make", "-s", "-j", host.cpus, "install", "DESTDIR=", "PREFIX=" .. ctx.out }
  end,
}

local local_wheel = step "wheel" {
  help = "a wheel for this machine",
  needs = { native },
  run = function()
    local w = new_wheel(native.out)
    w:strip()
    return w:write "build/wheel"
  end,
}

local BY_BASE_NAME = { "--wildcards", "--no-wildcards-match-slash", "--transform=s|.*/||", "--no-same-owner" }

local licences = step "licences" {
  needs = { targets.sources },
  inputs = {},
  run = function(ctx)
    local files, notice = {}, { "pkgrun is linked dynamically to these, built unchanged from upstream's sources.\n" }
    for _, library in ipairs(libraries.LINKED) do
      if library.soname then
        local directory, members = path.join(ctx.out, library.name), {}
        for index, name in ipairs(library.license_files) do
          members[index] = "*/" .. name
        end
        fs.mkdir(directory)
        exec { "tar", "-xf", targets.archive(library), "-C", directory, BY_BASE_NAME, members }
        files[library.soname] = path.escape(directory) .. "/*"
        notice[#notice + 1] = ("%s %s: %s"):format(library.name, library.version, library.license)
      end
    end
    notice[#notice + 1] = "\nThose sources are released with it, as library-sources-VERSION.tar.\n"
    return { files = files, notice = table.concat(notice, "\n") }
  end,
}

local VERSION = toml.read("pyproject.toml").project.version

local function release_wheel(target, program)
  return step("wheel-" .. target.name) {
    help = ("the %s_%s wheel"):format(target.platform, target.arch),
    needs = { native, program, licences },
    run = function()
      local w = new_wheel(native.out) -- for the man page and the completion
      w:remove ".data/data/bin/pkgrun"
      w:add { "pkgrun", from = program.out, into = ".data/data/bin" }
      local into, files = ".data/data/libexec/pkgrun", licences.result.files
      for soname in pairs(w:repair { platform = target.platform, into = into, licenses = files }) do
        assert(files[soname], soname .. " is not among the pinned libraries")
      end
      w:put(".dist-info/licenses/BUNDLED", licences.result.notice)
      w:strip()
      return w:write("dist", { level = 9, check = { strict = true, pypi = true } })
    end,
  }
end

local function tarball(target, built)
  local name = ("pkgrun-%s-%s"):format(VERSION, target.name)
  return step("tarball-" .. target.name) {
    help = "the same program, for machines without Python",
    needs = { built },
    run = function(ctx)
      local top, unpacked = path.join(ctx.tmp, name), path.join(ctx.tmp, "pkgrun-" .. VERSION)
      zip.unpack(built.result, ctx.tmp)
      fs.move { "**", from = unpacked .. ".data/data", into = top }
      fs.move { "**", from = unpacked .. ".dist-info/licenses", into = top .. "/share/licenses/pkgrun" }
      return tar.pack("dist/" .. name .. ".tar.gz", { name, from = ctx.tmp, level = 9 })
    end,
  }
end

-- libelf's licence asks for this, and it keeps the release buildable once Debian has moved on.
local library_sources = step "library-sources" {
  needs = { targets.sources },
  run = function()
    local archives = {}
    for index, library in ipairs { libraries.MUSL, table.unpack(libraries.LINKED) } do
      archives[index] = path.escape(targets.archive(library))
    end
    return tar.pack("dist/library-sources-" .. VERSION .. ".tar", { archives, flatten = true })
  end,
}

local files, proofs, tests, first_program = { library_sources }, {}, {}, nil
for _, target in ipairs(targets.choose(MACHINES)) do
  local program = step("program-" .. target.name) {
    help = "compile the pinned libraries and pkgrun",
    needs = { targets.toolchain, targets.sources },
    run = function(ctx)
      targets.make(target, {}, { "pkgrun" })
      fs.copy { "pkgrun", from = targets.build_directory(target), into = ctx.out }
    end,
  }
  local built = release_wheel(target, program)
  local packed = tarball(target, built)
  first_program = first_program or program
  table.move({ built, packed }, 1, 2, #files + 1, files)
  local needs = { wheel = built, tarball = packed, sample = first_program, model = proofs[1] }
  proofs[#proofs + 1] = proof.step(target, needs)
  tests[#tests + 1] = cross_tests.step(target, program, TESTS)
end

step "dist" {
  help = "the release",
  needs = { files, proofs },
  run = function()
    local names = {}
    for index, made in ipairs(files) do
      names[index] = path.escape(made.result)
    end
    return release.checksums(names)
  end,
}

step "test-cross" { help = "the tests, on each machine's loader and C library", needs = tests }

return local_wheel
