/* The NVTX payloads of an export. */
#include "base/array.h"
#include "base/little_endian.h"
#include "read/nsys/measures.h"
#include "read/nsys/payloads.h"

#define SCHEMA_TABLE "NVTX_PAYLOAD_SCHEMA_ENTRIES"

/* A payload follows a head of 64-bit words. */
enum { HEAD_SCHEMA = 8, HEAD_PAYLOAD_BYTES = 16, HEAD_BYTES = 32 };

/* Domain, schema, name, type, offset. */
static bool take_entry(void *reader, sqlite3_stmt *row, struct error *err)
{
    return payloads_add_entry(reader, (struct schema_id){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)},
                              row_text(row, 2), sqlite3_column_int64(row, 3), sqlite3_column_int64(row, 4), err);
}

bool nsys_read_schemas(const struct database *database, struct payload_reader *reader, struct error *err)
{
    return !database_has_column(database, NVTX_TABLE, "binaryData") ||
           !database_has_column(database, SCHEMA_TABLE, "offset") ||
           database_each_row(database, take_entry, reader, err,
                             "SELECT domainId, schemaId, name, type, [offset] FROM " SCHEMA_TABLE);
}

bool nsys_take_payload(struct payload_reader *reader, struct payload payload, struct error *err)
{
    if (payload.length < HEAD_BYTES)
        return true;
    payload.schema.number = (int64_t)little_endian(payload.bytes + HEAD_SCHEMA, sizeof(uint64_t));
    payload.length =
        MIN(little_endian(payload.bytes + HEAD_PAYLOAD_BYTES, sizeof(uint64_t)), payload.length - HEAD_BYTES);
    payload.bytes += HEAD_BYTES;
    return payloads_take(reader, &payload, err);
}
