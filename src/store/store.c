#include "store/store.h"

#include "format/sqlite.h"
#include "os/paths.h"
#include "os/temporary.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_WAIT_MINUTES = 10, RETRY_MS = 10, COPIED_AT_ONCE = 1 << 26 };

enum { PRIMARY_STATUS = 0xff }; /* masks an extended status down to its primary code, such as SQLITE_BUSY */

#define NOT_OURS "it is not a database of gpuscope's"

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS workloads (id INTEGER PRIMARY KEY, team TEXT NOT NULL, name TEXT NOT NULL, "
    "source TEXT NOT NULL, format TEXT NOT NULL, gpu_model TEXT, gpus INTEGER, calls INTEGER NOT NULL, "
    "total_ns INTEGER, bytes INTEGER NOT NULL, UNIQUE (team, name));"
    "CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, workload INTEGER NOT NULL, name TEXT NOT NULL, "
    "number INTEGER NOT NULL, column_rows INTEGER NOT NULL, crc32 INTEGER NOT NULL, data BLOB NOT NULL, "
    "UNIQUE (workload, name, number));"
    "PRAGMA application_id = %d; PRAGMA user_version = %d";

bool store_probe_header(const char *header, size_t length)
{
    const uint32_t ours = htobe32(STORE_APPLICATION_ID);
    return length >= HEADER_APPLICATION_ID + sizeof ours && database_probe_header(header, length) &&
           memcmp(header + HEADER_APPLICATION_ID, &ours, sizeof ours) == 0;
}

bool store_probe(const char *path)
{
    struct stat status;
    char header[HEADER_APPLICATION_ID + sizeof(uint32_t)];
    const int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    const bool is_ours = read(fd, header, sizeof header) == sizeof header && store_probe_header(header, sizeof header);
    close(fd);
    return is_ours;
}

static bool lacks_locks(int status)
{
    return status == SQLITE_IOERR_LOCK || status == SQLITE_IOERR_RDLOCK || status == SQLITE_NOLFS;
}

bool store_check(const struct store *store, int status, struct error *err)
{
    const int cause = store->connection ? sqlite3_system_errno(store->connection) : 0;
    switch (status & PRIMARY_STATUS) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return true;
    case SQLITE_NOMEM:
        return error_no_memory(err);
    case SQLITE_BUSY:
        return progress_cancelled(store->progress)
                   ? error_cancelled(err)
                   : error_set(err, "another program has held it for %d minutes; try again when that is done",
                               LONGEST_WAIT_MINUTES);
    case SQLITE_FULL:
        return error_set(err, "the disk is full; what was stored before is untouched");
    case SQLITE_READONLY:
        return error_set(err, "it or its folder is read-only");
    case SQLITE_NOTADB:
        return error_set(err, NOT_OURS);
    case SQLITE_CANTOPEN:
        return error_set(err, "cannot open it: %s", cause ? strerror(cause) : sqlite3_errstr(status));
    case SQLITE_IOERR:
    case SQLITE_NOLFS:
        return error_set(err, "%s: %s; what was stored before is untouched",
                         lacks_locks(status) ? "its file system gives no locks (Lustre needs the flock option)"
                                             : "cannot read or write it",
                         cause ? strerror(cause) : sqlite3_errstr(status));
    default:
        return store_damaged(err, sqlite3_errstr(status));
    }
}

static int wait_for_lock(void *context, int tries)
{
    struct store *store = context;
    store->waiting_since = tries == 0 ? clock_now_ns() : store->waiting_since;
    if (tries == 0)
        progress_begin(store->progress, "Waiting for a lock", 0);
    sqlite3_sleep(RETRY_MS);
    return !progress_cancelled(store->progress) &&
           clock_now_ns() - store->waiting_since < LONGEST_WAIT_MINUTES * INT64_C(60000000000);
}

static int execute(const struct store *store, const char *sql)
{
    return sqlite3_exec(store->connection, sql, NULL, NULL, NULL);
}

/* Even a reader asks for write access, which SQLite grants if it can, because rolling back a killed import needs it.
 * Returns SQLite's status. */
static int connect_to(struct store *store, const char *path, enum store_use use, bool takes_locks)
{
    sqlite3_close(store->connection);
    store->connection = NULL;
    /* So that no name is taken for a URI or for ":memory:". */
    char *plain = string_printf("%s%s", path[0] == '/' ? "" : "./", path);
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX | (use >= STORE_CHANGE_OR_CREATE ? SQLITE_OPEN_CREATE : 0);
    const int status =
        plain ? sqlite3_open_v2(plain, &store->connection, flags, takes_locks ? NULL : "unix-none") : SQLITE_NOMEM;
    free(plain);
    if (status != SQLITE_OK)
        return status;
    sqlite3_extended_result_codes(store->connection, 1);
    if (use != STORE_SCRATCH)
        database_distrust(store->connection);
#ifdef SQLITE_DBCONFIG_ENABLE_VIEW
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
#endif

    sqlite3_busy_handler(store->connection, wait_for_lock, store);
    return execute(store, "BEGIN; SELECT count(*) FROM sqlite_master");
}

