/* A tensor must live until the GPU has finished with it, which a CUDA event can tell. But an event
 * for each call would cost more than the launch, and keep the next kernel from starting early. So
 * we only keep a reference, which takes no memory while the caller has the tensor too. The event is
 * recorded once the caller drops one of the tensors, and it still comes after the work. */
#include "kept.h"

#include "streams.h"

enum { MAX_KEPT = 48 };

typedef struct group {
    pxf_device *device;
    pxf_stream stream;
    PyObject *tensors[MAX_KEPT]; /* each one once */
    int count;
} group;

static group kept;

/* With no memory, the tensors are never let go, which is the safe way to fail. */
void pxf_py_hold_kept(void)
{
    if (kept.count == 0)
        return;
    /* Making the tuple may collect garbage, and so keep other tensors. */
    group taken = kept;
    kept.count = 0;
    PyObject *all = PyTuple_New(taken.count);
    for (int i = 0; all && i < taken.count; i++)
        PyTuple_SetItem(all, i, taken.tensors[i]);
    if (all)
        pxf_py_hold(taken.device, (py_stream){taken.stream, NULL}, false, all);
    else
        PyErr_Clear();
}

void pxf_py_review_kept(void)
{
    for (int i = 0; i < kept.count; i++) {
        if (Py_REFCNT(kept.tensors[i]) == 1) {
            pxf_py_hold_kept();
            return;
        }
    }
}

void pxf_py_keep(pxf_device *device, pxf_stream stream, PyObject *tensor)
{
    /* Other threads may run during a hold, and keep tensors of their own. */
    while (kept.count == MAX_KEPT ||
           (kept.count > 0 && (kept.device != device || kept.stream != stream)))
        pxf_py_hold_kept();
    for (int i = 0; i < kept.count; i++) {
        if (kept.tensors[i] == tensor) {
            Py_DECREF(tensor);
            return;
        }
    }
    kept.device = device;
    kept.stream = stream;
    kept.tensors[kept.count++] = tensor;
}
