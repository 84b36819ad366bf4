#include "profile/amd_chips.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "profile/amd_specs.h"

enum {
    L2_CHANNELS_WITHOUT_XCDS = 32,
    HBM_CHANNELS = 128,
    HBM_CHANNEL_BYTES = 32, /* in a cycle */
    FEWEST_CUS_PER_XCD = 16,
    MOST_CUS_PER_XCD = 40,
};

/* A name comes before any that it starts with. */
static const struct chip {
    const char *name;
    double id, virtual_id;
    double xcds;       /* when it is not partitioned */
    double fewest_cus; /* of one XCD */
} chips[] = {
    {"MI100", 29580, 29580, 1, 0},
    {"MI210", 29711, 29711, 1, 0},
    {"MI250X", 29704, 29704, 1, 0},
    {"MI250", 29708, 29708, 1, 0},
    {"MI300A", 29856, 29876, 6, 32},
    {"MI300X HF", 29865, 29885, 8, 32},
    {"MI300X", 29857, 29877, 8, 32},
    {"MI308X HF", 29864, 29884, 4, FEWEST_CUS_PER_XCD},
    {"MI308X", 29858, 29878, 4, FEWEST_CUS_PER_XCD},
    {"MI325X", 29861, 29881, 8, 32},
    {"MI350", 30112, 30128, 8, FEWEST_CUS_PER_XCD},
    {"MI355", 30115, 30131, 8, FEWEST_CUS_PER_XCD},
    {"MI358", 30114, 30130, 8, FEWEST_CUS_PER_XCD},
};

static const struct chip *chip_of(const struct system_info *system)
{
    const double id = system_number(system, "chip_id");
    for (const struct chip *chip = chips; chip < chips + COUNT_OF(chips); chip++) {
        if (isnan(id) ? strstr(system_text(system, "gpu_model"), chip->name) != NULL
                      : id == chip->id || id == chip->virtual_id)
            return chip;
    }
    return NULL;
}

const char *amd_chip_name(const struct system_info *system)
{
    const struct chip *chip = chip_of(system);
    return chip ? chip->name : NULL;
}

static bool is_instinct(const struct system_info *system)
{
    const int64_t gfx = amd_system_gfx(system);
    return gfx != GFX_UNKNOWN && gfx < GFX_FIRST_RDNA;
}

static bool has_xcds(const struct system_info *system)
{
    return amd_system_gfx(system) >= GFX_FIRST_MI300;
}

/* NaN if the chip or the mode is unknown. */
static double xcds_by_mode(const struct system_info *system, const struct chip *chip)
{
    static const char *const modes[] = {"SPX", "DPX", "QPX", "TPX", "CPX"};
    if (!chip)
        return (double)NAN;
    /* One, two, four or three partitions, or one for each XCD; the last is for any other mode. */
    const double by_mode[COUNT_OF(modes) + 1] = {chip->xcds, chip->xcds / 2, floor(chip->xcds / 4), 2, 1, (double)NAN};
    return by_mode[string_index(modes, COUNT_OF(modes), system_text(system, "compute_partition"))];
}

/* Whether that many XCDs can hold the GPU's CUs. */
static bool holds_cus(const struct system_info *system, const struct chip *chip, double xcds)
{
    const double each = system_number(system, "cu_per_gpu") / xcds;
    return xcds == floor(xcds) && each >= (chip ? chip->fewest_cus : FEWEST_CUS_PER_XCD) && each <= MOST_CUS_PER_XCD;
}

/* NaN if it cannot be derived. The partition mode comes from another tool than the CUs and shader engines, and can be
 * wrong too. */
static double xcds_of(const struct system_info *system)
{
    if (!has_xcds(system))
        return 1;
    const struct chip *chip = chip_of(system);
    const double by_mode = xcds_by_mode(system, chip);
    const double candidates[] = {by_mode, system_number(system, "num_xcd"),
                                 system_number(system, "se_per_gpu") / ENGINES_PER_XCD};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (holds_cus(system, chip, candidates[i]))
            return candidates[i];
    }
    return by_mode;
}

static double l2_channels_of(const struct system_info *system)
{
    return has_xcds(system) ? L2_CHANNELS_PER_XCD * system_number(system, "num_xcd") : L2_CHANNELS_WITHOUT_XCDS;
}

