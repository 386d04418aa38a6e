#include <Python.h>

#include "megbrain.h"

static PyObject *describe(PyObject *module, PyObject *unused) {
    return PyUnicode_FromFormat("%s, CUDA status %d, UCX %d, Python %d.%d", NAME, cuInit(0), ucs_version(),
                                PY_MAJOR_VERSION, PY_MINOR_VERSION);
}

static PyMethodDef methods[] = {{"describe", describe, METH_NOARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, NAME, NULL, -1, methods};

PyMODINIT_FUNC INIT(void) {
    return PyModule_Create(&definition);
}
