#include "os/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "os/paths.h"

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_entry(struct folder *folder, const char *parent, const char *name)
{
    char *path = string_printf("%s%s%s", parent, string_ends_with(parent, "/") ? "" : "/", name);
    if (!path || !array_reserve(&folder->entries, &folder->capacity, folder->count + 1, sizeof *folder->entries)) {
        free(path);
        return false;
    }
    struct stat status = {0};
    stat(path, &status); /* a broken link is a file that fails to open */
    folder->entries[folder->count++] =
        (struct folder_entry){path, path_base_name(path), S_ISDIR(status.st_mode), (uint64_t)status.st_size};
    return true;
}

static bool add_entries(const char *path, int depth, struct folder *folder, struct error *err)
{
    DIR *listing = opendir(path);
    if (!listing)
        return error_set(err, "cannot list %s: %s", path, strerror(errno));
    const size_t first = folder->count;
    bool ok = true;
    for (const struct dirent *entry = readdir(listing); ok && entry; entry = readdir(listing))
        ok = entry->d_name[0] == '.' || add_entry(folder, path, entry->d_name) || error_no_memory(err);
    closedir(listing);
    for (size_t i = first, end = folder->count; ok && depth > 0 && i < end; i++)
        ok = !folder->entries[i].is_folder || add_entries(folder->entries[i].path, depth - 1, folder, err);
    return ok;
}

static int compare_entries(const void *first, const void *second)
{
    return strverscmp(((const struct folder_entry *)first)->path, ((const struct folder_entry *)second)->path);
}

bool folder_list(const char *path, int depth, struct folder *folder, struct error *err)
{
    if (!add_entries(path, depth, folder, err))
        return false;
    if (folder->count > 0)
        qsort(folder->entries, folder->count, sizeof *folder->entries, compare_entries);
    return true;
}

const char *name_find_ending(const char *name, const char *ending)
{
    size_t length = strlen(name);
    length -= string_ends_with(name, ".gz") ? strlen(".gz") : string_ends_with(name, ".zst") ? strlen(".zst") : 0;
    const size_t wanted = strlen(ending);
    return length >= wanted && strncasecmp(name + length - wanted, ending, wanted) == 0 ? name + length - wanted : NULL;
}

const struct folder_entry *folder_find(const struct folder *folder, const char *name)
{
    for (size_t i = 0; i < folder->count; i++) {
        if (!folder->entries[i].is_folder && name_find_ending(folder->entries[i].name, name) == folder->entries[i].name)
            return &folder->entries[i];
    }
    return NULL;
}

void folder_free(struct folder *folder)
{
    for (size_t i = 0; i < folder->count; i++)
        free(folder->entries[i].path);
    free(folder->entries);
    *folder = (struct folder){0};
}

char *path_find_packed(const char *path)
{
    static const char *const packings[] = {"", ".gz", ".zst"};
    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        char *packed = string_printf("%s%s", path, packings[i]);
        if (!packed || access(packed, F_OK) == 0)
            return packed;
        free(packed);
    }
    return string_copy(path);
}
