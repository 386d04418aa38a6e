-- Builds a file with every toolchain, linker and kind, and puts an editor through the same trial on each.
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"

local M = {}

local function cross(name, triple, qemu, flags)
  return {
    name = name,
    cc = triple .. "-gcc",
    strip = triple .. "-strip",
    linker_prefix = triple .. "-",
    sysroot = "/usr/" .. triple,
    qemu = qemu,
    flags = flags,
  }
end

M.TOOLCHAINS = {
  { name = "native", cc = "gcc", strip = "strip" },
  { name = "musl", cc = "musl-gcc", strip = "strip" },
  cross("i686", "i686-linux-gnu", "qemu-i386"),
  cross("aarch64", "aarch64-linux-gnu", "qemu-aarch64", "-Wl,-z,max-page-size=65536"),
  cross("s390x", "s390x-linux-gnu", "qemu-s390x"),
}
M.LINKERS = { "bfd", "gold", "lld", "mold" }
M.KINDS = { "library", "pie", "non-pie" }
M.STAGES = { "edit", "eu-elflint", "GNU strip", "eu-strip", "llvm-strip", "pkgrun strip", "20 more edits" }

local KIND_FLAGS = { library = "-shared", pie = "-pie", ["non-pie"] = "-no-pie" }
local RENAMED = "libdep-0123456789abcdef.so.1"
local DEEP = "a/directory/whose/name/is/longer/than/any/room/that/the/linker/left/in/the/strings"

-- It checks what editors have been seen to damage: data, zeroed memory, TLS, versioned calls, and its own headers.
local SUBJECT = [[
#define _GNU_SOURCE
#include <link.h>
#include <string.h>
int dep_value(void);
static char zeroed[20000];
static const char *words[] = {"alpha", "beta"};
static __thread int local = 5;
static int constructed;
__attribute__((constructor)) static void construct(void) { constructed = 1; }
static int has_build_id(struct dl_phdr_info *info, size_t size, void *self) {
    int mine = 0, found = 0;
    for (const ElfW(Phdr) *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
        const char *start = (const char *)info->dlpi_addr + p->p_vaddr;
        mine |= p->p_type == PT_LOAD && (const char *)self >= start && (const char *)self < start + p->p_memsz;
        found |= p->p_type == PT_NOTE && memmem(start, p->p_memsz, "GNU\0\xbe\xef\xca\xfe", 8);
    }
    return mine && found;
}
int check(void) {
    for (size_t i = 0; i < sizeof zeroed; i++)
        if (((volatile char *)zeroed)[i]++) return 1;
    if (strcmp(words[constructed], "beta") || local++ != 5) return 2;
    return dep_value() != 42 ? 3 : dl_iterate_phdr(has_build_id, zeroed) ? 0 : 4;
}
]]

local SOURCES = {
  ["subject.c"] = SUBJECT,
  ["main.c"] = "int check(void); int main(void) { return check(); }",
  ["dep.c"] = "int dep_value(void) { return 42; }",
  ["dep.map"] = "DEP_1 { global: dep_value; };",
  ["extra.c"] = "int extra_value;",
  ["host.c"] = [[
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words) {
    void *library = dlopen(words[1], RTLD_NOW);
    return library ? ((int (*)(void))dlsym(library, "check"))() : puts(dlerror()) * 0 + 9;
}
]],
}

local function linker_program(toolchain, linker)
  return ((linker == "bfd" or linker == "gold") and toolchain.linker_prefix or "") .. "ld." .. linker
end

-- Whether the linker has a back end for the machine. lld gained s390x only in version 18.
function M.exists(toolchain, linker)
  return not (toolchain.name == "s390x" and linker == "lld")
end

-- The first program that a cell needs and that is not installed.
function M.missing(toolchain, linker)
  local programs = { toolchain.cc, toolchain.strip, linker_program(toolchain, linker), "llvm-strip", toolchain.qemu }
  for _, program in ipairs(programs) do
    if not sandbox.has(program) then
      return program
    end
  end
end

-- Builds what all the cells of a toolchain share.
function M.prepare(box, toolchain)
  local cc = { toolchain.cc, "-fPIC", "-g" }
  box:write(SOURCES)
  box:ok { "mkdir", "-p", DEEP }
  box:ok { cc, "-c", "subject.c", "main.c" }
  box:ok { cc, "host.c", "-o", "host", "-ldl" }
  box:ok { cc, "-shared", "dep.c", "-Wl,--version-script=dep.map,-soname,libdep.so.1", "-o", "libdep.so.1" }
  box:ok { cc, "-shared", "extra.c", "-o", DEEP .. "/libextra.so" }
  box:ok { "cp", "libdep.so.1", DEEP .. "/" .. RENAMED }
  local loader = box:ok({ "readelf", "-lW", "host" }):match "interpreter: ([^]]+)"
  box:ok { "ln", "-s", (toolchain.sysroot or "") .. loader, DEEP .. "/loader" }
