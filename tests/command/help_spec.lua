-- --help, --version, the man page and completion.
local commands = require "pkgrun.cli.commands"
local sandbox = require "support.sandbox"

describe("pkgrun's account of itself", function()
  local box = sandbox.each()

  it("has --help with an example for every command", function()
    for _, entry in ipairs(commands.all()) do
      local help = box:pkgrun { "help", entry.name }
      assert.matches("\nExample:\n  [^\n]*pkgrun ", help.stdout)
      sandbox.contains(box:pkgrun({ "--help" }).stdout, "\n  " .. entry.name .. " ")
      if entry.name ~= "RECIPE.lua" then
        assert.equal(help.stdout:gsub('\nFinding ".*', ""), box:pkgrun({ entry.name, "--help" }).stdout)
      end
    end
    sandbox.contains(box:pkgrun({ "help", "repiar" }).stderr, 'did you mean "repair"')
  end)

  it("explains the finding that a message points to, as the manual does", function()
    box:write("a-1-py3-none-any.whl", "no archive")
    local kind = box:run({ sandbox.pkgrun, "check", "a-1-py3-none-any.whl" }).stdout:match "see: pkgrun help (%S+)"
    assert.matches('^Finding "file": .*\nUsers would see: .*\nFix: ', box:pkgrun({ "help", kind }).stdout)
    assert.matches('^Usage: pkgrun size.*\nFinding "size".*%-%-allow size', box:pkgrun({ "help", "size" }).stdout)
    sandbox.contains(box:pkgrun({ "help", "findings" }).stdout, "\n  static-tls ")
    sandbox.contains(box:pkgrun({ "help", "static_tls" }).stderr, 'did you mean "static-tls"')
    local page = require("support.manual").pages()["findings.md"]
    assert(page == box:pkgrun({ "help", "--findings-page" }).stdout, "spec/findings.md is stale: run make manual")
  end)

  it("names the versions of its libraries as pkg-config does", function()
    if sandbox.cross then
      return pending "pkg-config knows only this machine's libraries"
    end
    local printed = box:pkgrun({ "--version" }).stdout
    assert.matches("^pkgrun %d.*Lua 5%.4%.%d", printed)
    for name, package in pairs {
      Jansson = "jansson", libcrypto = "libcrypto", libdeflate = "libdeflate", libelf = "libelf", libzip = "libzip",
      liblz4 = "liblz4", libzstd = "libzstd", zlib = "zlib",
    } do
      sandbox.contains(printed, name .. " " .. box:ok({ "pkg-config", "--modversion", package }):match "%S+")
    end
  end)

  it("has a man page that groff renders without a warning, with every flag and example intact", function()
    box:write("pkgrun.1", box:pkgrun({ "help", "--man" }).stdout)
    local page = box:run { "groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=300n", "pkgrun.1" }
    assert.same({ 0, "" }, { page.status, page.stderr })
    for _, entry in ipairs(commands.all()) do
      sandbox.contains(page.stdout, entry.command.example:match "[^\n]+")
      for _, flag in ipairs(entry.command.flags) do
        sandbox.contains(page.stdout, flag.help and table.concat(flag, ", ") or "")
      end
    end
  end)

  it("completes commands, recipes and flags in bash", function()
    box:write { completion = box:pkgrun({ "help", "--bash-completion" }).stdout, ["release.lua"] = "", readme = "" }
    local function complete(...)
      local script = '. ./completion; COMP_WORDS=("$0" "$@") COMP_CWORD=$#; _pkgrun; echo "${COMPREPLY[*]}"'
      return (box:ok({ "bash", "-c", script, "pkgrun", ... }):gsub("\n", ""))
    end
    assert.equal("repair release.lua", complete "re")
    assert.equal("--verbose --version", complete "--ve")
    assert.equal("--dry-run", complete("release.lua", "--dr"))
    assert.equal("--wheel-dir", complete("repair", "a.whl", "--wh"))
    assert.equal("unpack unreachable", complete("help", "un"))
    assert.equal("", complete("repair", "re"))
  end)
end)
