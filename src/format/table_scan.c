#include "format/table_scan.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "os/parallel.h"

enum { BYTES_PER_TASK = 256 << 10, ROWS_PER_SQLITE_BATCH = 4096, TASK_SEQUENCE_SHIFT = 20, TASKS_AHEAD_PER_WORKER = 4 };

/* One worker's memory or, in an ordered scan, that of one task which is decoded ahead of its turn. */
struct scratch {
    uint8_t *pages;
    struct btree_decoder *decoder;
    int64_t *values;
    size_t value_capacity;
    struct scan_batch batch;
    bool is_ready;
    const struct scan *scan; /* these two are for number_key */
    size_t worker;
};

struct scanner {
    const struct database *database;
    const struct scan *scan;
    struct btree_columns columns;
    bool is_plain; /* each wanted column is stored in the records at its declared position */
    int64_t root_page;

    struct btree tree;
    size_t leaves_per_task;
    bool *left_to_sqlite; /* by task */
    struct scratch scratch[PARALLEL_MAX_WORKERS];

    /* For an ordered scan. */
    size_t next_task;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn; /* the task whose rows come next */
    size_t most_ahead;
    bool is_delivering, has_failed;

    /* Rows that came through SQLite. */
    struct scan_batch pending;
    int64_t *pending_values;
    size_t pending_capacity;
    struct text pending_texts;
};

static bool take_column(void *context, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    struct scanner *scanner = context;
    const int64_t position = row_integer(row, 0);
    const bool is_key = row_integer(row, 2) != 0; /* may be an alias of the rowid, which records do not hold */
    const bool is_generated = row_integer(row, 3) != 0;
    scanner->is_plain &= !is_generated;
    for (size_t i = 0; i < scanner->columns.count; i++) {
        if (scanner->scan->columns[i] && strcasecmp(scanner->scan->columns[i], row_text(row, 1)) == 0) {
            scanner->columns.positions[i] = (int)position;
            scanner->is_plain &= !is_key && position <= BTREE_MAX_POSITION;
        }
    }
    scanner->is_plain &= strcasecmp(row_text(row, 1), "_rowid_") != 0;
    scanner->root_page = row_integer(row, 4);
    return true;
}

static bool find_columns(struct scanner *scanner, struct error *err)
{
    scanner->columns.count = scanner->scan->column_count;
    for (size_t i = 0; i < scanner->columns.count; i++)
        scanner->columns.positions[i] = BTREE_NO_POSITION;
    scanner->columns.texts = scanner->scan->text_columns;
    scanner->columns.key_count = scanner->scan->key_count;
    scanner->is_plain = true;
    return database_each_row(
               scanner->database, take_column, scanner, err,
               "SELECT c.cid, c.name, c.pk, c.hidden, t.rootpage FROM sqlite_master t, "
               "pragma_table_xinfo(t.name) c WHERE t.type = 'table' COLLATE NOCASE AND t.name = %Q COLLATE NOCASE",
               scanner->scan->table) &&
           /* Or a view of that name would give rows in which all is missing. */
           (scanner->root_page != 0 || error_set(err, "it has no table %s; export it again", scanner->scan->table));
}

static bool flush_pending(struct scanner *scanner, struct error *err)
{
    if (scanner->pending_texts.failed)
        return error_no_memory(err);
    scanner->pending.values = scanner->pending_values;
    scanner->pending.texts = text_string(&scanner->pending_texts);
    const bool ok =
        scanner->pending.row_count == 0 || scanner->scan->take(scanner->scan->context, &scanner->pending, err);
    scanner->pending.row_count = 0;
    scanner->pending.sequence++;
    text_truncate(&scanner->pending_texts, 0);
    return ok;
}

static int64_t keep_text(struct text *texts, sqlite3_stmt *row, int column)
{
    const int type = sqlite3_column_type(row, column);
    if (type == SQLITE_NULL)
        return NO_VALUE;
    const char *bytes = type == SQLITE_BLOB ? sqlite3_column_blob(row, column) : row_text(row, column);
    const size_t length = (size_t)sqlite3_column_bytes(row, column);
    const size_t offset = texts->length;
    texts->failed |= offset > INT32_MAX;
    if (length > 0)
        text_append(texts, bytes, length);
    return (int64_t)((uint64_t)offset << BTREE_LENGTH_BITS | length);
}

