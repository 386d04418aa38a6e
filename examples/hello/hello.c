// An extension module that needs a system library, which the wheel has to bring along.
#include <Python.h>
#include <yaml.h>

static PyObject *yaml_version(PyObject *module, PyObject *unused) {
    return PyUnicode_FromString(yaml_get_version_string());
}

static PyMethodDef methods[] = {{"yaml_version", yaml_version, METH_NOARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_hello", .m_methods = methods};

PyMODINIT_FUNC PyInit__hello(void) {
    return PyModuleDef_Init(&definition);
}
