-- Our table of policies gives the verdicts of the installed auditwheel's files, so a new policy there fails here.
local json = require "pkgrun.json"
local policy = require "pkgrun.platform.policy"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local function load(box, family)
  local script = "import auditwheel; print(auditwheel.__path__[0], end='')"
  local file = ("%s/policy/%s-policy.json"):format(box:ok { sandbox.judge "python", "-c", script }, family)
  return tables.filter(json.decode(box:read(file)), function(theirs)
    return theirs.name ~= "linux"
  end)
end

-- Calls `visit(theirs, ours)` for every policy and architecture in a file.
local function each_policy(all, visit)
  for _, theirs in ipairs(all) do
    for arch in pairs(theirs.symbol_versions) do
      visit(theirs, assert(policy.of_tag(theirs.name .. "_" .. arch), theirs.name .. " " .. arch))
    end
  end
end

describe("the policy table", function()
  local box = sandbox.each()

  for family, libc in pairs { manylinux = "glibc", musllinux = "musl" } do
    it("has auditwheel's " .. family .. " policies and aliases for each architecture, and no others", function()
      local expected = {}
      each_policy(load(box, family), function(theirs, ours)
        expected[ours.arch] = tables.append(expected[ours.arch] or {}, { ours.name })
        assert.equal(theirs.aliases[1] and theirs.aliases[1] .. "_" .. ours.arch, ours.alias)
      end)
      for arch in pairs(require("pkgrun.platform.policy_data").ARCHITECTURES) do
        assert.same(expected[arch] or {}, tables.pluck(policy.all(libc, arch), "name"))
      end
    end)
  end

  it("allows the symbol versions that auditwheel allows, among all that it lists for the architecture", function()
    local all, listed, compared = load(box, "manylinux"), {}, 0
    local function names_in(theirs, arch)
      local names = {}
      for family, numbers in pairs(theirs.symbol_versions[arch]) do
        for _, number in ipairs(numbers) do
          names[family .. "_" .. number] = true
        end
      end
      return names
    end
    each_policy(all, function(theirs, ours)
      listed[ours.arch] = tables.merge(listed[ours.arch], names_in(theirs, ours.arch))
    end)
    each_policy(all, function(theirs, ours)
      local allowed = names_in(theirs, ours.arch)
      for version in pairs(listed[ours.arch]) do
        assert((allowed[version] or false) == ours:allows(version), ours.name .. " " .. version)
        compared = compared + 1
      end
      assert.is_false(ours:allows "GLIBC_PRIVATE")
      assert.is_true(ours:allows "OPENSSL_3.0.0")
    end)
    assert(compared > 10000)
  end)

  it("provides the libraries and bans the symbols that auditwheel does", function()
    local all = tables.append(load(box, "manylinux"), load(box, "musllinux"))
    local libraries, symbols = { "libgomp.so.1", "libcrypt.so.1" }, {}
    for _, theirs in ipairs(all) do
      tables.append(libraries, theirs.lib_whitelist)
      for _, names in pairs(theirs.blacklist) do
        tables.append(symbols, names)
      end
    end
    libraries, symbols = tables.unique(libraries), tables.unique(symbols)
    each_policy(all, function(theirs, ours)
      for _, library in ipairs(libraries) do
        local is_musl_itself = ours.libc == "musl" and ours:provides(library) and library ~= "libz.so.1"
        assert(is_musl_itself or tables.contains(theirs.lib_whitelist, library) == ours:provides(library), library)
        local banned = tables.set(theirs.blacklist[library] or {})
        for _, symbol in ipairs(symbols) do
          if (banned[symbol] or false) ~= ours:bans(library, symbol) then
            error(("%s: %s from %s"):format(ours.name, symbol, library))
          end
        end
      end
    end)
  end)

  it("knows musl under its own names, and not the C++ runtime", function()
    local musl = assert(policy.of_tag "musllinux_1_2_i686")
    assert.is_true(musl:provides "libc.musl-x86.so.1" and musl:provides "libc.so" and musl:provides "libm.so")
    assert.is_false(musl:provides "libstdc++.so.6" or musl:provides "libgcc_s.so.1")
  end)

  it("gives a glibc between two rows its own number and the older row's other libraries", function()
    local between = assert(policy.of_tag "manylinux_2_33_x86_64")
    assert.is_true(between:allows "GLIBC_2.33" and between:allows "GLIBCXX_3.4.28")
    assert.is_false(between:allows "GLIBC_2.34" or between:allows "GLIBCXX_3.4.29")
  end)

  it("reads tags with and without an architecture", function()
    assert.same({ libc = "glibc", minor = 17 }, policy.parse "manylinux2014")
    assert.same({ libc = "glibc", minor = 5, arch = "i686" }, policy.parse "manylinux1_i686")
    assert.same({ libc = "musl", minor = 2, arch = "x86_64" }, policy.parse "musllinux_1_2_x86_64")
    assert.same({ arch = "s390x" }, policy.parse "linux_s390x")
    for _, tag in ipairs { "any", "manylinux", "manylinux2015", "manylinux_2_28x", "manylinux_2.28", "win_amd64" } do
      assert.is_nil(policy.parse(tag), tag)
    end
    assert.is_nil(policy.of_tag "manylinux_2_12_aarch64")
  end)
end)