static bool take_row(void *context, sqlite3_stmt *row, struct error *err)
{
    struct scanner *scanner = context;
    int64_t *values = scanner->pending_values + scanner->pending.row_count * btree_row_width(&scanner->columns);
    for (int i = 0; i < (int)scanner->columns.count; i++) {
        if (scanner->columns.texts >> i & 1) {
            values[i] = keep_text(&scanner->pending_texts, row, i);
            continue;
        }
        const int type = sqlite3_column_type(row, i);
        /* A table that went through a dataframe may hold its integers as reals. */
        const double real = type == SQLITE_FLOAT ? sqlite3_column_double(row, i) : 0;
        if (!scanner->scan->is_lenient &&
            (type == SQLITE_TEXT || type == SQLITE_BLOB || real != floor(real) || fabs(real) > LARGEST_WHOLE))
            return error_set(err, "column %s of table %s holds something other than whole numbers; export it again",
                             scanner->scan->columns[i], scanner->scan->table);
        values[i] = type == SQLITE_NULL ? NO_VALUE : sqlite3_column_int64(row, i);
    }
    if (scanner->columns.key_count > 0)
        values[btree_row_width(&scanner->columns) - 1] = scanner->scan->number_key(scanner->scan->context, 0, values);
    return (++scanner->pending.row_count < ROWS_PER_SQLITE_BATCH && scanner->pending_texts.length < BYTES_PER_TASK) ||
           flush_pending(scanner, err);
}

static bool scan_through_sqlite(struct scanner *scanner, uint64_t sequence, const char *condition, struct error *err)
{
    struct text columns = {0};
    for (size_t i = 0; i < scanner->columns.count; i++) {
        text_add(&columns, i > 0 ? ", " : "");
        if (scanner->columns.positions[i] == BTREE_NO_POSITION)
            text_add(&columns, "NULL");
        else
            text_printf(&columns, "\"%s\"", scanner->scan->columns[i]);
    }
    scanner->pending = (struct scan_batch){.sequence = sequence};
    bool ok = (condition && !columns.failed &&
               array_reserve(&scanner->pending_values, &scanner->pending_capacity,
                             ROWS_PER_SQLITE_BATCH * scanner->columns.count, sizeof *scanner->pending_values)) ||
              error_no_memory(err);
    ok = ok &&
         database_each_row(scanner->database, take_row, scanner, err, "SELECT %s FROM \"%w\" %s", text_string(&columns),
                           scanner->scan->table, condition) &&
         flush_pending(scanner, err);
    text_free(&columns);
    return ok;
}

static uint32_t number_key(void *context, const int64_t *row)
{
    const struct scratch *scratch = context;
    return scratch->scan->number_key(scratch->scan->context, scratch->worker, row);
}

/* Fills the batch, whose worker is set, or leaves the task to SQLite. */
static bool decode_task(struct scanner *scanner, size_t task, struct scan_batch *batch, struct error *err)
{
    struct scratch *scratch = &scanner->scratch[batch->worker];
    const struct btree *tree = &scanner->tree;
    const size_t first = task * scanner->leaves_per_task;
    const size_t count = MIN(scanner->leaves_per_task, tree->leaf_count - first);
    if (!scratch->pages) {
        scratch->pages = array_new(BYTES_PER_TASK + BTREE_PAGE_SLACK, 1);
        scratch->decoder = array_new(1, sizeof *scratch->decoder);
    }
    if (!scratch->pages || !scratch->decoder)
        return error_no_memory(err);
    scratch->decoder->columns = scanner->columns;
    scratch->decoder->pages = scratch->pages;
    scratch->decoder->number_key = number_key;
    scratch->decoder->context = scratch;
    scratch->scan = scanner->scan;
    scratch->worker = batch->worker;

    bool decoded = btree_read_leaves(tree, first, count, scratch->pages);
    for (size_t i = 0; decoded && i < count; i++) {
        const uint8_t *page = scratch->pages + i * tree->page_size;
        const size_t used = batch->row_count * btree_row_width(&scanner->columns);
        batch->row_count += btree_leaf_rows(page);
        if (!array_reserve(&scratch->values, &scratch->value_capacity,
                           (batch->row_count + 1) * btree_row_width(&scanner->columns), sizeof *scratch->values))
            return error_no_memory(err);
        decoded = btree_decode_leaf(tree, page, scratch->decoder, scratch->values + used);
    }
    scanner->left_to_sqlite[task] = !decoded;
    batch->sequence = (uint64_t)task << TASK_SEQUENCE_SHIFT;
    batch->values = scratch->values;
    batch->texts = (const char *)scratch->pages;
    return true;
}

static bool hand_over(const struct scanner *scanner, const struct scan_batch *batch, struct error *err)
{
    progress_advance(scanner->database->progress, 1);
    return batch->row_count == 0 || scanner->scan->take(scanner->scan->context, batch, err);
}

static bool scan_task_through_sqlite(struct scanner *scanner, size_t task, struct error *err)
{
    const struct btree_leaf *leaves = scanner->tree.leaves;
    const size_t first = task * scanner->leaves_per_task;
    const size_t last = MIN(first + scanner->leaves_per_task, scanner->tree.leaf_count) - 1;
    const long long lowest = first > 0 ? leaves[first - 1].last_rowid + 1 : INT64_MIN;
    char *condition = string_printf("WHERE _rowid_ BETWEEN %lld AND %lld", lowest, (long long)leaves[last].last_rowid);
    const bool ok = scan_through_sqlite(scanner, (uint64_t)task << TASK_SEQUENCE_SHIFT, condition, err);
    free(condition);
    progress_advance(scanner->database->progress, 1);
    return ok;
}

