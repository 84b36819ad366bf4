#include "os/memory_limit.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

/* A group without a limit has the word "max", or no such file. */
static int64_t limit_in(const char *root, const char *group, const char *name)
{
    char path[PATH_MAX];
    char line[32] = "";
    int64_t limit = 0;
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "re");
    const bool has_limit = file && fgets(line, sizeof line, file) && number_parse_integer(string_trim(line), &limit);
    if (file)
        fclose(file);
    return has_limit ? limit : INT64_MAX;
}

/* A line is "0::/job/step" in version 2 of control groups, and "7:memory:/job/step" in version 1. */
static int64_t limit_of_groups(void)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    int64_t least = INT64_MAX;
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        const bool is_unified = string_starts_with(line, "0::");
        char *group = is_unified || strstr(line, ":memory:") ? strchr(string_trim(line), '/') : NULL;
        for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            const int64_t limit = is_unified ? limit_in("/sys/fs/cgroup", group, "memory.max")
                                             : limit_in("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
            least = MIN(least, limit);
        }
    }
    if (file)
        fclose(file);
    return least;
}

int64_t memory_limit(void)
{
    const int64_t of_groups = limit_of_groups();
    const int64_t of_machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    struct rlimit own;
    const bool has_own = getrlimit(RLIMIT_AS, &own) == 0 && own.rlim_cur < (rlim_t)of_machine;
    return MIN(of_groups, has_own ? (int64_t)own.rlim_cur : of_machine);
}
