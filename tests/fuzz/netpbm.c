/* The readers of PFM, PGM, PPM and PBM. */
#include <stdio.h>

#include "fuzz/reader.h"

void pxf_fuzz_start(void)
{
    for (int32_t channels = 1; channels <= 3; channels += 2) {
        pxf_fuzz_seed_file(PXF_PNM, (pxf_shape){PXF_U8, 3, 2, channels, 1});
        pxf_fuzz_seed_file(PXF_PNM, (pxf_shape){PXF_U16, 3, 2, channels, 1});
        pxf_fuzz_seed_file(PXF_PFM, (pxf_shape){PXF_F32, 3, 2, channels, 1});
    }
    /* Our writers have no reason to use these forms. */
    pxf_fuzz_seed_text("P1\n# bits\n3 2\n010 1 0 1\n");
    pxf_fuzz_seed_text("P2 2 2 1000\n0 1\n999 1000\nP2 1 1 1 1");
    pxf_fuzz_seed_text("P3\r\n1 1\r\n7\r\n1 2 3\r\n\x1a");
    pxf_fuzz_seed_text("P4 9 2\nabcd");
    pxf_fuzz_seed_text("P5\r\n2 1\r\n200\r\nab");
    pxf_fuzz_seed_text("Pf 1 1 1,5e+0 \nabcd");
    /* Just past each limit, where a short run would not get by chance. */
    pxf_fuzz_seed_text("P5 99999999999999999999 2147483648 255\na");
    pxf_fuzz_seed_text("PF 2147483647 2147483647 -1\nabcd");
    pxf_fuzz_seed_text("P2 1 1 65536 65536");

    char straddling[8256]; /* the reader's buffer ends inside the header */
    snprintf(straddling, sizeof straddling, "Pf #%8178s\n2 1\n-1.0  \r\nabcdefgh", "");
    pxf_fuzz_seed_text(straddling);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0 && data[0] == 'P')
        pxf_fuzz_check_reader(data, size, false);
    return 0;
}
