#include "read/amd/machine.h"

#include "profile/amd_chips.h"
#include "profile/amd_specs.h"
#include "read/amd/agents.h"

int64_t amd_gfx_of_launch(const struct amd_run *run, const struct amd_launch *launch)
{
    const struct amd_agent *agent = amd_find_agent(run, launch);
    const int64_t own = agent ? amd_system_gfx(&agent->facts) : GFX_UNKNOWN;
    return own != GFX_UNKNOWN ? own : amd_system_gfx(&run->system);
}

static void restore_vgprs(void *unused, struct amd_run *run, struct amd_launch *launch)
{
    (void)unused;
    if (amd_gfx_of_launch(run, launch) == GFX_MI350)
        vgprs_restore(&launch->shape);
}

static void settle_vgprs(struct amd_run *run)
{
    struct vgpr_evidence launched = {0};
    for (uint32_t i = 0; i < run->launches.count; i++) {
        const struct amd_launch *launch = interner_key(&run->launches, i);
        const struct shape *shape = &launch->shape;
        if (amd_gfx_of_launch(run, launch) == GFX_MI350)
            vgpr_evidence_add(&launched, shape->registers, shape->accumulation_registers, extent_size(&shape->block));
    }
    if (vgprs_are_halved(&launched, &run->loaded_vgprs, &run->system, &run->notes))
        amd_run_revise_launches(run, restore_vgprs, NULL);
}

bool amd_settle_machine(struct amd_run *run, const struct load_options *options, struct error *err)
{
    struct system_info *system = &run->system;
    const struct amd_agent *agent = NULL;
    for (uint32_t i = 0; !agent && i < run->launches.count; i++)
        agent = amd_find_agent(run, interner_key(&run->launches, i));
    if (agent)
        system_supply_all(system, &agent->facts);
    if (options->specs_correction && !amd_specs_correct(system, options->specs_correction, err))
        return false;
    const bool has_counters = run->counters.row_count > 0;
    amd_specs_settle(&run->system, has_counters, &run->notes);
    settle_vgprs(run);
    if (has_counters && !*system_text(system, "gpu_arch"))
        amd_run_note(
            run, NOTE_REMARK,
            "nothing says which GPU this was, so metrics that need its sizes are missing; see --specs-correction");
    return (!system->failed && !run->counters.failed) || error_no_memory(err);
}
