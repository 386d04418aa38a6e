-- Libraries that a wheel must not bring, or that a process must have only once.
local content = require "pkgrun.sys.content"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"

local M = {}

M.STUB_ADVICE = "take the stubs' directory out of the search path and the rpath, or exclude (--exclude) the library"
M.OPENMP_ADVICE = "link everything against one runtime; to share another wheel's, give that wheel as with (--with)"

-- These belong to one version of a kernel module: NVIDIA's, WSL's and Ascend's.
local DRIVERS = {
  "lib{cuda,cudadebugger,nvcuvid,nvoptix,GLX_nvidia,EGL_nvidia}.so*",
  "libnvidia-{ml,ptxjitcompiler,nvvm,encode,opencl,opticalflow,fbc,cfg,gpucomp,glcore,eglcore}.so*",
  "lib{dxcore,ascend_hal,drvdsmi_host,dcmi}.so*",
}
local OPENMP = { "lib{gomp,omp,iomp5,nvomp}.so*" }

-- What each function of the CUDA toolkit's stubs prints. They are small, so no large file is searched for it.
local MARK_OF_STUB, LARGEST_STUB = "running using the stub version of", 2 << 20

---A file's name without the hashes that repairs have given it.
---@param name string
---@return string
local function plain_name(name)
  return (path.basename(name):gsub("%-%x%x%x%x%x%x%x%x%f[.-]", ""))
end

---@param name string
---@return boolean
function M.is_driver(name)
  return pattern.matches(DRIVERS, plain_name(name))
end

---@param name string
---@return boolean
function M.is_openmp(name)
  return name:find "omp" ~= nil and pattern.matches(OPENMP, plain_name(name))
end

---Whether a library says of itself that it is only there to be linked against.
---@param bytes pkgrun.Content
---@return boolean
function M.is_stub(bytes)
  return bytes.size <= LARGEST_STUB and content.holds(bytes, MARK_OF_STUB)
end

return M
