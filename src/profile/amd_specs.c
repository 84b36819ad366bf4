#include "profile/amd_specs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "profile/shape.h"

enum { L2_CHANNELS_WITHOUT_XCDS = 32, HBM_CHANNELS = 128 };

static const struct chip {
    double id;
    const char *name;
    double xcds; /* when it is not partitioned */
} chips[] = {
    {29856, "MI300A", 6}, {29857, "MI300X", 8}, {29858, "MI308X", 4},
    {29861, "MI325X", 8}, {30112, "MI350", 8},  {30115, "MI355", 8},
};

int64_t amd_gfx_of(const char *architecture)
{
    const long gfx = strncasecmp(architecture, "gfx", 3) == 0 ? strtol(architecture + 3, NULL, 16) : 0;
    return gfx > 0 && gfx <= 0xffff ? gfx : GFX_UNKNOWN;
}

int64_t amd_system_gfx(const struct system *system)
{
    return amd_gfx_of(system_text(system, "gpu_arch"));
}

const char *amd_fact_name(const char *name)
{
    static const char *const names[][2] = {
        {"L1", "gpu_l1"},
        {"L2", "gpu_l2"},
        {"numCU", "cu_per_gpu"},
        {"numSIMD", "simd_per_cu"},
        {"numSE", "se_per_gpu"},
        {"waveSize", "wave_size"},
        {"maxWorkgroupSize", "workgroup_max_size"},
        {"maxWavesPerCU", "max_waves_per_cu"},
        {"sclk", "max_sclk"},
        {"mclk", "max_mclk"},
        {"L2Banks", "total_l2_chan"},
        {"LDSBanks", "lds_banks_per_cu"},
        {"numSQC", "sqc_per_gpu"},
        {"numPipes", "pipes_per_gpu"},
        {"hbmBW", "hbm_bw"},
        {"gpu_soc", "gpu_arch"},
        {"name", "gpu_model"},
        {"host_name", "hostname"},
        {"host_cpu", "cpu_model"},
        {"host_distro", "linux_distro"},
        {"host_kernel", "linux_kernel_version"},
        {"host_rocmver", "rocm_version"},
        {"date", "timestamp"},
        {"gpu_chip_id", "chip_id"},
        {"num_memory_channels", "num_hbm_channels"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i][0]) == 0)
            return names[i][1];
    }
    return name;
}

static bool correct_one(struct system *system, char *pair, struct error *err)
{
    static const char *const numbers[] = {
        "cpu_memory",       "gpu_memory", "gpu_l1",           "gpu_l2",           "cu_per_gpu",
        "simd_per_cu",      "se_per_gpu", "sa_per_se",        "wave_size",        "workgroup_max_size",
        "max_waves_per_cu", "max_sclk",   "max_mclk",         "cur_sclk",         "cur_mclk",
        "total_l2_chan",    "l2_banks",   "lds_banks_per_cu", "sqc_per_gpu",      "pipes_per_gpu",
        "num_xcd",          "chip_id",    "hbm_bw",           "num_hbm_channels",
    };
    char *value = pair;
    const char *name = amd_fact_name(string_trim(strsep(&value, ":")));
    if (!value)
        return error_set(err, "\"%s\" is no pair such as num_xcd:8", name);
    value = string_trim(value);
    double number = 0;
    if (strcmp(name, "gpu_arch") == 0) {
        system_set(system, name, value, FACT_CORRECTED);
        return amd_gfx_of(value) != GFX_UNKNOWN ||
               error_set(err, "gpu_arch takes a name such as gfx942, not \"%s\"", value);
    }
    static const char *const words[] = {"gpu_model", "gpu_series", "compute_partition", "memory_partition"};
    if (string_index(words, COUNT_OF(words), name) < COUNT_OF(words)) {
        system_set(system, name, value, FACT_CORRECTED);
        return true;
    }
    const size_t place = string_index(numbers, COUNT_OF(numbers), name);
    if (place == COUNT_OF(numbers))
        return error_set(err, "there is no field \"%s\" that a metric uses; -s lists those of a profile", name);
    if (!number_parse_real(value, &number) || number < 0 || number > 1e15)
        return error_set(err, "%s takes a number, not \"%s\"", name, value);
    system_set(system, numbers[place], number_real(trunc(number), 0).text, FACT_CORRECTED);
    return true;
}

