#include "store/workloads.h"

#include "base/text.h"
#include "store/stored_hosts.h"
#include "store/stored_profile.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool close_and_name(struct store *store, bool ok, const char *path, struct error *err)
{
    store_close(store);
    if (!ok)
        error_prefix(err, "%s: ", path);
    return ok;
}

bool workloads_load(const char *path, const char *wanted, struct progress *progress, struct profile **out,
                    struct error *err)
{
    struct archive archive = {.err = err};
    struct library library = {0};
    const struct library_entry *entry = NULL;
    struct profile *profile = NULL;
    char *real = realpath(path, NULL);
    bool ok = (real || error_no_memory(err)) && store_open(path, STORE_READ, progress, &archive.store, err) &&
              library_read(archive.store, &library, err) && library_find(&library, NULL, wanted, &entry, err);
    if (ok) {
        archive.workload = entry->id;
        progress_begin(progress, "Reading", 0);
    }
    ok = ok && stored_profile_read(&archive, &profile) &&
         stored_hosts_read(&archive, real, (struct known_readers){0}, profile_host_sources(profile));
    if (ok) {
        free(profile->title);
        profile->title = string_copy(entry->label);
        ok = profile->title || error_no_memory(err);
    }
    if (ok)
        *out = profile;
    else
        profile_free(profile);
    free(real);
    library_free(&library);
    return close_and_name(archive.store, ok, path, err);
}

bool workloads_may_import(const struct import *import, struct progress *progress, struct error *err)
{
    struct store *store = NULL;
    struct library library = {0};
    const bool ok =
        access(import->path, F_OK) != 0 ||
        (store_open(import->path, STORE_READ, progress, &store, err) && library_read(store, &library, err) &&
         library_check_unused(&library, import->team, import->name, err));
    library_free(&library);
    return close_and_name(store, ok, import->path, err);
}

bool workloads_import(const struct import *import, const struct profile *profile, struct progress *progress,
                      struct error *err)
{
    struct archive archive = {.is_writing = true, .err = err};
    bool ok = store_open(import->path, STORE_CHANGE_OR_CREATE, progress, &archive.store, err) &&
              store_begin(archive.store, err);
    progress_begin(progress, "Storing", 0);
    ok = ok &&
         library_add(archive.store, import->team, import->name, import->source, profile, &archive.workload, err) &&
         stored_profile_write(&archive, profile) &&
         stored_hosts_write(&archive, profile_host_sources(profile), (struct known_readers){0}) &&
         library_measure(archive.store, archive.workload, err) && store_commit(archive.store, err);
    return close_and_name(archive.store, ok, import->path, err);
}

bool workloads_remove(const char *path, const char *team, const char *wanted, struct progress *progress,
                      struct text *label, struct error *err)
{
    struct store *store = NULL;
    struct library library = {0};
    const struct library_entry *entry = NULL;
    const bool ok = store_open(path, STORE_CHANGE, progress, &store, err) &&
                    (store->is_blank || store_begin(store, err)) && library_read(store, &library, err) &&
                    library_find(&library, team, wanted, &entry, err) && library_remove(store, entry->id, err) &&
                    store_commit(store, err);
    if (ok)
        text_add(label, entry->label);
    library_free(&library);
    return close_and_name(store, ok, path, err);
}