end

local function link(box, toolchain, linker, kind)
  box:ok(("mkdir -p %s && ln -sf \"$(command -v %s)\" %s/ld"):format(linker, linker_program(toolchain, linker), linker))
  box:ok { toolchain.cc, "-B" .. linker, "-fno-lto", KIND_FLAGS[kind], toolchain.flags or false,
    "-Wl,--build-id=0xbeefcafe0011223344556677", "subject.o", kind ~= "library" and "main.o", "libdep.so.1",
    "-o", "original" }
end

-- Each of these returns nil, or what went wrong.
local function failure_of(box, command)
  local result = box:run(command)
  return result.status ~= 0 and ("status %d: %s"):format(result.status, result.output) or nil
end

local function run(box, cell, name)
  local toolchain = cell.toolchain
  local emulator = toolchain.qemu and { toolchain.qemu, "-L", toolchain.sysroot } or false
  return failure_of(box, { "timeout", "20", emulator, cell.kind == "library" and "./host", "./" .. name,
    env = { LD_LIBRARY_PATH = toolchain.sysroot and toolchain.sysroot .. "/lib" or false } })
end

local function lint(box, before, after)
  return judge.new_complaints(box, before, after)[1]
end

-- eu-strip and llvm-strip give arbitrary offsets to sections that have no bytes, and eu-elflint minds.
local function lint_sections_with_bytes(box, before, after)
  local sections = judge.sections(box, after)
  for _, complaint in ipairs(judge.new_complaints(box, before, after)) do
    local section = sections[complaint:match "^section %[ *%d+%] '(.-)'.* segment"]
    if not section or section.size > 0 and section.type ~= "NOBITS" then
      return complaint
    end
  end
end

local function first_edit(box, cell, editor)
  local own = cell.kind == "library" and { "--set-soname", "libsubject-0123456789abcdef.so.1" }
    or { "--set-interpreter", box:path(DEEP .. "/loader") }
  box:ok { "cp", "original", "edited" }
  return failure_of(box, { editor, own, "--replace-needed", "libdep.so.1", RENAMED, "--add-needed", "libextra.so",
    "--set-rpath", "$ORIGIN/" .. DEEP, "edited" }) or run(box, cell, "edited")
end

-- A stripper's own faults are not the editor's, so the original is stripped too, for eu-elflint to compare.
local function strip(box, cell, stripper, linter)
  return failure_of(box, { stripper, "-o", "baseline", "original" })
    or failure_of(box, { stripper, "-o", "stripped", "edited" })
    or run(box, cell, "stripped"), (linter or lint)(box, "baseline", "stripped")
end

local function more_edits(box, cell, editor)
  box:ok { "cp", "edited", "again" }
  for round = 1, 20 do
    local edit = ({
      { "--set-rpath", ("$ORIGIN/%s:/%s"):format(DEEP, ("x"):rep(round * 37 % 200)) },
      { "--add-rpath", "/added/" .. round },
      { "--add-needed", box:path(DEEP .. ("/"):rep(round) .. "libextra.so") },
      cell.kind == "library" and { "--set-soname", ("lib%s.so"):format(("n"):rep(round * 13 % 60)) }
      or { "--set-interpreter", box:path(DEEP .. ("/"):rep(round * 7 % 23 + 1) .. "loader") },
    })[round % 4 + 1]
    local problem = failure_of(box, { editor, edit, "again" })
    if problem then
      return problem
    end
  end
  return run(box, cell, "again"), lint(box, "original", "again")
end

local function size(box, name)
  return #box:read(name)
end

-- Tries an editor, given as the start of a command, on { toolchain, linker, kind }.
-- Returns what went wrong, by stage, and how much the file grew with the first edit and with all of them.
function M.try(box, cell, editor)
  link(box, cell.toolchain, cell.linker, cell.kind)
  local failures = { edit = first_edit(box, cell, editor), ["eu-elflint"] = lint(box, "original", "edited") }
  local function record(stage, problem, complaint)
    failures[stage] = problem
    failures["eu-elflint"] = failures["eu-elflint"] or complaint and ("after %s: %s"):format(stage, complaint)
  end
  record("GNU strip", strip(box, cell, cell.toolchain.strip))
  record("eu-strip", strip(box, cell, "eu-strip", lint_sections_with_bytes))
  record("llvm-strip", strip(box, cell, "llvm-strip", lint_sections_with_bytes))
  record("pkgrun strip", strip(box, cell, { sandbox.pkgrun, "strip" }))
  record("20 more edits", more_edits(box, cell, editor))
  local original = size(box, "original")
  return failures, size(box, "edited") - original, size(box, "again") - original
end

return M
