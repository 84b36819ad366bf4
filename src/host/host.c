#include "host/host.h"

struct host_sources *profile_host_sources(const struct profile *profile)
{
    return &profile->origin_supply->sources;
}

void profile_use_host_sources(const struct profile *profile, void (*use)(void *context, struct host_sources *sources),
                              void *context)
{
    pthread_mutex_lock(&profile->origin_supply->lock);
    use(context, &profile->origin_supply->sources);
    pthread_mutex_unlock(&profile->origin_supply->lock);
}

bool profile_host(const struct profile *profile, struct progress *progress, const struct host_sources **out,
                  struct error *err)
{
    while (profile->origin_supply->parent)
        profile = profile->origin_supply->parent;
    struct origin_supply *supply = profile->origin_supply;
    pthread_mutex_lock(&supply->lock);
    const bool ok = host_sources_load(&supply->sources, progress, err);
    pthread_mutex_unlock(&supply->lock);
    *out = ok ? &supply->sources : NULL;
    return ok;
}

bool host_explain_pruning(const struct host_sources *host, struct text *out)
{
    for (size_t i = 0; i < host->count; i++) {
        const char *source = host->list[i].events.pruned_from;
        if (source) {
            text_printf(out,
                        "this workload was stored without all its calls; import %s again with gpuscope database "
                        "--import -w %s",
                        source, source);
            return true;
        }
    }
    return false;
}
