#include "backend/gpu/library.h"

#include <dlfcn.h>
#include <string.h>

_Static_assert(sizeof(void *) == sizeof(void (*)(void)), "dlsym's results are function pointers");

const char *pxf_library_resolve(void *library, const char *const *names, void *calls)
{
    for (size_t i = 0; names[i]; i++) {
        void *symbol = dlsym(library, names[i]);
        if (!symbol)
            return names[i];
        memcpy((char *)calls + i * sizeof symbol, &symbol, sizeof symbol);
    }
    return NULL;
}
