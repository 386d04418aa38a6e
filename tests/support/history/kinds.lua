-- The kinds of step that a generated recipe is made of: the fields of each, as a template.
--
-- $STAGE is a directory that several steps fill and one wheel packs. A step writes only names that start with $AT, and
-- reads only its own $SOURCES, so the model knows whose a file is. $SALT makes each step's code and output its own.
local M = {}

local COPY = [[fs.copy { "$SOURCES/*", into = "$STAGE", optional = true }]]

-- A script that starts by writing one file into $DIR. Through $MIDWAY a test can stop the run just after that.
local function shell(script, arguments)
  return ([=[run = { "sh", "-ec", [[mkdir -p $DIR; echo $SALT > $DIR/${SLOT}_mark; $MIDWAY
    %s]], %s }]=]):format(script, arguments or "")
end

local function lua(body)
  return ("run = function(ctx)\n    %s\n  end"):format(body)
end

local INPUTS = [[inputs = { "$SOURCES/*", optional = true }, ]]
local EACH_SOURCE = [[for f in $SOURCES/*; do [ ! -e $f ] || cp -p $f $DIR; done]]
local WILDCARD, DIRECTORY = [[outputs = "$AT*", ]], [[outputs = "$DIR", ]]
local LITERAL = [[inputs = {}, outputs = "${AT}mark", ]]

-- Each kind is its title, its fields, and any of these traits:
--   in_directory  $DIR is a directory of its own in the stage, and not the stage itself
--   absolute      it may run again when the checkout moves
--   always        it runs every time
--   moves         it moves what the user puts in its inbox
--   rule          what declares it, if not `step`
local function list(rows)
  for _, row in ipairs(rows) do
    row.title, row.fields = row[1], row[2]
  end
  return rows
end

M.STAGING = list {
  { "copy", lua(COPY .. [[ fs.write("${AT}mark", "$SALT")]]) },
  { "conditional copy", lua("if cuda then " .. COPY .. [[ fs.write("${AT}cuda", "$SALT") end]]) },
  { "versioned name", lua [[fs.write("${AT}v" .. version, "$SALT")]] },
  { "versioned content", lua(COPY .. [[ fs.write("${AT}mark", "$SALT " .. version)]]) },
  {
    "Lua's io",
    lua [[local source = io.open "$SOURCES/${SLOT}_1.py"
    fs.mkdir "$STAGE"
    io.open("$AT" .. flavour, "w"):write($SALT, os.getenv "MOOD" or "", source and source:read "a" or ""):close()]],
  },
  { "modules", lua [[fs.write("${AT}mark", $SALT .. helper.value .. require("late")())]] },
  { "absolute path", lua [[fs.write("${AT}mark", $SALT .. path.absolute "src")]], absolute = true },
  { "own directory's path", lua [[fs.write("${AT}mark", $SALT .. ctx.out)]], absolute = true },
  { "move", lua [[fs.move { "inbox/$SLOT/*", into = "$STAGE", optional = true } return $SALT]], moves = true },
  {
    "command with one output",
    INPUTS .. [[outputs = "${AT}mark", ]] .. shell [[grep -rs . $SOURCES | sort >> ${AT}mark]],
  },
  { "command with wildcard outputs", INPUTS .. WILDCARD .. shell(EACH_SOURCE) },
  { "command with an option", INPUTS .. WILDCARD .. shell(EACH_SOURCE .. "; echo $SALT > $AT$0", "flavour") },
  { "command with a directory", INPUTS .. DIRECTORY .. shell(EACH_SOURCE), in_directory = true },
  {
    "command without inputs",
    DIRECTORY .. shell("echo $SALT > $DIR/${SLOT}_v$0", "version"),
    in_directory = true, always = true,
  },
  {
    "command with an absolute path",
    LITERAL .. shell("echo $0 >> ${AT}mark", 'path.absolute "src"'),
    absolute = true,
  },
  {
    "command that copies a step's directory",
    "needs = { second }, inputs = {}, " .. DIRECTORY .. shell("cp -p $0/* $DIR", "second.out"),
    in_directory = true, absolute = true,
  },
  {
    "command whose output a step names",
    "needs = { first }, inputs = {}, " .. WILDCARD .. shell("echo $SALT > $AT$(cat $0/label)", "first.out"),
    absolute = true,
  },
  {
    "command with two steps' directories in one word",
    "needs = { second }, " .. LITERAL .. shell("cat $0 >> ${AT}mark", 'second.out .. "/* " .. first.out .. "/*"'),
    absolute = true,
  },
  {
    "command with a step's directory in a variable",
    "needs = { second }, " .. LITERAL .. shell("cat $FROM/* >> ${AT}mark", "env = { FROM = first.out }"),
    absolute = true,
  },
}

local FILL_OUT = [[fs.copy { "$SOURCES/*", into = ctx.out, optional = true } ]]

-- Steps that fill ctx.out for the commands above.
M.PRODUCING = list {
  { "producer", lua(FILL_OUT .. [[fs.write(ctx.out .. "/label", "$SALT")]]) },
  { "producer with an option", lua(FILL_OUT .. [[fs.write(ctx.out .. "/label", flavour)]]) },
}

local FILES = [[{ "**", from = "$STAGE", into = "$PACKAGE", optional = true }]]
local METADATA = [[name = "$PACKAGE", version = version, description = "$SALT"]]

M.PACKING = list {
  { "wheel", METADATA .. [[, files = { "README", ]] .. FILES .. " }", rule = "rule.wheel" },
  {
    "wheel for each flavour",
    METADATA .. [[, local_version = flavour, files = { "README", ]] .. FILES .. " }",
    rule = "rule.wheel",
  },
  {
    "wheel with a step's directory",
    METADATA .. [[, files = { ]] .. FILES .. [[, { "*", from = first.out, into = "first" } }]],
    rule = "rule.wheel", absolute = true,
  },
  {
    "staging and packing",
    lua(COPY .. [[ fs.write("$AT" .. flavour, "")
    local w = wheel.new { ]] .. METADATA .. [[ }
    w:add ]] .. FILES .. [[ return w:write "dist"]]),
  },
}

-- Steps that nothing needs.
M.NOTES = list { { "notes", lua [[fs.write("dist/notes-" .. version, "$SALT")]] } }

local MOVE = [[fs.move { "inbox/$SLOT/*", into = ctx.%s, optional = true } return $SALT .. version]]

M.STASHING = list {
  { "move to ctx.out", lua(MOVE:format "out"), moves = true },
  { "move to ctx.tmp", lua(MOVE:format "tmp"), moves = true },
}

return M
