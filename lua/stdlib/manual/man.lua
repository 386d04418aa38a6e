-- Writes the man page.
local build = require "pkgrun.native.build"
local tables = require "pkgrun.base.tables"

local M = {}

local PAGE = [[
.TH PKGRUN 1 "" "pkgrun %s" "User Commands"
.nh
.ad l
.SH NAME
pkgrun \- build, repair and check Python wheels with native code
.SH SYNOPSIS
.B pkgrun
.IR RECIPE .lua
.RI [ STEP ...]
.RB [ \-D
.IR NAME = VALUE ]...
.br
.B pkgrun
.IR COMMAND " ..."
.br
.B pkgrun \-\-version
.SH DESCRIPTION
pkgrun runs packaging recipes.
A recipe is a Lua file that declares options and steps.
pkgrun reruns the steps that are out of date, and does the work on ELF files and wheels itself.
Its other commands take the flags of auditwheel, patchelf, strip and wheel.
.PP
Results go to standard output, and messages to standard error.
Every command takes
.BR \-\-help .
.SH COMMANDS
%s.SH "EXIT STATUS"
0 on success, 1 when a step or a check fails, and 2 for a wrong call or a recipe that does not load.
.SH FILES
.TP
.I .pkgrun/
Records and logs, beside the recipe.
Deleting it costs only time.
.SH "SEE ALSO"
The manual for recipes and their library is in the
.I spec
directory of pkgrun's source.
]]

local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["`"] = "\\(ga", ['"'] = "\\(dq" }

---Keeps what a reader might paste in ASCII, and keeps any line from being read as a request.
---@param words string
---@return string
local function escape(words)
  return "\\&" .. words:gsub(".", ESCAPES):gsub("\n", "\n\\&")
end

---@param flag pkgrun.Flag
---@return string
local function describe_flag(flag)
  local value = flag.value and (" \\fI%s\\fR"):format(escape(flag.value)) or ""
  local spellings = escape(table.concat(flag, ", "))
  return flag.help and (".TP\n\\fB%s\\fR%s\n%s\n"):format(spellings, value, escape(flag.help)) or ""
end

---@param entry { name: string, command: pkgrun.CommandLine }
---@return string
local function describe_command(entry)
  local command = entry.command
  return ('.SS "pkgrun %s"\n\\fB%s\\fR\n.PP\n%s.\n%s.PP\nExample:\n.RS\n.EX\n%s\n.EE\n.RE\n'):format(entry.name,
    escape(command.usage), escape(command.summary), table.concat(tables.map(command.flags, describe_flag)),
    escape(command.example))
end

---@param commands { name: string, command: pkgrun.CommandLine }[]
---@return string
function M.render(commands)
  return PAGE:format(build.version, table.concat(tables.map(commands, describe_command)))
end

return M
