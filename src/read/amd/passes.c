#include "read/amd/passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/counter_names.h"
#include "read/amd/pass_durations.h"

enum { MOST_NAMED_PASSES = 3 };

/* Numbers the launches of each kind (a name, and perhaps a grid size), and finds a dispatch by kind and number. */
struct matcher {
    enum join_type join_type;
    struct interner kinds, keys;
    uint32_t *seen; /* by kind, in the pass in hand */
    size_t seen_capacity;
};

/* `launch` must use the joined run's names. The id is the dispatch's index, provided that keys are added in dispatch
 * order. */
static bool find_key(struct matcher *matcher, const struct amd_launch *launch, uint32_t *id)
{
    const int64_t kind[] = {launch->name, matcher->join_type == JOIN_BY_KERNEL ? 0 : launch->shape.work_items};
    const uint32_t known = matcher->kinds.count;
    uint32_t key[2] = {0};
    if (!array_reserve(&matcher->seen, &matcher->seen_capacity, (size_t)known + 1, sizeof *matcher->seen) ||
        !interner_add(&matcher->kinds, kind, sizeof kind, &key[0]))
        return false;
    if (key[0] == known)
        matcher->seen[known] = 0;
    key[1] = matcher->seen[key[0]]++;
    return interner_add(&matcher->keys, key, sizeof key, id);
}

static bool start_matching(struct matcher *matcher, const struct amd_run *run)
{
    uint32_t id = 0;
    for (size_t i = 0; i < run->dispatch_count; i++) {
        if (!find_key(matcher, amd_launch_of(run, &run->dispatches[i]), &id))
            return false;
    }
    return true;
}

static void matcher_free(struct matcher *matcher)
{
    interner_free(&matcher->kinds);
    interner_free(&matcher->keys);
    free(matcher->seen);
}

/* Whether the pass can be matched by position, as rocprof-compute matches level files and timestamps. That also copes
 * with two spellings of one name. */
static bool lines_up(const struct amd_run *run, const struct amd_run *pass)
{
    bool are_alike = run->dispatch_count == pass->dispatch_count;
    for (size_t i = 0; are_alike && i < run->dispatch_count; i++) {
        const struct amd_launch *ours = amd_launch_of(run, &run->dispatches[i]);
        const struct amd_launch *theirs = amd_launch_of(pass, &pass->dispatches[i]);
        const char *name = amd_name_of(pass, &pass->dispatches[i]);
        uint32_t id = 0;
        are_alike =
            interner_find(&run->names, name, strlen(name), &id)
                ? id == ours->name
                : ours->shape.work_items == theirs->shape.work_items && run->dispatches[i].id == pass->dispatches[i].id;
    }
    return are_alike;
}

/* Returns a new array with the index in `run` of each dispatch of the pass. Dispatches that `run` lacks are added to
 * it. */
static uint32_t *match(struct matcher *matcher, struct amd_run *run, const struct amd_run *pass, bool prefers_position)
{
    uint32_t *places = array_new(pass->dispatch_count, sizeof *places);
    const bool by_position = prefers_position && lines_up(run, pass);
    if (matcher->seen)
        memset(matcher->seen, 0, matcher->kinds.count * sizeof *matcher->seen);
    for (uint32_t i = 0; places && !run->counters.failed && i < pass->dispatch_count; i++) {
        const struct amd_dispatch *theirs = &pass->dispatches[i];
        places[i] = i;
        if (by_position)
            continue;
        const struct amd_launch launch = amd_run_adopt_launch(run, pass, theirs->launch);
        run->counters.failed |= !find_key(matcher, &launch, &places[i]);
        if (places[i] == run->dispatch_count)
            amd_run_add(run, theirs->id, theirs->start, theirs->end, &launch);
    }
    run->counters.failed |= !places;
    return places;
}

static void keep_level_columns(struct counters *counters, const struct counters *theirs, const char *level,
                               const uint32_t *rows)
{
    char accumulator[128];
    snprintf(accumulator, sizeof accumulator, "%s_ACCUM", level);
    for (uint32_t column = 0, count = theirs->names.count; column < count; column++) {
        const char *name = counters_name(theirs, column);
        const bool is_integral = strcmp(name, AMD_ACCUMULATOR) == 0 || strcmp(name, accumulator) == 0;
        char qualified[256];
        snprintf(qualified, sizeof qualified, "%s.%s", level, is_integral ? AMD_ACCUMULATOR : name);
        if (!strchr(name, '[')) {
            const uint32_t ours = counters_internal_column(counters, qualified);
            if (ours != NO_COUNTER)
                counters_copy_column(counters, qualified, theirs, column, rows, 0);
        }
        if (is_integral)
            counters_copy_column(counters, accumulator, theirs, column, rows, 0);
    }
}

