-- Writes the completion script for bash. It never runs a recipe, so it knows nothing of steps or options.
local tables = require "pkgrun.base.tables"

local M = {}

local SCRIPT = [=[
# Completion for pkgrun, from `pkgrun help --bash-completion`.
_pkgrun() {
    local word=${COMP_WORDS[COMP_CWORD]} commands='%s' flags
    case ${COMP_WORDS[1]} in
%s    *) flags='%s' ;;
    esac
    COMPREPLY=()
    if [[ $word == -* ]]; then
        ((COMP_CWORD > 1)) || flags+=' --version'
        mapfile -t COMPREPLY < <(compgen -W "$flags --help" -- "$word")
    elif ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word"; compgen -f -X '!*.lua' -- "$word")
        # With nothing so far, bash goes on to complete any path, which may lead to a recipe.
        [[ $word != */* ]] || COMPREPLY=()
    elif [[ ${COMP_WORDS[1]} == help ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$commands findings %s" -- "$word")
    fi
}
complete -o default -F _pkgrun pkgrun
]=]

---@param command pkgrun.CommandLine
---@return string
local function spellings(command)
  local words = {}
  for _, flag in ipairs(command.flags) do
    tables.append(words, flag.help and flag or {})
  end
  return table.concat(words, " ")
end

---@param commands { name: string, command: pkgrun.CommandLine }[] the first runs recipes
---@param kinds string[] of findings
---@return string
function M.render(commands, kinds)
  local named = table.move(commands, 2, #commands, 1, {})
  local names = tables.pluck(named, "name")
  local cases = tables.map(named, function(entry)
    return ("    %s) flags='%s' ;;\n"):format(entry.name, spellings(entry.command))
  end)
  return SCRIPT:format(table.concat(names, " "), table.concat(cases),
    spellings(commands[1].command), table.concat(tables.filter(kinds, function(kind)
      return not tables.contains(names, kind)
    end), " "))
end

return M
