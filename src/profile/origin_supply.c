#include "profile/origin_supply.h"

#include <stdlib.h>

struct origin_supply *origin_supply_new(void)
{
    struct origin_supply *supply = calloc(1, sizeof *supply);
    if (supply)
        pthread_mutex_init(&supply->lock, NULL);
    return supply;
}

void origin_supply_free(struct origin_supply *supply)
{
    if (!supply)
        return;
    if (supply->origins)
        supply->release_origins(supply->origins);
    if (supply->sources.release)
        supply->sources.release(&supply->sources);
    free(supply->parent_rows);
    pthread_mutex_destroy(&supply->lock);
    free(supply);
}
