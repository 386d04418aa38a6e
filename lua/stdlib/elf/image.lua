-- ELF files as contents. A patch or a strip only plans: it takes a content and returns one, so they stack. Untraced.
local contents = require "pkgrun.sys.content"
local edits = require "pkgrun.elf.edits"
local failure = require "pkgrun.base.failure"
local gpu_code = require "pkgrun.gpu.code"
local log = require "pkgrun.log"
local machine = require "pkgrun.elf.machine"
local native = require "pkgrun.native.elf"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.ElfSymbol
---@field name string
---@field version? string
---@field library? string for an import with a version, where that comes from
---@field weak? boolean for an import

---@class pkgrun.ElfFacts
---@field class 32|64
---@field endian "little"|"big"
---@field machine integer
---@field arch? string as wheel tags spell it
---@field flags integer
---@field os_abi integer
---@field type "shared"|"pie"|"executable"|"object"|"other"
---@field dynamic boolean whether it has a dynamic table
---@field interpreter? string
---@field soname? string
---@field needed string[]
---@field filters string[] the libraries of DT_FILTER, which give the symbols in its place
---@field auxiliaries string[] those of DT_AUXILIARY, which do so if they are found
---@field rpath? string
---@field runpath? string
---@field build_id? string in hex
---@field execstack boolean whether loading it makes the stack executable
---@field declares_stack boolean whether it says so itself, or leaves that to the machine's default
---@field no_default_lib boolean
---@field relr boolean whether it has packed relocations (DT_RELR)
---@field android boolean whether it has the note of Android's toolchain
---@field isa_level integer of x86-64, 1 to 4
---@field version_needs table<string, string[]> by library
---@field version_definitions string[]
---@field imports pkgrun.ElfSymbol[] only if asked for
---@field exports pkgrun.ElfSymbol[] only if asked for
---@field gpu? pkgrun.GpuCode only if asked for, and if it has any

---@class pkgrun.ElfSymbolChoice
---@field imports? boolean
---@field export_prefixes? string[]

M.EDITS = edits.FIELDS
M.STRIP_FIELDS = {
  level = { "debug", "unneeded", "all" },
  debug_into = "string",
  debug_layout = { "path", "build-id" },
}

local ALL_SYMBOLS = { imports = true, export_prefixes = { "" } }
local SURPRISING_GROWTH = 16 << 20

---Which of the contents are ELF files.
---@type fun(contents: pkgrun.Content[]): boolean[]
M.detect = native.detect

---Faults of layout that do not stop the file from being read.
---@type fun(content: pkgrun.Content): string[]
M.problems = native.problems

---Whether a file is a program or a library, rather than an object file, GPU code or detached debug data.
---@param facts pkgrun.ElfFacts
---@return boolean
function M.is_linked(facts)
  return facts.type ~= "object" and facts.type ~= "other"
end

---@param content pkgrun.Content
---@param options? { symbols?: boolean|pkgrun.ElfSymbolChoice, gpu?: boolean }
---@return pkgrun.ElfFacts? # nil if it is not an ELF file
function M.read(content, options)
  local symbols = options and options.symbols
  local facts = native.read(content, symbols == true and ALL_SYMBOLS or symbols)
  if facts then
    facts.arch = machine.arch(facts)
    facts.execstack = facts.execstack
      or not facts.declares_stack and M.is_linked(facts) and machine.implies_execstack(facts)
    if options and options.gpu then
      facts.gpu = gpu_code.read(content)
    end
  end
  return facts
end

---The system that a binary in the format Mach-O or PE is for.
---@param content pkgrun.Content
---@return "macOS"|"Windows"|nil
function M.other_system(content)
  local head = contents.read(content, 0, 64)
  -- A universal binary starts as a Java class does, but goes on with a small count where that has its version.
  if head:find "^[\xce\xcf]\xfa\xed\xfe" or head:find "^\xca\xfe\xba[\xbe\xbf]\0\0\0[\1-\20]" then
    return "macOS"
  end
  local pe_header = #head == 64 and head:find "^MZ" and string.unpack("<I4", head, 61)
  return pe_header and contents.read(content, pe_header, 4) == "PE\0\0" and "Windows" or nil
end

---@param content pkgrun.Content
---@return pkgrun.ElfFacts
function M.expect(content)
  local facts = M.read(content)
  if not facts then
    local system = M.other_system(content)
    failure.raise("%s is not an ELF file%s", content.path or "it", system and ", but a binary for " .. system or "")
  end
  return facts --[[@as pkgrun.ElfFacts]]
end

---Whether a wildcard should offer a file these edits: a static program has only its header and its stack to edit.
---@param facts pkgrun.ElfFacts
---@param wanted pkgrun.ElfEdits
---@return boolean
function M.suits(facts, wanted)
  return facts.dynamic or wanted.execstack ~= nil or wanted.os_abi ~= nil
end

---@param content pkgrun.Content
---@param wanted pkgrun.ElfEdits
---@param name? string for a warning, if the content's path would mean nothing to the user
---@return pkgrun.Content # the same table if nothing changes
function M.patch(content, wanted, name)
  local facts = M.expect(content)
  local patched = native.patch(content, edits.request(facts, wanted)) or content
  if patched.size - content.size > SURPRISING_GROWTH then
    log.warn("editing %s makes it %s larger", name or content.path, text.size(patched.size - content.size))
  end
  return patched
end

---@param call string for the message
---@param options { debug_into?: string, debug_layout?: string }
function M.check_debug_layout(call, options)
  if options.debug_layout and not options.debug_into then
    failure.raise("%s: debug_layout needs debug_into, the directory for the debug files", call)
  end
end

---In a linked file no symbol outside the dynamic table is needed, so "unneeded" and "all" remove the same.
---@param content pkgrun.Content
---@param options { level?: "debug"|"unneeded"|"all", debug_name?: string } the debug file's base name asks for one
---@return pkgrun.Content stripped the same table if there is nothing to remove
---@return pkgrun.Content? debug nil if there is nothing to split off, or that was done before
function M.strip(content, options)
  M.expect(content)
  local request = { keep_symbols = options.level == "debug", debug_name = options.debug_name }
  local stripped, debug = native.strip(content, request)
  return stripped or content, debug
end

---Where debuggers look for a build's debug file, below a directory of such files.
---@param build_id string
---@return string
function M.build_id_path(build_id)
  return (".build-id/%s/%s.debug"):format(build_id:sub(1, 2), build_id:sub(3))
end

---Copies of one build share a place in a build-id tree, and one of them may have lost its debug data earlier.
---@param debug pkgrun.Content
---@param rival? pkgrun.Content
---@return pkgrun.Content
function M.fuller_debug(debug, rival)
  return rival and rival.size > debug.size and rival or debug
end

return M
