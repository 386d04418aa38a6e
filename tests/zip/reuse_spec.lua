local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local native = require "pkgrun.native.zip"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local context = require "pkgrun.base.context"
local writer = require "pkgrun.zip.writer"
local zips = require "support.zips"

describe("member reuse", function()
  local box = sandbox.each { enter = true }
  local data = zips.data(300000)
  local open_natively = native.open
  local copied, before_writing, before_finishing

  local function ignore() end

  local recorder = {}
  function recorder.sha256(_, paths)
    return content.sha256(tables.map(paths, content.of_file))
  end

  before_each(function()
    box:write { plain = data, source = data:reverse() }
    before_writing, before_finishing = ignore, ignore
    native.open = function(...)
      local output = open_natively(...)
      copied = {}
      return setmetatable({
        add = function(_, members, ...)
          for _, member in ipairs(members) do
            copied[#copied + 1] = member.record and member.name
          end
          before_writing()
          return output:add(members, ...)
        end,
        finish = function(_, ...)
          before_finishing()
          output:finish(...)
        end,
      }, { __close = function()
        local _ <close> = output
      end })
    end
  end)

  after_each(function()
    native.open = open_natively
  end)

  local function members(edit)
    local edited = tables.merge(content.of_file "source", { pieces = { { 0, 9000 }, edit or "edit", 20 }, size = 9024 })
    return {
      { name = "plain", content = content.of_file "plain" },
      { name = "edited", content = edited },
      { name = "text", content = content.of_text(data:sub(1, 5000)) },
      { name = "tiny", content = content.of_text "tiny" },
      { name = "RECORD", late = { ending = ".", part = function(_, digests)
        return table.concat(digests)
      end } },
    }
  end

  -- Writes as a step would, checks the bytes against a clean build, and returns the names that were copied.
  local function write(path, list, options)
    do
      local _ <close> = context.enter { recorder = recorder, state_dir = "state" }
      writer.write(path, list, options)
    end
    local reused = copied
    before_writing = ignore
    writer.write("clean.zip", list, options)
    assert.is_true(box:read(path) == box:read "clean.zip")
    return reused
  end

  it("copies from the archive that it replaces, and from others", function()
    assert.same({}, write("a.zip", members()))
    assert.same({ "plain", "edited", "text" }, write("a.zip", members()))
    assert.same({ "plain", "edited", "text" }, write("b.zip", members()))
    os.remove "a.zip"
    assert.same({ "plain", "edited", "text" }, write("c.zip", members()))
  end)

  it("goes by contents, not by name, mode or time", function()
    write("a.zip", members())
    box:write("moved", data)
    local moved = { name = "bin/moved", executable = true, content = content.of_file "moved" }
    assert.same({ "bin/moved" }, write("b.zip", { moved }))
  end)

  it("copies thousands of members, and starts again if the last of them is damaged", function()
    local list = {}
    for i = 1, 5000 do
      list[i] = { name = tostring(i), content = content.of_text(data:sub(i, i + 2100)) }
    end
    write("a.zip", list)
    assert.equal(5000, #write("a.zip", list))
    local bytes, at = box:read "a.zip", archive.open("a.zip").entries[5000].offset + 1
    box:write("a.zip", bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 1) .. bytes:sub(at + 1))
    assert.same({}, write("a.zip", list))
  end)

  it("compresses again for another source, edit or level", function()
    write("a.zip", members())
    assert.same({ "plain", "text" }, write("a.zip", members "EDIT"))
    box:write { plain = "x" .. data:sub(2), source = "x" .. data:reverse():sub(2) }
    assert.same({ "text" }, write("a.zip", members "EDIT"))
    assert.same({}, write("a.zip", members "EDIT", { level = 1 }))
  end)

  it("still notices a source that changed after it was added", function()
    write("a.zip", members())
    local planned = members()
    box:write("source", "other")
    sandbox.raises("source changed while it was in use", write, "a.zip", planned)
  end)

  it("does not trust an archive that was changed, cut or removed", function()
    write("a.zip", members())
    local bytes = box:read "a.zip"
    box:write("a.zip", bytes:sub(1, 999) .. string.char(bytes:byte(1000) ~ 1) .. bytes:sub(1001))
    assert.same({}, write("b.zip", members()))
    assert.same({ "plain", "edited", "text" }, write("a.zip", members()))
    os.remove "b.zip"
    box:write("a.zip", bytes:sub(1, 1000))
    assert.same({}, write("a.zip", members()))
    os.remove "a.zip"
    assert.same({}, write("b.zip", members()))
    assert.equal(1, #box:files "state/members")
  end)

  it("verifies every slice of a large member", function()
    box:write("large", zips.noise(5 << 20))
    local large = { { name = "large", content = content.of_file "large" } }
    write("a.zip", large)
    assert.same({ "large" }, write("a.zip", large))
    for _, at in ipairs { 1 << 20, 3 << 20, 5 << 20 } do
      local bytes = box:read "a.zip"
      box:write("a.zip", bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 1) .. bytes:sub(at + 1))
      assert.same({}, write("a.zip", large))
    end
  end)

  it("keeps what it knows when a write fails for another reason", function()
    write("a.zip", members())
    sandbox.raises("over the limit", write, "b.zip", members(), { max_size = 1 })
    assert.same({ "plain", "edited", "text" }, write("b.zip", members()))
  end)

  it("does not trust a damaged index", function()
    write("a.zip", members())
    local index = "state/members/" .. box:files("state/members")[1]
    box:write(index, box:read(index):sub(1, -21) .. "\1\0\0\0" .. box:read(index):sub(-16))
    assert.same({}, write("a.zip", members()))
  end)

  it("writes the late member once when it starts again at the very end", function()
    write("a.zip", members())
    before_finishing = function()
      if #copied > 0 then
        os.remove "a.zip"
        content.of_file(box:path "a.zip") -- raises a failure about that archive
      end
    end
    assert.same({}, write("b.zip", members()))
  end)

  it("starts again when the archive that it copies from is replaced meanwhile", function()
    write("a.zip", members())
    before_writing = function()
      box:write("a.zip", "replaced")
    end
    assert.same({}, write("b.zip", members()))
  end)
end)
