-- Packages pkgrun itself. The default step links this machine's libraries; `dist` makes what is released.
--
-- The program goes where `make install` would put it, below the environment's prefix, so no launcher is needed.

local GLIBC = "2.17"
local PLATFORM = "manylinux_" .. GLIBC:gsub("%.", "_")
local CONDA_ARCH = "linux-" .. (host.arch == "x86_64" and "64" or host.arch)
local TRIPLE = host.arch .. "-conda-linux-gnu"
local TOOLCHAIN = path.absolute "build/toolchain"
local PACKAGES = {
  "gcc_" .. CONDA_ARCH .. "=14", "sysroot_" .. CONDA_ARCH .. "=" .. GLIBC,
  "lua=5.4", "elfutils", "libzip", "openssl=3", "libdeflate", "zlib", "zstd", "lz4-c", "jansson",
}

local function make_install(prefix, variables)
  exec { "make", "-s", "-j", host.cpus, "install", "DESTDIR=", "PREFIX=" .. prefix, variables }
end

local function new_wheel(prefix)
  local w = wheel.new { pyproject = "pyproject.toml" }
  w:add { "src/python/pkgrun/*.py", into = "pkgrun" }
  w:add { "**", from = prefix, into = ".data/data" }
  return w
end

local native = step "native" {
  help = "compile against this machine's libraries",
  run = function(ctx)
    make_install(ctx.out, {})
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

local toolchain = step "toolchain" {
  help = "install conda-forge's compiler and libraries",
  inputs = {},
  outputs = { "build/toolchain/conda-meta/*.json" },
  run = { "micromamba", "create", "-q", "-y", "-p", TOOLCHAIN, "--override-channels", "-c", "conda-forge", PACKAGES },
}

local portable = step "portable" {
  help = "compile against glibc " .. GLIBC,
  needs = { toolchain },
  run = function(ctx)
    make_install(ctx.out, {
      "BUILD=" .. ctx.tmp,
      ("CC=%s/bin/%s-gcc"):format(TOOLCHAIN, TRIPLE),
      ("PKG_CONFIG=env PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=%s/lib/pkgconfig pkg-config"):format(TOOLCHAIN),
      -- Not -fPIE: this glibc's loader, when started by name, gets the copy relocations of such a program wrong.
      "CFLAGS=-O2 -fstack-protector-strong -fPIC",
      "CPPFLAGS=-D_FORTIFY_SOURCE=2",
      ("LDFLAGS=-pie -Wl,-z,relro,-z,now,-rpath,%s/lib"):format(TOOLCHAIN),
    })
  end,
}

-- Ships the licences of each conda package that a library was taken from, and a list of those packages.
local function add_licences(w, grafts)
  local notice, packages = { "pkgrun is linked dynamically to these libraries, as built by conda-forge.", "" }, {}
  local function add(package, files, into)
    w:add { files, from = package.extracted_package_dir .. "/info/licenses", into = ".dist-info/licenses/" .. into }
  end
  for _, record in ipairs(fs.glob "build/toolchain/conda-meta/*.json") do
    local package = json.read(record)
    packages[package.name] = package
    for _, file in ipairs(package.files) do
      if grafts[file:match "^lib/([^/]+)$"] then
        add(package, "**", package.name)
        notice[#notice + 1] = ("%s %s %s: %s"):format(package.name, package.version, package.build, package.license)
        break
      end
    end
  end
  -- libelf's LGPL is a supplement to the GPL, whose text its package leaves out.
  add(packages["ld_impl_" .. CONDA_ARCH], "COPYING3", "elfutils")
  notice[#notice + 1] = "\nEach package's recipe, in its info/recipe directory, names the source and the patches.\n"
  w:put(".dist-info/licenses/BUNDLED", table.concat(notice, "\n"))
end

local portable_wheel = step "portable-wheel" {
  help = "the " .. PLATFORM .. " wheel",
  needs = { portable },
  run = function()
    local w = new_wheel(portable.out)
    add_licences(w, w:repair { platform = PLATFORM, into = w:data_dir() .. "/data/libexec/pkgrun" })
    w:strip()
    return w:write("dist", { level = 9, check = { strict = true, pypi = true } })
  end,
}

local tarball = step "tarball" {
  help = "the same program, for machines without Python",
  needs = { portable_wheel },
  inputs = {},
  outputs = { "dist/pkgrun-*-linux-" .. host.arch .. ".tar.gz" },
  run = function(ctx)
    local version = toml.read("pyproject.toml").project.version
    local name = ("pkgrun-%s-linux-%s"):format(version, host.arch)
    local top, archive = path.join(ctx.tmp, name), "dist/" .. name .. ".tar.gz"
    local unpacked = path.join(ctx.tmp, "pkgrun-" .. version)
    zip.unpack(portable_wheel.result, ctx.tmp)
    fs.move { "**", from = unpacked .. ".data/data", into = top }
    fs.move { "**", from = unpacked .. ".dist-info/licenses", into = top .. "/share/licenses/pkgrun" }
    local anonymous = { "--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go=rX", "--mtime=@315532800" }
    exec { "tar", "-czf", archive, "--sort=name", anonymous, "-C", ctx.tmp, name }
    return archive
  end,
}

-- Starts a program with the old glibc's own loader and libraries, and of the rest only zlib, which manylinux promises.
local function under_old_glibc(directory)
  local glibc = ("%s/%s/sysroot/lib64"):format(TOOLCHAIN, TRIPLE)
  fs.copy { "build/toolchain/lib/libz.so.1", into = directory }
  return { ("%s/ld-%s.so"):format(glibc, GLIBC), "--inhibit-cache", "--library-path", glibc .. ":" .. directory }
end

local proof = step "proof" {
  help = "run a recipe with the tarball's program, under glibc " .. GLIBC,
  needs = { tarball },
  run = function(ctx)
    local pkgrun = { under_old_glibc(ctx.tmp), ctx.tmp .. "/bin/pkgrun" }
    local recipe = 'return rule.wheel "proof" { name = "proof", version = "1", files = "{bin,libexec}", strip = true }'
    exec { "tar", "-xzf", tarball.result, "--strip-components=1", "-C", ctx.tmp }
    fs.write(ctx.tmp .. "/proof.lua", recipe)
    fs.write(ctx.tmp .. "/libexec/empty", "")
    assert(exec.output { pkgrun, "--version" }:find("glibc " .. GLIBC, 1, true), "another glibc was loaded")
    exec { pkgrun, ctx.tmp .. "/proof.lua", "-q" }
    exec { pkgrun, "check", portable_wheel.result, fs.glob { "dist/*.whl", from = ctx.tmp } }
  end,
}

step "dist" { help = "the release", needs = { portable_wheel, tarball, proof } }

return local_wheel
