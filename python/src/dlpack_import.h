/* DLPack's structs, declared from its specification, in the versioned form of 1.0 and the older
 * one; and reading them. */
#ifndef PXF_PYTHON_DLPACK_IMPORT_H
#define PXF_PYTHON_DLPACK_IMPORT_H

#include "arrays.h"

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_OPENCL = 4, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in samples; no strides means row-major with no gaps */
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_managed {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_managed *self);
} dl_managed;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*allocate)(void), (*export_managed)(void), (*import_managed)(void); /* we call none */
    int (*describe)(void *object, dl_tensor *out);                            /* may be NULL */
} dl_exchange;

#define DL_PLAIN_NAME "dltensor"
#define DL_VERSIONED_NAME "dltensor_versioned"

uint8_t pxf_py_dlpack_code(pxf_type type);
int pxf_py_dlpack_device_id(const pxf_device *device);
/* For capsules of either name. */
void pxf_py_dlpack_destroy(PyObject *capsule);

/* Returns the object that keeps the memory alive. */
PyObject *pxf_py_dlpack_import(PyObject *capsule, py_array *out);

/* The table of C functions in a type's `__dlpack_c_exchange_api__`, or NULL. It raises nothing. */
const dl_exchange *pxf_py_dlpack_exchange(PyObject *capsule);
/* Describes an array of that type, and neither holds its memory nor orders a stream. */
bool pxf_py_dlpack_peek(const dl_exchange *exchange, PyObject *object, py_array *out);

#endif
