/* gpuscope's own database: one SQLite file of workloads. This is the file; store/stored_profile.h is what a workload
 * holds. Errors do not name the file. See docs/database.md. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"

#include <sqlite3.h>

enum { STORE_APPLICATION_ID = 0x47505553 /* "GPUS" */, STORE_VERSION = 1 };

enum store_use {
    STORE_READ,
    STORE_CHANGE,
    STORE_CHANGE_OR_CREATE,
    STORE_SCRATCH, /* a new, private file that is discarded if writing fails */
};

struct store {
    sqlite3 *connection;       /* for any thread */
    sqlite3_stmt *chunk_query; /* kept, since preparing it for each column took most of the time of a small workload */
    struct progress *progress;
    int64_t waiting_since;
    bool is_blank; /* it has no tables yet */
};

/* By its header. Reads nothing from a pipe. */
bool store_probe(const char *path);
bool store_probe_header(const char *header, size_t length);
/* With STORE_READ, every read until it is closed sees the same snapshot. */
bool store_open(const char *path, enum store_use use, struct progress *progress, struct store **out, struct error *err);
/* Undoes what has not been committed. */
void store_close(struct store *store);

/* The changes between these two all happen, or none. Other writers wait. */
bool store_begin(struct store *store, struct error *err);
bool store_commit(struct store *store, struct error *err);

/* True if SQLite's status is not a failure. */
bool store_check(const struct store *store, int status, struct error *err);
#define store_damaged(err, what) error_set(err, "the database is damaged (%s); import the profile again", what)
