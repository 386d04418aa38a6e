-- What a wheel leaves to the system and to other wheels: recorded by a repair or a write, and read by check and show.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

local SBOM = "demo-1.0.dist-info/sboms/pkgrun.cdx.json"
local LEFT = "[(c['name'], *(p['value'] for p in c['properties'])) for c in j['components'] if 'properties' in c]"

projects.describe("a wheel's contract", function(project, box)
  local function pkgrun(status, ...)
    local result = box:pkgrun { ... }
    assert.equal(status, result.status, result.output)
    return result.stdout
  end

  local function vendor_wheel()
    project:library("vendor/libvendor[1].so", "")
    project:library("torch/libtorch.so", "")
    project:answer(nil, "vendor/libvendor[1].so", "torch/libtorch.so")
    return project:pack()
  end

  local RULES = { "--exclude", "libvendor*", "--exclude", "libunused*", "--provided-by", "libtorch*=torch/lib" }

  it("is printed and recorded, so that check and show need no flags", function()
    local wheel, messages = project:repair(vendor_wheel(), RULES)
    contains(messages,
      "left to the user's system: libvendor[1].so\nleft to another wheel, in torch/lib: libtorch.so\n")
    assert.equal("[('libtorch.so', 'wheel', 'torch/lib'), ('libvendor[1].so', 'system')]",
      project:query(box:read("site/" .. SBOM), LEFT))
    local edited = pkgrun(0, "edit", wheel, "--version", "2", "-w", "edited"):match "[^\n]+"
    for _, file in ipairs { wheel, edited } do
      pkgrun(0, "check", "--strict", file)
      local shown = pkgrun(0, "show", file)
      contains(shown, "tag as it is:   manylinux")
      contains(shown, "libvendor[1].so: excluded")
      contains(shown, "libtorch.so: from another wheel, in torch/lib")
    end
  end)

  it("yields to flags, and to a second repair", function()
    local wheel = project:repair(vendor_wheel(), RULES)
    contains(pkgrun(1, "check", wheel, "--forbid", "libvendor*"), "which is forbidden")
    contains(pkgrun(0, "check", wheel, "--provided-by", "lib[t]*=other"), "no rpath leads to other")
    project:repair(wheel, { "-w", "again", "--search", "vendor", "--exclude", "libtorch.so" })
    assert.equal("[('libtorch.so', 'system')]", project:query(box:read("site/" .. SBOM), LEFT))
    assert.equal(2, #box:files "site/demo.libs")
  end)

  it("is left out on request", function()
    local wheel = project:repair(vendor_wheel(), { RULES, "--no-sbom" })
    assert.is_false(box:exists("site/" .. SBOM))
    contains(pkgrun(1, "check", wheel), "needs libvendor[1].so, which is neither")
  end)

  it("has what only the final check was told, unless the recipe removed the SBOM", function()
    box:write("r.lua", ([[return step "wheel" { run = function()
      local w = wheel.open %q
      w:set { platform = "manylinux_2_28_x86_64" }
      w:write("declared", { check = { exclude = "lib{answer,vendor,torch}*" } })
      w:remove ".dist-info/sboms"
      w:write("bare", { check = { exclude = "lib{answer,vendor,torch}*" } })
    end }]]):format(vendor_wheel()))
    pkgrun(0, "r.lua")
    pkgrun(0, "check", "declared/" .. box:files("declared")[1])
    pkgrun(1, "check", "bare/" .. box:files("bare")[1])
  end)

  it("turns an error that was waived into a warning, and waives no warning", function()
    project:extension("tree/demo/ext.so", "", "gettid()", "-Wl,-z,execstack,-z,x86-64-v3")
    local wheel = project:repair(project:pack(),
      { "--plat", "manylinux_2_28", "--allow", "version:demo/*", "--allow", "execstack", "--disable-isa-ext-check" })
    assert.equal("['isa', 'version:demo/*']",
      project:query(box:read("site/" .. SBOM), "[p['value'] for p in j['metadata']['properties']]"))
    assert.equal("['execstack', 'isa', 'version']",
      project:query(pkgrun(0, "check", "--json", wheel), "sorted(p['kind'] for p in j['wheels'][0]['warnings'])"))
    pkgrun(1, "check", "--strict", wheel)
  end)

  it("says nothing where the document is damaged or from a later version", function()
    project:answer()
    for _, document in ipairs {
      "not JSON", "7",
      '{"components": [1, {"name": 2, "properties": [{"name": "pkgrun:left-to", "value": "system"}]}]}',
      '{"metadata": {"properties": [{"name": "pkgrun:allow", "value": "a-later-kind"}]}}',
    } do
      box:write("tree/" .. SBOM, document)
      contains(pkgrun(1, "check", project:pack { platform = "manylinux_2_28_x86_64" }), ": 1 error, 1 warning")
    end
  end)
end)