bool amd_specs_correct(struct system *system, const char *corrections, struct error *err)
{
    char *copy = string_copy(corrections);
    bool ok = copy || error_no_memory(err);
    for (char *rest = copy, *pair = NULL; ok && (pair = strsep(&rest, ","));)
        ok = !*string_trim(pair) || correct_one(system, pair, err);
    free(copy);
    return ok;
}

static const struct chip *chip_of(const struct system *system)
{
    const double id = system_number(system, "chip_id");
    for (const struct chip *chip = chips; chip < chips + COUNT_OF(chips); chip++) {
        if (isnan(id) ? strstr(system_text(system, "gpu_model"), chip->name) != NULL : id == chip->id)
            return chip;
    }
    return NULL;
}

const char *amd_chip_name(const struct system *system)
{
    const struct chip *chip = chip_of(system);
    return chip ? chip->name : NULL;
}

static bool has_no_xcds(const struct system *system)
{
    const int64_t gfx = amd_system_gfx(system);
    return gfx != GFX_UNKNOWN && gfx < GFX_FIRST_MI300;
}

/* NaN if the chip or its partitioning is unknown. */
static double xcds_of(const struct system *system)
{
    static const char *const modes[] = {"SPX", "DPX", "QPX", "TPX", "CPX"};
    const struct chip *chip = chip_of(system);
    if (!chip)
        return has_no_xcds(system) ? 1 : (double)NAN;
    /* One, two, four or three partitions, or one for each XCD; the last is for any other mode. */
    const double by_mode[COUNT_OF(modes) + 1] = {chip->xcds, chip->xcds / 2, floor(chip->xcds / 4), 2, 1, (double)NAN};
    return by_mode[string_index(modes, COUNT_OF(modes), system_text(system, "compute_partition"))];
}

void amd_specs_complete(struct system *system)
{
    const int64_t gfx = amd_system_gfx(system);
    if (gfx == GFX_UNKNOWN || gfx >= GFX_FIRST_RDNA)
        return; /* RDNA has other constants */
    const bool is_partitionable = *system_text(system, "compute_partition") != '\0';
    system_assume(system, "num_xcd", is_partitionable || !chip_of(system) ? xcds_of(system) : chip_of(system)->xcds);
    system_assume(system, "total_l2_chan",
                  has_no_xcds(system) ? L2_CHANNELS_WITHOUT_XCDS
                                      : L2_CHANNELS_PER_XCD * system_number(system, "num_xcd"));
    system_assume(system, "lds_banks_per_cu", 32);
    system_assume(system, "pipes_per_gpu", 4);
    system_assume(system, "simd_per_cu", 4);
    system_assume(system, "wave_size", 64);
    const char *memory = has_no_xcds(system) ? "" : system_text(system, "memory_partition");
    if (strcasecmp(memory, "NPS1") == 0 || strcasecmp(memory, "NPS2") == 0 || strcasecmp(memory, "NPS4") == 0)
        system_assume(system, "num_hbm_channels", (double)HBM_CHANNELS / (memory[strlen("NPS")] - '0'));
    system_assume(system, "num_hbm_channels", system_number(system, "total_l2_chan"));
}

bool amd_specs_check(const struct system *system, struct text *complaint)
{
    const struct chip *chip = chip_of(system);
    const double xcds = xcds_of(system);
    if (!chip || !(xcds >= 1))
        return false;
    const double recorded = system_number(system, "num_xcd");
    const double channels = system_number(system, "total_l2_chan");
    const bool channels_differ = channels != xcds * L2_CHANNELS_PER_XCD;
    if (recorded < 1) {
        text_printf(complaint, "sysinfo gives no XCDs; mend it with --specs-correction num_xcd:%g,total_l2_chan:%g",
                    xcds, xcds * L2_CHANNELS_PER_XCD);
    } else if (recorded != xcds) {
        text_printf(complaint,
                    "sysinfo gives %g XCD%s where an %s in this mode has %g, so utilisations come out %.3g times too "
                    "%s; mend it with --specs-correction num_xcd:%g",
                    recorded, recorded == 1 ? "" : "s", chip->name, xcds, fmax(xcds / recorded, recorded / xcds),
                    recorded < xcds ? "low" : "high", xcds);
        if (channels_differ)
            text_printf(complaint, ",total_l2_chan:%g", xcds * L2_CHANNELS_PER_XCD);
    } else if (channels_differ) {
        text_printf(complaint,
                    "sysinfo gives %g L2 channels where an %s in this mode has %g, which skews L2's peak and "
                    "utilisation; correct total_l2_chan",
                    channels, chip->name, xcds * L2_CHANNELS_PER_XCD);
    }
    return recorded != xcds;
}
