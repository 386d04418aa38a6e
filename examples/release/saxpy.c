// Adds a * x to y, on every core when built with OpenMP.
#include <Python.h>

static PyObject *accumulate(PyObject *module, PyObject *arguments) {
    double a;
    Py_buffer x, y;
    if (!PyArg_ParseTuple(arguments, "dy*w*", &a, &x, &y))
        return NULL;
    Py_ssize_t count = Py_MIN(x.len, y.len) / (Py_ssize_t)sizeof(double);
#pragma omp parallel for
    for (Py_ssize_t i = 0; i < count; i++)
        ((double *)y.buf)[i] += a * ((const double *)x.buf)[i];
    PyBuffer_Release(&x);
    PyBuffer_Release(&y);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"accumulate", accumulate, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_saxpy", .m_methods = methods};

PyMODINIT_FUNC PyInit__saxpy(void) {
    return PyModuleDef_Init(&definition);
}
