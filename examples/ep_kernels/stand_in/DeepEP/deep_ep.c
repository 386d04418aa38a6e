// Stands in for DeepEP's extension module.
#include <Python.h>
#include <nvshmem.h>

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "deep_ep_cpp", .m_size = -1};

PyMODINIT_FUNC PyInit_deep_ep_cpp(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddIntConstant(module, "ranks", nvshmem_n_pes()) < 0)
        Py_CLEAR(module);
    return module;
}
