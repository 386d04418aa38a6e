-- What `pkgrun check` finds in a wheel: a sorted list of "LEVEL KIND MEMBER", and all the messages.
local json = require "pkgrun.json"

return function(box, ...)
  local result, found, messages = json.decode(box:pkgrun({ "check", "--json", ... }).stdout).wheels[1], {}, {}
  for _, level in ipairs { "error", "warning", "note" } do
    for _, problem in ipairs(result[level .. "s"]) do
      found[#found + 1] = table.concat({ level, problem.kind, problem.member }, " ")
      messages[#messages + 1] = problem.message
    end
  end
  table.sort(found)
  return found, table.concat(messages, "\n")
end
