/* The folder that a collection writes into. Files with other names are never touched, and an earlier result is deleted
 * only once the new one is complete. */
#pragma once

#include "collect/request.h"

/* Whether the collection writes a file or folder of that name. */
typedef bool name_test(const struct collect_request *request, const char *name);

enum harvest { HARVEST_NOTHING, HARVEST_PART, HARVEST_WHOLE };

struct destination {
    char *shown;  /* as the user would type it */
    char *folder; /* absolute, since the program may change its working directory */

    const struct collect_request *request;
    name_test *is_ours;
    char *earlier; /* where the replaced result is kept meanwhile, or NULL */
    int lock;      /* a descriptor, or -1 */
    bool is_claimed;
};

/* Makes the folder, unless this is a dry run. `model` names the subfolder of an AMD workload; it is NULL for NVIDIA's
 * reports, which can share a folder. Close the destination whatever this returns. */
bool destination_open(const struct collect_request *request, const char *model, name_test *is_ours,
                      struct destination *out, struct error *err);
void destination_close(struct destination *destination, enum harvest harvest);
