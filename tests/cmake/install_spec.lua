local sandbox = require "support.sandbox"

local contains = sandbox.contains
local OWN = ".pkgrun/wheel/out/c"

describe("installing with rule.cmake #slow", function()
  local box = sandbox.each()

  local function project(rules)
    box:write { a = "a", b = "b" }
    box:write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.15)\nproject(p NONE)\n" .. rules)
  end

  local function cmake(status, fields)
    box:write("wheel.lua", ('return rule.cmake "c" { %s }'):format(fields or ""))
    local result = box:pkgrun { "wheel.lua" }
    assert.equal(status, result.status, result.output)
    return result.output
  end

  local function listing(directory)
    return box:ok { "sh", "-c", "find . -mindepth 1 -printf '%p %y %m %l\n' | sort", cwd = directory }
  end

  local VARIED = [[
install(PROGRAMS a DESTINATION bin)
install(FILES b DESTINATION "odd [1]" PERMISSIONS OWNER_READ)
install(DIRECTORY tree/ DESTINATION data DIRECTORY_PERMISSIONS OWNER_READ OWNER_EXECUTE)
install(DIRECTORY DESTINATION empty)
]]

  local function varied()
    project(VARIED)
    box:ok "mkdir -p tree/.git tree/sub && cd tree && touch .git/x sub/y && ln -s sub link && ln -s no dangling"
    box:ok "cmake -B ../plain -DCMAKE_INSTALL_PREFIX=../expected && cmake --install ../plain"
    return listing "../expected"
  end

  it("gives the files, links, modes and empty directories that CMake alone gives", function()
    local expected = varied()
    cmake(0)
    assert.equal(expected, listing(OWN))
    box:write("wheel.lua", 'return rule.cmake "c" { install = "stage" }')
    for _ = 1, 2 do
      local result = box:pkgrun_as_user { "wheel.lua" }
      assert.equal(0, result.status, result.output)
      assert.equal(expected, listing "stage")
    end
  end)

  it("installs on another file system", function()
    if box:run "test -w /dev/shm && test $(stat -c %d /dev/shm) != $(stat -c %d .)".status ~= 0 then
      return pending "needs /dev/shm to be a file system of its own"
    end
    local expected, other = varied(), box:ok "mktemp -d -p /dev/shm":match "[^\n]+"
    finally(function()
      os.execute(("chmod -R u+w %s; rm -rf %s"):format(other, other))
    end)
    cmake(0, ("install = %q"):format(other))
    assert.equal(expected, listing(other))
  end)

  it("removes from the prefix what it no longer installs, and nothing else", function()
    box:write("stage/lib/mine", "")
    project "install(FILES a b DESTINATION lib)"
    cmake(0, 'install = "stage"')
    project "install(FILES a DESTINATION lib)"
    cmake(0, 'install = "stage"')
    assert.same({ "lib/a", "lib/mine" }, box:files "stage")
  end)

  it("ships nothing that only another variant installs", function()
    project "install(FILES a ${MORE} DESTINATION pkg)"
    box:write("wheel.lua", [[local c = rule.cmake "c" { install = "stage", defines = { MORE = option("MORE", "") } }
      return rule.wheel "w" { name = "p", version = "1", files = { { "**", from = c } } }]])
    for _, case in ipairs { { "b", "pkg/a\npkg/b\n" }, { "", "pkg/a\n" }, { "b", "pkg/a\npkg/b\n" } } do
      box:ok { sandbox.pkgrun, "wheel.lua", "-D", "MORE=" .. case[1] }
      assert.equal(case[2], box:ok "unzip -Z1 dist/*.whl 'pkg/*'")
    end
  end)

  it("recovers from being killed while it installs", function()
    project [[install(FILES a DESTINATION .)
install(CODE "execute_process(COMMAND sh ${CMAKE_SOURCE_DIR}/kill.sh)")]]
    box:write("kill.sh", "kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)")
    cmake(1)
    project "install(FILES b DESTINATION .)"
    cmake(0)
    assert.equal("directory\n", box:ok { "stat", "-c", "%F", OWN, env = { LC_ALL = "C" } })
    assert.same({ "b" }, box:files(OWN))
  end)

  it("stops before it overwrites a file of another step", function()
    project "install(FILES ${FILE} DESTINATION . RENAME same)"
    box:write("wheel.lua", [[local one = rule.cmake "one" { install = "stage", defines = { FILE = "a" } }
      return rule.cmake "two" { needs = { one }, install = "stage", defines = { FILE = "b" } }]])
    contains(box:pkgrun({ "wheel.lua" }).stderr, 'stage/same belongs to the outputs of step "one"')
    assert.equal("a", box:read "stage/same")
  end)

  it("names a file that would leave the project, writes nothing, and gives advice that works", function()
    local site = box.outer .. "/site"
    box:ok "mkdir ../site && ln -s ../site linked"
    for _, rule in ipairs {
      ("install(FILES b DESTINATION %s)"):format(site),
      "install(FILES b DESTINATION ../../site)",
      ("install(FILES b DESTINATION %s%s)"):format(("../"):rep(40), site),
      ([[install(CODE "file(WRITE \$ENV{DESTDIR}%s/b b)")]]):format(site),
      "install(FILES b DESTINATION ${CMAKE_SOURCE_DIR}/linked)",
    } do
      project("install(FILES a DESTINATION lib)\n" .. rule)
      local output = cmake(1, 'install = "prefix"')
      contains(output, rule:find "linked" and "\n  linked/b\n" or "\n  " .. site .. "/b\n")
      assert.same({ {}, {} }, { box:files(site), box:files "prefix" })
      cmake(0, 'install = "prefix", ' .. output:match "env = %b{}")
      assert.equal("b", box:read(output:match "such as (%S+)"))
      assert.same({ {}, {} }, { box:files(site), box:files "prefix" })
    end
  end)

  it("does the same for the target install", function()
    project "install(FILES a DESTINATION ${WHERE})"
    contains(cmake(1, ('install = false, targets = "install", defines = { WHERE = %q }'):format(box.outer)), "outside")
    assert.is_false(box:exists "../a")
    cmake(0, 'install = false, targets = "install", defines = { WHERE = "lib" }')
    assert.same({ "lib/a" }, box:files(OWN))
  end)

  it("delivers a file inside the project with a warning, unless a Python environment is there", function()
    project "install(FILES a DESTINATION ${CMAKE_SOURCE_DIR}/${WHERE})"
    contains(cmake(0, 'defines = { WHERE = "python/pkg" }'), "\n  python/pkg/a\n")
    assert.equal("a", box:read "python/pkg/a")
    box:ok { sandbox.pkgrun, "wheel.lua", "--clean" }
    assert.is_false(box:exists "python/pkg/a")
    box:write(".venv/pyvenv.cfg", "")
    for _, place in ipairs { "lib/site-packages/pkg", "dist-packages", ".venv/bin" } do
      contains(cmake(1, ("defines = { WHERE = %q }"):format(place)), "\n  " .. place .. "/a\n")
      assert.is_false(box:exists(place))
    end
  end)

  it("tells a prefix that the project forces from one that the recipe gives", function()
    local forced = 'set(CMAKE_INSTALL_PREFIX %s CACHE PATH "" FORCE)\n'
    local rule, outside = "install(FILES a DESTINATION lib)", box.outer .. "/opt"
    project(forced:format(outside) .. rule)
    contains(cmake(1), "The project sets its own prefix, " .. outside)
    project("if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)\n" .. forced:format(outside) .. "endif()\n" .. rule)
    cmake(0)
    assert.same({ { "lib/a" }, {} }, { box:files(OWN), box:files(outside) })
    project(forced:format "${CMAKE_SOURCE_DIR}/forced" .. rule)
    contains(cmake(0), "\n  forced/lib/a\n")
    project(rule)
    assert.is_nil(cmake(0, ("defines = { CMAKE_INSTALL_PREFIX = %q }"):format(outside)):find "warning")
    assert.equal("a", box:read(outside .. "/lib/a"))
  end)

  it("keeps the work of code that knows nothing of DESTDIR, and of code that does", function()
    project [[
install(FILES a DESTINATION lib)
install(CODE "execute_process(COMMAND sed -i s/$/+code/ ${CMAKE_INSTALL_PREFIX}/lib/a)")
install(SCRIPT more.cmake)]]
    box:write("more.cmake", [[
file(READ ${CMAKE_INSTALL_PREFIX}/lib/a text)
file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/read ${text})
set(lib $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib)
file(CREATE_LINK ${lib}/a ${lib}/link SYMBOLIC)]])
    for prefix, fields in pairs { [OWN] = "", stage = 'install = "stage"' } do
      for _, text in ipairs { "1", "2" } do
        box:write("a", text)
        cmake(0, fields)
        for _, name in ipairs { "a", "read", "link" } do
          assert.equal(text .. "+code", box:read(prefix .. "/lib/" .. name))
        end
      end
    end
  end)

  it("checks all destinations before such code runs in place, and reports its failure", function()
    local first = 'install(FILES a DESTINATION .)\ninstall(CODE "file(READ ${CMAKE_INSTALL_PREFIX}/%s text)")\n'
    project(first:format "a" .. "install(FILES b DESTINATION ../..)")
    contains(cmake(1, 'install = "stage"'), box.outer .. "/b\n")
    assert.is_false(box:exists "../b")
    project(first:format "absent")
    contains(cmake(1, 'install = "stage"'), "stage/absent")
  end)
end)
