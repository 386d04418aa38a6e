-- pkgrun show: a wheel's audit, for people or as the JSON of `auditwheel show`.
local audit = require "pkgrun.repair.audit"
local compliance = require "pkgrun.loader.compliance"
local failure = require "pkgrun.base.failure"
local gpu_members = require "pkgrun.repair.gpu_members"
local gpu_table = require "pkgrun.cli.gpu_table"
local json = require "pkgrun.json"
local library_flags = require "pkgrun.cli.library_flags"
local other_systems = require "pkgrun.loader.other_systems"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local tree = require "pkgrun.cli.tree"
local wheel = require "pkgrun.wheel"

local ORIGINS = { excluded = "excluded", python = "Python's own library", missing = "NOT FOUND" }

---@param report pkgrun.Audit
---@param need pkgrun.AuditedNeed
---@return string
local function origin(report, need)
  local size = need.file and text.size(report.binaries[need.file].size)
  if need.kind == "graft" then
    return ("to graft from %s, %s"):format(need.file, size)
  elseif need.kind == "member" then
    return ("in %s/, %s%s"):format(path.dirname(need.file), size, need.reachable and "" or ", on no rpath")
  end
  return ORIGINS[need.kind] or ("from %s, in %s"):format(need.distribution or "another wheel", need.directory)
end

