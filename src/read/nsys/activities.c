#include "read/nsys/activities.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyed.h"
#include "base/text.h"
#include "names/copy_names.h"
#include "os/parallel.h"

/* By copyKind. Exports from before 2022.4 have no table of these. */
static const char *const copy_kinds[] = {
    "Unknown",
    "Host-to-Device",
    "Device-to-Host",
    "Host-to-Array",
    "Array-to-Host",
    "Array-to-Array",
    "Array-to-Device",
    "Device-to-Array",
    "Device-to-Device",
    "Host-to-Host",
    "Peer-to-Peer",
    "Unified Host-to-Device",
    "Unified Device-to-Host",
    "Unified Device-to-Device",
};

struct group_key {
    struct activity_key key;
    int64_t work;
};

/* One worker's memory. It numbers keys itself, and takes the lock only for one that is new to it. */
struct scratch {
    struct keyed groups[WORK_COUNT];
    struct dispatch *dispatches;
    size_t dispatch_capacity;
};

struct activities {
    struct builder *out;
    _Atomic uint64_t lost[WORK_COUNT], kept[WORK_COUNT];
    pthread_mutex_t lock;
    struct interner keys; /* a key's id is its group */
    struct scratch scratch[PARALLEL_MAX_WORKERS];
};

struct declarer {
    const struct cuda_machine *machine;
    const struct interner *keys;
    struct builder *out;
    struct interner name_ids;
    char **names; /* by the id in `name_ids`; NULL if the file lacks it */
    uint32_t nameless;
    struct gpu_map first_user; /* by device number: the first process that was placed by guessing, as its `number` */
    bool gpus_are_doubtful;
    int64_t lowest_process;
    struct interner ranks; /* the processes, in order, if each has a GPU of its own under one device number */
};

void cuda_machine_free(struct cuda_machine *machine)
{
    gpu_map_free(&machine->gpus);
    sm_shares_free(&machine->sm_shares);
}

bool activities_new(struct builder *builder, struct activities **out, struct error *err)
{
    *out = array_new(1, sizeof **out);
    if (!*out)
        return error_no_memory(err);
    (*out)->out = builder;
    pthread_mutex_init(&(*out)->lock, NULL);
    return true;
}

void activities_free(struct activities *activities)
{
    if (!activities)
        return;
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        for (size_t work = 0; work < WORK_COUNT; work++)
            keyed_free(&activities->scratch[worker].groups[work]);
        free(activities->scratch[worker].dispatches);
    }
    interner_free(&activities->keys);
    pthread_mutex_destroy(&activities->lock);
    free(activities);
}

static bool has_lost_its_times(const struct grouped_row *row)
{
    /* CUPTI writes 0 for a time that it could not take. On a clock that counts from 1970, no real start is 0. */
    const int64_t year_1973 = INT64_C(100000000000000000);
    int64_t duration = 0;
    return row->start == NO_VALUE || row->end < row->start ||
           (row->start == 0 && (row->end == 0 || row->end > year_1973)) ||
           __builtin_sub_overflow(row->end, row->start, &duration);
}

uint32_t activities_group_of(struct activities *activities, enum work work, size_t worker,
                             const struct activity_row *row)
{
    if (has_lost_its_times(&(struct grouped_row){row->start, row->end, 0}))
        return NO_GROUP;
    struct keyed *groups = &activities->scratch[worker].groups[work];
    uint32_t *known = KEYED_ITEM(groups, uint32_t, row->key);
    if (known && groups->is_new) {
        pthread_mutex_lock(&activities->lock);
        if (!interner_add(&activities->keys, &(struct group_key){row->key, work}, sizeof(struct group_key), known))
            *known = NO_GROUP;
        pthread_mutex_unlock(&activities->lock);
    }
    return known ? *known : NO_GROUP;
}

bool activities_take(struct activities *activities, const struct activity_batch *batch, struct error *err)
{
    struct scratch *scratch = &activities->scratch[batch->worker];
    if (!array_reserve(&scratch->dispatches, &scratch->dispatch_capacity, batch->count, sizeof *scratch->dispatches))
        return error_no_memory(err);
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct activity_row *whole = batch->rows ? &batch->rows[i] : NULL;
        const struct grouped_row row =
            whole ? (struct grouped_row){whole->start, whole->end,
                                         activities_group_of(activities, batch->work, batch->worker, whole)}
                  : batch->grouped[i];
        if (has_lost_its_times(&row))
            continue;
        if (row.group == NO_GROUP)
            return error_no_memory(err);
        scratch->dispatches[kept++] = (struct dispatch){row.start, row.end - row.start, (uint32_t)row.group, 0};
    }
    activities->kept[batch->work] += kept;
    activities->lost[batch->work] += batch->count - kept;
    return builder_add_batch(activities->out, batch->sequence, scratch->dispatches, kept, err);
}

