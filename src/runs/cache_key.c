#include "runs/cache_key.h"

#include "os/folder.h"
#include "os/paths.h"
#include "read/cache_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_SOURCE = 4 };

#define KERNEL_TRACE "kernel_trace.csv"

/* No device number: on a shared file system it differs from node to node. */
static void add_identity(struct text *key, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        text_printf(key, "%s %ju %jd %jd.%ld %jd.%ld\n", path_base_name(path), (uintmax_t)status.st_ino,
                    (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                    (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/* A database's key includes its journal, and an AMD CSV's includes the files of its machine, calls and ranges. */
static void add_companions(struct text *key, const char *path)
{
    static const char *const suffixes[] = {"-wal", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *companion = string_printf("%s%s", path, suffixes[i]);
        key->failed |= !companion;
        if (companion)
            add_identity(key, companion);
        free(companion);
    }
    struct folder folder = {0};
    struct error ignored;
    char *parent = name_find_ending(path, ".csv") ? path_beside(path, ".") : NULL;
    if (parent)
        folder_list(parent, 0, &folder, &ignored);
    for (size_t i = 0; i < folder.count; i++) {
        if (name_find_ending(folder.entries[i].name, "info.csv") ||
            (name_find_ending(path, KERNEL_TRACE) && name_find_ending(folder.entries[i].name, "_trace.csv")))
            add_identity(key, folder.entries[i].path);
    }
    folder_free(&folder);
    free(parent);
}

/* A host is read from beside the file that a link leads to. */
static void add_linked_companions(struct text *key, const char *path)
{
    struct stat status;
    char *real = lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    if (real)
        add_companions(key, real);
    free(real);
}

/* `request` gets what was asked for, and `key` the state of its files. False if it cannot be cached. */
static bool add_source(struct text *request, struct text *key, const char *path)
{
    struct stat status;
    struct folder folder = {0};
    struct error ignored;
    char *real = path_is_standard_input(path) ? NULL : realpath(path, NULL);
    const bool ok =
        real && stat(real, &status) == 0 &&
        (S_ISDIR(status.st_mode) ? folder_list(real, DEEPEST_SOURCE, &folder, &ignored) : S_ISREG(status.st_mode));
    if (ok) {
        text_printf(request, "%s\n%s\n", real, path_base_name(path));
        add_identity(key, real);
        add_companions(key, path);
        add_linked_companions(key, path);
    }
    for (size_t i = 0; ok && i < folder.count; i++) {
        text_add(key, folder.entries[i].path);
        add_identity(key, folder.entries[i].path);
        if (name_find_ending(folder.entries[i].name, KERNEL_TRACE))
            add_linked_companions(key, folder.entries[i].path);
    }
    folder_free(&folder);
    free(real);
    return ok;
}

static void add_setting(struct text *request, const char *value)
{
    text_printf(request, "%s%s\n", value ? "=" : "", value ? value : "");
}

/* The file's name follows the request alone, so that a changed source replaces its old copy. */
struct cache_key cache_key_of(const struct cache_source *source)
{
    const struct load_options *options = &source->options;
    const char *const *paths = source->paths;
    const char *counters = source->counters;
    struct cache_key out = {0};
    struct text request = {0};
    struct text key = {0};
    bool ok = !options->no_cache && cache_budget() > 0;
    for (size_t i = 0; ok && i < source->count; i++)
        ok = add_source(&request, &key, paths[i]);
    ok = ok && (!counters || add_source(&request, &key, counters));
    add_setting(&request, counters);
    add_setting(&request, options->specs_correction);
    add_setting(&request, options->nodes);
    add_setting(&request, options->workload);
    text_printf(&request, "%d %d %d\n", (int)options->join_type, options->spatial_multiplexing, options->is_one_run);
    /* The key includes the binary, since another build may read the file differently. */
    text_printf(&key, "%s" GPUSCOPE_VERSION "\n", text_string(&request));
    add_identity(&key, "/proc/self/exe");
    char *folder = ok && !request.failed && !key.failed ? path_in_user_folder(FOLDER_CACHE, CACHED_PROFILES) : NULL;
    if (folder) {
        out.stem = string_printf("%s/%.64s-%016" PRIx64, folder,
                                 path_base_name(paths[0]) + strspn(path_base_name(paths[0]), "."),
                                 hash_bytes(request.data, request.length));
        out.text = text_take(&key);
    }
    if (!out.stem || !out.text)
        cache_key_free(&out);
    free(folder);
    text_free(&request);
    text_free(&key);
    return out;
}

void cache_key_free(struct cache_key *key)
{
    free(key->stem);
    free(key->text);
    *key = (struct cache_key){0};
}
