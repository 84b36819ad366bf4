#include "host/host.h"

struct host_sources *profile_host_sources(const struct profile *profile)
{
    return &profile->host_supply->sources;
}

void profile_use_host_sources(const struct profile *profile, void (*use)(void *context, struct host_sources *sources),
                              void *context)
{
    pthread_mutex_lock(&profile->host_supply->lock);
    use(context, &profile->host_supply->sources);
    pthread_mutex_unlock(&profile->host_supply->lock);
}

bool profile_host(const struct profile *profile, struct progress *progress, const struct host_sources **out,
                  struct error *err)
{
    while (profile->host_supply->parent)
        profile = profile->host_supply->parent;
    struct host_supply *supply = profile->host_supply;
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
