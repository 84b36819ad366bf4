#include "runs/profile_cache.h"

#include "os/folder.h"
#include "os/paths.h"
#include "os/temporary.h"
#include "read/amd/host.h"
#include "read/cache_folder.h"
#include "store/library.h"
#include "store/stored_hosts.h"
#include "store/stored_profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOW_LOAD_MS = 250, DEEPEST_SOURCE = 4 };

/* Host events that the first load did not read are not cached either, and are read from their files when needed. */
static host_reader *const host_readers[] = {
    nsys_file_read_host, nvprof_file_read_host, rocprofv3_csv_read_host,    rocprofv3_json_read_host,
    rocpd_read_host,     rpd_read_host,         rocprof_database_read_host,
};

static struct known_readers known_readers(const char *nsys_command)
{
    return (struct known_readers){host_readers, COUNT_OF(host_readers), nsys_report_fetch_host, torch_read_frames,
                                  nsys_command};
}

/* No device number: on a shared file system it differs from node to node. */
static void add_identity(struct text *key, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        text_printf(key, "%s %ju %jd %jd.%ld %jd.%ld\n", path_base_name(path), (uintmax_t)status.st_ino,
                    (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                    (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/* A database's key includes its journal, and an AMD CSV's includes the files that describe its machine. */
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
        if (name_find_ending(folder.entries[i].name, "info.csv"))
            add_identity(key, folder.entries[i].path);
    }
    folder_free(&folder);
    free(parent);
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
    }
    for (size_t i = 0; ok && i < folder.count; i++) {
        text_add(key, folder.entries[i].path);
        add_identity(key, folder.entries[i].path);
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
static void find_place(const char *const *paths, size_t count, const char *counters, const struct load_options *options,
                       struct cached_profile *cached)
{
    struct text request = {0};
    struct text key = {0};
    bool ok = !options->no_cache && cache_budget() > 0 && (count > 1 || !store_probe(paths[0]));
    for (size_t i = 0; ok && i < count; i++)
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
        cached->path = string_printf("%s/%.64s-%016" PRIx64 ".db", folder,
                                     path_base_name(paths[0]) + strspn(path_base_name(paths[0]), "."),
                                     hash_bytes(request.data, request.length));
        cached->key = text_take(&key);
    }
    free(folder);
    text_free(&request);
    text_free(&key);
}

struct profile *profile_cache_find(const char *const *paths, size_t count, const char *counters,
                                   const struct load_options *options, struct cached_profile *cached)
{
    struct error ignored;
    struct archive archive = {.err = &ignored};
    struct library library = {0};
    struct profile *profile = NULL;
    find_place(paths, count, counters, options, cached);
    bool ok = cached->path && store_probe(cached->path) &&
              store_open(cached->path, STORE_READ, options->progress, &archive.store, &ignored) &&
              library_read(archive.store, &library, &ignored) && library.count == 1 &&
              strcmp(library.entries->source, cached->key) == 0;
    archive.workload = ok ? library.entries->id : 0;
    ok = ok && stored_profile_read(&archive, &profile) &&
         stored_hosts_read(&archive, NULL, known_readers(options->nsys_command), profile_host_sources(profile));
    store_close(archive.store);
    library_free(&library);
    cached->began = clock_now_ns();
    if (ok) {
        cache_touch(cached->path);
        return profile;
    }
    profile_free(profile);
    return NULL;
}

void profile_cache_offer(struct cached_profile *cached, const struct profile *profile)
{
    const char *setting = getenv("GPUSCOPE_CACHE_AFTER_MS");
    int64_t slow_ms = 0;
    slow_ms = setting && number_parse_integer(setting, &slow_ms) ? slow_ms : SLOW_LOAD_MS;
    if (!cached->path || (clock_now_ns() - cached->began) / 1000000 < slow_ms)
        return;
    cached->profile = profile;
    cached->note_count = profile->notes.count;
}

static void write_hosts(void *archive, struct host_sources *sources)
{
    stored_hosts_write(archive, sources, known_readers(NULL));
}

static bool write_file(struct cached_profile *cached, const char *path)
{
    struct error ignored;
    struct archive archive = {.is_writing = true, .err = &ignored};
    struct profile as_loaded = *cached->profile;
    as_loaded.notes.count = cached->note_count;
    bool ok = path && store_open(path, STORE_SCRATCH, &cached->progress, &archive.store, &ignored) &&
              store_begin(archive.store, &ignored) &&
              library_add(archive.store, "", as_loaded.title, cached->key, &as_loaded, &archive.workload, &ignored) &&
              stored_profile_write(&archive, &as_loaded);
    if (ok)
        profile_use_host_sources(cached->profile, write_hosts, &archive);
    ok = ok && !archive.failed && library_measure(archive.store, archive.workload, &ignored) &&
         store_commit(archive.store, &ignored);
    store_close(archive.store);
    return ok;
}

static void *save(void *context)
{
    struct cached_profile *cached = context;
    char *folder = cache_make_temporary_folder(CACHED_PROFILES);
    char *temporary = folder ? string_printf("%s/profile", folder) : NULL;
    struct stat status;
    if (write_file(cached, temporary) && temporary && stat(temporary, &status) == 0 &&
        status.st_size <= cache_budget() && rename(temporary, cached->path) == 0)
        cache_evict(cached->path);
    temporary_folder_remove(folder);
    free(folder);
    free(temporary);
    return NULL;
}

void profile_cache_save(struct cached_profile *cached)
{
    if (cached->profile && !cached->is_saving)
        cached->is_saving = pthread_create(&cached->thread, NULL, save, cached) == 0;
}

void profile_cache_close(struct cached_profile *cached, bool waits)
{
    cached->progress.cancelled = !waits;
    if (cached->is_saving)
        pthread_join(cached->thread, NULL);
    free(cached->path);
    free(cached->key);
    *cached = (struct cached_profile){0};
}
