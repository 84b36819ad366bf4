#include "host/launch_context.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/attribution.h"
#include "host/keeping.h"
#include "host/replay_matching.h"

/* Inherited launch contexts own only their columns by dispatch. */
static void free_columns(struct launch_contexts *contexts)
{
    free(contexts->of_dispatch);
    free(contexts->process_groups);
    free(contexts->launch_numbers);
    free(contexts->message_of);
    free(contexts->replays.match_of);
    free(contexts->replays.first_instances);
}

static void free_inherited(struct launch_contexts *contexts)
{
    free_columns(contexts);
    free(contexts);
}

static void release(void *built)
{
    struct launch_contexts *contexts = built;
    interner_free(&contexts->texts);
    text_free(&contexts->labels);
    free(contexts->nodes);
    free(contexts->frames);
    free(contexts->spans);
    free(contexts->launch_operators);
    free(contexts->messages);
    free(contexts->replays.matches);
    free(contexts->replays.lent_rows);
    free(contexts->replays.borrowed);
    profile_free(contexts->replays.captures);
    free(contexts->threads);
    free(contexts->steps);
    free(contexts->step_walls);
    free(contexts->lost_launches.list);
    free(contexts->synchronisations.list);
    free(contexts->waits.list);
    free_columns(contexts);
}

static void free_contexts(struct launch_contexts *contexts)
{
    release(contexts);
    free(contexts);
}

/* Only for contexts that borrow from no other profile. */
static void move(struct stash *stash, const struct profile *profile, void *result)
{
    struct launch_contexts *contexts = result;
    struct replays *replays = &contexts->replays;
    uint32_t **const columns[] = {&contexts->process_groups, &contexts->launch_numbers, &contexts->message_of,
                                  &replays->match_of, &replays->first_instances};
    struct blocking_calls *const lists[] = {&contexts->synchronisations, &contexts->waits, &contexts->lost_launches};
    STASH_ARRAY(stash, contexts->of_dispatch, profile->dispatch_count);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        STASH_ARRAY(stash, *columns[i], profile->dispatch_count);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        STASH_ARRAY(stash, lists[i]->list, lists[i]->count);
    stash_move_interner(stash, &contexts->texts);
    STASH_ARRAY(stash, contexts->labels.data, contexts->labels.length + 1);
    STASH_ARRAY(stash, contexts->nodes, contexts->node_count);
    STASH_ARRAY(stash, contexts->frames, contexts->frame_count);
    STASH_ARRAY(stash, contexts->launch_operators, contexts->numbered_launches);
    STASH_ARRAY(stash, contexts->spans, contexts->span_count);
    STASH_ARRAY(stash, contexts->messages, contexts->message_count);
    STASH_ARRAY(stash, contexts->steps, contexts->step_count);
    STASH_ARRAY(stash, contexts->step_walls, contexts->step_wall_count);
    STASH_ARRAY(stash, contexts->threads, contexts->thread_count);
    STASH_ARRAY(stash, replays->lent_rows, replays->lent_count);
    STASH_ARRAY(stash, replays->borrowed, replays->borrowed_count);
    STASH_ARRAY(stash, replays->matches, replays->match_count);
    for (size_t i = 0; !stash_is_writing(stash) && replays->matches && i < replays->match_count; i++)
        replays->matches[i].lender = replays->matches[i].lender ? profile : NULL;
}

static const struct keepsake keepsake = {"launches", sizeof(struct launch_contexts), move, NULL};

void profile_inherit_contexts(struct profile *profile, const struct profile *parent, uint32_t *rows)
{
    profile->host_supply->parent = parent;
    profile->host_supply->parent_rows = rows;
}

void profile_lend_to(struct profile *profile, struct profile *lender)
{
    profile->host_supply->lender = lender;
}

/* Replaces the parent's column, unless that is NULL, with the profile's own. False when memory runs out. */
static bool inherit_column(const struct profile *profile, uint32_t **column)
{
    const uint32_t *theirs = *column;
    *column = theirs ? array_new_bulk(profile->dispatch_count, sizeof **column) : NULL;
    for (uint32_t row = 0; *column && row < profile->dispatch_count; row++)
        (*column)[row] = theirs[profile->host_supply->parent_rows[row]];
    return *column || !theirs;
}

static bool inherit(const struct profile *profile, struct progress *progress, struct launch_contexts *contexts,
                    struct error *err)
{
    const struct host_supply *supply = profile->host_supply;
    const struct launch_contexts *theirs = NULL;
    if (!profile_launch_contexts(supply->parent, progress, &theirs, err))
        return false;
    *contexts = *theirs;
    contexts->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *contexts->of_dispatch);
    for (uint32_t row = 0; contexts->of_dispatch && row < profile->dispatch_count; row++)
        contexts->of_dispatch[row] = theirs->of_dispatch[supply->parent_rows[row]];
    uint32_t **const columns[] = {&contexts->process_groups, &contexts->launch_numbers, &contexts->message_of,
                                  &contexts->replays.match_of, &contexts->replays.first_instances};
    bool ok = contexts->of_dispatch != NULL;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        ok = inherit_column(profile, columns[i]) && ok;
    return ok || error_no_memory(err);
}

/* Of a run with many files, one at a time is in memory until a view asks for the whole host. A failure leaves the
 * sources fit for another try. */
static bool work_out(const struct profile *profile, struct progress *progress, struct launch_contexts *contexts,
                     struct error *err)
{
    struct host_sources *sources = &profile->host_supply->sources;
    struct attribution attribution;
    struct graph_launches graphs = {0};
    bool ok = attribution_begin(&attribution, profile, contexts) || error_no_memory(err);
    for (struct host_source *source = sources->list; ok && source < sources->list + sources->count; source++) {
        const bool stays = source->is_read || sources->count == 1;
        const uint32_t first_thread = (uint32_t)contexts->thread_count;
        ok = host_source_read(source, progress, err) && attribution_add(&attribution, source, progress, err) &&
             graph_launches_add(&graphs, source, first_thread, err);
        if (!stays)
            host_source_unload(source);
    }
    ok = ok && (attribution_finish(&attribution) || error_no_memory(err)) &&
         replays_match(&graphs, profile, contexts, progress, err);
    graph_launches_free(&graphs);
    attribution_free(&attribution);
    return ok;
}

bool profile_launch_contexts(const struct profile *profile, struct progress *progress,
                             const struct launch_contexts **out, struct error *err)
{
    struct host_supply *supply = profile->host_supply;
    bool ok = true;
    /* Another thread may hold the lock for long, to read more of the host. */
    *out = supply->contexts;
    if (*out)
        return true;
    pthread_mutex_lock(&supply->lock);
    if (!supply->contexts) {
        struct launch_contexts *contexts = calloc(1, sizeof *contexts);
        const int64_t began = clock_now_ns();
        const bool is_recalled = contexts && profile_recall(profile, &keepsake, release, progress, contexts);
        ok = is_recalled ||
             ((contexts || error_no_memory(err)) && (supply->parent ? inherit(profile, progress, contexts, err)
                                                                    : work_out(profile, progress, contexts, err)));
        supply->release_contexts = supply->parent ? free_inherited : free_contexts;
        if (ok && !is_recalled && !contexts->replays.captures)
            profile_keep(profile, &keepsake, contexts, began);
        if (ok)
            supply->contexts = contexts;
        else if (contexts)
            supply->release_contexts(contexts);
    }
    pthread_mutex_unlock(&supply->lock);
    *out = supply->contexts;
    return ok;
}

const struct launch_contexts *profile_known_contexts(const struct profile *profile)
{
    return profile->host_supply->contexts;
}
