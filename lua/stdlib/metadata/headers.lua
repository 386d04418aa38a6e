-- The e-mail-like format of METADATA and WHEEL. Fields keep their order and spelling, so an edit loses nothing.

local failure = require "pkgrun.base.failure"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Header
---@field name string
---@field value string A value of several lines keeps their indentation.

---@class pkgrun.Headers
---@field [integer] pkgrun.Header
---@field body string

local MAX_LINES = 50000
local INDENT = (" "):rep(8)

---@param source string
---@param label string Names the file in messages.
---@return pkgrun.Headers
function M.parse(source, label)
  local head, body = ("\n" .. source .. "\n\n"):match "^(.-\n)\n(.*)"
  local headers, values, number = { body = body:sub(1, -3) }, {}, 0
  for line in head:gmatch "([^\n]+)\n" do
    number = number + 1
    local name, value = line:match "^([!-9;-~]+):[ \t]*(.*)"
    if number > MAX_LINES then
      failure.raise("%s has more than %d lines of headers, which is the limit", label, MAX_LINES)
    elseif name then
      headers[#headers + 1], values[#values + 1] = { name = name }, { value }
    elseif line:find "^[ \t]" and values[1] then
      table.insert(values[#values], line)
    else
      failure.raise('%s:%d: expected "Name: value", found "%s"', label, number, text.printable(line:sub(1, 60)))
    end
  end
  for index, header in ipairs(headers) do
    header.value = table.concat(values[index], "\n")
  end
  return headers
end

---@param headers pkgrun.Headers
---@return string
function M.format(headers)
  local lines = {}
  for index, header in ipairs(headers) do
    lines[index] = header.name .. ": " .. header.value .. "\n"
  end
  if headers.body ~= "" then
    lines[#lines + 1] = "\n" .. headers.body .. (text.ends(headers.body, "\n") and "" or "\n")
  end
  return table.concat(lines)
end

---Indents a text, empty lines too, so that none of it can be read as another field or as the body.
---@param value string
---@return string
local function fold(value)
  return (text.trim(value):gsub("\r\n?", "\n"):gsub("\n", "\n" .. INDENT))
end

---@param header pkgrun.Header
---@return string
function M.unfold(header)
  return text.trim((header.value:gsub("\n" .. (" ?"):rep(#INDENT), "\n")))
end

---Every value of a field, unfolded. Names match in any case.
---@param headers pkgrun.Headers
---@param name string
---@return string[]
function M.all(headers, name)
  local values, wanted = {}, name:lower()
  for _, header in ipairs(headers) do
    if header.name:lower() == wanted then
      values[#values + 1] = M.unfold(header)
    end
  end
  return values
end

---The first value of a field, unless it is empty.
---@param headers pkgrun.Headers
---@param name string
---@return string?
function M.get(headers, name)
  local value = M.all(headers, name)[1]
  return value ~= "" and value or nil
end

---A copy in which a field has these values, where it first stood or else at the end.
---@param headers pkgrun.Headers
---@param name string
---@param values string[]
---@return pkgrun.Headers
function M.with(headers, name, values)
  local result, wanted = { body = headers.body }, name:lower()
  local function place()
    for _, value in ipairs(values) do
      result[#result + 1] = { name = name, value = fold(value) }
    end
    values = {}
  end
  for _, header in ipairs(headers) do
    if header.name:lower() == wanted then
      place()
    else
      result[#result + 1] = header
    end
  end
  place()
  return result
end

return M
