// The binding of core/, which is built for each Python.
#include <Python.h>

void core_saxpy(double a, const double *x, double *y, size_t count);

static PyObject *accumulate(PyObject *module, PyObject *arguments) {
    double a;
    Py_buffer x, y;
    if (!PyArg_ParseTuple(arguments, "dy*w*", &a, &x, &y))
        return NULL;
    core_saxpy(a, x.buf, y.buf, (size_t)Py_MIN(x.len, y.len) / sizeof(double));
    PyBuffer_Release(&x);
    PyBuffer_Release(&y);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"accumulate", accumulate, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_saxpy", .m_methods = methods};

PyMODINIT_FUNC PyInit__saxpy(void) {
    return PyModuleDef_Init(&definition);
}
