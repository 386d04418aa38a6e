std = "lua54"
max_line_length = 120

stds.recipe = {
  read_globals = {
    "option", "step", "rule", "secret", "fs", "path", "exec", "sh", "env", "log", "host", "elf", "zip", "wheel",
    "python", "git", "toml", "json", "release", "tar",
  },
}

files["tests"] = { std = "+busted" }
files["**/wheel.lua"] = { std = "+recipe" }
files["examples"] = { std = "+recipe" }
files["tools/release"] = { std = "+recipe" }
files["lua/stdlib/**/wheel.lua"] = { std = "lua54" }
files["bench/wheels/flow.lua"] = { std = "+recipe" }
