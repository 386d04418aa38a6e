-- The values that must appear in nothing that pkgrun prints or stores.
local context = require "pkgrun.base.context"

local M = {}

local known = {} ---@type string[] longest first, so that one that holds another is masked whole
local seen = {} ---@type table<string, true>

---Each line counts as a secret by itself, because output is masked line by line.
---@param value string
function M.add(value)
  for line in value:gmatch "[^\r\n]+" do
    local secret = line:match "^%s*(.*%S)"
    if secret and not seen[secret] then
      -- A command that is shown for pasting has its quotes escaped.
      for _, form in ipairs { secret, (secret:gsub("'", "'\\''")) } do
        if not seen[form] then
          known[#known + 1] = form
        end
        seen[form] = true
      end
      if context.get().send then
        context.get().send { kind = "secret", text = secret }
      end
    end
  end
  table.sort(known, function(a, b)
    return #a > #b
  end)
end

---@param text string
---@return string
function M.mask(text)
  for _, secret in ipairs(known) do
    if text:find(secret, 1, true) then
      text = text:gsub(secret:gsub("%p", "%%%0"), "***")
    end
  end
  return text
end

---Where a text that will go on can be cut, so that masking each part by itself misses no secret.
---@param text string
---@return integer # the length of the first part
function M.safe_cut(text)
  local cut = math.max(#text - (known[1] and #known[1] - 1 or 0), 0) -- a secret that starts by here is whole
  for _, secret in ipairs(known) do
    local first, last = text:find(secret, math.max(cut - #secret + 2, 1), true)
    if first and first <= cut then
      return last --[[@as integer]]
    end
  end
  return cut
end

---Masks a text that will go on, and leaves out an end that may be the start of a secret.
---@param text string
---@return string
function M.mask_unfinished(text)
  text = M.mask(text)
  local held = 0
  for _, secret in ipairs(known) do
    for length = held + 1, math.min(#secret - 1, #text) do
      held = text:sub(-length) == secret:sub(1, length) and length or held
    end
  end
  return text:sub(1, #text - held)
end

---@return boolean
function M.any()
  return #known > 0
end

return M
