-- `pkgrun elf`: prints and edits what the loader reads, with patchelf's flags and output.
local build = require "pkgrun.native.build"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local files = require "pkgrun.elf.files"
local image = require "pkgrun.elf.image"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

-- Callers such as auditwheel ask for the version before they trust a patchelf. This is the one whose flags we take.
local PATCHELF_VERSION = "0.19.0"
local LARGEST_VALUE_FILE = 1 << 20

local OS_ABIS = {
  [0] = "System V",
  [1] = "HP-UX",
  [2] = "NetBSD",
  [3] = "Linux",
  [4] = "GNU Hurd",
  [6] = "Solaris",
  [7] = "AIX",
  [8] = "IRIX",
  [9] = "FreeBSD",
  [10] = "Tru64",
  [12] = "OpenBSD",
  [13] = "OpenVMS",
}

local REFUSED = {
  rename_dynamic_symbols = "--rename-dynamic-symbols is not supported: it would rebuild tables that pkgrun keeps",
  build_resolution_cache = "--build-resolution-cache is not supported: only a patched loader reads that cache",
  no_clobber_old_sections = "--no-clobber-old-sections is not supported: pkgrun erases the strings that it replaces",
}

---A value that starts with @ is the text of that file, less the line ending that an editor leaves.
---@param value any
---@return any
local function resolve(value)
  if type(value) == "table" then
    return tables.map(value, resolve)
  elseif type(value) ~= "string" or not value:find "^@." then
    return value
  end
  local name = value:sub(2)
  if content.of_file(name).size > LARGEST_VALUE_FILE then
    failure.usage("%s is larger than %s, the limit for a flag's value", name, text.size(LARGEST_VALUE_FILE))
  end
  local line = text.trim(text.decode(file.read(name), name))
  if line == "" then
    failure.usage("%s is empty; it must hold the flag's value", name)
  elseif line:find "[\r\n]" then
    failure.usage("%s must hold one value on one line; join the directories of an rpath with colons", name)
  end
  return line
end

---@param name string
---@return integer
local function os_abi_number(name)
  local numbers = { sysv = 0, gnu = 3, hurd = 4 }
  for number, known in pairs(OS_ABIS) do
    numbers[known:lower():gsub(" ", "-")] = number
  end
  local number = numbers[name:lower():gsub(" ", "-")]
  if not number then
    failure.usage('unknown OS ABI "%s"; choose from %s', text.printable(name), table.concat(tables.keys(numbers), ", "))
  end
  return number
end

---@param word string
---@return integer?
local function page_size(word)
  return math.tointeger(tonumber(word)) or failure.usage('--page-size takes a number, not "%s"', text.printable(word))
end

---@param options table
---@return pkgrun.ElfEdits
local function edits_of(options)
  local replaced = options.replace_needed and {}
  for _, pair in ipairs(options.replace_needed or {}) do
    replaced[pair[1]] = pair[2]
  end
  local prefixes = options.allowed_rpath_prefixes and text.split(options.allowed_rpath_prefixes, ":")
  local changes_rpath = options.set_rpath or options.add_rpath or options.shrink_rpath
  local edits = {
    rpath = options.set_rpath,
    add_rpath = options.add_rpath,
    remove_rpath = options.remove_rpath,
    shrink_rpath = options.shrink_rpath and (prefixes or true),
    rpath_kind = changes_rpath and (options.force_rpath and "rpath" or "runpath"),
    soname = options.set_soname,
    add_needed = options.add_needed and tables.keys(tables.set(options.add_needed)),
    remove_needed = options.remove_needed,
    replace_needed = replaced,
    interpreter = options.set_interpreter,
    clear_symbol_version = options.clear_symbol_version,
    no_default_lib = options.no_default_lib,
    debug_tag = options.add_debug_tag,
    os_abi = options.set_os_abi and os_abi_number(options.set_os_abi),
    page_size = options.page_size and page_size(options.page_size),
  }
  if options.set_execstack or options.clear_execstack then
    edits.execstack = not options.clear_execstack
  end
  return edits
end

