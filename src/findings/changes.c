#include "findings/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "findings/survey.h"

enum { NAMED_KERNELS = 3 };

/* One kernel in the first run and in a later one. Either index may be that run's number of kernels. */
struct kernel_change {
    uint32_t first, later;
    double change;
};

static double per_step(const struct compared_run *run, int64_t sum)
{
    return (double)sum / (double)MAX(run->step_count, 1);
}

static struct sums sums_of(const struct compared_run *run, uint32_t kernel)
{
    return kernel < run->selection->profile->kernel_count ? run->selection->kernels[kernel] : (struct sums){0};
}

static void offer(const struct compared_run *first, const struct compared_run *later, struct kernel_change moving,
                  struct kernel_change *largest)
{
    moving.change =
        per_step(later, sums_of(later, moving.later).elapsed) - per_step(first, sums_of(first, moving.first).elapsed);
    for (size_t place = 0; place < NAMED_KERNELS; place++) {
        const struct kernel_change present = largest[place];
        const bool is_larger = fabs(moving.change) > fabs(present.change);
        largest[place] = is_larger ? moving : present;
        moving = is_larger ? present : moving;
    }
}

/* A new array with NAMED_KERNELS for each category. Kernels are in the order of their names. */
static struct kernel_change *find_largest(const struct compared_run *first, const struct compared_run *later)
{
    const struct profile *ours = first->selection->profile;
    const struct profile *theirs = later->selection->profile;
    struct kernel_change *largest =
        array_new((size_t)first->selection->categories->rules->category_count * NAMED_KERNELS, sizeof *largest);
    for (uint32_t i = 0, j = 0; largest && (i < ours->kernel_count || j < theirs->kernel_count);) {
        const int order = i == ours->kernel_count     ? 1
                          : j == theirs->kernel_count ? -1
                                                      : strcmp(ours->kernels[i].name, theirs->kernels[j].name);
        const size_t category = order <= 0 ? first->selection->categories->verdicts[i].category
                                           : later->selection->categories->verdicts[j].category;
        offer(first, later,
              (struct kernel_change){order <= 0 ? i : ours->kernel_count, order >= 0 ? j : theirs->kernel_count, 0},
              largest + category * NAMED_KERNELS);
        i += order <= 0;
        j += order >= 0;
    }
    return largest;
}

static const char *name_of(const struct compared_run *first, const struct compared_run *later,
                           const struct kernel_change *change)
{
    const struct profile *theirs = later->selection->profile;
    return change->later < theirs->kernel_count ? theirs->kernels[change->later].short_name
                                                : first->selection->profile->kernels[change->first].short_name;
}

static void describe_kernel(const struct compared_run *first, const struct compared_run *later,
                            const struct kernel_change *change, struct text *out)
{
    const struct tally before = sums_of(first, change->first).tally;
    const struct tally after = sums_of(later, change->later).tally;
    text_add(out, out->length > 0 ? " " : "");
    add_brief_name(out, name_of(first, later, change));
    text_printf(out, " %s %s", change->change > 0 ? "adds" : "saves", spell_time(llround(fabs(change->change))).text);
    if (before.calls == 0 || after.calls == 0) {
        text_add(out, before.calls == 0 ? ": it is new." : ": it is gone.");
        return;
    }
    text_printf(out, ": a call takes %s, and took %s", spell_time(after.total / after.calls).text,
                spell_time(before.total / before.calls).text);
    if (per_step(first, before.calls) != per_step(later, after.calls))
        text_printf(out, "; it has %s calls, and had %s", number_count(llround(per_step(later, after.calls))).text,
                    number_count(llround(per_step(first, before.calls))).text);
    text_add(out, ".");
}

/* The last run gives the row its name in all of them. */
static bool add_category(const struct compared_run *runs, size_t count, struct kernel_change *const *largest,
                         uint32_t category)
{
    const char *name = runs->selection->categories->rules->categories[category];
    const struct compared_run *last = &runs[count - 1];
    const double change = per_step(last, last->selection->category_sums[category].sums.elapsed) -
                          per_step(runs, runs->selection->category_sums[category].sums.elapsed);
    const struct kernel_change *main = largest[count - 1] + (size_t)category * NAMED_KERNELS;
    const bool is_of_one = main->change != 0 && fabs(main->change - change) <= fabs(change) / 3;
    for (size_t i = 0; i < count; i++) {
        const struct sums *sums = &runs[i].selection->category_sums[category].sums;
        struct finding *finding =
            findings_add(runs[i].findings, change > 0 ? "slower_work" : "faster_work", sums->elapsed);
        struct text words = {0};
        if (!finding)
            return false;
        text_printf(&words, "%s time in %s%s", change > 0 ? "More" : "Less", name, is_of_one ? ", by " : "");
        add_brief_name(&words, is_of_one ? name_of(runs, last, main) : "");
        finding_take(finding, FINDING_TITLE, &words);
        const struct kernel_change *kernels = i > 0 ? largest[i] + (size_t)category * NAMED_KERNELS : NULL;
        for (size_t place = 0;
             kernels && place < NAMED_KERNELS && fabs(kernels[place].change) > fabs(kernels->change) / 10; place++)
            describe_kernel(runs, &runs[i], &kernels[place], &words);
        finding_take(finding, FINDING_EVIDENCE, &words);
        finding->category = category;
        finding_set(finding, FINDING_ADVICE,
                    change > 0 ? "Compare these kernels: more calls point to the program, and slower calls to their "
                                 "shapes, the libraries or the clocks."
                               : NULL);
        finding_set(finding, FINDING_VIEW, "kernels");
        finding_set(finding, FINDING_FILTERS + FILTER_CATEGORIES, name);
    }
    return true;
}

static bool add_other_idle(const struct compared_run *run)
{
    struct finding *finding = findings_add(run->findings, "other_idle", run->findings->unclaimed);
    if (!finding)
        return false;
    finding_set(finding, FINDING_TITLE, "Idle time that is not the program's");
    finding_set(finding, FINDING_EVIDENCE,
                "It is at the edges of the recording, in the profiler, or before work whose launch is not recorded.");
    finding_set(finding, FINDING_VIEW, "gaps");
    return true;
}

bool findings_add_changes(const struct compared_run *runs, size_t count, struct error *err)
{
    struct kernel_change **largest = (struct kernel_change **)array_new(count, sizeof(struct kernel_change *));
    bool ok = largest != NULL;
    bool has_times = true;
    for (size_t i = 0; ok && i < count; i++) {
        has_times &= runs[i].selection->profile->has_durations;
        ok = (i == 0 || (largest[i] = find_largest(runs, &runs[i]))) &&
             (runs[i].findings->unclaimed == 0 || add_other_idle(&runs[i]));
    }
    for (uint32_t category = 0; ok && has_times && category < runs->selection->categories->rules->category_count;
         category++)
        ok = add_category(runs, count, largest, category);
    for (size_t i = 0; largest && i < count; i++)
        free(largest[i]);
    free((void *)largest);
    return (ok && !memory_has_run_out()) || error_no_memory(err);
}
