#include "profile/amd_specs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "profile/amd_vgprs.h"

int64_t amd_gfx_of(const char *architecture)
{
    const long gfx = strncasecmp(architecture, "gfx", 3) == 0 ? strtol(architecture + 3, NULL, 16) : 0;
    return gfx > 0 && gfx <= 0xffff ? gfx : GFX_UNKNOWN;
}

int64_t amd_system_gfx(const struct system_info *system)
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

static bool correct_one(struct system_info *system, char *pair, struct error *err)
{
    static const char *const numbers[] = {
        "cpu_memory",       "gpu_memory", "gpu_l1",           "gpu_l2",           "cu_per_gpu",
        "simd_per_cu",      "se_per_gpu", "sa_per_se",        "wave_size",        "workgroup_max_size",
        "max_waves_per_cu", "max_sclk",   "max_mclk",         "cur_sclk",         "cur_mclk",
        "total_l2_chan",    "l2_banks",   "lds_banks_per_cu", "sqc_per_gpu",      "pipes_per_gpu",
        "num_xcd",          "chip_id",    "hbm_bw",           "num_hbm_channels", "num_gl1c",
        VGPR_SCALE,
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
    if (strcmp(numbers[place], VGPR_SCALE) == 0 && number != 1 && number != 2)
        return error_set(err, VGPR_SCALE " is 1 or 2, not \"%s\"", value);
    system_set(system, numbers[place], number_real(trunc(number), 0).text, FACT_CORRECTED);
    return true;
}

bool amd_specs_correct(struct system_info *system, const char *corrections, struct error *err)
{
    char *copy = string_copy(corrections);
    bool ok = copy || error_no_memory(err);
    for (char *rest = copy, *pair = NULL; ok && (pair = strsep(&rest, ","));)
        ok = !*string_trim(pair) || correct_one(system, pair, err);
    free(copy);
    return ok;
}