static bool copy_file(const char *from, const char *to)
{
    const int in = open(from, O_RDONLY | O_CLOEXEC);
    const int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);
    ssize_t sent = in >= 0 && out >= 0 ? 1 : -1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, COPIED_AT_ONCE);
    if (in >= 0)
        close(in);
    return out >= 0 && close(out) == 0 && sent == 0;
}

/* Where the user may not write, a killed import is undone in a copy, which is gone once it is closed. */
static int connect_to_copy(struct store *store, const char *path, const char *journal, int status)
{
    char *folder = temporary_folder_make(NULL);
    char *copy = folder ? string_printf("%s/copy", folder) : NULL;
    char *copied_journal = copy ? string_printf("%s-journal", copy) : NULL;
    if (copied_journal && copy_file(journal, copied_journal) && copy_file(path, copy))
        status = connect_to(store, copy, STORE_READ, true);
    temporary_folder_remove(folder);
    free(folder);
    free(copy);
    free(copied_journal);
    return status;
}

static int connect_to_read(struct store *store, const char *path)
{
    int status = connect_to(store, path, STORE_READ, true);
    char *real = status != SQLITE_OK && (status & PRIMARY_STATUS) != SQLITE_BUSY ? realpath(path, NULL) : NULL;
    char *journal = real ? string_printf("%s-journal", real) : NULL;
    if (journal && access(journal, F_OK) == 0)
        status = connect_to_copy(store, path, journal, status);
    else if (journal && lacks_locks(status)) /* without locks, nobody can be writing to it */
        status = connect_to(store, path, STORE_READ, false);
    free(real);
    free(journal);
    return status;
}

static bool check_identity(struct store *store, struct error *err)
{
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(store->connection,
                                    "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM "
                                    "pragma_application_id, pragma_user_version",
                                    -1, &row, NULL);
    status = status == SQLITE_OK ? sqlite3_step(row) : status;
    const int id = sqlite3_column_int(row, 0);
    const int version = sqlite3_column_int(row, 1);
    store->is_blank = id == 0 && sqlite3_column_int(row, 2) == 0;
    sqlite3_finalize(row);
    if (!store_check(store, status, err))
        return false;
    if (id != STORE_APPLICATION_ID && !store->is_blank)
        return error_set(err, NOT_OURS);
    return store->is_blank || version <= STORE_VERSION ||
           error_set(err,
                     "it has format version %d, and gpuscope " GPUSCOPE_VERSION
                     " knows those up to %d; use a newer gpuscope",
                     version, STORE_VERSION);
}

/* Two programs may do this at once: the second finds the tables there. */
static bool make_tables(struct store *store, enum store_use use, struct error *err)
{
    char *sql = sqlite3_mprintf(schema, STORE_APPLICATION_ID, STORE_VERSION);
    /* With auto_vacuum, removing a workload gives its room back to the user's quota. */
    const bool ok = (sql || error_no_memory(err)) &&
                    store_check(store, execute(store, "PRAGMA page_size = 16384"), err) &&
                    (use == STORE_SCRATCH || store_check(store, execute(store, "PRAGMA auto_vacuum = FULL"), err)) &&
                    store_begin(store, err) && store_check(store, execute(store, sql), err) && store_commit(store, err);
    sqlite3_free(sql);
    store->is_blank = !ok;
    return ok;
}

bool store_open(const char *path, enum store_use use, struct progress *progress, struct store **out, struct error *err)
{
    /* A rollback journal, since a write-ahead log needs shared memory, which NFS and Lustre do not give. */
    const char *settings = use == STORE_SCRATCH ? "COMMIT; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
                                                : "COMMIT; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF";
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return error_no_memory(err);
    store->progress = progress;
    /* SQLite would create the file with mode 0644 at most, which a team cannot share. A journal gets the mode of its
     * file. If this fails, SQLite reports it when it opens the file. */
    if (use >= STORE_CHANGE_OR_CREATE)
        path_make_file(path, use == STORE_SCRATCH ? PRIVATE_FILE : SHARED_FILE);
    const bool ok = store_check(store,
                                use == STORE_READ ? connect_to_read(store, path)
                                                  : connect_to(store, path, use, use != STORE_SCRATCH),
                                err) &&
                    check_identity(store, err) &&
                    (use == STORE_READ || store_check(store, execute(store, settings), err)) &&
                    (!store->is_blank || use < STORE_CHANGE_OR_CREATE || make_tables(store, use, err));
    if (ok)
        *out = store;
    else
        store_close(store);
    return ok;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    sqlite3_finalize(store->chunk_query);
    /* After a failed write, SQLite leaves the rollback to the next reader, so read once to do it now. */
    if (store->connection && sqlite3_total_changes(store->connection) > 0) {
        sqlite3_busy_handler(store->connection, NULL, NULL);
        execute(store, "ROLLBACK");
        execute(store, "SELECT count(*) FROM sqlite_master");
    }
    sqlite3_close(store->connection);
    free(store);
}

bool store_begin(struct store *store, struct error *err)
{
    return store_check(store, execute(store, "BEGIN IMMEDIATE"), err);
}

bool store_commit(struct store *store, struct error *err)
{
    return check_memory(err) && store_check(store, execute(store, "COMMIT"), err);
}
