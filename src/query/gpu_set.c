#include "query/gpu_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

static bool add_pair(struct gpu_set *set, char *word, struct error *err)
{
    char *colon = strchr(word, ':');
    struct ranked_gpu pair = {0, NO_VALUE};
    *colon = '\0';
    if (!number_parse_integer(word, &pair.rank) ||
        (strcmp(colon + 1, "?") != 0 && !number_parse_integer(colon + 1, &pair.number)))
        return error_set(err, "\"%.20s:%.20s\" is no RANK:DEVICE, such as 1:0", word, colon + 1);
    if (!array_reserve(&set->pairs, &set->pair_capacity, set->pair_count + 1, sizeof pair))
        return error_no_memory(err);
    set->pairs[set->pair_count++] = pair;
    return true;
}

bool gpu_set_parse(const char *text, struct gpu_set *set, struct error *err)
{
    *set = (struct gpu_set){0};
    struct text numbers = {0};
    char *copy = string_copy(text ? text : "");
    bool ok = copy || error_no_memory(err);
    for (char *rest = copy, *word = NULL; ok && (word = strsep(&rest, ", \t"));) {
        if (strchr(word, ':'))
            ok = add_pair(set, word, err);
        else
            text_printf(&numbers, "%s ", word);
    }
    ok = ok && (!numbers.failed || error_no_memory(err)) && id_set_parse(text_string(&numbers), &set->numbers, err);
    set->is_everything = set->numbers.is_everything && set->pair_count == 0;
    text_free(&numbers);
    free(copy);
    return ok;
}

bool gpu_set_contains(const struct gpu_set *set, const struct gpu *gpu)
{
    for (size_t i = 0; i < set->pair_count; i++) {
        if (set->pairs[i].rank == gpu->rank && set->pairs[i].number == gpu->number)
            return true;
    }
    return set->is_everything || (!set->numbers.is_everything && id_set_contains(&set->numbers, gpu->number));
}

void gpu_set_free(struct gpu_set *set)
{
    id_set_free(&set->numbers);
    free(set->pairs);
}
