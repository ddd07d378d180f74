/* Static assertions that a real header agrees with ours. */
#ifndef PXF_TESTS_GPU_DECLARATIONS_SAME_H
#define PXF_TESTS_GPU_DECLARATIONS_SAME_H

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);

#define SAME_TYPE(name, type) _Static_assert(__builtin_types_compatible_p(name, type), #name);

/* A row of a list of calls. The name must not be a macro for a later version, which has a longer
 * name: we would be looking up the old one. */
#define TEXT_OF(expanded) #expanded
#define SAME_CALL(result, name, parameters)                                                   \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name); \
    _Static_assert(sizeof #name == sizeof TEXT_OF(name), #name " has a later version");

#endif