/* A file can have millions of strings, so only the names in use are fetched. */
static bool fetch_names(struct declarer *file, name_fetcher *fetch, const void *context, struct error *err)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < file->keys->count; i++) {
        const struct group_key *group = interner_key(file->keys, i);
        ok = group->work != WORK_KERNEL ||
             interner_add(&file->name_ids, &group->key.name, sizeof group->key.name, &(uint32_t){0});
    }
    file->names = array_new(file->name_ids.count, sizeof *file->names);
    return ((ok && file->names) || error_no_memory(err)) && fetch(context, &file->name_ids, file->names, err);
}

/* "" if the file lacks it. */
static const char *kernel_name(const struct declarer *file, int64_t string)
{
    uint32_t id = 0;
    return interner_find(&file->name_ids, &string, sizeof string, &id) && file->names[id] ? file->names[id] : "";
}

static void write_name(struct declarer *file, enum work work, int64_t key, struct text *name)
{
    text_truncate(name, 0);
    switch (work) {
    case WORK_KERNEL:
        if (*kernel_name(file, key)) {
            text_add(name, kernel_name(file, key));
            return;
        }
        file->nameless++;
        text_printf(name, "[unnamed kernel %s]", key == NO_VALUE ? "?" : number_scaled(key, 0, 0).text);
        return;
    case WORK_COPY:
        if (key == NO_VALUE || (key >= 0 && key < (int64_t)COUNT_OF(copy_kinds)))
            text_printf(name, "[CUDA memcpy %s]", copy_kinds[key == NO_VALUE ? 0 : key]);
        else
            text_printf(name, "[CUDA memcpy kind %lld]", (long long)key);
        return;
    case WORK_MEMSET:
        text_add(name, "[CUDA memset]");
        return;
    case WORK_GRAPH:
    case WORK_COUNT:
        text_add(name, "[CUDA graph launch]");
        return;
    }
}

static int64_t process_of(const struct activity_key *key)
{
    return key->global_pid == NO_VALUE ? NO_VALUE : process_in_global_id(key->global_pid);
}

static bool place_on_gpu(struct declarer *file, const struct activity_key *key, struct group_description *group,
                         struct error *err)
{
    const int64_t process = process_of(key);
    const struct gpu_mapping *mapping = gpu_map_find(&file->machine->gpus, process, key->device);
    group->gpu_number = mapping ? mapping->number : key->device;
    group->gpu_model = mapping ? mapping->model : NULL;
    group->limits = mapping ? &mapping->limits : NULL;
    file->lowest_process = process != NO_VALUE ? MIN(file->lowest_process, process) : file->lowest_process;
    if (file->ranks.count > 0) {
        uint32_t rank = 0;
        const bool ok = interner_add(&file->ranks, &process, sizeof process, &rank);
        builder_set_rank(file->out, rank);
        return ok || error_no_memory(err);
    }
    if (process == NO_VALUE || (mapping && mapping->process != NO_VALUE))
        return true;
    const struct gpu_mapping *first = gpu_map_find(&file->first_user, NO_VALUE, key->device);
    file->gpus_are_doubtful |= first && first->number != process && file->machine->gpu_count != 1;
    return first || gpu_map_add(&file->first_user, NO_VALUE, key->device, process, NULL, err);
}

static int compare_processes(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

/* A launcher may give each process one GPU, which they all call device 0, and an old export does not say which GPU that
 * is. But NCCL refuses two ranks on one GPU. So processes that run NCCL kernels have one GPU each, if the machine has
 * enough. */
static bool find_ranks(struct declarer *file, struct error *err)
{
    int64_t *processes = array_new(file->keys->count, sizeof *processes);
    if (!processes)
        return error_no_memory(err);
    size_t count = 0;
    bool is_guessed = true;
    for (uint32_t i = 0; is_guessed && i < file->keys->count; i++) {
        const struct group_key *group = interner_key(file->keys, i);
        const struct activity_key *key = &group->key;
        if (group->work != WORK_KERNEL)
            continue;
        const struct gpu_mapping *mapping =
            gpu_map_find(&file->machine->gpus, process_in_global_id(key->global_pid), key->device);
        is_guessed = key->device == 0 && key->global_pid != NO_VALUE && !(mapping && mapping->process != NO_VALUE);
        if (string_starts_with(kernel_name(file, key->name), "nccl"))
            processes[count++] = process_in_global_id(key->global_pid);
    }
    qsort(processes, count, sizeof *processes, compare_processes);
    bool ok = true;
    for (size_t i = 0; ok && is_guessed && i < count; i++)
        ok = interner_add(&file->ranks, &processes[i], sizeof *processes, &(uint32_t){0});
    if (file->ranks.count < 2 || (file->machine->gpu_count > 0 && file->ranks.count > file->machine->gpu_count))
        interner_free(&file->ranks);
    else
        builder_note(
            file->out, NOTE_REMARK,
            "%u processes each ran NCCL on a GPU that they call device 0; they are ranks, in the order of their ids",
            file->ranks.count);
    free(processes);
    return ok || error_no_memory(err);
}

static int64_t memory_kind_of(const struct cuda_machine *machine, int64_t number)
{
    /* The last two are the static variables of each kind. */
    static const enum memory_kind kinds[] = {MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE, MEMORY_ARRAY,
                                             MEMORY_MANAGED,  MEMORY_DEVICE, MEMORY_MANAGED};
    const int64_t first = machine->pageable_kind;
    return number >= first && number < first + (int64_t)COUNT_OF(kinds) ? kinds[number - first] : NO_VALUE;
}

static struct shape shape_of_row(const struct cuda_machine *machine, const struct activity_key *key, enum work work)
{
    struct shape shape = UNKNOWN_SHAPE;
    if (work == WORK_COPY) {
        shape.source = memory_kind_of(machine, key->source_kind);
        shape.destination = memory_kind_of(machine, key->destination_kind);
    } else {
        shape = shape_of_kernel(key->grid, key->block, key->registers, key->static_shared, key->dynamic_shared);
    }
    shape.bytes = key->bytes;
    return shape;
}

static bool declare_groups(struct declarer *file, struct error *err)
{
    struct text name = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < file->keys->count; i++) {
        const struct group_key *both = interner_key(file->keys, i);
        const struct activity_key *key = &both->key;
        const enum work work = (enum work)both->work;
        write_name(file, work, key->name, &name);
        struct shape shape = shape_of_row(file->machine, key, work);
        struct group_description group = {.kernel = text_string(&name), .stream = key->stream, .shape = &shape};
        ok = (!name.failed || error_no_memory(err)) && place_on_gpu(file, key, &group, err);
        const int64_t sms = sm_shares_find(&file->machine->sm_shares, process_of(key), key->device, key->green_context);
        if (work == WORK_KERNEL && (!group.limits || sms != group.limits->sms))
            shape.sms = sms;
        ok = ok && builder_add_group(file->out, &group, err);
    }
    text_free(&name);
    return ok;
}

