/* What the name of a channel says about it. */
#ifndef PXF_BASE_CHANNEL_NAMES_H
#define PXF_BASE_CHANNEL_NAMES_H

#include <stdbool.h>
#include <string.h>

/* Whether it is R, G, B or Y, of any layer. Other channels, such as Z, hold data and not light. */
static inline bool pxf_is_light_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    name = dot ? dot + 1 : name;
    return strlen(name) == 1 && strchr("RGBY", *name);
}

#endif
