#include "views/missing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "names/name_parts.h"
#include "profile/counter_names.h"
#include "views/readings.h"
#include "views/shapes.h"

/* The one in the scope with the most time, or NULL. Copies, whose names are in brackets, have no counters to collect.
 */
static const struct kernel *main_kernel(const struct table *table)
{
    const struct selection *selection = table->selection;
    const struct profile *profile = selection->profile;
    if (table->view.scope.kind == SCOPE_DISPATCH) {
        const struct kernel *kernel = &profile->kernels[profile_group_of(profile, table->view.scope.index)->kernel];
        return kernel->name[0] != '[' ? kernel : NULL;
    }
    for (uint32_t id = 0; id < profile->kernel_count; id++) {
        const uint32_t kernel = profile->kernels_by_id[id];
        if (selection->kernels[kernel].tally.calls > 0 &&
            scope_has_kernel(table->view.scope, selection->categories, kernel) &&
            profile->kernels[kernel].name[0] != '[')
            return &profile->kernels[kernel];
    }
    return NULL;
}

/* ncu matches the bare function name. AMD's collectors search the whole one, and differ in how they count launches. */
static void write_profile_command(enum metric_block block, const struct kernel *kernel, enum vendor vendor,
                                  struct text *out)
{
    text_printf(out, "gpuscope profile -n NAME -b %s", block_name(block));
    struct name_parts parts = {0};
    if (name_parts_parse(kernel->name, &parts) && parts.function.length > 0) {
        struct text pattern = {0};
        text_add(&pattern, vendor == VENDOR_AMD ? "" : "^");
        for (const char *c = parts.function.text; c < parts.function.text + parts.function.length; c++)
            text_add_char(&pattern, isalnum((unsigned char)*c) || *c == '_' ? *c : '.');
        text_add(&pattern, vendor == VENDOR_AMD ? "" : "$");
        text_add(out, " -k ");
        text_add_shell_word(out, text_string(&pattern));
        text_add(out, vendor == VENDOR_AMD ? "" : " -d 0:10");
        text_free(&pattern);
    }
    free(parts.words);
    text_add(out, " -- PROGRAM");
}

static bool lacks_cache_roofs(const struct table *table)
{
    const struct view *view = &table->view;
    return view->type == &roofline_view && table_roofline(table)->count == 0 && view->counters.levels[0] &&
           !roofline_list_has(view->counters.levels, "dram");
}

/* Collecting more would not help. */
static void explain_for_rdna(const struct metric_set *set, struct text *out)
{
    const char *architecture = system_text(set->context.system, "gpu_arch");
    if (*architecture)
        text_printf(out, "has no formulas for %s: the built-in ones hold only for Instinct GPUs and gfx115x",
                    architecture);
    else
        text_add(out,
                 "has no formulas for an unnamed RDNA GPU: those of gfx115x need the run's agent_info.csv beside it");
    if (profile_is_measured(set->context.profile))
        text_add(out, "; --view counters lists what was counted");
}

/* A trace has the metrics of the launch, and no others. */
static bool explain_for_amd(const struct table *table, enum metric_block block, struct text *out)
{
    const struct metric_set *set = table->view.counters.metrics;
    const struct profile *profile = table->selection->profile;
    for (size_t i = 0; i < table_readings(table)->count; i++) {
        const struct reading *reading = &table_readings(table)->list[i];
        if (reading->calls > 0 && set->list[reading->source].block == block && profile_is_measured(profile) &&
            (table_readings(table)->measured_total > 0 || table_readings(table)->total == 0))
            return true;
    }
    const struct kernel *kernel = main_kernel(table);
    /* Panels and ids choose metrics without regard to blocks. */
    const bool is_chosen_otherwise =
        (set->config_dir || *table->view.counters.metric_ids) && table_readings(table)->measured_total > 0;
    if (table_roofline(table)->count > 0 || profile->system.metric_definitions || is_chosen_otherwise)
        return true;
    if (kernel && set->line == LINE_RDNA)
        explain_for_rdna(set, out);
    if (!kernel || set->line == LINE_RDNA)
        return false;
    text_add(out, "needs counters: ");
    write_profile_command(block, kernel, VENDOR_AMD, out);
    text_add(out, profile_is_measured(profile) ? "" : "  # then add --counters workloads/NAME");
    return false;
}

