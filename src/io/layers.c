#include "io/layers.h"

#include <stdio.h>
#include <string.h>

#define NUMBERED "channel"
#define NUMBERED_DIGITS 4

enum { RED, GREEN, BLUE, ALPHA, OTHER };

static const char *own_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* Some programs, such as Nuke, spell out the channels of a layer. */
static int role_of(const char *name)
{
    static const char *const spellings[OTHER][3] = {
        {"R", "r", "red"}, {"G", "g", "green"}, {"B", "b", "blue"}, {"A", "a", "alpha"}};
    const char *own = own_name(name);
    for (int role = RED; role < OTHER; role++)
        for (int i = 0; i < (own == name ? 1 : 3); i++)
            if (strcmp(own, spellings[role][i]) == 0)
                return role;
    return OTHER;
}

bool pxf_is_alpha_name(const char *name)
{
    return role_of(name) == ALPHA;
}

const char *pxf_number_channel(int32_t index, pxf_numbered_name *room)
{
    snprintf(room->text, sizeof room->text, NUMBERED "%0*d", NUMBERED_DIGITS, index);
    return room->text;
}

bool pxf_is_numbered_name(const char *name)
{
    size_t prefix = strlen(NUMBERED);
    return strlen(name) == prefix + NUMBERED_DIGITS && strncmp(name, NUMBERED, prefix) == 0 &&
           strspn(name + prefix, "0123456789") == NUMBERED_DIGITS;
}

size_t pxf_list_layer(const pxf_channel *channels, size_t count, const char *layer, size_t length,
                      size_t *out, size_t *colours)
{
    size_t listed = 0, in_role[OTHER + 1] = {0};
    for (int role = RED; role <= OTHER; role++)
        for (size_t i = 0; i < count; i++) {
            const char *name = channels[i].name;
            if (strncmp(name, layer, length) == 0 && own_name(name) == name + length + 1 &&
                role_of(name) == role) {
                out[listed++] = i;
                in_role[role]++;
            }
        }
    bool has_rgb = in_role[RED] == 1 && in_role[GREEN] == 1 && in_role[BLUE] == 1;
    *colours = has_rgb ? 3 + (in_role[ALPHA] > 0) : 0;
    return listed;
}

/* Blender puts the name of a view layer before the name of a pass. */
static bool is_called_main(const char *layer, size_t length)
{
    static const char *const names[] = {"Combined", "combined", "beauty", "Beauty", "rgba", "RGBA"};
    const char *dot = memrchr(layer, '.', length), *pass = dot ? dot + 1 : layer;
    length -= pass - layer;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length && memcmp(pass, names[i], length) == 0)
            return true;
    return false;
}

size_t pxf_list_main_layer(const pxf_channel *channels, size_t count, size_t *out)
{
    size_t colours = 0;
    for (int by_name = 1; by_name >= 0; by_name--)
        for (size_t i = 0; i < count && colours == 0; i++) {
            const char *name = channels[i].name;
            if (own_name(name) == name || role_of(name) != RED)
                continue;
            size_t length = own_name(name) - name - 1;
            if (!by_name || is_called_main(name, length))
                pxf_list_layer(channels, count, name, length, out, &colours);
        }
    return colours;
}
