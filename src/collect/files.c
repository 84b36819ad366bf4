#include "collect/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "os/folder.h"
#include "os/paths.h"
#include "output/sink.h"

enum { OPEN_FOLDERS = 16 };

bool make_shared_folders(const char *path, struct error *err)
{
    const int failure = path_make_shared_folders(path) ? EEXIST : errno;
    return path_is_folder(path) || error_set(err, "cannot make the folder %s: %s", path, strerror(failure));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool file_has_content(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

bool folder_holds_file(const char *path, int depth, const char *pattern)
{
    struct folder files = {0};
    struct error ignored;
    bool found = false;
    const size_t count = folder_list(path, depth, &files, &ignored) ? files.count : 0;
    for (size_t i = 0; i < count; i++)
        found |= fnmatch(pattern, files.entries[i].name, 0) == 0 && file_has_content(files.entries[i].path);
    folder_free(&files);
    return found;
}

bool write_text_file(const char *folder, const char *name, const struct text *content, struct error *err)
{
    char *path = string_printf("%s/%s", folder, name);
    const bool ok = path ? sink_write_whole(path, content, err) : error_no_memory(err);
    if (!ok)
        error_prefix(err, "%s: ", name);
    free(path);
    return ok;
}
