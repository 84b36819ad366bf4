#include "store/archive.h"

#include "base/text.h"
#include "format/packing.h"
#include "os/parallel.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_ROWS = 1 << 17 };
#define MOST_ROWS (UINT32_MAX - CHUNK_ROWS)

struct chunk {
    int64_t id, checksum;
};

/* One column being read or written. Workers pack and unpack chunks in parallel, and take turns at the file. */
struct transfer {
    struct archive *archive;
    char name[96];
    struct strided values;
    sqlite3_stmt *insert;
    pthread_mutex_t lock; /* guards `insert` */
    struct chunk *chunks; /* to read */
    size_t chunk_count, chunk_capacity;
    uint8_t *buffers[PARALLEL_MAX_WORKERS];
};

bool archive_expect(struct archive *archive, bool condition, const char *what)
{
    archive->failed = archive->failed || !(condition || store_damaged(archive->err, what));
    return !archive->failed;
}

bool archive_has_memory(struct archive *archive, bool condition)
{
    archive->failed = archive->failed || !(condition || error_no_memory(archive->err));
    return !archive->failed;
}

/* An empty column has one chunk, so that it can be told from a missing column. */
static size_t chunks_for(size_t rows)
{
    return MAX((rows + CHUNK_ROWS - 1) / CHUNK_ROWS, 1);
}

static struct strided part_of(const struct transfer *transfer, size_t chunk)
{
    struct strided part = transfer->values;
    part.first = chunk == 0 ? part.first : (char *)part.first + chunk * CHUNK_ROWS * part.stride;
    part.count = MIN(part.count - chunk * CHUNK_ROWS, CHUNK_ROWS);
    return part;
}

static uint8_t *buffer_of(struct transfer *transfer, size_t worker)
{
    if (!transfer->buffers[worker])
        transfer->buffers[worker] =
            array_new(packed_bound(MIN(transfer->values.count, CHUNK_ROWS)) + PACKING_SLACK_BYTES, 1);
    return transfer->buffers[worker];
}

static bool write_chunk(void *context, size_t task, size_t worker, struct error *err)
{
    struct transfer *transfer = context;
    uint8_t *bytes = buffer_of(transfer, worker);
    if (!bytes)
        return error_no_memory(err);
    const size_t length = pack(part_of(transfer, task), bytes);
    if (transfer->archive->stash)
        return stash_put(transfer->archive->stash, transfer->name, (uint32_t)task, transfer->values.count, bytes,
                         length) ||
               store_damaged(err, transfer->name);
    const int64_t checksum = (int64_t)crc32(0, bytes, (uInt)length);
    pthread_mutex_lock(&transfer->lock);
    /* A failed write ends the transaction, so any later write would be committed on its own. */
    int status = sqlite3_get_autocommit(transfer->archive->store->connection) ? SQLITE_FULL : SQLITE_OK;
    sqlite3_bind_int64(transfer->insert, 3, (int64_t)task);
    sqlite3_bind_int64(transfer->insert, 5, checksum);
    status = status == SQLITE_OK ? sqlite3_bind_blob(transfer->insert, 6, bytes, (int)length, SQLITE_STATIC) : status;
    const bool ok =
        store_check(transfer->archive->store, status == SQLITE_OK ? sqlite3_step(transfer->insert) : status, err);
    sqlite3_reset(transfer->insert);
    pthread_mutex_unlock(&transfer->lock);
    progress_advance(transfer->archive->store->progress, length);
    return ok;
}

static bool read_chunk(void *context, size_t task, size_t worker, struct error *err)
{
    struct transfer *transfer = context;
    const struct store *store = transfer->archive->store;
    const struct strided part = part_of(transfer, task);
    uint8_t *bytes = buffer_of(transfer, worker);
    sqlite3_blob *blob = NULL;
    int status =
        bytes ? sqlite3_blob_open(store->connection, "main", "chunks", "data", transfer->chunks[task].id, 0, &blob)
              : SQLITE_NOMEM;
    const size_t length = (size_t)sqlite3_blob_bytes(blob);
    if (status == SQLITE_OK)
        status = length <= packed_bound(part.count) ? sqlite3_blob_read(blob, bytes, (int)length, 0) : SQLITE_CORRUPT;
    sqlite3_blob_close(blob);
    progress_advance(store->progress, length);
    return store_check(store, status, err) &&
           (((int64_t)crc32(0, bytes, (uInt)length) == transfer->chunks[task].checksum &&
             unpack(bytes, length, part)) ||
            store_damaged(err, transfer->name));
}

