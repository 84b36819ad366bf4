#include "analysis/hot_spots.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

struct stall {
    uint32_t spot, reason;
    uint32_t rank; /* of the reason, by first appearance */
    int64_t count;
};

struct adder {
    const struct code *code;
    bool by_instruction;
    struct hot_spots *out;
    struct keyed stalls;
    struct interner reasons;
};

/* NULL when memory runs out. */
static struct hot_spot *find_spot(struct adder *adder, uint32_t index)
{
    const struct code *code = adder->code;
    const struct code_instruction *instruction = &code->instructions.list[index];
    const struct code_function *function = &code->functions.list[instruction->function];
    const struct code_place *place = instruction->place == NO_CODE ? NULL : &code->places.list[instruction->place];
    const struct hot_spot first = {index,
                                   place ? code->files.list[place->file].path : NO_CODE,
                                   place ? place->line : 0,
                                   function->name,
                                   adder->by_instruction || !place,
                                   .main_reason = NO_CODE};
    const uint64_t key[] = {(uint64_t)first.path << 32 | first.line, (uint64_t)function->name << 32 | instruction->text,
                            function->hash, (uint64_t)instruction->offset};
    struct hot_spot *spot =
        keyed_item(&adder->out->spots, key, first.is_instruction ? sizeof key : sizeof *key, sizeof *spot);
    if (spot && adder->out->spots.is_new)
        *spot = first;
    else if (spot && spot->function != function->name)
        spot->function = NO_CODE;
    return spot;
}

static bool add_stall(struct adder *adder, uint32_t spot, uint32_t reason, int64_t count)
{
    const uint32_t key[] = {spot, reason};
    uint32_t rank = 0;
    if (!interner_add(&adder->reasons, &reason, sizeof reason, &rank))
        return false;
    if (count == 0)
        return true;
    struct stall *stall = KEYED_ITEM(&adder->stalls, struct stall, key);
    if (stall)
        *stall = (struct stall){spot, reason, rank, stall->count + count};
    return stall != NULL;
}

static bool add_count(struct adder *adder, const struct code_listing *listing, const struct code_count *count)
{
    struct hot_spot *spot = find_spot(adder, count->instruction);
    if (!spot)
        return false;
    const int64_t value = selected_code_weigh(&adder->out->selected, listing, count);
    spot->count += value;
    adder->out->total += value;
    if (!(listing->measures >> CODE_ISSUED & 1))
        spot->issued = NO_VALUE;
    else if (count->measure == CODE_ISSUED && spot->issued != NO_VALUE)
        spot->issued += value;
    return count->measure == CODE_ISSUED || count->text == NO_CODE ||
           add_stall(adder, (uint32_t)(spot - hot_spot_at(adder->out, 0)), count->text, value);
}

static int compare_stalls(const void *first, const void *second)
{
    const struct stall *a = first;
    const struct stall *b = second;
    if (a->spot != b->spot)
        return COMPARE(a->spot, b->spot);
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->rank, b->rank);
}

static bool spell_reasons(struct adder *adder)
{
    struct stall *stalls = adder->stalls.items;
    const size_t count = adder->stalls.keys.count;
    if (count > 0)
        qsort(stalls, count, sizeof *stalls, compare_stalls);
    struct text reasons = {0};
    for (size_t i = 0; i < count; i++) {
        const struct stall *stall = &stalls[i];
        struct hot_spot *spot = hot_spot_at(adder->out, stall->spot);
        if (spot->main_reason == NO_CODE) {
            spot->main_reason = stall->reason;
            spot->main_count = stall->count;
        }
        text_printf(&reasons, "%s%s %lld", reasons.length > 0 ? ", " : "", code_text(adder->code, stall->reason),
                    (long long)stall->count);
        if (i + 1 < count && stall[1].spot == stall->spot)
            continue;
        spot->reasons = text_take(&reasons);
        if (!spot->reasons)
            return false;
    }
    return true;
}

bool hot_spots_compute(const struct selection *selection, struct scope scope, bool by_instruction,
                       const struct progress *progress, struct hot_spots *out, struct error *err)
{
    if (!selected_code_find(selection, scope, progress, &out->selected, err))
        return false;
    const struct code *code = out->selected.code;
    struct adder adder = {code, by_instruction, .out = out};
    bool ok = true;
    for (size_t i = 0; ok && i < out->selected.count && !progress_cancelled(progress); i++) {
        const struct code_listing *listing = &code->listings.list[out->selected.listings[i]];
        for (uint32_t k = 0; ok && k < listing->count; k++) {
            const struct code_count *count = &code->counts.list[listing->first + k];
            ok = count->measure > CODE_ISSUED || add_count(&adder, listing, count);
        }
    }
    ok = ok && spell_reasons(&adder);
    keyed_free(&adder.stalls);
    interner_free(&adder.reasons);
    return (!progress_cancelled(progress) || error_cancelled(err)) && (ok || error_no_memory(err));
}

void hot_spots_free(struct hot_spots *spots)
{
    for (uint32_t i = 0; i < spots->spots.keys.count; i++)
        free(hot_spot_at(spots, i)->reasons);
    keyed_free(&spots->spots);
    selected_code_free(&spots->selected);
    *spots = (struct hot_spots){0};
}
