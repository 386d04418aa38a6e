-- The GPUs that a user names, in the spellings of nvcc, CMake, PyTorch and ROCm.
local failure = require "pkgrun.base.failure"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Gpu
---@field name string such as "sm_90" or "gfx942"
---@field platform "cuda"|"rocm"
---@field sm? integer 90 for the compute capability 9.0
---@field wants_ptx? boolean PTX was asked for, as in "9.0+PTX"
---@field wants_only_ptx? boolean as in "90-virtual"

-- What TORCH_CUDA_ARCH_LIST means by these.
local GENERATIONS = {
  kepler = "3.5+ptx", maxwell = "5.0 5.2+ptx", pascal = "6.0 6.1+ptx", volta = "7.0+ptx", turing = "7.5+ptx",
  ampere = "8.0 8.6+ptx", ada = "8.9+ptx", hopper = "9.0+ptx", blackwell = "10.0 10.3 12.0 12.1+ptx",
  rubin = "10.7+ptx", ["kepler+tesla"] = "3.7", ["maxwell+tegra"] = "5.3", ["volta+tegra"] = "7.2",
  ["ampere+tegra"] = "8.7", ["blackwell+tegra"] = "11.0",
}
local DECIDED_ELSEWHERE = tables.set { "all", "all-major", "native", "auto", "common" }
local PREFIXES = { [""] = true, sm = true, sm_ = true, compute_ = true }
local ENDINGS = { [""] = true, ["-real"] = true, ["-virtual"] = true, ["+ptx"] = true }
local OLDEST_SM = 30

---@param sm integer
---@return pkgrun.Gpu
function M.cuda(sm)
  return { name = "sm_" .. sm, platform = "cuda", sm = sm }
end

---@param target string such as "gfx90a:xnack-", where what follows the colon is a setting of the same GPU
---@return pkgrun.Gpu
function M.rocm(target)
  return { name = target:match "^[^:]*", platform = "rocm" }
end

---NVIDIA's by their numbers, and then AMD's.
---@param a pkgrun.Gpu
---@param b pkgrun.Gpu
---@return boolean
function M.in_order(a, b)
  if a.sm ~= b.sm then
    return (a.sm or math.huge) < (b.sm or math.huge)
  elseif #a.name ~= #b.name then
    return #a.name < #b.name
  end
  return a.name < b.name
end

---A suffix such as that of "9.0a" says how the code was compiled, and names no other GPU.
---@param word string in lower case
---@return pkgrun.Gpu?
local function parse_word(word)
  if word:find "^gfx%x+$" or word:find "^gfx%x+:[%l:+-]+$" then
    return M.rocm(word)
  end
  local prefix, major, minor, ending = word:match "^([%l_]*)(%d%d?)%.?(%d)[af]?(.*)$"
  local sm = PREFIXES[prefix] and ENDINGS[ending] and math.tointeger(tonumber(major .. minor))
  if not sm or sm < OLDEST_SM then
    return nil
  end
  local gpu = M.cuda(sm)
  gpu.wants_only_ptx = prefix == "compute_" or ending == "-virtual"
  gpu.wants_ptx = gpu.wants_only_ptx or ending == "+ptx"
  return gpu
end

---@param label string
---@param word string
---@return pkgrun.Gpu[]
local function expand(label, word)
  local lower = word:lower()
  if DECIDED_ELSEWHERE[lower] then
    failure.usage('%s: what "%s" means depends on the machine that compiles; list the GPUs, as in 8.0,9.0', label, word)
  end
  local generation = GENERATIONS[lower:gsub("%+ptx$", "")]
  return tables.map(text.split(generation or lower, " "), function(part)
    return parse_word(part)
      or failure.usage('%s: "%s" is not a GPU; write one as 9.0, 90, sm_90 or gfx942', label, text.printable(word))
  end)
end

---Each GPU once, in order.
---@param label string names the list in messages
---@param given any words, or strings of them with commas, semicolons or spaces between
---@return pkgrun.Gpu[]
function M.parse(label, given)
  local listed, named = table.concat(schema.value(label, { given }, "strings"), " "), {}
  for word in listed:gmatch "[^%s,;\"']+" do
    tables.append(named, expand(label, word))
  end
  if not named[1] then
    failure.usage("%s: the list of GPUs is empty", label)
  end
  local gpus = tables.map(tables.group(named, function(gpu)
    return gpu.name
  end), function(mentions)
    local gpu = mentions[1]
    for _, mention in ipairs(mentions) do
      gpu.wants_ptx = gpu.wants_ptx or mention.wants_ptx
      gpu.wants_only_ptx = gpu.wants_only_ptx and mention.wants_only_ptx
    end
    return gpu
  end)
  table.sort(gpus, M.in_order)
  return gpus
end

---@param gpus pkgrun.Gpu[]
---@return string # such as "sm_80, sm_90"
function M.format(gpus)
  return table.concat(tables.pluck(gpus, "name"), ", ")
end

return M