static bool read_stashed_chunk(void *context, size_t task, size_t worker, struct error *err)
{
    struct transfer *transfer = context;
    const struct stash *stash = transfer->archive->stash;
    const struct stash_entry *entry = stash_find(stash, transfer->name, (uint32_t)task);
    const struct strided part = part_of(transfer, task);
    uint8_t *bytes = buffer_of(transfer, worker);
    return (bytes && entry && entry->place.length <= packed_bound(part.count) &&
            stash_read(stash, entry->place, bytes) && unpack(bytes, entry->place.length, part)) ||
           store_damaged(err, transfer->name);
}

static void transfer_begin(struct transfer *transfer, struct archive *archive, const char *table, const char *field)
{
    *transfer = (struct transfer){.archive = archive, .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(transfer->name, sizeof transfer->name, "%s%s%s%s", archive->prefix, table, *field ? "." : "", field);
}

static void transfer_end(struct transfer *transfer)
{
    sqlite3_finalize(transfer->insert);
    free(transfer->chunks);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++)
        free(transfer->buffers[worker]);
}

static void transfer_chunks(struct transfer *transfer)
{
    struct archive *archive = transfer->archive;
    parallel_task *move = archive->is_writing ? write_chunk : archive->stash ? read_stashed_chunk : read_chunk;
    archive->failed = archive->failed || !parallel_run(chunks_for(transfer->values.count), move, transfer,
                                                       archive->store ? archive->store->progress : NULL, archive->err);
}

/* The first two parameters name the column. A statement that is prepared already is used again. */
static int prepare(const struct transfer *transfer, const char *sql, sqlite3_stmt **statement)
{
    const int status =
        *statement ? SQLITE_OK : sqlite3_prepare_v2(transfer->archive->store->connection, sql, -1, statement, NULL);
    if (status != SQLITE_OK)
        return status;
    sqlite3_bind_int64(*statement, 1, transfer->archive->workload);
    return sqlite3_bind_text(*statement, 2, transfer->name, -1, SQLITE_TRANSIENT);
}

/* Reset the store's `chunk_query` afterwards. */
static int query_chunks(const struct transfer *transfer)
{
    return prepare(
        transfer, "SELECT id, crc32, number, column_rows FROM chunks WHERE workload = ?1 AND name = ?2 ORDER BY number",
        &transfer->archive->store->chunk_query);
}

static void write_values(struct transfer *transfer, struct strided values)
{
    struct archive *archive = transfer->archive;
    transfer->values = values;
    archive->failed =
        archive->failed ||
        !(values.count <= MOST_ROWS || error_set(archive->err, "%s is too long to store", transfer->name)) ||
        (archive->store &&
         !store_check(archive->store,
                      prepare(transfer, "INSERT INTO chunks VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)", &transfer->insert),
                      archive->err));
    if (!archive->failed && archive->store)
        sqlite3_bind_int64(transfer->insert, 4, (int64_t)values.count);
    transfer_chunks(transfer);
}

