#include "collect/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/files.h"
#include "os/folder.h"

static bool choose_folder(const struct collect_request *request, const char *model, struct destination *out,
                          struct error *err)
{
    struct utsname host = {0};
    uname(&host);
    const char *below = request->has_folder_per_node ? host.nodename : request->path ? NULL : model;
    out->shown = string_printf("%s%s%s%s", request->path ? request->path : "workloads/",
                               request->path ? "" : request->name, below ? "/" : "", below ? below : "");
    if (!out->shown)
        return error_no_memory(err);
    char *here = out->shown[0] == '/' ? NULL : getcwd(NULL, 0);
    if (!here && out->shown[0] != '/')
        return error_set(err, "cannot tell the current folder: %s", strerror(errno));
    out->folder = string_printf("%s%s%s", here ? here : "", here ? "/" : "", out->shown);
    free(here);
    return out->folder || error_no_memory(err);
}

static bool move_into(const struct folder_entry *entry, const char *folder, struct error *err)
{
    char *target = string_printf("%s/%s", folder, entry->name);
    const bool ok = (target && rename(entry->path, target) == 0) ||
                    error_set(err, "cannot move %s: %s", entry->path, strerror(errno));
    free(target);
    return ok;
}

static bool set_aside(struct destination *destination, const struct folder_entry *entry, struct error *err)
{
    if (!destination->earlier) {
        char *earlier = string_printf("%s/replaced-XXXXXX", destination->shown);
        if (!earlier || !mkdtemp(earlier)) {
            error_write(err, "cannot write in %s: %s", destination->shown, strerror(errno));
            free(earlier);
            return false;
        }
        destination->earlier = earlier;
    }
    return move_into(entry, destination->earlier, err);
}

static bool make_room(struct destination *destination, struct error *err)
{
    const struct collect_request *request = destination->request;
    struct folder listing = {0};
    bool ok = folder_list(destination->shown, 0, &listing, err);
    for (size_t i = 0; ok && i < listing.count; i++) {
        if (destination->is_ours(request, listing.entries[i].name))
            ok = request->overwrites
                     ? set_aside(destination, &listing.entries[i], err)
                     : error_set(err, "%s is there already; choose another -n or -p, or add --overwrite",
                                 listing.entries[i].path);
    }
    folder_free(&listing);
    return ok;
}

bool destination_open(const struct collect_request *request, const char *model, name_test *is_ours,
                      struct destination *out, struct error *err)
{
    *out = (struct destination){.request = request, .is_ours = is_ours, .lock = -1};
    if (!choose_folder(request, model, out, err))
        return false;
    if (request->is_dry_run)
        return true;
    if (!make_shared_folders(out->shown, err))
        return false;
    /* Some network file systems have no locks, which is no reason to refuse. */
    out->lock = model ? open(out->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (out->lock >= 0 && flock(out->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(err, "another gpuscope is collecting into %s; give each its own -n or -p", out->shown);
    out->is_claimed = make_room(out, err);
    return out->is_claimed;
}

/* Removes what this collection wrote and restores the earlier result, so that the same command can be tried again. */
static void undo(const struct destination *destination)
{
    struct folder ours = {0};
    struct folder earlier = {0};
    struct error err;
    bool ok = !destination->is_claimed || folder_list(destination->folder, 0, &ours, &err);
    for (size_t i = 0; ok && i < ours.count; i++) {
        if (destination->is_ours(destination->request, ours.entries[i].name))
            remove_tree(ours.entries[i].path);
    }
    ok = ok && destination->earlier && folder_list(destination->earlier, 0, &earlier, &err);
    for (size_t i = 0; ok && i < earlier.count; i++)
        ok = move_into(&earlier.entries[i], destination->folder, &err);
    if (ok)
        rmdir(destination->earlier);
    folder_free(&ours);
    folder_free(&earlier);
}

void destination_close(struct destination *destination, enum harvest harvest)
{
    if (harvest == HARVEST_NOTHING)
        undo(destination);
    if (destination->earlier && harvest == HARVEST_WHOLE)
        remove_tree(destination->earlier);
    if (destination->earlier && path_is_folder(destination->earlier))
        destination->request->say("the earlier result is kept in %s", destination->earlier);
    if (destination->lock >= 0)
        close(destination->lock);
    free(destination->shown);
    free(destination->folder);
    free(destination->earlier);
}