static void write_notes(const struct declarer *file, uint64_t graph_launches)
{
    if (graph_launches > 0)
        builder_note(file->out, NOTE_REMARK,
                     "%s CUDA graph launch%s recorded without the kernels inside; to see those, record with "
                     "--cuda-graph-trace=node",
                     number_count((int64_t)graph_launches).text, graph_launches == 1 ? " was" : "es were");
    if (file->nameless > 0)
        builder_note(file->out, NOTE_WARNING,
                     "the file lacks the names of some kernels; they appear as [unnamed kernel N]");
    if (file->gpus_are_doubtful)
        builder_note(file->out, NOTE_WARNING,
                     "several processes use one device number and the file does not say whether that is one GPU; it is "
                     "taken to be (export the report again with nsys 2025.1 or later to be sure)");
}

bool activities_finish(struct activities *activities, const struct cuda_machine *machine, name_fetcher *fetch,
                       const void *context, struct error *err)
{
    struct declarer file = {machine, &activities->keys, activities->out, .lowest_process = INT64_MAX};
    const bool ok = fetch_names(&file, fetch, context, err) && find_ranks(&file, err) && declare_groups(&file, err);
    for (size_t work = 0; work < WORK_COUNT; work++)
        builder_count_lost(file.out, activities->lost[work]);
    write_notes(&file, activities->kept[WORK_GRAPH]);
    builder_recording(file.out)->process = file.lowest_process != INT64_MAX ? file.lowest_process : NO_VALUE;
    for (uint32_t i = 0; file.names && i < file.name_ids.count; i++)
        free(file.names[i]);
    free(file.names);
    interner_free(&file.name_ids);
    interner_free(&file.ranks);
    gpu_map_free(&file.first_user);
    return ok;
}

bool activities_have_kernels(const struct activities *activities)
{
    return activities->kept[WORK_KERNEL] + activities->lost[WORK_KERNEL] + activities->kept[WORK_GRAPH] +
               activities->lost[WORK_GRAPH] >
           0;
}

bool activities_explain_lack(struct builder *builder, int64_t launches, const char *diagnosis, struct error *err)
{
    const char *plural = launches == 1 ? "" : "es";
    if (launches > 0)
        builder_note(builder, NOTE_LOST_WORK, "it has %s launch%s but no kernel, so the GPU was busier than it seems",
                     number_count(launches).text, plural);
    if (!builder_is_empty(builder))
        return true;
    char noted[256] = "";
    if (*diagnosis)
        snprintf(noted, sizeof noted, " (nsys noted: %.*s)", (int)MIN(strcspn(diagnosis, "\r\n"), 200), diagnosis);
    if (launches > 0)
        return error_set_kind(
            err, ERROR_LOST_KERNELS,
            "it has %s launch%s but no kernel%s, so the profiler lost the GPU's records; let the program "
            "end by itself, or use a newer nsys",
            number_count(launches).text, plural, noted);
    return error_set_kind(
        err, ERROR_NO_GPU_WORK,
        "no GPU work in it%s; record with `nsys profile -t cuda`, adding --trace-fork-before-exec=true if "
        "child processes use the GPU",
        noted);
}