/* Returns how many values the column has. */
static size_t find_chunks(struct transfer *transfer)
{
    struct archive *archive = transfer->archive;
    if (archive->stash) {
        const struct stash_entry *first = stash_find(archive->stash, transfer->name, 0);
        return archive_expect(archive, first != NULL, transfer->name) && first ? first->tag : 0;
    }
    int64_t rows = 0;
    bool are_in_order = true;
    int status = query_chunks(transfer);
    sqlite3_stmt *row = archive->store->chunk_query;
    while (status == SQLITE_OK && are_in_order && (status = sqlite3_step(row)) == SQLITE_ROW) {
        rows = transfer->chunk_count == 0 ? sqlite3_column_int64(row, 3) : rows;
        are_in_order =
            sqlite3_column_int64(row, 2) == (int64_t)transfer->chunk_count && sqlite3_column_int64(row, 3) == rows;
        status = array_reserve(&transfer->chunks, &transfer->chunk_capacity, transfer->chunk_count + 1,
                               sizeof *transfer->chunks)
                     ? SQLITE_OK
                     : SQLITE_NOMEM;
        if (status == SQLITE_OK)
            transfer->chunks[transfer->chunk_count++] =
                (struct chunk){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    }
    sqlite3_reset(row);
    archive->failed = archive->failed || !store_check(archive->store, status, archive->err);
    return archive_expect(archive,
                          are_in_order && rows >= 0 && rows <= MOST_ROWS &&
                              transfer->chunk_count == chunks_for((size_t)rows),
                          transfer->name)
               ? (size_t)rows
               : 0;
}

/* Strings are one column of bytes, in which a NUL ends each. Returns them, and their number in `count`. */
static char *read_strings(struct transfer *transfer, size_t *count)
{
    const size_t length = find_chunks(transfer);
    char *bytes = array_new(length + 1, 1);
    transfer->values = (struct strided){bytes, length, 1, 1};
    if (archive_has_memory(transfer->archive, bytes != NULL))
        transfer_chunks(transfer);
    *count = 0;
    for (size_t at = 0; bytes && !transfer->archive->failed && at < length; at += strlen(bytes + at) + 1)
        ++*count;
    return bytes;
}

static void write_strings(struct transfer *transfer, struct text *strings)
{
    if (archive_has_memory(transfer->archive, !strings->failed))
        write_values(transfer, (struct strided){strings->data, strings->length, 1, 1});
    text_free(strings);
}

struct items {
    char *first;
    size_t count, size;
};

static void write_field(struct transfer *transfer, const struct items *items, const struct field *field)
{
    if (field->kind != FIELD_STRING) {
        write_values(transfer, (struct strided){items->count > 0 ? items->first + field->offset : NULL, items->count,
                                                items->size, field->size});
        return;
    }
    struct text strings = {0};
    for (size_t i = 0; i < items->count; i++) {
        const char *string = NULL;
        memcpy(&string, items->first + i * items->size + field->offset, sizeof string);
        text_add_terminated(&strings, string ? string : "");
    }
    write_strings(transfer, &strings);
}

/* The first field decides how many items there are. */
static void read_field(struct transfer *transfer, struct items *items, const struct field *field)
{
    struct archive *archive = transfer->archive;
    size_t count = 0;
    char *strings = field->kind == FIELD_STRING ? read_strings(transfer, &count) : NULL;
    count = field->kind == FIELD_STRING ? count : find_chunks(transfer);
    if (!items->first && !archive->failed) {
        items->first = (field->size == items->size && field->kind == FIELD_NUMBER ? array_new_bulk
                                                                                  : array_new)(count, items->size);
        items->count = archive_has_memory(archive, items->first != NULL) ? count : 0;
    }
    if (archive_expect(archive, count == items->count, transfer->name) && field->kind != FIELD_STRING) {
        transfer->values = (struct strided){items->first + field->offset, count, items->size, field->size};
        transfer_chunks(transfer);
    }
    for (size_t i = 0; field->kind == FIELD_FLAG && items->first && i < items->count; i++)
        items->first[i * items->size + field->offset] &= 1;
    for (size_t i = 0, at = 0; strings && !archive->failed && i < count; i++, at += strlen(strings + at) + 1) {
        char *string = string_copy(strings + at);
        memcpy(items->first + i * items->size + field->offset, &string, sizeof string);
        archive_has_memory(archive, string != NULL);
    }
    free(strings);
}

static bool is_stored(const struct transfer *transfer)
{
    struct archive *archive = transfer->archive;
    if (archive->stash)
        return stash_find(archive->stash, transfer->name, 0) != NULL;
    int status = query_chunks(transfer);
    sqlite3_stmt *row = archive->store->chunk_query;
    status = status == SQLITE_OK ? sqlite3_step(row) : status;
    sqlite3_reset(row);
    archive->failed = archive->failed || !store_check(archive->store, status, archive->err);
    return status == SQLITE_ROW;
}

static void fill_missing_field(struct archive *archive, const struct items *items, const struct field *field)
{
    for (size_t i = 0; !archive->failed && i < items->count; i++) {
        char *member = items->first + i * items->size + field->offset;
        if (field->kind == FIELD_STRING) {
            char *empty = string_copy("");
            memcpy(member, &empty, sizeof empty);
            archive_has_memory(archive, empty != NULL);
        } else {
            memcpy(member, field->missing, field->size);
        }
    }
}

static void move_fields(struct archive *archive, const char *name, struct items *items, const struct field *fields,
                        size_t field_count)
{
    for (const struct field *field = fields; !archive->failed && field < fields + field_count; field++) {
        struct transfer transfer;
        transfer_begin(&transfer, archive, name, field->name);
        if (archive->is_writing)
            write_field(&transfer, items, field);
        else if (field->missing && !is_stored(&transfer))
            fill_missing_field(archive, items, field);
        else
            read_field(&transfer, items, field);
        transfer_end(&transfer);
        /* Without its first column, the whole table is missing. */
        if (!archive->is_writing && !items->first)
            return;
    }
}

uint32_t archive_table(struct archive *archive, const char *name, void *array, size_t count, size_t item_size,
                       const struct field *fields, size_t field_count)
{
    struct items items = {NULL, archive->is_writing ? count : 0, item_size};
    if (archive->is_writing)
        memcpy(&items.first, array, sizeof items.first);
    move_fields(archive, name, &items, fields, field_count);
    if (!archive->is_writing)
        memcpy(array, &items.first, sizeof items.first);
    return (uint32_t)items.count;
}

uint32_t archive_column(struct archive *archive, const char *name, void *array, size_t count, size_t item_size)
{
    const struct field field = {"", 0, item_size, FIELD_NUMBER, NULL};
    return archive_table(archive, name, array, count, item_size, &field, 1);
}

uint32_t archive_optional_column(struct archive *archive, const char *name, void *array, size_t count, size_t item_size)
{
    const struct field field = {"", 0, item_size, FIELD_NUMBER, &(const uint64_t){0}};
    return archive_table(archive, name, array, count, item_size, &field, 1);
}

void archive_record(struct archive *archive, const char *name, void *item, size_t item_size, const struct field *fields,
                    size_t field_count)
{
    move_fields(archive, name, &(struct items){item, 1, item_size}, fields, field_count);
}

void archive_texts(struct archive *archive, const char *name, struct interner *texts, bool is_searched)
{
    if (archive->failed)
        return;
    struct transfer transfer;
    transfer_begin(&transfer, archive, name, "");
    if (archive->is_writing) {
        struct text strings = {0};
        for (uint32_t id = 0; id < texts->count; id++)
            text_add_terminated(&strings, interner_key(texts, id));
        write_strings(&transfer, &strings);
    } else {
        size_t count = 0;
        char *strings = read_strings(&transfer, &count);
        for (size_t i = 0, at = 0; strings && !archive->failed && i < count; i++, at += strlen(strings + at) + 1) {
            uint32_t id = 0;
            archive_has_memory(archive, (is_searched ? interner_add : interner_append)(texts, strings + at,
                                                                                       strlen(strings + at), &id));
            archive_expect(archive, id == i, name);
        }
        free(strings);
    }
    transfer_end(&transfer);
}

bool archive_has_column(struct archive *archive, const char *name)
{
    if (archive->is_writing || archive->failed)
        return !archive->failed;
    struct transfer transfer;
    transfer_begin(&transfer, archive, name, "");
    const bool has_it = is_stored(&transfer);
    transfer_end(&transfer);
    return has_it;
}