/* In the long form, only the name of the file says which level an accumulator has added up. */
static void name_accumulator(struct counters *counters, const struct counters *theirs, const char *level,
                             const uint32_t *rows)
{
    char name[128];
    snprintf(name, sizeof name, "%s_ACCUM", level);
    const uint32_t column = counters_find(theirs, AMD_ACCUMULATOR);
    if (column != NO_COUNTER)
        counters_copy_column(counters, name, theirs, column, rows, 0);
}

/* `places` has the index in `run` of each dispatch of the pass. The first pass to have a counter gives its value. */
static void copy_counters(struct amd_run *run, const struct amd_pass *pass, const uint32_t *places)
{
    const struct counters *theirs = &pass->run.counters;
    uint32_t *rows = array_new(theirs->row_count, sizeof *rows);
    run->counters.failed |= !rows;
    for (size_t i = 0; rows && i < pass->run.dispatch_count; i++) {
        if (pass->run.dispatches[i].row != NO_ROW)
            rows[pass->run.dispatches[i].row] = amd_run_row(run, places[i]);
    }
    for (uint32_t column = 0; !run->counters.failed && !pass->is_only_level && column < theirs->names.count; column++) {
        if (!pass->level || strcmp(counters_name(theirs, column), AMD_ACCUMULATOR) != 0)
            counters_copy_column(&run->counters, counters_name(theirs, column), theirs, column, rows, 0);
    }
    if (!run->counters.failed && pass->level && !pass->run.is_long)
        keep_level_columns(&run->counters, theirs, pass->level, rows);
    else if (!run->counters.failed && pass->level)
        name_accumulator(&run->counters, theirs, pass->level, rows);
    free(rows);
}

static void copy_pass_durations(struct amd_run *run, const struct amd_run *pass, const uint32_t *places)
{
    for (size_t i = 0; i < pass->pass_duration_count; i++)
        amd_run_add_pass_duration(run, (struct pass_duration){places[pass->pass_durations[i].dispatch],
                                                              pass->pass_durations[i].count,
                                                              pass->pass_durations[i].duration});
    for (size_t i = 0; pass->pass_duration_count == 0 && i < pass->dispatch_count; i++)
        amd_run_add_pass_duration(
            run,
            (struct pass_duration){places[i], 1, amd_duration(pass->dispatches[i].start, pass->dispatches[i].end)});
}

/* Chooses the pass that describes the dispatches: the joined file if there is one, else the first with the most
 * dispatches. */
static size_t choose_base(const struct amd_pass *passes, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        if (!passes[i].is_only_level && passes[i].run.dispatch_count > passes[best].run.dispatch_count)
            best = i;
    }
    return best;
}

/* Moves a pass that needs no renaming, since copying thousands of columns would double the memory. */
static void start_from(struct amd_pass *base, bool takes_counters, struct amd_run *out)
{
    if (takes_counters) {
        amd_run_append(out, &base->run);
        return;
    }
    out->format = base->run.format;
    for (size_t i = 0; i < base->run.dispatch_count; i++) {
        const struct amd_dispatch *theirs = &base->run.dispatches[i];
        const struct amd_launch launch = amd_run_adopt_launch(out, &base->run, theirs->launch);
        amd_run_add(out, theirs->id, theirs->start, theirs->end, &launch);
    }
}

static void report_gaps(struct amd_run *run, const struct amd_pass *passes, const size_t *sizes, size_t count,
                        const uint32_t *hits)
{
    size_t lacking = 0;
    for (size_t i = 0; i < run->dispatch_count; i++)
        lacking += hits[i] < count;
    struct text names = {0};
    size_t short_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] < run->dispatch_count && short_count++ < MOST_NAMED_PASSES)
            text_printf(&names, "%s%s has %zu", names.length > 0 ? ", " : "", passes[i].title, sizes[i]);
    }
    if (short_count > MOST_NAMED_PASSES)
        text_printf(&names, ", and %zu more passes are short", short_count - MOST_NAMED_PASSES);
    if (lacking > 0)
        amd_run_note(run, NOTE_WARNING,
                     "%s of %s dispatches are missing from some pass (%s); they are kept, without its counters",
                     number_count((int64_t)lacking).text, number_count((int64_t)run->dispatch_count).text,
                     text_string(&names));
    text_free(&names);
}

bool amd_join_passes(struct amd_pass *passes, size_t count, enum join_type join_type, struct amd_run *out,
                     struct error *err)
{
    struct matcher matcher = {.join_type = join_type};
    const size_t base = choose_base(passes, count);
    const bool is_moved = base == 0 && (count == 1 ? !passes[0].level : passes[1].is_only_level);
    size_t *sizes = array_new(count, sizeof *sizes);
    size_t most = 0;
    for (size_t i = 0; sizes && i < count; i++)
        most += sizes[i] = passes[i].run.dispatch_count;
    uint32_t *hits = array_new(most, sizeof *hits);
    start_from(&passes[base], is_moved, out);
    out->counters.failed |= !sizes || !hits || !start_matching(&matcher, out);
    for (size_t i = 0; !out->counters.failed && is_moved && i < out->dispatch_count; i++)
        hits[i] = 1;