static bool scan_leaves(void *context, size_t task, size_t worker, struct error *err)
{
    struct scanner *scanner = context;
    struct scan_batch batch = {.worker = worker};
    return decode_task(scanner, task, &batch, err) &&
           (scanner->left_to_sqlite[task] || hand_over(scanner, &batch, err));
}

/* Hands over the tasks that are ready, in order. The lock is held on entry and on return. */
static bool deliver(struct scanner *scanner, struct error *err)
{
    bool ok = true;
    scanner->is_delivering = true;
    while (ok && !scanner->has_failed && scanner->scratch[scanner->turn % scanner->most_ahead].is_ready) {
        const size_t task = scanner->turn;
        struct scratch *scratch = &scanner->scratch[task % scanner->most_ahead];
        pthread_mutex_unlock(&scanner->lock);
        ok = scanner->left_to_sqlite[task] ? scan_task_through_sqlite(scanner, task, err)
                                           : hand_over(scanner, &scratch->batch, err);
        pthread_mutex_lock(&scanner->lock);
        scanner->left_to_sqlite[task] = scratch->is_ready = false;
        scanner->turn++;
        pthread_cond_broadcast(&scanner->turn_passed);
    }
    scanner->is_delivering = false;
    return ok;
}

/* A task is claimed here, since one that parallel_run skips on cancellation would never pass the turn on. */
static bool scan_leaves_in_order(void *context, size_t unused_task, size_t unused_worker, struct error *err)
{
    (void)unused_task;
    (void)unused_worker;
    struct scanner *scanner = context;
    pthread_mutex_lock(&scanner->lock);
    const size_t task = scanner->next_task++;
    while (!scanner->has_failed && task >= scanner->turn + scanner->most_ahead)
        pthread_cond_wait(&scanner->turn_passed, &scanner->lock);
    const bool is_wanted = !scanner->has_failed;
    pthread_mutex_unlock(&scanner->lock);
    if (!is_wanted)
        return true;

    struct scratch *scratch = &scanner->scratch[task % scanner->most_ahead];
    struct scan_batch batch = {.worker = task % scanner->most_ahead};
    bool ok = decode_task(scanner, task, &batch, err);
    pthread_mutex_lock(&scanner->lock);
    scratch->batch = batch;
    scratch->is_ready = ok;
    ok = ok && (scanner->is_delivering || deliver(scanner, err));
    scanner->has_failed |= !ok;
    pthread_cond_broadcast(&scanner->turn_passed);
    pthread_mutex_unlock(&scanner->lock);
    return ok;
}

static bool scan_pages(struct scanner *scanner, struct error *err)
{
    scanner->leaves_per_task = BYTES_PER_TASK / scanner->tree.page_size;
    const size_t task_count = (scanner->tree.leaf_count - 1) / scanner->leaves_per_task + 1;
    scanner->left_to_sqlite = array_new(task_count, sizeof *scanner->left_to_sqlite);
    if (!scanner->left_to_sqlite)
        return error_no_memory(err);
    scanner->most_ahead = MIN(parallel_workers(task_count) * TASKS_AHEAD_PER_WORKER, PARALLEL_MAX_WORKERS);
    progress_begin(scanner->database->progress, scanner->scan->stage, task_count);
    bool ok = parallel_run(task_count, scanner->scan->is_ordered ? scan_leaves_in_order : scan_leaves, scanner,
                           scanner->database->progress, err);
    for (size_t task = 0; ok && task < task_count; task++)
        ok = !scanner->left_to_sqlite[task] || scan_task_through_sqlite(scanner, task, err);
    return ok;
}

bool table_scan(const struct database *database, const struct scan *scan, struct error *err)
{
    struct scanner scanner = {.database = database,
                              .scan = scan,
                              .tree = {.fd = -1},
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .turn_passed = PTHREAD_COND_INITIALIZER};
    progress_begin(database->progress, scan->stage, 0);
    bool ok = find_columns(&scanner, err);
    if (ok && database->is_settled && scanner.is_plain && btree_open(database->path, scanner.root_page, &scanner.tree))
        ok = scan_pages(&scanner, err);
    else if (ok)
        ok = scan_through_sqlite(&scanner, 0, "", err);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        free(scanner.scratch[worker].pages);
        free(scanner.scratch[worker].decoder);
        free(scanner.scratch[worker].values);
    }
    free(scanner.left_to_sqlite);
    free(scanner.pending_values);
    text_free(&scanner.pending_texts);
    pthread_mutex_destroy(&scanner.lock);
    pthread_cond_destroy(&scanner.turn_passed);
    btree_close(&scanner.tree);
    return ok;
}
