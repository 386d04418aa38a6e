-- What the Lua targets share. Each runs in an empty directory of its own.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local text = require "pkgrun.base.text"

local M = {}

-- The wheel target's input is a file name, then each member as this mark, its name, a line break and its bytes.
M.MEMBER_MARK = "\n@@@ "

-- A message must not hand the terminal a control character that came from the input.
local function check_message(message)
  assert(not message:find "[\0-\8\11-\31\127]", "a control character in: " .. text.printable(message))
end

context.enter {
  send = function(message)
    check_message(message.text)
  end,
}

-- The result of a call, or nil if pkgrun refuses it. An internal error is no refusal, but a finding.
function M.attempt(fn, ...)
  local ok, result = failure.try(fn, ...)
  if ok then
    return result
  end
  assert(not result.message:find "internal error.*\nstack traceback:", result.message)
  assert(result.message ~= "out of memory", result.message)
  check_message(failure.describe(result))
end

function M.write(name, bytes)
  local file <close> = assert(io.open(name, "wb"))
  assert(file:write(bytes))
end

-- Whether two values hold the same data. Here NaN equals itself, and 1 is not 1.0.
function M.same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b and (type(a) ~= "number" or math.type(a) == math.type(b)) or a ~= a and b ~= b
  end
  for key, value in next, a do
    if not M.same(value, b[key]) then
      return false
    end
  end
  for key in next, b do
    if a[key] == nil then
      return false
    end
  end
  return true
end

-- The readme is left out, since writing gives it a final newline.
function M.check_metadata(written, read)
  for key, value in next, read do
    assert(key == "readme" or M.same(value, written[key]), key .. " changed")
  end
end

return M
