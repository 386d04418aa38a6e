-- The GitHub Action's script, against a release on a loopback server, with the variables that a runner would set.
local build = require "pkgrun.native.build"
local sandbox = require "support.sandbox"
local server = require "support.server"

describe("the action", function()
  local box, site = sandbox.each(), nil

  -- Each tarball's program says which one it is.
  local function release(version)
    local directory = "site/owner/pkgrun/releases/download/v" .. version
    box:ok { "mkdir", "-p", directory }
    for _, target in ipairs { "linux-x86_64", "linux-aarch64", "linux-musl-aarch64" } do
      local name = ("pkgrun-%s-%s"):format(version, target)
      box:write(name .. "/bin/pkgrun", "#!/bin/sh\necho " .. name)
      box:ok { "tar", "--mode=a+x", "-czf", ("%s/%s.tar.gz"):format(directory, name), name }
    end
    box:ok { "sh", "-c", "sha256sum *.tar.gz >SHA256SUMS", cwd = directory }
    return directory
  end

  local function install(inputs)
    box:ok "rm -rf runner && mkdir runner"
    local env = {
      PATH = box:path "bin" .. ":" .. os.getenv "PATH",
      GITHUB_ACTION_PATH = sandbox.root,
      GITHUB_SERVER_URL = site.url,
      GITHUB_PATH = "runner/path",
      GITHUB_OUTPUT = "runner/output",
      RUNNER_TEMP = box:path "runner",
      PKGRUN_REPOSITORY = "owner/pkgrun",
      PKGRUN_VERSION = inputs.version or "",
      PKGRUN_SHA256 = inputs.sha256 or "",
      PKGRUN_FROM = inputs.from or "",
      ARCH = inputs.arch or "x86_64",
      IS_MUSL = inputs.is_musl and 1 or 0,
    }
    return box:run { "sh", sandbox.root .. "/tools/release/install.sh", env = env }
  end

  local function installed(inputs)
    local result = install(inputs)
    assert.equal(0, result.status, result.output)
    local bin = box:read("runner/path"):match "[^\n]+"
    assert.equal(("prefix=%s\n"):format(bin:match "(.*)/bin"), box:read "runner/output")
    return box:ok({ bin .. "/pkgrun" }):match "%S+"
  end

  local function refuses(message, inputs)
    local result = install(inputs)
    assert.equal(1, result.status, result.output)
    sandbox.contains(result.stdout, message)
    assert.same({}, box:files "runner")
  end

  before_each(function()
    box:write {
      ["bin/uname"] = '#!/bin/sh\n[ "$1" = -m ] && echo "$ARCH" || echo Linux\n',
      ["bin/getconf"] = '#!/bin/sh\nexit "$IS_MUSL"\n',
    }
    box:ok "chmod +x bin/*"
    site = server.start(box, "files", "site")
  end)

  after_each(function()
    site:stop()
  end)

  it("installs its own version, or the one that is asked for, for the runner's processor and C library", function()
    release(build.version)
    local other = release "0.0.1"
    assert.equal(("pkgrun-%s-linux-x86_64"):format(build.version), installed {})
    assert.equal("pkgrun-0.0.1-linux-aarch64", installed { version = "v0.0.1", arch = "aarch64" })
    box:ok { "mv", other, "mirror" }
    assert.equal("pkgrun-0.0.1-linux-musl-aarch64",
      installed { version = "0.0.1", arch = "aarch64", is_musl = true, from = "file://" .. box:path "mirror/" })
  end)

  it("installs nothing but the bytes that were pinned", function()
    local directory = release(build.version)
    local tarball = ("%s/pkgrun-%s-linux-x86_64.tar.gz"):format(directory, build.version)
    local digest = box:ok({ "sha256sum", tarball }):match "%x+"
    assert.matches("x86_64$", installed { sha256 = "sha256:" .. digest:upper() })
    box:write(tarball, box:read(tarball) .. "\0")
    refuses("not " .. digest, {})
    box:ok { "sh", "-c", "sha256sum *.tar.gz >SHA256SUMS", cwd = directory }
    refuses("not " .. digest, { sha256 = digest })
    box:write(directory .. "/SHA256SUMS", "")
    refuses("does not list", {})
  end)

  it("says why there is nothing to install", function()
    refuses("Is 9.9 released?", { version = "9.9" })
    refuses("must name one release", { version = "latest" })
    refuses("this is Linux on s390x", { arch = "s390x" })
  end)
end)
