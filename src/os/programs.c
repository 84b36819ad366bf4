#include "os/programs.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

static bool is_program(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *program_find_below(const char *folders, const char *relative)
{
    while (folders && *folders) {
        const size_t length = strcspn(folders, ":");
        char *path = length > 0 ? string_printf("%.*s/%s", (int)length, folders, relative) : NULL;
        if (is_program(path))
            return path;
        free(path);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

char *program_find_newest(const char *pattern)
{
    glob_t found = {0};
    const char *best = NULL;
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        if (is_program(found.gl_pathv[i]) && (!best || strverscmp(found.gl_pathv[i], best) > 0))
            best = found.gl_pathv[i];
    }
    char *path = best ? string_copy(best) : NULL;
    globfree(&found);
    return path;
}

char *program_find(const char *name)
{
    if (!strchr(name, '/'))
        return program_find_below(getenv("PATH"), name);
    return is_program(name) ? string_copy(name) : NULL;
}

char *program_find_of_cuda(const char *name, const char *const *patterns, size_t count)
{
    char *path = program_find(name);
    char *relative = path ? NULL : string_printf("bin/%s", name);
    if (relative)
        path = program_find_below(getenv("CUDA_HOME"), relative);
    free(relative);
    for (size_t i = 0; !path && i < count; i++)
        path = program_find_newest(patterns[i]); /* a newer tool reads older reports */
    return path;
}

char *program_find_ncu(void)
{
    static const char *const patterns[] = {"/usr/local/cuda/bin/ncu", "/opt/nvidia/nsight-compute/*/ncu",
                                           "/usr/local/cuda-*/bin/ncu", "/opt/cuda/bin/ncu",
                                           "/opt/nvidia/hpc_sdk/*/*/compilers/bin/ncu"};
    return program_find_of_cuda("ncu", patterns, COUNT_OF(patterns));
}
