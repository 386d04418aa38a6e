#include <Python.h>
#include <hccl/hccl.h>

#include "torch_npu/csrc/aten/NPUNativeFunctions.h"
#include "torch_npu/csrc/core/Device.h"

static PyObject *describe(PyObject *, PyObject *) {
    return PyUnicode_FromFormat("%d devices; %s; %sextension_abi=%d", npu_device_count() + hccl(),
                                npu_operators(), npu_settings(), _GLIBCXX_USE_CXX11_ABI);
}

static PyMethodDef methods[] = {{"describe", describe, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C", nullptr, -1, methods};

PyMODINIT_FUNC PyInit__C() {
    return PyModule_Create(&definition);
}