    for (struct amd_pass *pass = passes + is_moved; !out->counters.failed && pass < passes + count; pass++) {
        uint32_t *places = match(&matcher, out, &pass->run, pass->is_only_level);
        for (size_t i = 0; !out->counters.failed && i < pass->run.dispatch_count; i++)
            hits[places[i]]++;
        if (!out->counters.failed)
            copy_counters(out, pass, places);
        if (!out->counters.failed && !pass->is_only_level)
            copy_pass_durations(out, &pass->run, places);
        out->is_long |= pass->run.is_long;
        amd_run_adopt_machine_and_samples(out, &pass->run);
        amd_run_free(&pass->run);
        free(places);
    }
    out->is_synthetic |= count > 1;
    if (!out->counters.failed)
        report_gaps(out, passes, sizes, count, hits);
    matcher_free(&matcher);
    free(sizes);
    free(hits);
    return !out->counters.failed || error_no_memory(err);
}

bool amd_take_times(struct amd_run *run, const struct amd_pass *timed, enum join_type join_type, struct error *err)
{
    struct matcher matcher = {.join_type = join_type};
    const size_t counted = run->dispatch_count;
    const bool ok = amd_settle_times(run, err) && (start_matching(&matcher, run) || error_no_memory(err));
    uint32_t *places = ok ? match(&matcher, run, &timed->run, true) : NULL;
    size_t matched = 0;
    for (size_t i = 0; places && !run->counters.failed && i < timed->run.dispatch_count; i++) {
        const struct amd_dispatch *theirs = &timed->run.dispatches[i];
        if (places[i] < counted && amd_duration(theirs->start, theirs->end) != NO_VALUE) {
            run->dispatches[places[i]].start = theirs->start;
            run->dispatches[places[i]].end = theirs->end;
            matched++;
        }
    }
    /* Filters on kernels and dispatches may not have reached this pass, so its extra dispatches were not asked for. */
    const size_t extra = run->dispatch_count - counted;
    run->dispatch_count = counted;
    if (ok && matched < counted)
        amd_run_note(run, NOTE_WARNING, "%s lacks %s of the dispatches, which keep the times of their counter passes",
                     timed->title, number_count((int64_t)(counted - matched)).text);
    if (ok && extra > 0)
        amd_run_note(run, NOTE_WARNING, "left out %s dispatches of %s that no counter pass has",
                     number_count((int64_t)extra).text, timed->title);
    free(places);
    matcher_free(&matcher);
    return ok && (!run->counters.failed || error_no_memory(err));
}

bool amd_attach_by_id(struct amd_run *trace, struct amd_run *counted, bool *is_attached, struct error *err)
{
    struct interner ids = {0};
    uint32_t *by_id = array_new(trace->dispatch_count, sizeof *by_id);
    uint32_t *places = array_new(counted->dispatch_count, sizeof *places);
    bool ok = by_id && places;
    for (uint32_t i = 0, id = 0; ok && i < trace->dispatch_count; i++) {
        ok = interner_add(&ids, &trace->dispatches[i].id, sizeof(int64_t), &id);
        by_id[id] = i;
    }
    *is_attached = ok;
    for (uint32_t i = 0, id = 0; *is_attached && i < counted->dispatch_count; i++) {
        const struct amd_dispatch *theirs = &counted->dispatches[i];
        *is_attached = theirs->id != NO_VALUE && interner_find(&ids, &theirs->id, sizeof(int64_t), &id);
        if (!*is_attached)
            break;
        const struct amd_dispatch *ours = &trace->dispatches[by_id[id]];
        places[i] = by_id[id];
        *is_attached = (theirs->start == NO_VALUE || theirs->start == ours->start) &&
                       strcmp(amd_name_of(trace, ours), amd_name_of(counted, theirs)) == 0;
    }
    for (size_t i = 0; *is_attached && i < counted->dispatch_count; i++) {
        /* Before ROCm 7.0 only the counters' file has the registers. */
        struct amd_launch launch = *amd_launch_of(trace, &trace->dispatches[places[i]]);
        const struct shape *shape = &amd_launch_of(counted, &counted->dispatches[i])->shape;
        launch.shape.registers = MAX(launch.shape.registers, shape->registers);
        launch.shape.accumulation_registers = MAX(launch.shape.accumulation_registers, shape->accumulation_registers);
        launch.shape.scalar_registers = MAX(launch.shape.scalar_registers, shape->scalar_registers);
        trace->dispatches[places[i]].launch = amd_run_launch(trace, &launch);
    }
    if (*is_attached) {
        copy_counters(trace, &(struct amd_pass){.run = *counted}, places);
        amd_run_adopt_machine_and_samples(trace, counted);
        amd_run_free(counted);
    }
    interner_free(&ids);
    free(by_id);
    free(places);
    return (ok && !trace->counters.failed) || error_no_memory(err);
}

void amd_pass_free(struct amd_pass *pass)
{
    amd_run_free(&pass->run);
    free(pass->title);
    free(pass->level);
}
