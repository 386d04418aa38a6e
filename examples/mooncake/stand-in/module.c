#include "name.h"

#include <Python.h>
#include <yaml.h>

static PyObject *describe(PyObject *module, PyObject *unused) {
    return PyUnicode_FromFormat("%s with %s and libyaml %s", QUOTE(NAME), libasio_name(),
                                yaml_get_version_string());
}

static PyMethodDef methods[] = {{"describe", describe, METH_NOARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = QUOTE(NAME), .m_methods = methods};

PyMODINIT_FUNC JOIN(PyInit_, NAME)(void) {
    return PyModuleDef_Init(&definition);
}
