#include "store/stored_dispatches.h"

#include <stdlib.h>

#include "profile/indexer.h"

#define STARTS "dispatches.start"
#define DURATIONS "dispatches.duration"
#define LAUNCHES "dispatches.launch"
#define IDS "dispatches.id"

/* One column at a time is in memory. */
static void write_columns(struct archive *archive, const struct profile *profile)
{
    const uint32_t count = profile->dispatch_count;
    int64_t *times = array_new_bulk(count, sizeof *times);
    for (uint32_t row = 0; times && row < count; row++)
        times[row] = dispatch_start(profile, row);
    if (archive_has_memory(archive, times != NULL))
        ARCHIVE_COLUMN(archive, STARTS, times, count);
    for (uint32_t row = 0; times && row < count; row++)
        times[row] = dispatch_duration(profile, row);
    ARCHIVE_COLUMN(archive, DURATIONS, times, count);
    free(times);
    uint32_t *launches = array_new_bulk(count, sizeof *launches);
    for (uint32_t row = 0; launches && row < count; row++)
        launches[row] = dispatch_launch(profile, row);
    if (archive_has_memory(archive, launches != NULL))
        ARCHIVE_COLUMN(archive, LAUNCHES, launches, count);
    free(launches);
}

void stored_dispatches_write(struct archive *archive, const struct profile *profile)
{
    int64_t *ids = profile->dispatch_ids;
    if (archive->store)
        write_columns(archive, profile);
    ARCHIVE_COLUMN(archive, IDS, ids, ids ? profile->dispatch_count : 0);
}

struct columns {
    struct indexer indexer;
    int64_t *starts, *durations;
    uint32_t *launches;
    struct dispatch *scratch[PARALLEL_MAX_WORKERS];
};

/* Checks the dispatches on the way. */
static bool fill_block(void *context, size_t task, size_t worker, struct error *err)
{
    struct columns *columns = context;
    const struct profile *profile = columns->indexer.profile;
    const struct index_block *block = &profile->blocks[task];
    if (!columns->scratch[worker] &&
        !(columns->scratch[worker] = array_new_bulk(profile->blocks->count, sizeof(struct dispatch))))
        return error_no_memory(err);
    struct dispatch *dispatch = columns->scratch[worker];
    bool ok = true;
    for (size_t row = block->first; row < block->first + block->count; row++, dispatch++) {
        *dispatch = (struct dispatch){columns->starts[row], columns->durations[row], columns->launches[row], 0};
        ok &= (dispatch->group < profile->config_count) & (dispatch->duration >= 0) &
              (dispatch->start >= columns->starts[row - (row > 0)]);
    }
    for (size_t row = block->first; profile->dispatch_ids && row < block->first + block->count; row++)
        ok &= profile->dispatch_ids[row] >= 0 && profile->dispatch_ids[row] < INT64_MAX - 1;
    return ok ? indexer_fill(&columns->indexer, task, columns->scratch[worker], worker, err)
              : store_damaged(err, "dispatches");
}

static bool read_columns(struct archive *archive, struct profile *profile)
{
    struct columns columns = {0};
    archive_expect(archive, ARCHIVE_COLUMN(archive, STARTS, columns.starts, 0) == profile->calls, "dispatches");
    archive_expect(archive, ARCHIVE_COLUMN(archive, DURATIONS, columns.durations, 0) == profile->calls, "dispatches");
    if (archive_expect(archive, ARCHIVE_COLUMN(archive, LAUNCHES, columns.launches, 0) == profile->calls,
                       "dispatches")) {
        const bool is_filled =
            indexer_begin(&columns.indexer, profile, BLOCK_MAX_BITS, archive->err) &&
            parallel_run(profile->block_count, fill_block, &columns, archive->store->progress, archive->err);
        archive->failed = !indexer_end(&columns.indexer, is_filled, archive->err);
    }
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++)
        free(columns.scratch[worker]);
    free(columns.starts);
    free(columns.durations);
    free(columns.launches);
    return !archive->failed;
}

bool stored_dispatches_read(struct archive *archive, struct profile *profile)
{
    const uint32_t id_count = archive_optional_column(archive, IDS, &profile->dispatch_ids, 0, sizeof(int64_t));
    if (id_count == 0) {
        free(profile->dispatch_ids);
        profile->dispatch_ids = NULL;
    }
    profile->dispatch_count = (uint32_t)profile->calls;
    return archive_expect(archive, id_count > 0 ? id_count == profile->calls : !profile->ids_are_shuffled,
                          "dispatches") &&
           (archive->stash || read_columns(archive, profile));
}
