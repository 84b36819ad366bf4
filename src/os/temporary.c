#include "os/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/progress.h"
#include "base/text.h"
#include "os/paths.h"

/* The host, process, time and a serial number go between the prefix and the suffix. */
#define PREFIX ".gpuscope-"
#define SUFFIX ".tmp"

/* Where locks are unreliable, a file unchanged for this long counts as abandoned. nsys may work on one for hours. */
enum { ABANDONED_S = 24 * 3600, MOST_ATTEMPTS = 100 };

enum slot_state { SLOT_FREE, SLOT_LISTED, SLOT_ABANDONED };

/* The temporary paths, kept where a signal handler can find them. The handler takes no lock, but marks a slot so that
 * its path is not freed. */
static struct slot {
    _Atomic enum slot_state state;
    char path[PATH_MAX];
    int fd; /* holds its lock */
    struct slot *next;
} * _Atomic slots; /* they are used again, and never freed */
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

/* NULL if memory ran out. */
static struct slot *enlist(const char *path)
{
    pthread_mutex_lock(&lock);
    struct slot *slot = slots;
    while (slot && slot->state != SLOT_FREE)
        slot = slot->next;
    if (!slot && (slot = array_new(1, sizeof *slot))) {
        slot->next = slots;
        slots = slot;
    }
    if (slot) {
        snprintf(slot->path, sizeof slot->path, "%s", path);
        slot->state = SLOT_LISTED;
    }
    pthread_mutex_unlock(&lock);
    return slot;
}

static void release(const char *path)
{
    pthread_mutex_lock(&lock);
    for (struct slot *slot = slots; slot; slot = slot->next) {
        if (slot->state == SLOT_LISTED && strcmp(slot->path, path) == 0 && leave_listed(slot, SLOT_FREE))
            close(slot->fd);
    }
    pthread_mutex_unlock(&lock);
}

struct name_start {
    char text[sizeof PREFIX "01234567-"];
};

static struct name_start start_on_this_host(void)
{
    struct utsname host = {0};
    struct name_start start;
    uname(&host);
    snprintf(start.text, sizeof start.text, PREFIX "%08" PRIx32 "-",
             (uint32_t)hash_bytes(host.nodename, strlen(host.nodename)));
    return start;
}

/* A shared file system may have no locks, or may show each host only its own. */
static void clear_if_left(const char *path, bool is_of_this_host)
{
    struct stat status;
    const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return;
    const bool is_free = flock(fd, LOCK_SH | LOCK_NB) == 0;
    const bool is_left = (is_free || errno != EWOULDBLOCK) && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                         ((is_free && is_of_this_host) || time(NULL) - status.st_mtime > ABANDONED_S);
    if (is_left && S_ISDIR(status.st_mode))
        path_remove_flat_folder(path);
    else if (is_left)
        unlink(path);
    close(fd);
}

static void clear_leftovers(const char *folder, const char *own_start)
{
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        char path[PATH_MAX];
        if (fnmatch(PREFIX "[0-9a-f]*-[0-9]*" SUFFIX, entry->d_name, 0) == 0 &&
            snprintf(path, sizeof path, "%s%s", folder, entry->d_name) < (int)sizeof path)
            clear_if_left(path, string_starts_with(entry->d_name, own_start));
    }
    closedir(listing);
}

/* Returns -1 with EEXIST if another name should be tried. Until it is locked, another program may delete it as a
 * leftover. */
static int create_locked(const char *path, mode_t mode)
{
    if (S_ISDIR(mode) && mkdir(path, mode & ACCESSPERMS) != 0)
        return -1;
    const int fd = S_ISDIR(mode) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                                 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0 && !(S_ISDIR(mode) && errno == ENOENT))
        return -1;
    while (fd >= 0 && flock(fd, LOCK_EX) != 0 && errno == EINTR)
        continue;
    if (fd >= 0 && access(path, F_OK) == 0)
        return fd;
    if (fd >= 0)
        close(fd);
    errno = EEXIST;
    return -1;
}

/* `folder` ends in a slash, or is "". */
static char *make_in(const char *folder, mode_t mode, int *fd)
{
    static atomic_uint serial; /* two threads may read the same time */
    const struct name_start start = start_on_this_host();
    clear_leftovers(folder, start.text);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char *path = string_printf("%s%s%ld-%" PRId64 "-%u" SUFFIX, folder, start.text, (long)getpid(), clock_now_ns(),
                                   serial++);
        /* Listed first, so that a signal finds it from the moment that it is there. */
        struct slot *slot = path ? enlist(path) : NULL;
        *fd = slot ? create_locked(path, mode) : -1;
        if (*fd >= 0) {
            slot->fd = *fd;
            return path;
        }
        const bool tries_again = slot && errno == EEXIST;
        if (slot)
            leave_listed(slot, SLOT_FREE);
        free(path);
        if (!tries_again)
            break;
    }
    return NULL;
}

char *temporary_file_make(const char *path, mode_t mode, int *fd)
{
    int locked = -1;
    char *folder = path_beside(path, "");
    char *file = folder ? make_in(folder, mode, &locked) : NULL;
    free(folder);
    /* The caller gets a duplicate, so that the lock still holds between its close and the rename. */
    *fd = file ? fcntl(locked, F_DUPFD_CLOEXEC, 0) : -1;
    if (*fd >= 0)
        return file;
    temporary_file_remove(file);
    free(file);
    return NULL;
}

void temporary_file_remove(const char *file)
{
    if (!file)
        return;
    unlink(file);
    release(file);
}

char *temporary_folder_make(const char *parent)
{
    int locked = -1;
    char *place = string_printf("%s/", parent ? parent : path_of_temporary_files());
    char *folder = place ? make_in(place, S_IFDIR | PRIVATE_FOLDER, &locked) : NULL;
    free(place);
    return folder;
}

void temporary_folder_remove(const char *folder)
{
    if (!folder)
        return;
    path_remove_flat_folder(folder);
    release(folder);
}

void temporary_abandon_all(void)
{
    for (struct slot *slot = slots; slot; slot = slot->next) {
        if (leave_listed(slot, SLOT_ABANDONED) && unlink(slot->path) != 0)
            path_remove_flat_folder(slot->path);
    }
}
