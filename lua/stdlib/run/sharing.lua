-- Where a run meets the shared cache: a worker looks its step up and offers it, and the parent hears how that went.
local context = require "pkgrun.base.context"
local log = require "pkgrun.log"
local out_dir = require "pkgrun.ledger.out_dir"

local M = {}

---@class pkgrun.Cache
---@field store pkgrun.Store
---@field reads boolean
---@field writes boolean
---@field has_warned? boolean

---@param recorder pkgrun.StepRecorder
---@param activity "reads"|"writes"
---@param work fun(share: table): pkgrun.CacheReport, pkgrun.CacheHit?
---@return pkgrun.CacheHit?
local function with_cache(recorder, activity, work)
  local run, step = recorder.run, recorder.step
  if not (run.cache and run.cache[activity]) or step.cache == false or step.always or step.fingerprint.opaque then
    return nil
  end
  local _ <close> = context.enter { tmp_dir = run.state:directory("tmp", step.id) }
  local report, hit = work(require "pkgrun.cache.share")
  run.cache.writes = run.cache.writes and not report.stop
  context.get().send { kind = "cache", report = report }
  if not hit then
    out_dir.empty(run.ledger, step.id, "tmp")
  end
  return hit
end

---@param recorder pkgrun.StepRecorder of a step that is about to run
---@return pkgrun.CacheHit?
function M.look_up(recorder)
  return with_cache(recorder, "reads", function(share)
    return share.look_up(recorder.run, recorder.step)
  end)
end

---@param recorder pkgrun.StepRecorder of a step that has succeeded
---@param record pkgrun.Record
function M.offer(recorder, record)
  with_cache(recorder, "writes", function(share)
    return share.offer(recorder, record)
  end)
end

---In the parent. A run gives one warning, however often the cache fails it.
---@param cache pkgrun.Cache
---@param outcome pkgrun.StepOutcome
---@param report pkgrun.CacheReport
function M.heed(cache, outcome, report)
  outcome.cache_miss = outcome.cache_miss or report.miss
  if report.trouble and not cache.has_warned then
    cache.has_warned = true
    log.warn("cannot use the cache at %s: %s; the run goes on", cache.store.shown, report.trouble)
  end
  cache.writes = cache.writes and not report.stop
  cache.reads = cache.reads and report.stop ~= "reads"
end

return M
