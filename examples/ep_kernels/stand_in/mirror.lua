-- Makes local copies of what the recipe would download: an NVSHMEM archive and two git repositories.
local REPOSITORIES = { ["ppl-ai/pplx-kernels"] = "12cecfd", ["deepseek-ai/DeepEP"] = "73b6ea4" }

-- Fixed authors and dates, and none of the user's settings, so that the same files give the same commits.
local GIT = { GIT_CONFIG_GLOBAL = "/dev/null" }
for _, role in ipairs { "AUTHOR", "COMMITTER" } do
  GIT["GIT_" .. role .. "_NAME"], GIT["GIT_" .. role .. "_EMAIL"] = "stand-in", "stand-in@example.invalid"
  GIT["GIT_" .. role .. "_DATE"] = "2025-01-01T00:00:00Z"
end

local function make_archive(file, room)
  local top = path.basename(file):gsub("%.tar%.xz$", "")
  fs.copy { "**", from = "stand_in/nvshmem", into = path.join(room, top) }
  exec { "cc", "-c", "-fPIC", "src/nvshmem.c", "-o", "../nvshmem.o", cwd = path.join(room, top) }
  exec { "ar", "rcs", "lib/libnvshmem.a", "../nvshmem.o", cwd = path.join(room, top) }
  fs.mkdir(path.dirname(file))
  exec { "tar", "-cJf", file, top, cwd = room }
  return fs.sha256(file)
end

-- A tag that is spelt like the real project's commit stands in for it.
local function make_repository(directory, pin)
  fs.copy { "**", from = "stand_in/" .. path.basename(directory), into = directory }
  for _, command in ipairs { { "init", "-q" }, { "add", "." }, { "commit", "-qm", "Stand in" }, { "tag", pin } } do
    exec { "git", command, cwd = directory, env = GIT }
  end
end

return function(archive)
  local mirror = step "mirror" {
    inputs = { "stand_in" },
    run = function(ctx)
      for repository, pin in pairs(REPOSITORIES) do
        make_repository(path.join(ctx.out, repository), pin)
      end
      return make_archive(path.join(ctx.out, archive), ctx.tmp)
    end,
  }
  local root = mirror.out .. "/"
  return { needs = { mirror }, nvidia = "file://" .. root, github = root, sha256 = mirror, tools = {} }
end
