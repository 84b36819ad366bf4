#include "profile/host_supply.h"

#include <stdlib.h>

struct host_supply *host_supply_new(void)
{
    struct host_supply *supply = calloc(1, sizeof *supply);
    if (supply)
        pthread_mutex_init(&supply->lock, NULL);
    return supply;
}

void host_supply_free(struct host_supply *supply)
{
    if (!supply)
        return;
    if (supply->contexts)
        supply->release_contexts(supply->contexts);
    if (supply->sources.release)
        supply->sources.release(&supply->sources);
    free(supply->parent_rows);
    pthread_mutex_destroy(&supply->lock);
    free(supply);
}
