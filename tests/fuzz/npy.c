/* The NPY reader. */
#include <string.h>

#include "fuzz/reader.h"

#define MAGIC "\x93NUMPY"

/* Our writer has no reason to use these forms. */
static void seed_header(uint8_t version, const char *dictionary, size_t sample_bytes)
{
    uint8_t file[256] = MAGIC;
    size_t prefix = version == 1 ? 10 : 12, length = strlen(dictionary);
    file[6] = version;
    file[8] = length;
    memcpy(file + prefix, dictionary, length + 1);
    pxf_fuzz_seed(file, prefix + length + sample_bytes);
}

void pxf_fuzz_start(void)
{
    for (pxf_type type = PXF_BOOL; type <= PXF_F64; type++)
        pxf_fuzz_seed_file(PXF_NPY, (pxf_shape){type, 3, 2, 1 + type % 4, 1 + type % 3});
    seed_header(1, "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3, 2, 2)}\n", 48);
    seed_header(2, "{\"shape\": (3L,), \"descr\": \"=f8\", \"fortran_order\": False}", 24);
    seed_header(3, "{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (0, 4), }", 0);
    /* Just past each limit, where a short run would not get by chance. */
    seed_header(1, "{'shape': (1, 1, 1, 1, 1), 'descr': '|u1', 'fortran_order': False}", 1);
    seed_header(1, "{'shape': (2147483648, 99999999999999999999), 'descr': '|u1'}", 1);
    seed_header(1, "{'shape': (2147483647, 2147483647, 4), 'descr': 'f8', 'fortran_order': True}",
                8);
    seed_header(1, "{'descr': 'a name of twenty-four bytes', 'a key of sixteen bytes': 1}", 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= strlen(MAGIC) && memcmp(data, MAGIC, strlen(MAGIC)) == 0) {
        pxf_fuzz_check_reader(data, size, false);
        pxf_fuzz_check_reader(data, size, true);
    }
    return 0;
}