---The lines come in patchelf's order, whatever the order of the flags, and describe the file before any edit.
---@param name string
---@param options table
local function print_facts(name, options)
  local facts, lines = image.expect(content.of_file(name)), {}
  -- As in patchelf, a separate debug file has an empty rpath.
  local wants_table = options.print_soname or options.print_needed or options.print_rpath and facts.type ~= "other"
  if wants_table and not facts.dynamic then
    failure.raise("%s has no dynamic table: it is statically linked, or not a program or a library", name)
  elseif options.print_interpreter and not facts.interpreter then
    failure.raise("%s has no interpreter: it is a library, or statically linked", name)
  end
  local stack = not facts.declares_stack and "?" or facts.execstack and "X" or "-"
  lines[#lines + 1] = options.print_interpreter and facts.interpreter
  lines[#lines + 1] = options.print_os_abi and (OS_ABIS[facts.os_abi] or ("0x%02X"):format(facts.os_abi))
  lines[#lines + 1] = options.print_soname and facts.soname
  lines[#lines + 1] = options.print_rpath and (facts.runpath or facts.rpath or "")
  lines[#lines + 1] = options.print_execstack and "execstack: " .. stack
  for _, line in ipairs(tables.append(lines, options.print_needed and facts.needed or {})) do
    io.stdout:write(line, "\n")
  end
end

---@param given table
---@param operands string[]
local function run(given, operands)
  if given.version then
    io.stdout:write(("patchelf %s (pkgrun %s)\n"):format(PATCHELF_VERSION, build.version))
    return
  end
  local options = {}
  for key, value in tables.sorted(given) do
    options[key] = REFUSED[key] and failure.usage("%s", REFUSED[key]) or resolve(value)
  end
  if #operands == 0 then
    failure.usage "name the files to read or edit; see pkgrun elf --help"
  end
  local edits = edits_of(options)
  for _, name in ipairs(operands) do
    print_facts(name, options)
  end
  if next(edits) or options.output then
    files.patch(operands, edits, options.output)
  end
end

---@type pkgrun.CommandLine
return {
  summary = "Print or edit the rpath, soname, needs and interpreter of ELF files, as patchelf does",
  usage = "pkgrun elf FLAG... FILE...",
  example = "pkgrun elf --set-rpath '$ORIGIN/../lib' --replace-needed libz.so libz.so.1 bin/tool",
  flags = {
    { "--print-rpath", help = "print the search path, of either kind" },
    { "--set-rpath", value = "PATH", help = "set it, as a DT_RUNPATH" },
    { "--add-rpath", value = "PATH", many = true, help = "append the directories that it lacks" },
    { "--remove-rpath", help = "remove it" },
    { "--shrink-rpath", help = "drop the directories that hold no needed library" },
    { "--allowed-rpath-prefixes", value = "A:B", help = "when shrinking, also drop those that start otherwise" },
    { "--force-rpath", help = "write a DT_RPATH instead" },
    { "--print-needed", help = "print the needed libraries" },
    { "--add-needed", value = "LIB", many = true, help = "need a library, before the others" },
    { "--remove-needed", value = "LIB", many = true, help = "stop needing a library and its symbol versions" },
    { "--replace-needed", value = "OLD NEW", many = true, help = "rename a needed library" },
    { "--print-soname", help = "print the library's name" },
    { "--set-soname", value = "NAME", help = "set it" },
    { "--print-interpreter", help = "print the program's loader" },
    { "--interpreter", "--set-interpreter", value = "FILE", help = "set it" },
    { "--print-os-abi", help = "print the OS ABI of the header" },
    { "--set-os-abi", value = "ABI", help = "set it" },
    { "--print-execstack", help = "print whether the stack is executable: X, -, or ? if the file does not say" },
    { "--set-execstack", help = "ask for an executable stack" },
    { "--clear-execstack", help = "ask for none" },
    { "--clear-symbol-version", value = "SYMBOL", many = true, help = "accept any version of a symbol" },
    { "--no-default-lib", help = "keep the loader out of the system's directories" },
    { "--add-debug-tag", help = "add a DT_DEBUG, for debugging a library that can be run" },
    { "--page-size", value = "SIZE", help = "align a new segment to this, if that is more than the file's own" },
    { "--output", value = "FILE", help = "write the result here, and leave the input alone" },
    { "--version", help = "print the version of patchelf that this stands in for" },
    { "--no-sort" },
    { "--debug" },
    { "--no-clobber-old-sections" },
    { "--rename-dynamic-symbols", value = "FILE" },
    { "--build-resolution-cache" },
  },
  run = run,
}
