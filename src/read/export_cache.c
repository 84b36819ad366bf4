#include "read/export_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interner.h"
#include "base/paths.h"
#include "base/text.h"

#define CACHE_FOLDER "exports"
#define SUFFIX ".sqlite"

/* Home folders on clusters have quotas. The newest export stays whatever its size. */
#define CACHE_LIMIT_BYTES (INT64_C(2) << 30)

void export_place_find(const char *report, struct export_place *place)
{
    struct stat status;
    char *folder = path_in_user_folder(FOLDER_CACHE, CACHE_FOLDER);
    if (folder && stat(report, &status) == 0) {
        /* No device number: on a shared file system it differs from node to node. */
        const uint64_t identity[] = {
            hash_bytes(report, strlen(report)), status.st_ino,
            (uint64_t)status.st_size,           (uint64_t)status.st_mtim.tv_sec,
            (uint64_t)status.st_mtim.tv_nsec,   (uint64_t)status.st_ctim.tv_sec,
            (uint64_t)status.st_ctim.tv_nsec,
        };
        place->kept = string_printf("%s/%.64s-%016" PRIx64 SUFFIX, folder, path_base_name(report),
                                    hash_bytes(identity, sizeof identity));
    }
    free(folder);
}

static bool make_folder_in(const char *parent, struct export_place *place)
{
    char *folder = string_printf("%s/gpuscope-XXXXXX", parent);
    if (!folder || !mkdtemp(folder)) {
        free(folder);
        return false;
    }
    place->folder = folder;
    return true;
}

bool export_place_prepare(struct export_place *place, struct error *err)
{
    char *cache = place->kept ? path_in_user_folder(FOLDER_CACHE, CACHE_FOLDER) : NULL;
    const bool in_cache = cache && path_make_folders(cache) && make_folder_in(cache, place);
    free(cache);
    if (!in_cache) {
        free(place->kept);
        place->kept = NULL;
        const char *chosen = getenv("TMPDIR");
        const char *parent = chosen && chosen[0] == '/' ? chosen : "/tmp";
        if (!make_folder_in(parent, place))
            return error_set(err, "cannot export it into %s: %s; set TMPDIR or XDG_CACHE_HOME to a folder with room",
                             parent, strerror(errno));
    }
    place->temporary = string_printf("%s/export" SUFFIX, place->folder);
    return place->temporary || error_no_memory(err);
}

/* False once the exports fit, or none but `newest` can go. */
static bool evict_one(DIR *cache, const char *newest)
{
    char oldest[sizeof((struct dirent *)NULL)->d_name] = "";
    time_t oldest_use = 0;
    int64_t bytes = 0;
    rewinddir(cache);
    for (const struct dirent *entry = readdir(cache); entry; entry = readdir(cache)) {
        struct stat status;
        if (!string_ends_with(entry->d_name, SUFFIX) ||
            fstatat(dirfd(cache), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        bytes += status.st_size;
        if (strcmp(entry->d_name, newest) != 0 && (!oldest[0] || status.st_mtime < oldest_use)) {
            snprintf(oldest, sizeof oldest, "%s", entry->d_name);
            oldest_use = status.st_mtime;
        }
    }
    return bytes > CACHE_LIMIT_BYTES && oldest[0] && unlinkat(dirfd(cache), oldest, 0) == 0;
}

void export_place_keep(const struct export_place *place)
{
    if (!place->kept || rename(place->temporary, place->kept) != 0)
        return;
    char *path = path_in_user_folder(FOLDER_CACHE, CACHE_FOLDER);
    DIR *cache = path ? opendir(path) : NULL;
    free(path);
    if (!cache)
        return;
    while (evict_one(cache, path_base_name(place->kept)))
        continue;
    closedir(cache);
}

void export_place_free(struct export_place *place)
{
    DIR *folder = place->folder ? opendir(place->folder) : NULL;
    if (folder) {
        for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
            unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
        rmdir(place->folder);
    }
    free(place->kept);
    free(place->folder);
    free(place->temporary);
    *place = (struct export_place){0};
}
