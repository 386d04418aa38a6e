#include <Python.h>

const char *engine_device(void);

static PyObject *describe(PyObject *module, PyObject *unused) {
    return PyUnicode_FromFormat("%s, Python %d.%d", engine_device(), PY_MAJOR_VERSION, PY_MINOR_VERSION);
}

static PyMethodDef methods[] = {{"describe", describe, METH_NOARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_imperative_rt", NULL, -1, methods};

PyMODINIT_FUNC PyInit__imperative_rt(void) {
    return PyModule_Create(&definition);
}
