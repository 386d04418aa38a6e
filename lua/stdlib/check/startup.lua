-- What goes wrong as a binary is loaded or started, although its libraries and symbols are all there.
local extension = require "pkgrun.loader.extension"
local failure = require "pkgrun.base.failure"
local inventory = require "pkgrun.loader.inventory"
local load_graph = require "pkgrun.loader.graph"
local native = require "pkgrun.native.startup"
local preloading = require "pkgrun.check.preloading"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Startup
---@field page_size integer the largest that its segments are aligned for
---@field tls_size integer of its thread-local variables
---@field tls_align integer what they are aligned for
---@field has_static_tls boolean it reaches one of those at a fixed offset from the thread pointer
---@field tls_imports string[] other files' variables that it reaches so
---@field flushes_to_zero boolean
---@field refuses_dlopen boolean
---@field is_packed_for_android boolean

---@alias pkgrun.Startups table<pkgrun.Binary, pkgrun.Startup>

-- The largest pages that distributions' kernels use, where that is more than 4 KiB.
local PAGE_SIZES = { aarch64 = 64 << 10, ppc64 = 64 << 10, ppc64le = 64 << 10, loongarch64 = 16 << 10 }

-- The static TLS that glibc keeps for all that is opened later. Alignment may leave a little more.
local GLIBC_SPARE_TLS = 1664
local GLIBC_TLS_ALIGNMENT = 64
local TLS_ADVICE = "compile without -ftls-model=initial-exec; for jemalloc, configure with --disable-initial-exec-tls"

---Some libraries can also be run, and some programs are only there as input for tests.
---@param member string
---@return boolean
local function is_for_reading(member)
  return member:find "%.so%f[.\0]" ~= nil or member:find "/test_?data/" ~= nil or member:find "/tests?/data/" ~= nil
end

---@param w pkgrun.Wheel
---@param binary pkgrun.Binary
---@param startup pkgrun.Startup
---@return pkgrun.Problem[]
local function inspect_binary(w, binary, startup)
  local found, page_size = {}, PAGE_SIZES[binary.facts.arch] or 0
  if startup.page_size < page_size then
    found[#found + 1] = problems.of(binary, {
      kind = "page-size",
      warning = true,
      message = ("is aligned for pages of %d KiB, and does not load where the kernel's have %d KiB"):format(
        startup.page_size >> 10, page_size >> 10),
      advice = ("link it with -Wl,-z,max-page-size=%d; no later edit can mend that"):format(page_size),
    })
  end
  if startup.is_packed_for_android then
    found[#found + 1] = problems.of(binary, {
      kind = "relr",
      warning = binary.role ~= "extension" or nil,
      message = "has relocations that are packed for Android, which no other loader applies",
      advice = "link it without --pack-dyn-relocs=android and --use-android-relr-tags",
    })
  end
  if binary.role == "executable" and not w:stat(binary.member).executable and not is_for_reading(binary.label) then
    found[#found + 1] = problems.of(binary, {
      kind = "mode",
      warning = true,
      message = "is a program, but is not marked as executable",
      advice = "add it with executable = true, or run chmod +x on it before the wheel is made",
    })
  end
  return found
end

---A program has a process of its own, and may do with it what it likes.
---@param graph pkgrun.LoadGraph
---@param startups pkgrun.Startups
---@return pkgrun.Problem[]
local function flushing_libraries(graph, startups)
  local roots, found = tables.set(graph.roots), {}
  local opened = load_graph.loaded_by(graph, function(binary)
    return roots[binary] and binary.role ~= "executable"
  end)
  for _, binary in ipairs(graph.binaries) do
    if opened[binary] and startups[binary] and startups[binary].flushes_to_zero then
      found[#found + 1] = problems.at(graph.links[binary], {
        kind = "subnormals",
        warning = true,
        message = "turns off subnormal numbers as it is loaded, which changes the results of all other code too",
        advice = "leave -ffast-math, -Ofast and -funsafe-math-optimizations out of the link command",
      })
    end
  end
  return found
end

