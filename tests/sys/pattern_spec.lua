local pattern = require "pkgrun.sys.pattern"
local sandbox = require "support.sandbox"

describe("a pattern", function()
  local CASES = {
    { "*.so", yes = { "a.so", ".so" }, no = { "a.so.1", "d/a.so" } },
    { "lib?.so", yes = { "liba.so", "lib中.so" }, no = { "lib.so", "libab.so" } },
    { "[a-c]x[!0-9]", yes = { "bxy", "cxé" }, no = { "dxy", "bx1" } },
    { "[]a]", yes = { "]", "a" }, no = { "b" } },
    { "a[", yes = { "a[" }, no = { "a" } },
    { "**/*.py", yes = { "a.py", "a/b/c.py", "/abs/a.py" }, no = { "a.pyc" } },
    { "a/**/b", yes = { "a/b", "a/x/y/b", "a/b/below" }, no = { "a/xb", "b" } },
    { "a/**", yes = { "a/b", "a/b/c" }, no = { "a", "ab/c" } },
    { "pkg", yes = { "pkg", "pkg/a/b" }, no = { "pkg2/a" } },
    { "./pkg//sub/", yes = { "pkg/sub/a" }, no = { "pkg/a" } },
    { "{a,b{1,2},}.h", yes = { "a.h", "b2.h", ".h" }, no = { "b.h" } },
    { "\\*\\{a,b\\}", yes = { "*{a,b}" }, no = { "xa" } },
  }
  for _, case in ipairs(CASES) do
    it(case[1] .. " matches what it should", function()
      assert.same(case.yes, pattern.filter(case[1], case.yes))
      assert.same({}, pattern.filter(case[1], case.no))
    end)
  end

  it("removes matches with !, wherever it stands", function()
    assert.same({ "a.py" }, pattern.filter({ "!test_*", "*.py" }, { "a.py", "test_a.py", "b.c" }))
  end)

  it("matches only itself once escaped", function()
    local name = "!a[1]{x,y}*?\\.so"
    assert.is_true(pattern.is_literal(pattern.escape(name)))
    assert.same({ name }, pattern.filter(pattern.escape(name), { name, "!a1x.so" }))
  end)

  it("does not backtrack without end", function()
    assert.is_false(pattern.matches(("*a"):rep(200) .. "b", ("a"):rep(2000)))
    assert.is_false(pattern.matches(("**/a/"):rep(30) .. "b", ("a/"):rep(500) .. "c"))
  end)

  it("is refused past its limits", function()
    sandbox.raises("more than 4096 patterns", pattern.expand, ("{a,b}"):rep(40))
    sandbox.raises("more than 63 parts", pattern.matches, ("*/"):rep(64), "a")
  end)
end)
