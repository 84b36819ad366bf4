#include "runs/profile_cache.h"

#include "os/paths.h"
#include "os/temporary.h"
#include "profile/overlaps.h"
#include "read/amd/host.h"
#include "read/cache_folder.h"
#include "store/cached_index.h"
#include "store/stored_hosts.h"
#include "store/stored_profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOW_LOAD_MS = 250 };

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

static bool is_slow(int64_t took_ns)
{
    const char *setting = getenv("GPUSCOPE_CACHE_AFTER_MS");
    int64_t slow_ms = 0;
    return took_ns / 1000000 >= (setting && number_parse_integer(setting, &slow_ms) ? slow_ms : SLOW_LOAD_MS);
}

/* A new string. */
static char *path_of(const struct cache_key *key, const struct keepsake *kind)
{
    return string_printf("%s.%s" CACHED_ENDING, key->stem, kind ? kind->name : "profile");
}

static struct stash *open_file(struct host_keeper *keeper, const struct keepsake *kind, const struct progress *progress)
{
    const struct cache_key *key = &((const struct cached_profile *)keeper)->key;
    char *path = path_of(key, kind);
    struct stash *stash = path ? stash_open(path, key->text, progress) : NULL;
    if (stash)
        cache_touch(path);
    free(path);
    return stash;
}

struct reload {
    struct cache_source source;
    source_loader *load;
    char *path; /* of the cached copy */
};

static bool reload(void *context, struct profile **out, struct error *err)
{
    const struct reload *reload = context;
    remove(reload->path);
    return reload->load(&reload->source, out, err);
}

static void free_reload(void *context)
{
    if (context)
        free(((struct reload *)context)->path);
    free(context);
}

static struct profile *find(const struct cache_source *source, source_loader *load, struct cached_profile *cached)
{
    struct error ignored;
    struct archive archive = {.stash = open_file(&cached->keeper, NULL, source->options.progress), .err = &ignored};
    struct reload *again = archive.stash ? malloc(sizeof *again) : NULL;
    struct profile *profile = NULL;
    if (again) {
        *again = (struct reload){*source, load, path_of(&cached->key, NULL)};
        again->source.options.progress = NULL;
        again->source.options.opened = NULL;
    }
    if (!again || !again->path || !stored_profile_read(&archive, &profile) ||
        !stored_hosts_read(&archive, NULL, known_readers(source->options.nsys_command),
                           profile_host_sources(profile))) {
        stash_close(archive.stash);
        free_reload(again);
    } else if (cached_index_read(archive.stash, (struct reloader){reload, free_reload, again}, profile)) {
        return profile;
    }
    profile_free(profile);
    return NULL;
}

static void write_hosts(void *archive, struct host_sources *sources)
{
    stored_hosts_write(archive, sources, known_readers(NULL));
}

static bool write_profile(struct stash *stash, struct cached_profile *cached)
{
    struct error ignored;
    struct archive archive = {.stash = stash, .is_writing = true, .err = &ignored};
    const struct profile *profile = cached->profile;
    /* With the trees, the next open needs no rows for its sums. */
    if (!stored_profile_write_with_notes(&archive, profile, cached->note_count) ||
        !overlaps_build(profile, OVERLAP_GPU, &cached->progress, &ignored) || !cached_index_write(stash, profile))
        return false;
    profile_use_host_sources(profile, write_hosts, &archive);
    return !archive.failed;
}

static void *save(void *context)
{
    const struct save *save = context;
    struct cached_profile *cached = save->cached;
    char *folder = cache_make_temporary_folder(CACHED_PROFILES);
    char *temporary = folder ? string_printf("%s/profile", folder) : NULL;
    char *path = path_of(&cached->key, save->kind);
    struct stash *stash = temporary && path ? stash_create(temporary, cache_budget(), &cached->progress) : NULL;
    const bool ok = stash &&
                    (save->kind ? keepsake_write(stash, save->kind, cached->profile, save->result)
                                : write_profile(stash, cached)) &&
                    !memory_has_run_out() && stash_finish(stash, cached->key.text);
    stash_close(stash);
    if (ok && rename(temporary, path) == 0)
        cache_evict(path);
    temporary_folder_remove(folder);
    free(folder);
    free(temporary);
    free(path);
    return NULL;
}

static void start_save(struct cached_profile *cached, const struct keepsake *kind, const void *result)
{
    pthread_mutex_lock(&cached->lock);
    if (cached->save_count < MOST_SAVES) {
        struct save *own = &cached->saves[cached->save_count];
        *own = (struct save){cached, kind, .result = result};
        cached->save_count += pthread_create(&own->thread, NULL, save, own) == 0;
    }
    pthread_mutex_unlock(&cached->lock);
}

/* A kept host would gain little if the profile had to be loaded again, so that is saved with it. */
static void offer(struct host_keeper *keeper, const struct keepsake *kind, const void *result, int64_t took_ns)
{
    struct cached_profile *cached = (struct cached_profile *)keeper;
    if (!is_slow(took_ns) && !cached->is_worth_saving)
        return;
    cached->is_worth_saving = true;
    start_save(cached, kind, result);
}

bool profile_cache_load(const struct cache_source *source, source_loader *load, struct cached_profile *cached,
                        struct profile **out, struct error *err)
{
    cached->keeper = (struct host_keeper){open_file, offer};
    cached->key = cache_key_of(source);
    struct profile *profile = cached->key.stem ? find(source, load, cached) : NULL;
    const int64_t began = clock_now_ns();
    cached->is_saved = profile != NULL;
    if (!profile && !load(source, &profile, err))
        return false;
    if (cached->key.stem) {
        cached->profile = profile;
        cached->note_count = profile->notes.count;
        cached->is_worth_saving = cached->is_saved || is_slow(clock_now_ns() - began);
        profile->host_supply->keeper = &cached->keeper;
    }
    *out = profile;
    return true;
}

void profile_cache_save(struct cached_profile *cached)
{
    if (!cached->is_worth_saving || cached->is_saved)
        return;
    cached->is_saved = true;
    start_save(cached, NULL, NULL);
}

void profile_cache_close(struct cached_profile *cached, bool waits)
{
    cached->progress.cancelled = !waits;
    if (waits && cached->save_count > 0)
        profile_cache_save(cached);
    for (size_t i = 0; i < cached->save_count; i++)
        pthread_join(cached->saves[i].thread, NULL);
    if (cached->profile)
        cached->profile->host_supply->keeper = NULL;
    cache_key_free(&cached->key);
    *cached = (struct cached_profile){0};
}