---Platform libraries share a line, since nearly every binary has the same few.
---@param report pkgrun.Audit
---@param file? string
---@param line string
---@return pkgrun.TreeNode
local function node(report, file, line)
  local function children()
    local nodes, platform = {}, {}
    for _, need in ipairs(report.binaries[file].needs) do
      if need.kind == "platform" then
        platform[#platform + 1] = need.name
      else
        nodes[#nodes + 1] = node(report, need.file, ("%s: %s"):format(need.name, origin(report, need)))
      end
    end
    if #platform > 0 then
      nodes[#nodes + 1] = { text = "platform: " .. table.concat(platform, " ") }
    end
    return nodes
  end
  return { text = line, key = file, children = file and children or nil }
end

---@param report pkgrun.Audit
---@return string[]
local function summary(report)
  local lines, files, bytes = { "tag as it is:   " .. report.tag }, {}, 0
  for file, binary in pairs(report.binaries) do
    if path.is_absolute(file) then
      files[#files + 1], bytes = file, bytes + binary.size
    end
  end
  if report.repaired_tag and report.repaired_tag ~= report.tag then
    local grafts = #files > 0 and (", with %s of %s"):format(text.count(#files, "graft"), text.size(bytes)) or ""
    local condition = #report.problems > 0 and ", at best" or ""
    lines[#lines + 1] = "after a repair: " .. report.repaired_tag .. grafts .. condition
  end
  return lines
end

---@param name string
---@param report pkgrun.Audit
---@param gpu_libraries pkgrun.GpuLibrary[]
---@return string
local function as_text(name, report, gpu_libraries)
  local lines = tables.append({ name }, summary(report), { "" })
  tables.append(lines, tree.lines(tables.map(report.roots, function(file)
    local binary = report.binaries[file]
    return node(report, file, ("%s (%s, %s)"):format(file, binary.role, text.size(binary.size)))
  end)))
  local function section(title, found)
    if #found > 0 then
      tables.append(lines, { "", title }, found)
    end
  end
  section("GPU code:", gpu_table.lines(gpu_libraries))
  section("For another platform, and left alone:", tables.map(report.foreign, function(member)
    return "  " .. text.printable(member)
  end))
  section("A repair would fail, because:", problems.lines(report.problems, "  "))
  section(("Between this wheel and %s:"):format(report.older_tag), problems.lines(report.obstacles, "  "))
  return table.concat(lines, "\n")
end

---The libraries and the banned symbols that the wheel would have to do without, or nil if there are none.
---@param obstacles pkgrun.Problem[] to one policy
---@param external table<string, any>
---@return table?
local function policy_upgrade(obstacles, external)
  local libraries, banned = tables.copy(external), {}
  for _, obstacle in ipairs(obstacles) do
    if obstacle.kind == "library" then
      libraries[obstacle.library] = true
    elseif obstacle.kind == "blacklist" then
      banned[obstacle.library] = tables.keys(tables.set(tables.append({}, banned[obstacle.library], obstacle.symbols)))
    end
  end
  local entry = { libs_to_eliminate = next(libraries) and tables.keys(libraries) }
  entry.blacklisted_symbols = next(banned) and banned
  return next(entry) and entry
end

---@param name string
---@param graph pkgrun.Analysis
---@param report pkgrun.Audit
---@return table
local function as_json(name, graph, report)
  local external, upgrades, is_older, sym_tag = json.object(), json.object(), true, nil
  for _, binary in pairs(report.binaries) do
    for _, need in ipairs(binary.needs) do
      if need.kind == "graft" or need.kind == "missing" or need.kind == "python" then
        external[need.name] = external[need.name] or need.file or json.null
      end
    end
  end
  for _, candidate in ipairs(graph.candidates) do
    local obstacles = compliance.obstacles(graph, candidate)
    is_older = is_older and candidate.name ~= report.tag
    if is_older then
      upgrades[candidate.name] = policy_upgrade(obstacles, external)
    end
    -- A platform library that a policy lacks would be grafted, and bring its own versions.
    local in_the_way = tables.set(tables.pluck(obstacles, "kind"))
    if not (sym_tag or in_the_way["version"] or in_the_way["library"]) then
      sym_tag = candidate.name
    end
  end
  local kinds = tables.pluck(compliance.obstacles(graph, graph.policy), "kind")
  return {
    version = 1,
    wheel = name,
    pure = false,
    overall_tag = report.tag,
    sym_tag = sym_tag or ("linux_" .. graph.policy.arch),
    pyfpe = tables.contains(kinds, "pyfpe"),
    ucs2 = tables.contains(kinds, "ucs2"),
    unsupported_isa = tables.contains(kinds, "isa"),
    versioned_symbols = json.object(report.versions),
    external_libs = external,
    policy_upgrades = upgrades,
    repaired_tag = report.repaired_tag or json.null,
    older_tag = report.older_tag or json.null,
    obstacles = report.obstacles,
    problems = report.problems,
    binaries = report.binaries,
  }
end

---@param name string
---@param w pkgrun.Wheel
---@param options table
---@return integer status
local function show_pure(name, w, options)
  local message = "has no Linux program or library"
  local allowed = options.allow_pure_python_wheel and w:tags().platform[1] == "any"
  local is_linux, refusal = failure.try(other_systems.refuse_any, w)
  if not is_linux and not options.json then
    error(refusal, 0)
  elseif options.json then
    message = is_linux and message or refusal.message
    print(json.encode({ version = 1, wheel = name, pure = allowed or nil, error = not allowed and message or nil }))
  elseif allowed then
    print(name .. " is pure Python")
  else
    failure.raise("%s %s", name, message)
  end
  return allowed and 0 or 1
end

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 1 then
    failure.usage "give one wheel"
  end
  local how = tables.merge(library_flags.rules(options), library_flags.search(options))
  local name, w = path.basename(operands[1]), wheel.open(operands[1], { lenient = true })
  local found = audit.analyse(w, how)
  if not found then
    return show_pure(name, w, options)
  end
  local report, gpu_libraries = audit.report(found), gpu_members.of(w, how.plain_data)
  if options.json then
    print(json.encode(tables.merge(as_json(name, found, report), gpu_table.fields(gpu_libraries)), { indent = 2 }))
  else
    print(as_text(name, report, gpu_libraries))
  end
  return 0
end

return {
  summary = "Show what a wheel needs, and the tag that it deserves",
  usage = "pkgrun show [FLAGS] WHEEL",
  example = "pkgrun show dist/demo-1.0-cp312-cp312-linux_x86_64.whl",
  flags = tables.append({
    { "--json", help = "print JSON" },
    { "--allow-pure-python-wheel", help = "succeed on a wheel without binaries" },
  }, library_flags.RULES, library_flags.SEARCH),
  run = run,
}
