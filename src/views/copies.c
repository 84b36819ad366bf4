/* Copies by direction and memory kinds, with their bandwidth. */
#include <stdlib.h>
#include <string.h>

#include "analysis/copies.h"
#include "views/common.h"

static const struct copy_row *copy_at(const struct table *table, uint32_t item)
{
    return &((const struct copy_rows *)table->result)->list[item];
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct copy_rows *copies = table->result;
    const bool ok = copies_compute(table->selection, progress, copies, err);
    table->row_count = copies->count;
    return ok;
}

static void release(void *result)
{
    free(((struct copy_rows *)result)->list);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct copy_row *copy = copy_at(table, item);
    return (struct table_row){index_of_key(&copy->kind, sizeof copy->kind), copy->category, .sums = copy->sums};
}

static struct cell direction(const struct table *table, const struct table_row *row)
{
    return cell_of_words(copy_at(table, row->item)->kind.direction);
}

static struct cell source(const struct table *table, const struct table_row *row)
{
    return cell_of_words(memory_kind_name(copy_at(table, row->item)->kind.source));
}

static struct cell destination(const struct table *table, const struct table_row *row)
{
    return cell_of_words(memory_kind_name(copy_at(table, row->item)->kind.destination));
}

static struct cell bytes(const struct table *table, const struct table_row *row)
{
    const struct copy_row *copy = copy_at(table, row->item);
    return copy->sized_calls > 0 ? cell_integer(copy->bytes) : ABSENT_CELL;
}

/* A byte per nanosecond is 1 GB/s. */
static struct cell bandwidth(const struct table *table, const struct table_row *row)
{
    const struct copy_row *copy = copy_at(table, row->item);
    return copy->sized_calls > 0 ? cell_real(cell_number(cell_ratio(copy->bytes, copy->sized_ns))) : ABSENT_CELL;
}

static bool is_of_nsys(const struct profile *profile)
{
    return profile->format == FORMAT_NSYS_EXPORT || profile->format == FORMAT_NSYS_REPORT ||
           profile->format == FORMAT_NSYS_TRACE_CSV || profile->format == FORMAT_NVPROF ||
           profile->format == FORMAT_NVPROF_CSV;
}

/* A few bytes take as long as a few thousand, so their bandwidth says nothing of the link. */
static void note_small_copies(const struct copy_rows *copies, struct text *out)
{
    enum { SMALL_COPY_BYTES = 64000 };
    for (const struct copy_row *copy = copies->list; copy < copies->list + copies->count; copy++) {
        if (copy->sized_calls > 0 && copy->bytes != NO_VALUE && copy->bytes / copy->sized_calls < SMALL_COPY_BYTES) {
            text_add(out, "Where copies average under 64 kB, GB/s shows latency and not the link.\n");
            return;
        }
    }
}

static bool has_copy_kernels(const struct profile *profile)
{
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
        if (strstr(profile->kernels[kernel].name, "__amd_rocclr_copy"))
            return true;
    }
    return false;
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct copy_rows *copies = table->result;
    const struct profile *profile = profile_of(table);
    bool has_sizes = false;
    bool lacks_kinds = false;
    bool is_staged = false;
    for (const struct copy_row *copy = copies->list; copy < copies->list + copies->count; copy++) {
        has_sizes |= copy->sized_calls > 0;
        is_staged |= copy->kind.source == MEMORY_DEVICE && copy->kind.destination == MEMORY_DEVICE &&
                     strstr(copy->kind.direction, "Host");
        lacks_kinds |= copy->kind.source == NO_VALUE || copy->kind.destination == NO_VALUE;
    }
    if (profile->is_summary)
        text_add(out, "A summary has no single copies; open the trace that it was made from.\n");
    else if (copies->count == 0 && table->selection->all.tally.calls < profile->calls)
        text_add(out, "No copy passes the filters.\n");
    else if (copies->count == 0 && !has_copy_kernels(profile))
        text_add(out, "This profile has no copies; nsys records them with -t cuda, rocprofv3 with "
                      "--memory-copy-trace, and PyTorch with its CUDA activity.\n");
    else if (copies->count > 0 && !has_sizes)
        text_add(out, "This file has no sizes of copies; nsys exports, recent PyTorch traces, and rocprofv3's rocpd "
                      "and json formats have them.\n");
    if (has_copy_kernels(profile))
        text_add(out, "ROCm ran some copies as kernels, which have no sizes and are not listed: see __amd_rocclr_copy "
                      "in the kernels.\n");
    if (is_staged)
        text_add(out, "A copy to or from the host between two device memories is half of one between GPUs that goes "
                      "through the host.\n");
    if (lacks_kinds && !(copies->lacks_stored_kinds && is_of_nsys(profile)))
        text_add(out, "Only nsys, and PyTorch on NVIDIA's GPUs, record whether host memory is pinned.\n");
    note_small_copies(copies, out);
}