---The libraries whose thread-local variables, all of them, have to lie in the static block. One reference makes it so,
---even another file's.
---@param w pkgrun.Wheel
---@param links pkgrun.Link[] of one process
---@param startups pkgrun.Startups
---@return pkgrun.Binary[] largest_first
local function static_tls_users(w, links, startups)
  local members, imported = {}, {}
  for _, link in ipairs(links) do
    if startups[link.binary] then
      members[#members + 1] = link.binary
      tables.append(imported, startups[link.binary].tls_imports)
    end
  end
  local function defines_one(binary)
    local exports = assert(w:elf(binary.member, { symbols = { export_prefixes = imported } })).exports
    return #tables.without(imported, tables.pluck(exports, "name")) < #imported
  end
  local users = tables.filter(members, function(binary)
    return startups[binary].tls_size > 0 and (startups[binary].has_static_tls or imported[1] and defines_one(binary))
  end)
  table.sort(users, function(a, b)
    local first, second = startups[a].tls_size, startups[b].tls_size
    return first > second or first == second and a.label < b.label
  end)
  return users
end

---@param users pkgrun.Binary[]
---@param startups pkgrun.Startups
---@return integer size
---@return integer alignment
local function static_tls_demand(users, startups)
  local size, alignment = 0, 0
  for _, user in ipairs(users) do
    size, alignment = size + startups[user].tls_size, math.max(alignment, startups[user].tls_align)
  end
  return size, alignment
end

---@param root pkgrun.Binary
---@param users pkgrun.Binary[]
---@param startups pkgrun.Startups
---@param libc pkgrun.LibcName
---@return pkgrun.Problem?
local function static_tls_problem(root, users, startups, libc)
  local spare, size, alignment = libc == "glibc" and GLIBC_SPARE_TLS or 0, static_tls_demand(users, startups)
  local where = (users[2] or users[1] ~= root) and " in " .. problems.some(tables.pluck(users, "label")) or ""
  local message
  if size > spare then
    message = ("needs %s of static TLS%s, and %s keeps %s for what is opened after the start"):format(text.size(size),
      where, libc, spare > 0 and "about " .. text.size(spare) or "none")
  elseif alignment > GLIBC_TLS_ALIGNMENT then
    message = ("needs static TLS%s that is aligned for %d bytes, and glibc's is aligned for at most %d"):format(where,
      alignment, GLIBC_TLS_ALIGNMENT)
  end
  return message and problems.of(root, {
    kind = "static-tls",
    -- A library may be meant for LD_PRELOAD, or for programs to link to.
    warning = root.role ~= "extension" or size < 2 * spare or nil,
    message = message,
    advice = TLS_ADVICE,
  })
end

---All modules share the interpreter's process, so those that fit one by one may not fit together.
---@param by_module table<string, pkgrun.Binary[]> the users of static TLS that each loads
---@param startups pkgrun.Startups
---@return pkgrun.Problem?
local function shared_static_tls_problem(by_module, startups)
  local users = {} ---@type pkgrun.Binary[]
  for _, loaded in tables.sorted(by_module) do
    tables.append(users, loaded)
  end
  users = tables.unique(users)
  local size = static_tls_demand(users, startups)
  if size > GLIBC_SPARE_TLS then
    return {
      kind = "static-tls",
      warning = true,
      member = users[1].member,
      message = ("the modules together need %s of static TLS in %s, and glibc keeps about %s for them all"):format(
        text.size(size), problems.some(tables.pluck(users, "label")), text.size(GLIBC_SPARE_TLS)),
      advice = TLS_ADVICE,
    }
  end
end

---What is loaded at the start gets as much as it needs, and a tunable makes the spare room larger.
---@param w pkgrun.Wheel
---@param found pkgrun.Problem[]
local function soften_if_preloaded(w, found)
  local errors = problems.by_severity(found)
  local launcher = errors[1] and preloading.mentioned_in(w, { "LD_PRELOAD", "optional_static_tls" })
  for _, problem in ipairs(launcher and errors or {}) do
    problem.warning, problem.message = true, ("%s, unless %s makes room"):format(problem.message, launcher)
  end
end

---@param w pkgrun.Wheel
---@param graph pkgrun.LoadGraph
---@param startups pkgrun.Startups
---@return pkgrun.Problem[]
local function static_tls(w, graph, startups)
  local found, by_module = {}, {}
  local is_used = tables.filter(graph.binaries, function(binary)
    return startups[binary] and (startups[binary].has_static_tls or startups[binary].tls_imports[1])
  end)[1]
  if not is_used then
    return found
  end
  for links in load_graph.processes(graph) do
    local root = links[1].binary
    if root.role ~= "executable" then
      local users = static_tls_users(w, links, startups)
      local problem = static_tls_problem(root, users, startups, load_graph.libc(graph, links[1]))
      if problem then
        found[#found + 1] = problem
      elseif root.role == "extension" then
        by_module[inventory.module_of(root)] = users -- of its builds for several Pythons, a process gets one
      end
    end
  end
  found[#found + 1] = shared_static_tls_problem(by_module, startups)
  soften_if_preloaded(w, found)
  return found
end

---glibc refuses these for `dlopen` and all that it loads, and musl does not.
---@param graph pkgrun.LoadGraph
---@param startups pkgrun.Startups
---@return pkgrun.Problem[]
local function refusing_dlopen(graph, startups)
  local imported, found = load_graph.loaded_by(graph, function(binary)
    return binary.role == "extension" or binary.role == "executable" and extension.abi(binary.label) ~= nil
  end), {}
  for _, binary in ipairs(graph.binaries) do
    local link, is_program = graph.links[binary], binary.role == "executable"
    local refuses = imported[binary] and startups[binary] and startups[binary].refuses_dlopen
    if refuses and load_graph.libc(graph, link) == "glibc" then
      found[#found + 1] = problems.at(link, {
        kind = "dlopen",
        warning = true,
        message = ("was linked %s, so glibc does not load it for an import"):format(
          is_program and "as a program" or "with -z nodlopen"),
        advice = is_program and "link it with -shared, and without -pie" or "link it without that flag",
      })
    end
  end
  return found
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local w, found, startups = subject.wheel, {}, {}
  for _, graph in ipairs(subject.graphs) do
    for _, binary in ipairs(graph.binaries) do
      local is_read, startup = failure.try(native.read, w:content(binary.member))
      if is_read then -- a damaged member is a finding of its own
        startups[binary] = startup
        tables.append(found, inspect_binary(w, binary, startup))
      end
    end
    tables.append(found, flushing_libraries(graph, startups), static_tls(w, graph, startups),
      refusing_dlopen(graph, startups))
  end
  return found
end

return M
