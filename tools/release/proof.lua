-- Tries a tarball's program with its own C library's loader, and compares what it writes with what another's wrote.
local targets = require "tools.release.targets"

local M = {}

-- The sample is a build of pkgrun that is not yet repaired, and so a real program that needs real libraries.
local RECIPE = [[
local plain = step "plain" {
  run = function()
    local w = wheel.new { name = "plain", version = "1" }
    w:add { "pkgrun", into = "plain" }
    return w:write("plain", { check = { needs = false } })
  end,
}

return rule.wheel "repaired" {
  needs = { plain }, name = "repaired", version = "1", files = { { "pkgrun", into = "repaired" } }, strip = true,
}
]]

---@class release.ProofNeeds
---@field wheel pkgrun.Handle
---@field tarball pkgrun.Handle
---@field sample pkgrun.Handle has a program in its directory
---@field model? pkgrun.Handle the proof whose wheels this one's must equal

---@param target release.Target
---@param needs release.ProofNeeds
---@return pkgrun.Handle
function M.step(target, needs)
  local built, tarball, sample, model = needs.wheel, needs.tarball, needs.sample, needs.model
  return step("proof-" .. target.name) {
    help = "run a recipe and a repair with the tarball's program",
    needs = { built, tarball, sample, model or false },
    inputs = {},
    run = function(ctx)
      local pkgrun = { targets.loader(target), ctx.tmp .. "/bin/pkgrun" }
      exec { "tar", "-xzf", tarball.result, "--strip-components=1", "-C", ctx.tmp }
      assert(exec.output { pkgrun, "--version" }:find(targets.libc(target), 1, true), "another C library was loaded")

      fs.copy { "pkgrun", from = sample.out, into = ctx.tmp }
      fs.write(ctx.tmp .. "/proof.lua", RECIPE)
      exec { pkgrun, "proof.lua", "-q", cwd = ctx.tmp }
      exec.output { pkgrun, "repair", fs.glob { "plain/*.whl", from = ctx.tmp }, "-w", ctx.tmp .. "/dist" }
      local wheels, digests = fs.glob { "dist/{plain,repaired}-*linux_?_*.whl", from = ctx.tmp }, {}
      exec { pkgrun, "check", built.result, wheels }
      for _, file in ipairs(wheels) do
        digests[#digests + 1] = fs.sha256(file)
        if model and digests[#digests] ~= model.result[#digests] then
          error(("%s differs from the one that %s wrote"):format(file, model.name))
        end
      end
      return digests
    end,
  }
end

return M
