-- The benchmark's flow as one recipe: pack, repair, add one more library, and write, for each Python.
local pythons = option("PYTHONS", {}, "Python tags")
local extensions = option("EXTENSIONS", "", "the directory with an extension for each Python")
local excludes = option("EXCLUDES", {}, "libraries to leave to the system")

local wheels = {}
for i, tag in ipairs(pythons) do
  wheels[i] = step(tag) {
    run = function()
      local w = wheel.new { name = "bench", version = "1.0" }
      w:add { "bench", "!**/_native.*" }
      w:add { "*.so", from = path.join(extensions, tag), into = "bench" }
      w:repair { exclude = excludes }
      w:add { "liblate.so", from = extensions, into = "bench" }
      return w:write "dist"
    end,
  }
end
return wheels
