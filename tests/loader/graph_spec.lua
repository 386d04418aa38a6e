-- The load graph, on made-up sites that would be slow to link.
local layout = require "pkgrun.loader.layout"
local load_graph = require "pkgrun.loader.graph"
local sites = require "pkgrun.loader.site"
local tables = require "pkgrun.base.tables"

local function binary(member, role, facts)
  local place = layout.place(member)
  facts.soname, facts.filters = member:match "[^/]+$", {}
  return { label = member, member = member, place = place, origin = place:match "^(.*)/", role = role, facts = facts }
end

local function build(binaries)
  return load_graph.build(sites.new(binaries, {}), nil, {})
end

describe("the load graph", function()
  it("reads the needs of a library a fixed number of times, however many modules load it", function()
    local function reads(module_count)
      local count = 0
      local facts = setmetatable({ rpath = "$ORIGIN" }, {
        __index = function(_, key)
          count = count + (key == "needed" and 1 or 0)
          return key == "needed" and { "libleaf.so" } or nil
        end,
      })
      local binaries = { binary("a/libmid.so", "library", facts), binary("a/libleaf.so", "library", { needed = {} }) }
      for number = 1, module_count do
        local needs = { rpath = "$ORIGIN", needed = { "libmid.so" } }
        table.insert(binaries, binary(("a/m%d.so"):format(number), "extension", needs))
      end
      assert.equal(module_count + 1, #build(binaries).decisions)
      return count
    end
    assert.equal(reads(2), reads(200))
  end)

  it("decides a need that an inherited rpath meets again in each process", function()
    local graph = build {
      binary("a/lib/libleaf.so", "library", { needed = {} }),
      binary("a/lib/libmid.so", "library", { needed = { "libleaf.so" } }),
      binary("a/one.so", "extension", { rpath = "$ORIGIN/lib", needed = { "libmid.so" } }),
      binary("a/two.so", "extension", { runpath = "$ORIGIN/lib", needed = { "libmid.so" } }),
    }
    assert.same({ "member", "member", "member", "missing" }, tables.pluck(graph.decisions, "kind"))
    assert.equal("a/two.so", graph.decisions[4].link.root.label)
  end)

  it("finds a library that only a part which is decided already has loaded", function()
    local graph = build {
      binary("a/one.so", "extension", { rpath = "$ORIGIN", needed = { "libfirst.so" } }),
      binary("a/two.so", "extension", { rpath = "$ORIGIN", needed = { "libfirst.so", "libsecond.so" } }),
      binary("a/libfirst.so", "library", { runpath = "$ORIGIN/../b", needed = { "libleaf.so" } }),
      binary("a/libsecond.so", "library", { needed = { "libleaf.so" } }),
      binary("b/libleaf.so", "library", { needed = {} }),
    }
    assert.equal("b/libleaf.so", graph.needs[graph.binaries[4]][1].target.label)
  end)
end)
