#include "profile/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "base/radix.h"
#include "base/utf8.h"
#include "profile/blocks.h"
#include "profile/short_name.h"

static char *copy_as_utf8(const char *string)
{
    struct text valid = {0};
    utf8_add_valid(&valid, string);
    return text_take(&valid);
}

static bool add_gpu(struct catalog *catalog, const struct group_description *description, uint32_t *id)
{
    const char *model = description->gpu_model ? description->gpu_model : "";
    const struct number_text number = number_scaled(description->gpu_number, 0, 0);
    const char *label = description->gpu_number != NO_VALUE ? number.text : model;
    const uint32_t known = catalog->gpu_labels.count;
    if (!array_reserve(&catalog->gpus, &catalog->gpu_capacity, (size_t)known + 1, sizeof *catalog->gpus) ||
        !interner_add(&catalog->gpu_labels, label, strlen(label), id))
        return false;
    if (*id < known)
        return true;
    struct gpu *gpu = &catalog->gpus[*id];
    *gpu =
        (struct gpu){description->gpu_number, *label ? copy_as_utf8(label) : NULL, *model ? copy_as_utf8(model) : NULL};
    return (gpu->label || !*label) && (gpu->model || !*model);
}

bool catalog_add(struct catalog *catalog, const struct group_description *description)
{
    struct group group = {.stream = description->stream};
    char *name = copy_as_utf8(description->kernel);
    const bool ok =
        name && interner_add(&catalog->kernel_names, name, strlen(name), &group.kernel) &&
        add_gpu(catalog, description, &group.gpu) &&
        array_reserve(&catalog->groups, &catalog->group_capacity, catalog->group_count + 1, sizeof *catalog->groups);
    if (ok)
        catalog->groups[catalog->group_count++] = group;
    free(name);
    return ok;
}

static bool install_kernels(struct catalog *catalog, struct profile *profile)
{
    const struct interner *names = &catalog->kernel_names;
    uint32_t *sorted = interner_sorted(names);
    uint32_t *final = array_new(names->count, sizeof *final);
    profile->kernels = array_new(names->count, sizeof *profile->kernels);
    bool ok = sorted && final && profile->kernels;
    for (uint32_t i = 0; ok && i < names->count; i++) {
        final[sorted[i]] = i;
        profile->kernels[profile->kernel_count++].name = strdup(interner_key(names, sorted[i]));
        ok = profile->kernels[i].name != NULL;
    }
    for (size_t i = 0; ok && i < catalog->group_count; i++)
        catalog->groups[i].kernel = final[catalog->groups[i].kernel];
    free(sorted);
    free(final);
    return ok;
}

static int compare_gpus(const void *first, const void *second)
{
    const struct gpu *a = first;
    const struct gpu *b = second;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->label ? a->label : "", b->label ? b->label : "");
}

static bool install_gpus(struct catalog *catalog, struct profile *profile)
{
    const uint32_t count = catalog->gpu_labels.count;
    struct gpu *sorted = array_new(count, sizeof *sorted);
    if (!sorted)
        return false;
    memcpy(sorted, catalog->gpus, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_gpus);
    for (size_t i = 0; i < catalog->group_count; i++) {
        uint32_t *gpu = &catalog->groups[i].gpu;
        *gpu = (uint32_t)((struct gpu *)bsearch(&catalog->gpus[*gpu], sorted, count, sizeof *sorted, compare_gpus) -
                          sorted);
    }
    memset(catalog->gpus, 0, count * sizeof *sorted); /* the profile owns the strings now */
    profile->gpus = sorted;
    profile->gpu_count = count;
    return true;
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *a = first;
    const struct group *b = second;
    if (a->kernel != b->kernel)
        return a->kernel < b->kernel ? -1 : 1;
    if (a->gpu != b->gpu)
        return a->gpu < b->gpu ? -1 : 1;
    return (a->stream > b->stream) - (a->stream < b->stream);
}

uint32_t *catalog_install(struct catalog *catalog, struct profile *profile)
{
    if (!install_kernels(catalog, profile) || !install_gpus(catalog, profile))
        return NULL;
    struct group *groups = profile->groups = array_new(catalog->group_count, sizeof *groups);
    uint32_t *final = groups ? array_new(catalog->group_count, sizeof *final) : NULL;
    if (!final)
        return NULL;
    memcpy(groups, catalog->groups, catalog->group_count * sizeof *groups);
    qsort(groups, catalog->group_count, sizeof *groups, compare_groups);
    uint32_t count = 0;
    for (size_t i = 0; i < catalog->group_count; i++) {
        if (count == 0 || compare_groups(&groups[count - 1], &groups[i]) != 0)
            groups[count++] = groups[i];
    }
    profile->group_count = count;
    for (size_t i = 0; i < catalog->group_count; i++)
        final[i] =
            (uint32_t)((struct group *)bsearch(&catalog->groups[i], groups, count, sizeof *groups, compare_groups) -
                       groups);
    return final;
}

bool catalog_rank_kernels(struct profile *profile)
{
    uint64_t *keys = array_new(profile->kernel_count, sizeof *keys);
    profile->kernels_by_id = array_new(profile->kernel_count, sizeof *profile->kernels_by_id);
    bool ok = keys && profile->kernels_by_id;
    if (ok) {
        for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
            keys[kernel] = UINT64_MAX; /* less the total, so that the largest sorts first */
            profile->kernels_by_id[kernel] = kernel;
        }
        for (const struct block *block = profile->blocks; block < profile->blocks + profile->block_count; block++) {
            for (uint32_t i = 0; i < block->group_count; i++)
                keys[profile->groups[block->groups[i].group].kernel] -= (uint64_t)block->tallies[i].total;
        }
        struct error ignored;
        ok = radix_sort(keys, profile->kernels_by_id, profile->kernel_count, NULL, &ignored);
    }
    for (uint32_t id = 0; ok && id < profile->kernel_count; id++)
        profile->kernels[profile->kernels_by_id[id]].id = id;
    free(keys);
    return ok && short_names_assign(profile->kernels, profile->kernel_count);
}

void catalog_free(struct catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->gpu_labels.count; i++) {
        free(catalog->gpus[i].label);
        free(catalog->gpus[i].model);
    }
    free(catalog->gpus);
    free(catalog->groups);
    interner_free(&catalog->kernel_names);
    interner_free(&catalog->gpu_labels);
}
