-- For src/embed.sh: reads paths below lua/stdlib, one on each line, and prints each Lua file's bytecode as a C string.
local ESCAPES = {}
for byte = 0, 255 do
  ESCAPES[string.char(byte)] = ("\\%03o"):format(byte)
end

local number = 0
for script in io.lines() do
  number = number + 1
  local name = script:match "^(.*)%.lua$"
  if name then
    local file <close> = assert(io.open("lua/stdlib/" .. script))
    local chunk = assert(load(file:read "a", "=pkgrun." .. name:gsub("/", "."), "t"))
    local literal = string.dump(chunk):gsub("[^%w ]", ESCAPES)
    io.write(('static const char lua_bytecode_%d[] = "%s";\n'):format(number, literal))
  end
end
