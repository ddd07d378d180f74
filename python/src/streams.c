/* Order between CUDA streams, and the holding of other libraries' memory while work uses it.
 * Both take events, which the core has no use for. OpenCL has one queue here, and needs neither. */
#include "streams.h"

#include <dlfcn.h>

enum {
    EVENT_DISABLE_TIMING = 2,
    NOT_READY = 600,
    CAPTURE_IMPLICIT = 906,
    PER_THREAD_STREAM = 2,
    CAPTURE_RELAXED = 2
};

/* The host may run this far ahead of the device with inputs that nobody else wants any more. */
enum { MAX_HELD = 256 };

#define DRIVER_CALLS(X)                                  \
    X(cuCtxGetCurrent, (void **))                        \
    X(cuCtxPushCurrent_v2, (void *))                     \
    X(cuCtxPopCurrent_v2, (void **))                     \
    X(cuCtxRecordEvent, (void *, void *))                \
    X(cuCtxSynchronize, (void))                          \
    X(cuEventCreate, (void **, unsigned))                \
    X(cuEventDestroy_v2, (void *))                       \
    X(cuEventQuery, (void *))                            \
    X(cuEventRecord, (void *, pxf_stream))               \
    X(cuEventSynchronize, (void *))                      \
    X(cuStreamIsCapturing, (pxf_stream, int *))          \
    X(cuStreamWaitEvent, (pxf_stream, void *, unsigned)) \
    X(cuThreadExchangeStreamCaptureMode, (int *))

#define DECLARE(name, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
static struct {
    DRIVER_CALLS(DECLARE)
} cu;

typedef struct holding {
    pxf_device *device;
    void *event;
    PyObject *object;
} holding;

/* A ring, oldest first. */
static holding held[MAX_HELD];
static int held_first, held_count;

/* Events that are free to be recorded again, which is quicker than making one. */
enum { MAX_SPARES = 16 };
static holding spares[MAX_SPARES];
static int spare_count;

/* An event cannot mark the work that came before a capture until that has ended. */
typedef struct postponed {
    pxf_device *device;
    py_stream stream;
    bool lent;
    PyObject *object;
    struct postponed *next;
} postponed;

static postponed *after_capture;

bool pxf_py_is_cuda(const pxf_device *device)
{
    return device && pxf_device_describe(device)->kind == PXF_CUDA;
}

/* The device is open, so the driver is loaded, and has every call but perhaps cuCtxRecordEvent. */
static void find_calls(void)
{
    if (cu.cuStreamWaitEvent)
        return;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
#define RESOLVE(name, parameters) *(void **)&cu.name = dlsym(driver, #name);
    DRIVER_CALLS(RESOLVE)
}

static int enter(pxf_device *device)
{
    find_calls();
    return cu.cuCtxPushCurrent_v2(pxf_device_context(device));
}

static bool is_current(pxf_device *device)
{
    void *context;
    find_calls();
    return cu.cuCtxGetCurrent(&context) == 0 && context == pxf_device_context(device);
}

static void leave(void)
{
    void *context;
    cu.cuCtxPopCurrent_v2(&context);
}

static bool check(int result, const char *action)
{
    return result == 0 ||
           pxf_py_check(pxf_fail(PXF_DEVICE_ERROR,
                                 "CUDA could not %s (error %d); if this process was forked, "
                                 "start it with \"spawn\" instead",
                                 action, result));
}

bool pxf_py_stream(PyObject *object, py_stream *out)
{
    PyObject *number = PyLong_CheckExact(object) ? Py_NewRef(object)
                                                 : pxf_py_bridge("stream_handle", "(O)", object);
    long long handle = number ? PyLong_AsLongLong(number) : -1;
    Py_XDECREF(number);
    if (PyErr_Occurred())
        return false;
    if (handle < 0 || (handle > PER_THREAD_STREAM && handle < 4096))
        return PY_RAISE(ValueError, "`stream` is %lld, which is no handle of a CUDA stream",
                        handle);
    /* The legacy stream is ordered with every thread's own, and is the same one in all threads. */
    *out = (py_stream){handle > PER_THREAD_STREAM ? (pxf_stream)(intptr_t)handle : NULL,
                       Py_NewRef(object)};
    return true;
}

bool pxf_py_ask_stream(PyObject *function, py_stream *out)
{
    PyObject *answer = PyObject_CallNoArgs(function);
    bool found = answer && pxf_py_stream(answer, out);
    Py_XDECREF(answer);
    return found;
}

void pxf_py_set_stream(py_stream *target, py_stream stream)
{
    if (target->handle == stream.handle && target->owner && !PyLong_CheckExact(target->owner))
        return;
    PyObject *old = target->owner;
    *target = (py_stream){stream.handle, Py_XNewRef(stream.owner)};
    Py_XDECREF(old);
}

/* In the device's context. */
static int take_event(pxf_device *device, void **out)
{
    for (int i = spare_count - 1; i >= 0; i--) {
        if (spares[i].device == device) {
            *out = spares[i].event;
            spares[i] = spares[--spare_count];
            return 0;
        }
    }
    return cu.cuEventCreate(out, EVENT_DISABLE_TIMING);
}

/* A wait that is already queued does not change when its event is recorded again. */
static void return_event(pxf_device *device, void *event)
{
    if (spare_count < MAX_SPARES) {
        spares[spare_count++] = (holding){.device = device, .event = event};
    } else if (enter(device) == 0) {
        cu.cuEventDestroy_v2(event);
        leave();
    }
}

/* In the device's context. */
static int record(pxf_device *device, pxf_stream stream, void **event)
{
    int result = take_event(device, event);
    if (result == 0 && (result = cu.cuEventRecord(*event, stream)) != 0)
        cu.cuEventDestroy_v2(*event);
    return result;
}

