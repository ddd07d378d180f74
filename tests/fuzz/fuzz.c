#include "fuzz/fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int corpus = -1;

void pxf_fuzz_seed(const void *data, size_t size)
{
    static int count;
    if (corpus < 0)
        return;
    char name[32];
    snprintf(name, sizeof name, "seed-%d", count++);
    int file = openat(corpus, name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (file < 0 || write(file, data, size) != (ssize_t)size || close(file) != 0)
        FAIL("cannot write %s: %m", name);
}

void pxf_fuzz_seed_text(const char *text)
{
    pxf_fuzz_seed(text, strlen(text));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* libFuzzer then keeps the input */
    corpus = open((*argv)[*argc - 1], O_RDONLY | O_DIRECTORY);
    pxf_fuzz_start();
    return 0;
}
