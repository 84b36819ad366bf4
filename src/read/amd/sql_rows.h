/* The databases differ in their tables, and each has a query that gives its dispatches in this one form. */
#pragma once

#include "format/sqlite.h"
#include "read/amd/run.h"

/* A query may stop after any column from SQL_STREAM on. */
enum sql_column {
    SQL_ID,
    SQL_START,
    SQL_END,
    SQL_NAME,
    SQL_AGENT,
    SQL_GPU,
    SQL_STREAM,
    SQL_BYTES,
    SQL_GRID,
    SQL_WORKGROUP = SQL_GRID + 3,
    SQL_LDS = SQL_WORKGROUP + 3,
    SQL_SCRATCH,
    SQL_VGPRS,
    SQL_AGPRS,
    SQL_SGPRS,
    SQL_COLUMN_COUNT,
};

/* Returns the dispatch's place, as amd_run_add does. */
uint32_t amd_add_sql_row(struct amd_run *run, sqlite3_stmt *row);
/* Row handlers that call amd_add_sql_row, with the run as their context. The second treats the name as a copy's. */
bool amd_take_sql_dispatch(void *run, sqlite3_stmt *row, struct error *err);
bool amd_take_sql_copy(void *run, sqlite3_stmt *row, struct error *err);
