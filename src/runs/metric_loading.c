#include "runs/metric_loading.h"

#include <string.h>

#include "base/text.h"
#include "metrics/panels.h"

bool metrics_load(const struct metric_context *context, const char *config_dir, const char *folder,
                  struct metric_set **out, struct error *err)
{
    const char *stored = context->profile ? context->profile->system.metric_definitions : NULL;
    const bool has_panels = config_dir && context->vendor == VENDOR_AMD && !stored;
    const struct panel_request request = {config_dir, context->system, folder};
    const struct definitions_use use = {context->vendor,
                                        context->profile && !profile_is_measured(context->profile) && !stored};
    struct definitions definitions;
    struct panels panels = {0};
    struct metric_set *set = NULL;
    bool ok = definitions_load(&definitions, use, err) && (!has_panels || panels_load(&request, &panels, err)) &&
              (!(has_panels || stored) ||
               definitions_replace_metrics(&definitions, stored ? "the stored metrics" : config_dir,
                                           stored ? stored : text_string(&panels.ini), err)) &&
              metric_set_new(context, &definitions, &set, err);
    if (ok) {
        text_add(&set->warnings, text_string(&panels.warnings));
        if (config_dir && !has_panels)
            text_add(&set->warnings, "--config-dir is ignored: its panels need the raw counters of an AMD GPU\n");
        set->config_dir = has_panels ? string_copy(config_dir) : NULL;
        *out = set;
    }
    definitions_free(&definitions);
    text_free(&panels.ini);
    text_free(&panels.warnings);
    return ok;
}