static void warn(const struct table *table, struct text *out)
{
    const struct copy_rows *copies = table->result;
    const char *run = table->view.is_compared ? profile_of(table)->title : "";
    const char *colon = *run ? ": " : "";
    int64_t unsized = 0;
    for (const struct copy_row *copy = copies->list; copy < copies->list + copies->count; copy++)
        unsized += copy->sized_calls > 0 ? copy->sums.tally.calls - copy->sized_calls : 0;
    if (copies->lacks_stored_kinds && is_of_nsys(profile_of(table)))
        text_printf(out,
                    "%s%sthis workload was stored without memory kinds; to get them, import its profile again with "
                    "gpuscope database --import -w PATH\n",
                    run, colon);
    if (unsized > 0 && profile_of(table)->format == FORMAT_NSYS_TRACE_CSV)
        text_printf(out, "%s%snsys rounded the sizes, and %s of them to 0; open the report for exact bytes and GB/s\n",
                    run, colon, number_count(unsized).text);
    else if (unsized > 0)
        text_printf(out, "%s%sbytes and GB/s leave out %s cop%s of unknown size\n", run, colon,
                    number_count(unsized).text, unsized == 1 ? "y" : "ies");
    if (copies->has_cut_copies)
        text_printf(out, "%s%scopies that the time window cuts count whole in bytes and GB/s\n", run, colon);
}

/* A row stands for its longest copy. */
static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const uint32_t longest = copy_at(table, row->item)->longest;
    *out = (struct row_place){selection_start(table->selection, longest),
                              selection_end(table->selection, longest),
                              1,
                              NO_VALUE,
                              longest,
                              ON_STREAM};
    return true;
}

/* Compared copies are read by their bandwidth as much as by their time. */
static int compared_drop_order(const struct column *column)
{
    return column->get == bandwidth ? 1 : 0;
}

static const struct column columns[] = {
    {"direction", "Direction", QUANTITY_TEXT, 0, direction, COLUMN_NAME | COLUMN_KEY},
    {"source", "From", QUANTITY_TEXT, 0, source, COLUMN_KEY},
    {"destination", "To", QUANTITY_TEXT, 0, destination, COLUMN_KEY},
    {"calls", "Calls", QUANTITY_COUNT, 3, calls_cell, COLUMN_SUM},
    {"bytes", "Bytes", QUANTITY_COUNT, 2, bytes, COLUMN_SUM},
    {"total", "Total", QUANTITY_DURATION, 0, total_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"gbps", "GB/s", QUANTITY_REAL, 1, bandwidth, 0},
};

const struct view_type copies_view = {
    .name = "copies",
    .title = "Copies",
    .row_title = "Copies",
    .group = GROUP_TRACE,
    .tab = TAB_HOST,
    .fed_by = HAS_COPIES,
    .binding = {'D', .help = "Copies and their bandwidth"},
    .traits = VIEW_ENTER_LOCATES,
    COLUMNS(columns),
    .result_size = sizeof(struct copy_rows),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .warn = warn,
    .locate = locate,
    .looks = {.name_width = NAME_NO_WIDER_THAN_ITS_TEXT},
    .comparing = {.sorts_by = COLUMN_CHANGE, .change_drop_order = 2, .drop_order = compared_drop_order},
};
