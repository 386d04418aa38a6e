-- `pkgrun strip`: removes debug data and symbols from programs and libraries of any machine.
local failure = require "pkgrun.base.failure"
local files = require "pkgrun.elf.files"

---@param options table
---@param operands string[]
local function run(options, operands)
  if #operands == 0 then
    failure.usage "name the files to strip; see pkgrun strip --help"
  elseif options.build_id_tree and not options.debug_into then
    failure.usage "--build-id-tree needs --debug-into DIR"
  end
  files.strip(operands, {
    level = options.strip_all and "all" or options.strip_debug and not options.strip_unneeded and "debug" or "unneeded",
    debug_into = options.debug_into,
    debug_layout = options.build_id_tree and "build-id" or "path",
    output = options.output,
  })
end

---@type pkgrun.CommandLine
return {
  summary = "Strip programs and libraries, and keep their debug data apart",
  usage = "pkgrun strip [-s | -g | --strip-unneeded] [--debug-into DIR] [-o OUT] FILE...",
  example = "pkgrun strip --debug-into dist/debug build/libengine.so",
  flags = {
    { "-g", "-S", "-d", "--strip-debug", help = "remove debug data, and keep the symbol table" },
    { "--strip-unneeded", help = "remove the symbol table too (the default)" },
    { "-s", "--strip-all", help = "the same, since a linked file needs none of it" },
    { "--debug-into", value = "DIR", help = "keep what is removed in DIR/FILE.debug, and link to it" },
    { "--build-id-tree", help = "name debug files DIR/.build-id/xx/yyyy.debug instead" },
    { "-o", "--output", value = "OUT", help = "write the result here, and leave FILE alone" },
  },
  run = run,
}
