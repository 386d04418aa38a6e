local py = python.find(option("PYTHON", nil, "the interpreter to build for, such as 3.12"))
local extension = "build/_hello" .. py.ext_suffix

local compile = step "compile" {
  inputs = { "hello.c" },
  outputs = { extension },
  run = { "cc", "-O2", "-shared", "-fPIC", "-I", py.include, "hello.c", "-lyaml", "-o", extension },
}

return rule.wheel "wheel" {
  needs = { compile },
  name = "hello",
  version = option("VERSION", "0.1.0", "the version of the wheel"),
  files = { { "hello/*.py", extension, into = "hello" } },
  strip = true,
  into = "dist",
}