bool pxf_py_fences_wait(void)
{
    return !cu.cuCtxRecordEvent;
}

/* In the device's context. */
static int record_fence(pxf_device *device, void **event)
{
    int result;
    if (pxf_py_fences_wait()) {
        PY_UNLOCKED(result = cu.cuCtxSynchronize());
        /* An event that was never recorded counts as complete. */
        return result == 0 ? cu.cuEventCreate(event, EVENT_DISABLE_TIMING) : result;
    }
    result = take_event(device, event);
    if (result == 0 && (result = cu.cuCtxRecordEvent(pxf_device_context(device), *event)) != 0)
        cu.cuEventDestroy_v2(*event);
    return result;
}

bool pxf_py_fence_create(pxf_device *device, void **out)
{
    if (!check(enter(device), "use its context"))
        return false;
    int result = record_fence(device, out);
    leave();
    return check(result, "mark the queued work");
}

bool pxf_py_fence_precede(pxf_device *device, void *fence, pxf_stream later)
{
    if (!check(enter(device), "use its context"))
        return false;
    int result = cu.cuStreamWaitEvent(later, fence, 0);
    leave();
    return check(result, "order a stream after the queued work");
}

void pxf_py_fence_destroy(pxf_device *device, void *fence)
{
    return_event(device, fence);
}

/* The legacy stream waits for every blocking one, so it is caught up in their captures. */
static bool is_capturing(pxf_device *device, pxf_stream stream)
{
    int capturing = 0;
    if (!pxf_py_is_cuda(device))
        return false;
    bool enters = !is_current(device); /* every call comes here */
    if (enters && enter(device) != 0)
        return false;
    int result = cu.cuStreamIsCapturing(stream, &capturing);
    if (enters)
        leave();
    return result == CAPTURE_IMPLICIT || (result == 0 && capturing);
}

/* A graph would go on using plans and pooled memory after they had been given to others. */
bool pxf_py_refuse_capture(pxf_device *device, pxf_stream stream)
{
    return !is_capturing(device, stream) ||
           PY_RAISE(RuntimeError, "a CUDA graph cannot capture a call from Python; call it outside "
                                  "the capture");
}

/* To wait for a capturing stream is to join its capture. */
bool pxf_py_order(pxf_device *device, pxf_stream earlier, pxf_stream later)
{
    if (earlier == later)
        return true;
    if (!pxf_py_refuse_capture(device, earlier) || !pxf_py_refuse_capture(device, later) ||
        !check(enter(device), "use its context"))
        return false;
    void *event;
    int result = record(device, earlier, &event);
    if (result == 0) {
        result = cu.cuStreamWaitEvent(later, event, 0);
        return_event(device, event);
    }
    leave();
    return check(result, "order two streams");
}

bool pxf_py_wait_for_device(pxf_device *device)
{
    int result;
    if (!pxf_py_is_cuda(device)) {
        PY_UNLOCKED(result = pxf_stream_wait(device, NULL));
        return pxf_py_check((pxf_status)result);
    }
    if (!check(enter(device), "use its context"))
        return false;
    PY_UNLOCKED(result = cu.cuCtxSynchronize());
    leave();
    return check(result, "finish the queued work");
}

/* A context that has failed runs nothing any more, so its work counts as done. */
static bool drop_oldest(bool wait)
{
    holding oldest = held[held_first];
    bool entered = enter(oldest.device) == 0;
    int mode = CAPTURE_RELAXED; /* or a look at an event fails, and ruins any thread's capture */
    if (entered)
        cu.cuThreadExchangeStreamCaptureMode(&mode);
    bool done = !entered || wait || cu.cuEventQuery(oldest.event) != NOT_READY;
    if (done) {
        held_first = (held_first + 1) % MAX_HELD;
        held_count--;
    }
    if (entered && wait)
        PY_UNLOCKED(cu.cuEventSynchronize(oldest.event));
    if (entered && done)
        return_event(oldest.device, oldest.event);
    if (entered) {
        cu.cuThreadExchangeStreamCaptureMode(&mode);
        leave();
    }
    if (done)
        Py_DECREF(oldest.object);
    return done;
}

void pxf_py_drop_finished(void)
{
    postponed *entry = after_capture;
    for (after_capture = NULL; entry;) {
        postponed taken = *entry;
        free(entry);
        pxf_py_hold(taken.device, taken.stream, taken.lent, taken.object);
        Py_XDECREF(taken.stream.owner);
        entry = taken.next;
    }
    while (held_count > 0 && drop_oldest(false))
        continue;
}

/* With no memory, the object is never let go, which is the safe way to fail. */
static void postpone(pxf_device *device, py_stream stream, bool lent, PyObject *object)
{
    postponed *entry = malloc(sizeof *entry);
    if (entry) {
        *entry = (postponed){
            device, {stream.handle, Py_XNewRef(stream.owner)}, lent, object, after_capture};
        after_capture = entry;
    }
}

void pxf_py_hold(pxf_device *device, py_stream stream, bool lent, PyObject *object)
{
    if (is_capturing(device, stream.handle)) {
        postpone(device, stream, lent, object);
        return;
    }
    holding entry = {.device = device, .object = object};
    int result = enter(device);
    if (result == 0) {
        result =
            lent ? record_fence(device, &entry.event) : record(device, stream.handle, &entry.event);
        if (result != 0)
            PY_UNLOCKED(cu.cuCtxSynchronize());
        leave();
    }
    if (result != 0) {
        Py_DECREF(object);
        return;
    }
    while (held_count == MAX_HELD)
        drop_oldest(true);
    held[(held_first + held_count++) % MAX_HELD] = entry;
}
