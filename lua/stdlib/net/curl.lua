-- Downloads through the user's curl, which knows their proxies and certificates. Untraced.
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local progress = require "pkgrun.output.progress"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local url = require "pkgrun.net.url"

local M = {}

---@class pkgrun.CurlOptions
---@field retries? integer
---@field credentials? string "user:password"
---@field missing_ok? boolean
---@field follow? boolean false stops at a redirection

local DEFAULT_RETRIES = 3
local PRIVATE = tonumber("600", 8)
local ESCAPES = { ["\\"] = "\\\\", ['"'] = '\\"', ["\r"] = "\\r", ["\n"] = "\\n" }

local FLAGS = {
  { "--silent", "--show-error", "--fail", "--globoff", "--netrc-optional" },
  { "--connect-timeout", "30", "--speed-limit", "1", "--speed-time", "60" },
  { "--write-out", "%{http_code} %{redirect_url}" },
}

local BATCH_FLAGS = {
  { "--no-progress-meter", "--location", "--globoff", "--netrc-optional", "--write-out", "%{urlnum} %{http_code}\\n" },
  -- Otherwise a newer curl holds the others back until the first has an answer, and counts that as time to connect.
  { "--parallel", "--parallel-immediate", "--parallel-max", "8", "--fail-early" },
  { "--connect-timeout", "5", "--speed-limit", "10000" },
}
local SHORTEST_LIMIT = 1 << 20 -- leaves room for a page that says why a small file is refused

-- curl's statuses for a name that does not resolve, and for a connection that is refused, stalls or is cut.
local NETWORK_FAULTS = tables.set { 5, 6, 7, 16, 18, 28, 35, 52, 55, 56, 92 }

---@param outcome pkgrun.Outcome
---@return boolean
local function may_pass(outcome)
  local code = tonumber(outcome.stdout:match "^%d*") or 0
  return NETWORK_FAULTS[outcome.status] or code == 408 or code == 429 or code >= 500
end

---@param running { ends_within: fun(seconds: number): boolean }
---@param target string
---@param headers string
local function show_progress(running, target, headers)
  local report = progress.start "downloading"
  while report and not running.ends_within(0.1) do
    local received = file.stat(target)
    if received then
      -- The last response is the one after any redirections.
      local length = file.read(headers):lower():match ".*\ncontent%-length:%s*(%d+)"
      report(received.size, length and math.tointeger(length))
    end
  end
end

---@param name string
---@param value? string
---@return string # a line of a curl config file
local function setting(name, value)
  return value and ('%s = "%s"\n'):format(name, value:gsub('[\\"\r\n]', ESCAPES)) or ""
end

---@param address string
---@param target string
---@param options pkgrun.CurlOptions
---@return pkgrun.Outcome
local function attempt(address, target, options)
  local room <close> = scratch.beside(target)
  -- Other users can read a command line, so credentials, and a URL that may hold some, go through a private file.
  local config, headers = path.join(room.path, "config"), path.join(room.path, "headers")
  file.write(config, setting("url", address) .. setting("user", options.credentials), PRIVATE)
  local files = { "--config", config, "--dump-header", headers, "--output", target }
  local running = exec.start { "curl", FLAGS, options.follow ~= false and "--location", files, check = false }
  show_progress(running, target, headers)
  return running.wait()
end

---@alias pkgrun.CurlSetting string[] a name and a value of curl's config file

---@class pkgrun.Transfer
---@field url string
---@field path string
---@field size integer at most, for a download

---The system counts the bytes that curl has read from files, or written to them.
---@param running { ends_within: (fun(seconds: number): boolean), pid: integer }
---@param transfers pkgrun.Transfer[]
---@param direction "download"|"upload"
local function show_all_progress(running, transfers, direction)
  local report, total = progress.start(direction .. "ing"), 0
  for _, transfer in ipairs(transfers) do
    total = total + transfer.size
  end
  while report and not running.ends_within(0.1) do
    local counters <close> = io.open(("/proc/%d/io"):format(running.pid))
    local counter = direction == "upload" and "rchar: (%d+)" or "wchar: (%d+)"
    local moved = counters and (counters:read "a" or ""):match(counter) or "0"
    report(math.min(math.tointeger(moved) or 0, total - 1), total)
  end
  if report then
    report(total, total)
  end
end

---Transfers files side by side, in one process. A server that stalls is soon given up on, and nothing is tried twice.
---@param transfers pkgrun.Transfer[]
---@param direction "download"|"upload"
---@param settings pkgrun.CurlSetting[]
---@return integer[] # the status of each response
function M.transfer_all(transfers, direction, settings)
  if not transfers[1] then
    return {}
  end
  local lines, largest = {}, SHORTEST_LIMIT
  for i, pair in ipairs(settings) do
    lines[i] = setting(pair[1], pair[2])
  end
  for _, transfer in ipairs(transfers) do
    lines[#lines + 1] = setting("url", transfer.url)
    if direction == "upload" then
      lines[#lines + 1] = setting("upload-file", path.absolute(transfer.path)) .. setting("output", "/dev/null")
    else
      lines[#lines + 1] = setting("output", transfer.path)
    end
    largest = math.max(largest, transfer.size)
  end
  local room <close> = scratch.beside(path.join(scratch.directory "curl", "batch"))
  local config = path.join(room.path, "config")
  file.write(config, table.concat(lines), PRIVATE)
  -- A server may take its time to store a large file.
  local limits = { "--speed-time", direction == "upload" and 60 or 10, "--max-filesize", largest }
  local running = exec.start { "curl", BATCH_FLAGS, limits, "--config", config, check = false }
  show_all_progress(running, transfers, direction)
  local outcome, statuses = running.wait(), {}
  if outcome.status ~= 0 then
    failure.raise("%s", outcome.stderr:match "curl: %(%d+%) ([^\n]*)" or text.trim(outcome.stderr))
  end
  for number, status in outcome.stdout:gmatch "(%d+) (%d+)\n" do
    statuses[tonumber(number) + 1] = tonumber(status)
  end
  return #statuses == #transfers and statuses or failure.raise "curl 7.75 or later is needed"
end

---Tries again after faults that may pass, with growing pauses. A failure leaves no file.
---@param address string
---@param target string
---@param options pkgrun.CurlOptions
---@return boolean found false only for a 404 with `missing_ok`, or a redirection that is not followed
---@return string? location of that redirection
function M.download(address, target, options)
  url.mask_credentials(address)
  local retries = math.max(options.retries or DEFAULT_RETRIES, 0)
  for try = 0, retries do
    local outcome = attempt(address, target, options)
    local code, location = outcome.stdout:match "^(%d+) (.*)"
    if outcome.status == 0 and location ~= "" and options.follow == false then
      file.remove(target)
      return false, location
    elseif outcome.status == 0 then
      break
    end
    file.remove(target)
    local problem = text.trim(outcome.stderr):gsub("^curl: %(%d+%) ", "")
    if options.missing_ok and code == "404" then
      return false
    elseif try == retries or not may_pass(outcome) then
      failure.raise("cannot download %s%s: %s", address, try > 0 and (" in %d tries"):format(try + 1) or "", problem)
    end
    log.warn("%s: %s; trying again", address, problem)
    exec.query { "sleep", math.min(1 << try, 30) }
  end
  return true
end

return M
