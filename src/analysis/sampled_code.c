#include "analysis/sampled_code.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyed.h"
#include "base/text.h"
#include "format/line_table.h"

#define CALLED_FROM " -> "

/* Sampling is often a run of its own, so its kernels are known only by name. */
static bool is_selected(const struct selection *selection, struct scope scope, const char *name)
{
    const struct profile *profile = selection->profile;
    const uint32_t kernel = profile_find_kernel(profile, name);
    if (kernel == profile->kernel_count)
        return scope.kind == SCOPE_ALL && selection->all.tally.calls == profile->calls;
    if (scope.kind == SCOPE_DISPATCH)
        return profile_group_of(profile, scope.index)->kernel == kernel;
    return selection->kernels[kernel].tally.calls > 0 && scope_has_kernel(scope, selection->categories, kernel);
}

/* Cuts the number off "path:line". Anything else, such as "path:?", stays whole and gives 0. */
static uint32_t cut_line(char *source)
{
    char *colon = strrchr(source, ':');
    int64_t number = 0;
    if (!colon || colon == source || !number_parse_integer(colon + 1, &number) || number <= 0 || number > INT32_MAX)
        return 0;
    *colon = '\0';
    return (uint32_t)number;
}

/* Inlined code names its own line and then each call outwards: "inner.h:7 -> outer.hip:30". This cuts up `source`. */
static uint32_t add_places(struct code *code, char *source, int depth)
{
    char *arrow = depth + 1 < DEEPEST_INLINING ? strstr(source, CALLED_FROM) : NULL;
    const uint32_t caller = arrow ? add_places(code, arrow + strlen(CALLED_FROM), depth + 1) : NO_CODE;
    if (arrow)
        *arrow = '\0';
    const uint32_t line = cut_line(source);
    if (!*source || (line == 0 && depth > 0))
        return caller;
    const uint32_t file = CODE_ADD(code, files, .path = code_add_text(code, source), .text = NO_CODE);
    return CODE_ADD(code, places, file, line, NO_CODE, caller);
}

static uint32_t place_of(struct code *code, struct keyed *known, const struct pc_samples *samples, uint32_t source)
{
    uint32_t *place = KEYED_ITEM(known, uint32_t, source);
    if (place && known->is_new) {
        char *copy = string_copy(pc_samples_text(samples, source));
        code->failed |= !copy;
        *place = copy ? add_places(code, copy, 0) : NO_CODE;
        free(copy);
    }
    code->failed |= !place;
    return place ? *place : NO_CODE;
}

/* Only stochastic sampling tells who issued, so a change of method begins a new listing. */
static void add_counts(struct code *code, uint32_t instruction, uint32_t reason, const struct pc_sample *sample)
{
    const uint32_t measures = 1U << CODE_SAMPLES | (sample->issued == NO_VALUE ? 0 : 1U << CODE_ISSUED);
    if (code->listings.count == 0 || code->listings.list[code->listings.count - 1].measures != measures)
        CODE_ADD(code, listings, .first = (uint32_t)code->counts.count, .measures = measures);
    const int64_t issued = MIN(MAX(sample->issued, 0), sample->count);
    CODE_ADD(code, counts, instruction, CODE_SAMPLES, reason, sample->count - issued);
    CODE_ADD(code, counts, instruction, CODE_ISSUED, NO_CODE, issued);
    if (!code->failed)
        code->listings.list[code->listings.count - 1].count += 2;
}

void sampled_code_add(const struct selection *selection, struct scope scope, struct code *code)
{
    const struct pc_samples *samples = &selection->profile->pc_samples;
    struct keyed places = {0};
    for (const struct pc_sample *sample = samples->list; sample < samples->list + samples->count; sample++) {
        if (!is_selected(selection, scope, pc_samples_text(samples, sample->kernel)))
            continue;
        const uint32_t name = code_add_text(code, pc_samples_text(samples, sample->kernel));
        const uint32_t function = CODE_ADD(code, functions, name, name, NO_CODE, 0, (uint64_t)sample->code_object);
        const uint32_t place = place_of(code, &places, samples, sample->source);
        const uint32_t text = code_add_text(code, pc_samples_text(samples, sample->instruction));
        const uint32_t instruction = CODE_ADD(code, instructions, function, place, text, NO_CODE, sample->offset);
        add_counts(code, instruction, code_add_text(code, pc_samples_text(samples, sample->reason)), sample);
    }
    keyed_free(&places);
}
