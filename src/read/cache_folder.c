#include "read/cache_folder.h"

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/paths.h"
#include "os/temporary.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_BUDGET INT64_C(2000000000)

static bool parse_budget(const char *setting, int64_t *bytes)
{
    char digits[32];
    const size_t length = strspn(setting, "0123456789.");
    const char *unit = setting + length + strspn(setting + length, " ");
    snprintf(digits, sizeof digits, "%.*s", (int)length, setting);
    return (!*unit || prefix_exponent(*unit) > 0 || strcmp(unit, "B") == 0) &&
           number_parse_scaled(digits, prefix_exponent(*unit), bytes);
}

const char *cache_bad_budget(void)
{
    const char *setting = getenv(BUDGET_VARIABLE);
    int64_t bytes = 0;
    return setting && *setting && !parse_budget(setting, &bytes) ? setting : NULL;
}

int64_t cache_budget(void)
{
    const char *setting = getenv(BUDGET_VARIABLE);
    int64_t bytes = 0;
    return setting && parse_budget(setting, &bytes) ? bytes : DEFAULT_BUDGET;
}

void cache_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

char *cache_make_temporary_folder(const char *child)
{
    char *parent = path_in_user_folder(FOLDER_CACHE, child);
    char *folder = parent && path_make_folders(parent) ? temporary_folder_make(parent) : NULL;
    free(parent);
    return folder;
}

struct cached {
    const char *path;
    struct timespec used;
    int64_t bytes;
};

static int compare_uses(const void *first, const void *second)
{
    const struct timespec a = ((const struct cached *)first)->used;
    const struct timespec b = ((const struct cached *)second)->used;
    return a.tv_sec != b.tv_sec ? COMPARE(a.tv_sec, b.tv_sec) : COMPARE(a.tv_nsec, b.tv_nsec);
}

void cache_evict(const char *newest)
{
    static const char *const children[] = {CACHED_EXPORTS, CACHED_PROFILES};
    struct folder folder = {0};
    struct error ignored;
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        char *path = path_in_user_folder(FOLDER_CACHE, children[i]);
        if (path)
            folder_list(path, 0, &folder, &ignored);
        free(path);
    }
    struct cached *files = array_new(folder.count, sizeof *files);
    size_t count = 0;
    int64_t bytes = 0;
    for (size_t i = 0; files && i < folder.count; i++) {
        const struct folder_entry *entry = &folder.entries[i];
        struct stat status;
        /* What an earlier release left counts too, so that it goes in its turn. */
        if (lstat(entry->path, &status) == 0 && S_ISREG(status.st_mode) &&
            (string_ends_with(entry->name, ".sqlite") || string_ends_with(entry->name, ".db") ||
             string_ends_with(entry->name, CACHED_ENDING))) {
            files[count++] = (struct cached){entry->path, status.st_mtim, status.st_size};
            bytes += status.st_size;
        }
    }
    if (count > 0)
        qsort(files, count, sizeof *files, compare_uses);
    for (size_t i = 0; i < count && bytes > cache_budget(); i++) {
        if (strcmp(files[i].path, newest) != 0 && unlink(files[i].path) == 0)
            bytes -= files[i].bytes;
    }
    free(files);
    folder_free(&folder);
}
