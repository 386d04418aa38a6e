-- uv as the judge of wheel variants.
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"

local M = {}

-- Installs from an index as on a machine with this driver and GPU. Returns the label, if any, and the directory.
function M.install(box, index, project, driver, gpu)
  local target = box:path "../installed"
  box:ok { "rm", "-rf", target }
  box:ok { sandbox.judge "uv", "--no-cache", "--no-config", "pip", "install", "--preview-features", "wheel-variants",
    "--python", sandbox.judge "python", "--target", target, "--index-url", index, project,
    env = { NV_VARIANT_PROVIDER_FORCE_CUDA_DRIVER_VERSION = driver, NV_VARIANT_PROVIDER_FORCE_SM_ARCH = gpu } }
  local file = box:ok({ "find", target, "-name", "variant.json" }):match "[^\n]+"
  return file and next(json.decode(box:read(file)).variants), target
end

return M
