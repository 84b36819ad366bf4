#include "profile/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/radix.h"
#include "base/text.h"
#include "base/utf8.h"
#include "names/short_name.h"
#include "profile/index_blocks.h"

static bool add_gpu(struct catalog *catalog, const struct group_description *description, uint32_t *id)
{
    const char *model = description->gpu_model ? description->gpu_model : "";
    const struct number_text number = number_scaled(description->gpu_number, 0, 0);
    const char *device = description->gpu_number != NO_VALUE ? number.text : model;
    char label[200];
    if (catalog->rank == NO_VALUE)
        snprintf(label, sizeof label, "%s", device);
    else
        snprintf(label, sizeof label, "%lld:%s", (long long)catalog->rank, *device ? device : "?");
    char key[400];
    snprintf(key, sizeof key, "%s\n%s", label, description->model_tells_gpus_apart ? model : "");
    const uint32_t known = catalog->gpu_labels.count;
    if (!array_reserve(&catalog->gpus, &catalog->gpu_capacity, (size_t)known + 1, sizeof *catalog->gpus) ||
        !interner_add(&catalog->gpu_labels, key, strlen(key), id))
        return false;
    if (*id < known)
        return true;
    struct gpu *gpu = &catalog->gpus[*id];
    *gpu = (struct gpu){catalog->rank, description->gpu_number, *label ? utf8_valid_copy(label) : NULL,
                        *model ? utf8_valid_copy(model) : NULL,
                        description->limits ? *description->limits : UNKNOWN_LIMITS};
    return (gpu->label || !*label) && (gpu->model || !*model);
}

bool catalog_add(struct catalog *catalog, const struct group_description *description)
{
    struct group group = {.stream = description->stream};
    if (!interner_add_valid(&catalog->kernel_names, description->kernel, &group.kernel) ||
        !add_gpu(catalog, description, &group.gpu) ||
        !array_reserve(&catalog->groups, &catalog->group_capacity, catalog->group_count + 1, sizeof *catalog->groups) ||
        !array_reserve(&catalog->launches, &catalog->launch_capacity, catalog->group_count + 1,
                       sizeof *catalog->launches))
        return false;
    catalog->launches[catalog->group_count] = (struct launch_config){
        .shape = description->shape ? *description->shape : UNKNOWN_SHAPE,
        .first_row = description->first_row,
        .row_count = description->row_count,
        .is_measured = description->row_count > 0,
    };
    catalog->groups[catalog->group_count++] = group;
    return true;
}

bool catalog_copy_group(struct catalog *catalog, const struct catalog *other, uint32_t group)
{
    const struct group *theirs = &other->groups[group];
    const struct launch_config *launch = &other->launches[group];
    const struct gpu *gpu = &other->gpus[theirs->gpu];
    catalog->rank = gpu->rank;
    return catalog_add(catalog, &(struct group_description){interner_key(&other->kernel_names, theirs->kernel),
                                                            gpu->number, gpu->model, theirs->stream, &launch->shape,
                                                            &gpu->limits, true, launch->first_row, launch->row_count});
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
        profile->kernels[profile->kernel_count++].name = string_copy(interner_key(names, sorted[i]));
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
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    if (a->number != b->number)
        return COMPARE(a->number, b->number);
    const int by_label = strcmp(a->label ? a->label : "", b->label ? b->label : "");
    return by_label != 0 ? by_label : strcmp(a->model ? a->model : "", b->model ? b->model : "");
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
        return COMPARE(a->kernel, b->kernel);
    if (a->gpu != b->gpu)
        return COMPARE(a->gpu, b->gpu);
    return COMPARE(a->stream, b->stream);
}

/* Any order would do within a group, so long as it does not depend on which thread met a shape first. */
static int compare_declarations(const void *first, const void *second, void *context)
{
    const struct catalog *catalog = context;
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;
    const struct launch_config *launches = catalog->launches;
    const int by_group = compare_groups(&catalog->groups[a], &catalog->groups[b]);
    if (by_group != 0)
        return by_group;
    if (launches[a].first_row != launches[b].first_row)
        return COMPARE(launches[a].first_row, launches[b].first_row);
    return memcmp(&launches[a].shape, &launches[b].shape, sizeof launches[a].shape);
}

static bool spell_extent(struct profile *profile, const struct extent *extent, uint32_t *id)
{
    char text[64] = "";
    if (extent_is_known(extent))
        snprintf(text, sizeof text, "%lldx%lldx%lld", (long long)extent->x, (long long)extent->y, (long long)extent->z);
    return interner_add(&profile->shape_texts, text, strlen(text), id);
}

uint32_t *catalog_install(struct catalog *catalog, struct profile *profile)
{
    const size_t count = catalog->group_count;
    uint32_t *sorted = array_new(count, sizeof *sorted);
    uint32_t *final = array_new(count, sizeof *final);
    profile->groups = array_new(count, sizeof *profile->groups);
    profile->configs = array_new(count, sizeof *profile->configs);
    bool ok = sorted && final && profile->groups && profile->configs && install_kernels(catalog, profile) &&
              install_gpus(catalog, profile);
    for (uint32_t i = 0; ok && i < count; i++)
        sorted[i] = i;
    if (ok)
        qsort_r(sorted, count, sizeof *sorted, compare_declarations, catalog);
    for (size_t i = 0; ok && i < count; i++) {
        if (i == 0 || compare_groups(&catalog->groups[sorted[i - 1]], &catalog->groups[sorted[i]]) != 0)
            profile->groups[profile->group_count++] = catalog->groups[sorted[i]];
        if (i == 0 || compare_declarations(&sorted[i - 1], &sorted[i], catalog) != 0) {
            struct launch_config *launch = &profile->configs[profile->config_count++];
            *launch = catalog->launches[sorted[i]];
            launch->group = profile->group_count - 1;
            ok = spell_extent(profile, &launch->shape.grid, &launch->grid_text) &&
                 spell_extent(profile, &launch->shape.block, &launch->block_text);
        }
        final[sorted[i]] = profile->config_count - 1;
    }
    free(sorted);
    profile_note_measured(profile);
    if (ok)
        return final;
    free(final);
    return NULL;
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
        for (uint32_t i = 0; i < profile->config_count; i++)
            keys[profile->groups[profile->configs[i].group].kernel] -= (uint64_t)profile->configs[i].total;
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
    free(catalog->launches);
    interner_free(&catalog->kernel_names);
    interner_free(&catalog->gpu_labels);
}
