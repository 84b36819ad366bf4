#include "profile/streams.h"

#include <stdlib.h>

#include "base/array.h"

static int compare_streams(const void *first, const void *second)
{
    const struct stream *a = first;
    const struct stream *b = second;
    return a->gpu != b->gpu ? COMPARE(a->gpu, b->gpu) : COMPARE(a->number, b->number);
}

bool streams_list(const struct profile *profile, struct streams *out)
{
    *out = (struct streams){array_new(profile->group_count, sizeof *out->list), 0,
                            array_new(profile->group_count, sizeof *out->of_group)};
    if (!out->list || !out->of_group)
        return false;
    for (uint32_t group = 0; group < profile->group_count; group++)
        out->list[group] = (struct stream){profile->groups[group].gpu, profile->groups[group].stream};
    qsort(out->list, profile->group_count, sizeof *out->list, compare_streams);
    for (uint32_t i = 0; i < profile->group_count; i++) {
        if (out->count == 0 || compare_streams(&out->list[out->count - 1], &out->list[i]) != 0)
            out->list[out->count++] = out->list[i];
    }
    for (uint32_t group = 0; group < profile->group_count; group++) {
        const struct stream wanted = {profile->groups[group].gpu, profile->groups[group].stream};
        out->of_group[group] =
            (uint32_t)((struct stream *)bsearch(&wanted, out->list, out->count, sizeof wanted, compare_streams) -
                       out->list);
    }
    return true;
}

void streams_free(struct streams *streams)
{
    free(streams->list);
    free(streams->of_group);
    *streams = (struct streams){0};
}
