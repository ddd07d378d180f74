#include "gpu/cache_folder.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/check.h"

static char root[256], entries[512];
static char *previous_home;

const char *pxf_test_new_cache(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/pixfuse-test-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(root));
    const char *home = getenv("XDG_CACHE_HOME");
    previous_home = home ? strdup(home) : NULL;
    setenv("XDG_CACHE_HOME", root, 1);
    snprintf(entries, sizeof entries, "%s/pixfuse", root);
    return entries;
}

static int remove_file(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int pxf_test_remove_cache(void **state)
{
    (void)state;
    if (!root[0])
        return 0;
    if (previous_home)
        setenv("XDG_CACHE_HOME", previous_home, 1);
    else
        unsetenv("XDG_CACHE_HOME");
    free(previous_home);
    chmod(entries, S_IRWXU);
    int result = nftw(root, remove_file, 8, FTW_DEPTH | FTW_PHYS);
    root[0] = '\0';
    return result;
}

pxf_test_entries pxf_test_cache_entries(void)
{
    pxf_test_entries found = {0};
    DIR *folder = opendir(entries);
    for (const struct dirent *item; folder && (item = readdir(folder));) {
        struct stat facts;
        if (item->d_name[0] == '.')
            continue;
        snprintf(found.last, sizeof found.last, "%s/%s", entries, item->d_name);
        assert_int_equal(stat(found.last, &facts), 0);
        found.count++;
        found.bytes += (size_t)facts.st_size;
    }
    if (folder)
        closedir(folder);
    return found;
}