static bool explain_counters(const struct table *table, enum metric_block block, struct text *out)
{
    if (table->view.counters.metrics->context.vendor == VENDOR_AMD)
        return explain_for_amd(table, block, out);
    struct text sections = {0};
    const bool has_any = find_missing_sections(table_readings(table), table->view.counters.metrics, block, &sections);
    const struct kernel *kernel = main_kernel(table);
    const bool is_bare_trace = !profile_is_measured(table->selection->profile);
    if (lacks_cache_roofs(table)) {
        text_truncate(&sections, 0);
        text_add(&sections, CACHE_ROOF_SECTIONS);
    }
    if (sections.length > 0 && kernel) {
        text_add(out, is_bare_trace ? "needs counters, from " : "needs ");
        for (const char *c = text_string(&sections); *c; c++)
            text_add(out, *c == ' ' ? ", " : (const char[]){*c, '\0'});
        text_add(out, ": ");
        write_profile_command(block, kernel, VENDOR_NVIDIA, out);
        if (is_bare_trace)
            text_add(out, " # then add --counters workloads/NAME/NAME.ncu-rep");
        else if (table->selection->profile->format == FORMAT_NCU_CSV ||
                 table->selection->profile->format == FORMAT_NCU_TEXT)
            text_add(out, "  # then open the report: the details page leaves counters out");
    }
    text_free(&sections);
    return has_any;
}

bool table_explain_missing(const struct table *table, enum metric_block block, struct text *out)
{
    return explain_counters(table, block, out) || table_source_of_block(table, block) != SOURCE_COUNTERS;
}

static bool could_be_estimated(const struct table *table, unsigned blocks)
{
    return blocks & (1U << BLOCK_COMPUTE | 1U << BLOCK_MEMORY | 1U << BLOCK_ROOFLINE) &&
           !profile_is_measured(profile_of(table)) && profile_of(table)->has_starts &&
           table_readings(table)->estimated_total == 0 && !table->view.is_early && main_kernel(table);
}

static bool has_shapes(const struct table *table)
{
    const struct estimates *estimates = reading_request_of(table, NULL).estimates;
    return estimates && estimates->has_shapes;
}

void table_suggest_shapes(const struct table *table, unsigned blocks, struct text *out)
{
    if (could_be_estimated(table, blocks))
        text_add(out, has_shapes(table)
                          ? "This work has no operator with a formula; the efficiency view lists those that have."
                          : "Shapes would give estimates without counters: " HOW_TO_RECORD_SHAPES ".");
}

const char *table_brief_lack(const struct table *table, unsigned blocks)
{
    if (!main_kernel(table))
        return "not for copies";
    if (could_be_estimated(table, blocks))
        return has_shapes(table) ? "no formula for this work; counters would tell"
                                 : "counters or record_shapes=True would fill this";
    struct text why = {0};
    table_explain_missing(table, (enum metric_block)__builtin_ctz(blocks), &why);
    const char *lack = why.length == 0 ? "no such work was counted"
                       : table->view.counters.metrics->line == LINE_RDNA
                           ? "no formulas for this GPU"
                           : "counters would fill this; the key shows how";
    text_free(&why);
    return lack;
}

void explain_blocks(const struct table *table, unsigned blocks, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_CONSOLE)
        note_clamped(table, out);
    /* Few profiles have every block, so beside a file only those that were asked for by name are worth a warning. */
    const bool explains =
        medium == MEDIUM_TEXT || medium == MEDIUM_PAGE || (medium == MEDIUM_FILE && blocks != ALL_BLOCKS);
    const size_t start = out->length;
    for (enum metric_block block = 0; explains && block < BLOCK_COUNT; block++) {
        struct text why = {0};
        const bool has_some = blocks >> block & 1 && table_explain_missing(table, block, &why);
        if (why.length > 0 && (!has_some || medium == MEDIUM_TEXT))
            text_printf(out, "%s %s block %s\n",
                        has_some                ? "The rest of the"
                        : medium == MEDIUM_FILE ? "the"
                                                : "The",
                        block_name(block), text_string(&why));
        text_free(&why);
    }
    const size_t end = out->length;
    if (end > start)
        table_suggest_shapes(table, blocks, out);
    text_add(out, out->length > end ? "\n" : "");
}
