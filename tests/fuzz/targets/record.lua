-- The input is both a step's record and the journal of digests: damage to either is passed over. Then it is read as
-- the plan of a step's result, which must come back from its record unchanged.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local harness = require "fuzz.harness"
local state = require "pkgrun.state.directory"

-- Each byte opens a table, closes one, or adds a value made of the bytes that follow, under a key after "=".
local function value_of(input)
  local open = { {} }
  for at, byte in input:gmatch "()(.)" do
    local top, bytes = open[#open], input:sub(at + 1, at + 8)
    local format = #bytes == 8 and ({ i = "i8", f = "d" })[byte]
    local value = byte == "{" and {} or byte == "s" and bytes or format and format:unpack(bytes) or byte == "t"
    if byte == "}" then
      open[math.max(#open, 2)] = nil
    elseif byte == "=" and top[1] ~= nil and top[#top] == top[#top] and type(top[#top]) ~= "table" then
      top[table.remove(top)] = bytes
    else
      top[#top + 1] = value
      open[#open + 1] = byte == "{" and value or nil
    end
  end
  return open[1]
end

local kept = state.new(file.cwd() .. "/recipe.lua")
file.mkdir(kept.dir .. "/records")
harness.write("input", "text")

local function only_record()
  kept:open({}, true)
  assert(kept.cache:states { "input" }[1] == "f" .. content.sha256_text "text", "a wrong digest")
  getmetatable(kept.cache).__gc(kept.cache) -- its descriptor cannot wait for the collector
  return kept:records "step" ()
end

local function save(result)
  kept:save("step", { result = result })
  return true
end

kept:open({}, true)
save "seed"
local record_file = file.find(kept.dir .. "/records", "*")[1].path

return function(input)
  harness.write(record_file, input)
  harness.write(kept.dir .. "/digests", input)
  if only_record() then
    assert(input:sub(1, 64) == content.sha256_text(input:sub(66)), "a damaged record was believed")
  end
  local result = value_of(input)
  if harness.attempt(save, result) then
    assert(harness.same(result, only_record().result), "the result changed")
  end
end
