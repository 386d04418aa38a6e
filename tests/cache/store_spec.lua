-- A shared cache on real servers, which want credentials and sometimes fail.
local checkouts = require "support.checkouts"
local sandbox = require "support.sandbox"
local servers = require "support.cache_servers"

describe("a cache on a server #slow", function()
  local box = sandbox.each()

  before_each(function()
    box:write("project/r.lua", [[
      local many = step "many" { run = function(ctx)
        for i = 1, 30 do fs.write(ctx.out .. "/" .. i, ("x"):rep((i - 1) * 5000)) end
      end }
      return step "last" { needs = many, run = function() fs.copy { "*", from = many.out, into = "dist" } end }
    ]])
    -- Notes each command line, as another user could read it.
    box:write("bin/curl", ('#!/bin/sh\necho "$@" >> %s\nexec %s "$@"\n'):format(sandbox.quote(box:path "command-lines"),
      box:ok "command -v curl":match "[^\n]+"))
    box:ok "chmod +x bin/curl"
  end)

  local function run(checkout, address, env, ...)
    env.PATH, env.PKGRUN_CACHE = box:path "bin:" .. os.getenv "PATH", address
    local statuses, _, messages = checkouts.run(box, checkout, { "-v", env = env, ... })
    assert.equal(1, box:run({ "grep", "-r", "-e", "s3cret", "-e", "t0ken", "command-lines", checkout }).status)
    assert.is_nil(messages:find "s3cret" or messages:find "t0ken")
    return statuses, select(2, messages:gsub("warning: ", "")), messages
  end

  local function round_trip(name, address, env)
    local statuses, warnings, messages = run(name .. "1", address, env, "--cache-write")
    assert.same({ "many ran, last ran", 0 }, { statuses, warnings }, messages)
    assert.equal("many cached, last cached", (run(name .. "2", address, env)))
    assert.equal(checkouts.listing(box, name .. "1"), checkouts.listing(box, name .. "2"))
  end

  local function survives(name, address, env, part)
    local statuses, warnings, messages = run(name, address, env, "--cache-write")
    assert.same({ "many ran, last ran", 1 }, { statuses, warnings }, messages)
    sandbox.contains(messages, part)
  end

  it("works with nginx, and costs one warning when that is full, slow, closed to us or down", function()
    if not servers.program "nginx" then
      return pending "needs nginx"
    end
    local url
    do
      local nginx <close> = servers.nginx(box)
      url = nginx.url
      round_trip("open", url .. "/open/", {})
      round_trip("password", url:gsub("//", "//me:s3cret-word@") .. "/private", {})
      round_trip("token", url .. "/token", { PKGRUN_CACHE_TOKEN = "t0ken-value" })
      box:write("home/.netrc", "machine 127.0.0.1 login me password s3cret-word\n")
      assert.equal("many cached, last cached", (run("netrc", url .. "/private", { HOME = box:path "home" })))
      survives("refused", url:gsub("//", "//me:s3cret-typo@") .. "/private", {}, "401, so check the credentials")
      survives("full", url .. "/full", {}, "413")
      if not sandbox.sanitized then
        survives("slow", url .. "/slow", {}, "too slow")
      end
    end
    survives("down", url .. "/open", {}, "connect")
  end)

  it("works with S3, whose requests are signed", function()
    if not servers.program "minio" then
      return pending "needs MinIO"
    end
    local s3 <close> = servers.s3(box)
    round_trip("signed", "s3://builds/team a/ci", s3.env)
    s3.env.AWS_SECRET_ACCESS_KEY = "s3cret-typo"
    survives("refused", "s3://builds/team a/ci", s3.env, "403")
  end)

  it("may be a directory below ~, and costs a reader one warning if that is not there", function()
    local env = { PKGRUN_CACHE = "~/team", HOME = box.outer }
    sandbox.contains(select(3, checkouts.run(box, "one", { env = env })), "/team: there is no such directory")
    assert.is_nil(select(3, checkouts.run(box, "two", { "--cache-write", env = env })):find "warning")
    assert.is_true(box:exists "../team/ac")
  end)

  it("is refused at once if its address is of no known kind", function()
    for address, part in pairs { ["ftp://127.0.0.1/x"] = '"ftp://"', ["s3:///x"] = "is no bucket" } do
      local result = box:pkgrun { "project/r.lua", "--cache", address }
      assert.equal(2, result.status)
      sandbox.contains(result.stderr, part)
    end
  end)
end)
