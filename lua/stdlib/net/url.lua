-- Takes URLs apart, and spells names for them.
local secrets = require "pkgrun.output.secrets"

local M = {}

-- A shorter user name, such as "git", is no secret, and masking it would garble other text.
local SHORTEST_TOKEN = 16

---@param name string
---@return string # safe as one part of a path
function M.encode(name)
  return (name:gsub("[^%w._~-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

---@param encoded string
---@return string
function M.decode(encoded)
  return (encoded:gsub("%%(%x%x)", function(hex)
    return string.char(tonumber(hex, 16))
  end))
end

---@param url string
---@return string # the last part of its path, decoded; empty after a slash
function M.file_name(url)
  -- Recipes make file URLs by joining, so a "#" there belongs to the path.
  return M.decode(url:match "^file:.*" or url:match "^[^?#]*"):match "[^/]*$"
end

---@param url string
---@return string? # the scheme, host and port
function M.origin(url)
  return url:match "^%a[%w+.-]*://[^/?#]*"
end

---@param url string
---@return string? # what stands after "user:" and before the host
function M.password(url)
  return (M.origin(url) or ""):match "://[^:]*:(.*)@"
end

---@param url string
---@return string
function M.without_credentials(url)
  return (url:gsub("^(%a[%w+.-]*://)[^/?#]*@", "%1"))
end

---Masks the URL's password from now on, and a token that stands as its user.
---@param url string
function M.mask_credentials(url)
  local user = (M.origin(url) or ""):match "://([^:@]*).*@" or ""
  secrets.add(#user >= SHORTEST_TOKEN and user or "")
  secrets.add(M.password(url) or "")
end

return M
