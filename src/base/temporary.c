#include "base/temporary.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/text.h"

/* A worker has at most two at a time: the copy of a report, and its export. */
enum { MOST_FOLDERS = 2 * PARALLEL_MAX_WORKERS + 8 };

enum slot_state { SLOT_FREE, SLOT_LISTED, SLOT_ABANDONED };

/* The folders, where a signal handler can find them. It takes no lock, but marks a slot so that the path stays. */
static struct slot {
    _Atomic enum slot_state state;
    char path[PATH_MAX];
} slots[MOST_FOLDERS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool leave_listed(struct slot *slot, enum slot_state next)
{
    enum slot_state expected = SLOT_LISTED;
    return atomic_compare_exchange_strong(&slot->state, &expected, next);
}

const char *path_of_temporary_files(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && chosen[0] == '/' ? chosen : "/tmp";
}

char *temporary_folder_make(const char *parent)
{
    char *folder = string_printf("%s/" TEMPORARY_PREFIX "XXXXXX", parent ? parent : path_of_temporary_files());
    if (!folder || !mkdtemp(folder)) {
        free(folder);
        return NULL;
    }
    pthread_mutex_lock(&lock);
    for (struct slot *slot = slots; slot < slots + COUNT_OF(slots); slot++) {
        if (slot->state == SLOT_FREE) {
            snprintf(slot->path, sizeof slot->path, "%s", folder);
            slot->state = SLOT_LISTED;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return folder;
}

void temporary_folder_remove(const char *folder)
{
    if (!folder)
        return;
    path_remove_flat_folder(folder);
    pthread_mutex_lock(&lock);
    for (struct slot *slot = slots; slot < slots + COUNT_OF(slots); slot++) {
        if (slot->state == SLOT_LISTED && strcmp(slot->path, folder) == 0)
            leave_listed(slot, SLOT_FREE);
    }
    pthread_mutex_unlock(&lock);
}

void temporary_folders_abandon(void)
{
    for (struct slot *slot = slots; slot < slots + COUNT_OF(slots); slot++) {
        if (leave_listed(slot, SLOT_ABANDONED))
            path_remove_flat_folder(slot->path);
    }
}
