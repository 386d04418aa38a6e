#include <Python.h>

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_fast_copy"};

PyMODINIT_FUNC PyInit__fast_copy(void) {
    return PyModuleDef_Init(&definition);
}
