local path = require "pkgrun.path"

describe("path", function()
  it("joins", function()
    assert.equal("a/b/c", path.join("a/", "", "b", "c"))
    assert.equal("/b", path.join("a", "/b"))
    assert.equal("b", path.join(".", "b"))
  end)

  it("normalises", function()
    for given, normal in pairs { ["a//b/./c/"] = "a/b/c", ["a/../../b"] = "../b", ["/../a"] = "/a", [""] = "." } do
      assert.equal(normal, path.normalize(given))
    end
  end)

  it("takes a path apart", function()
    local function parts(name)
      return { path.dirname(name), path.basename(name), path.stem(name), path.extension(name) }
    end
    assert.same({ "a/b", "c.tar.gz", "c.tar", ".gz" }, parts "a/b/c.tar.gz")
    assert.same({ ".", ".profile", ".profile", "" }, parts ".profile")
    assert.same({ "/", "a", "a", "" }, parts "/a/")
  end)

  it("finds the way between two paths", function()
    assert.equal("../../x.libs", path.relative("x.libs", "x/sub"))
    assert.equal(".", path.relative("/a/b", "/a/b/"))
    assert.is_true(path.is_within("a/b", "a") and path.is_within("..a", "."))
    assert.is_false(path.is_within("ab", "a"))
  end)
end)
