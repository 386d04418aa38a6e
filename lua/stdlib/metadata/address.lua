-- E-mail and web addresses in metadata, as far as PyPI judges them.
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local MAX_EMAIL, MAX_LABEL, MAX_PORT = 254, 63, 65535

-- Top-level names that no mail can reach (RFC 6761 and others).
local RESERVED = tables.set { "arpa", "invalid", "local", "localhost", "onion", "test" }

---@param domain string
---@return boolean
local function is_mail_domain(domain)
  local labels = text.split(domain:lower(), ".")
  for _, label in ipairs(labels) do
    if not label:find "^[%w\128-\255-]+$" or label:find "^%-" or label:find "%-$" or #label > MAX_LABEL then
      return false
    end
  end
  return #labels > 1 and not RESERVED[labels[#labels]] and labels[#labels]:find "[%a\128-\255]$" ~= nil
end

---Whether a field such as `Ann <ann@example.org>` holds an address that mail can reach. Python gives PyPI no address to
---judge from a list of several, or from one that it cannot take apart, so those pass.
---@param field string
---@return boolean
function M.is_email(field)
  local bare = field:gsub("\\.", "_"):gsub('%b""', '""'):gsub("%b()", "")
  local email = text.trim(bare:match "^[^<>@,;:]*<([^<>]*)>%s*$" or bare)
  local user, domain = email:match "^([^@]*)@([^@]+)$"
  local is_garbled = email:find "@" and (not user or email:find "%s" or bare:find "<@")
  if email == "" or email:find '[][<>,;:"()]' or is_garbled then
    return true
  elseif not user or #email > MAX_EMAIL then
    return false
  end
  for _, atom in ipairs(text.split(user, ".")) do
    if not atom:find "^[%w!#$%%&'*+/=?^_`{|}~\128-\255-]+$" then
      return false
    end
  end
  return is_mail_domain(domain)
end

---Whether this is an http or https URL. PyPI encodes odd characters in the path before it judges, all but brackets.
---@param url string
---@return boolean
function M.is_web(url)
  local rest = url:lower():match "^https?:(.*)"
  if not rest or rest:gsub("^//[^/?#]*", ""):find "^[^?#]*[][]" then
    return false
  end
  local server = (rest:match "^//([^/?#]*)" or ""):gsub("^.*@", "")
  local port = server:match "^%b[]:(%d+)$" or server:match "^[^:]*:(%d+)$"
  return not port or #port > #tostring(MAX_PORT) or tonumber(port) <= MAX_PORT
end

return M