/* NaN if the memory partition mode is unknown, unless the chip is unpartitioned. */
static double hbm_channels_of(const struct system_info *system)
{
    static const char *const modes[] = {"NPS1", "NPS2", "NPS4"};
    const struct chip *chip = chip_of(system);
    const size_t mode = string_index(modes, COUNT_OF(modes), system_text(system, "memory_partition"));
    if (!has_xcds(system))
        return (double)NAN;
    if (mode < COUNT_OF(modes))
        return HBM_CHANNELS >> mode;
    return chip && system_number(system, "num_xcd") == chip->xcds ? HBM_CHANNELS : (double)NAN;
}

void amd_specs_complete(struct system_info *system)
{
    if (!is_instinct(system))
        return; /* RDNA has other constants */
    const struct chip *chip = chip_of(system);
    system_assume(system, "num_xcd", xcds_of(system));
    if (chip && !*system_text(system, "compute_partition"))
        system_assume(system, "num_xcd", chip->xcds);
    system_assume(system, "total_l2_chan", l2_channels_of(system));
    system_assume(system, "lds_banks_per_cu", 32);
    system_assume(system, "pipes_per_gpu", 4);
    system_assume(system, "simd_per_cu", 4);
    system_assume(system, "wave_size", 64);
    system_assume(system, "num_hbm_channels", hbm_channels_of(system));
    system_assume(system, "num_hbm_channels", system_number(system, "total_l2_chan"));
}

/* Appends the change to `changes`, unless the fact was only assumed. */
static void mend(struct system_info *system, const char *name, double right, struct text *changes)
{
    const struct fact *fact = system_find(system, name);
    if (!fact || fact->origin == FACT_CORRECTED || !(right > 0) || fabs(system_number(system, name) - right) < 0.5)
        return;
    const struct number_text spelled = number_real(right, right == floor(right) ? 0 : 1);
    const bool was_recorded = fact->origin == FACT_RECORDED;
    if (was_recorded)
        text_printf(changes, "%s%s %.20s to %s", changes->length > 0 ? ", " : "", name, fact->value, spelled.text);
    system_set(system, name, spelled.text, was_recorded ? FACT_CORRECTED : FACT_ASSUMED);
}

static void mend_all(struct system_info *system, struct text *changes)
{
    const bool is_known = chip_of(system) != NULL;
    mend(system, "num_xcd", xcds_of(system), changes);
    amd_specs_complete(system);
    if (!is_known && changes->length == 0)
        return;
    mend(system, "total_l2_chan", l2_channels_of(system), changes);
    /* Only unpartitioned memory is certain. How much of it a partition reaches depends on both the compute and memory
     * modes. */
    if (hbm_channels_of(system) == HBM_CHANNELS)
        mend(system, "num_hbm_channels", HBM_CHANNELS, changes);
    /* Older releases derive hbm_bw from the L2 channels, and their panels use it. */
    if (changes->length > 0)
        mend(system, "hbm_bw",
             system_number(system, "max_mclk") / 1000 * HBM_CHANNEL_BYTES * system_number(system, "num_hbm_channels"),
             changes);
}

void amd_specs_settle(struct system_info *system, bool has_counters, struct notes *notes)
{
    struct text changes = {0};
    if (is_instinct(system))
        mend_all(system, &changes);
    /* RDNA has a GL1 cache for each shader array. */
    if (amd_system_gfx(system) >= GFX_FIRST_RDNA)
        system_assume(system, "num_gl1c", system_number(system, "se_per_gpu") * system_number(system, "sa_per_se"));
    const char *name = amd_chip_name(system) ? amd_chip_name(system) : "GPU";
    if (changes.length > 0 && has_counters && !system->metric_definitions)
        notes_add(notes, NOTE_REMARK, "corrected sysinfo to fit the %s: %s", name, text_string(&changes));
    else if (changes.length > 0 && has_counters)
        notes_add(
            notes, NOTE_WARNING,
            "its stored metrics may rest on a sysinfo that does not fit the %s (corrected: %s); open the workload "
            "folder for right ones",
            name, text_string(&changes));
    system->failed |= changes.failed;
    text_free(&changes);
}
