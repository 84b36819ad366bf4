#include "read/amd/sql_rows.h"
#include "read/amd/names.h"

/* rocprof stores some numbers as text, and "" where it has none. */
static int64_t number(sqlite3_stmt *row, int column)
{
    int64_t value = NO_VALUE;
    if (column >= sqlite3_column_count(row))
        return NO_VALUE;
    if (sqlite3_column_type(row, column) == SQLITE_INTEGER)
        return sqlite3_column_int64(row, column);
    return number_parse_scaled(row_text(row, column), 0, &value) ? value : NO_VALUE;
}

static struct extent extent_from(sqlite3_stmt *row, int x)
{
    return (struct extent){number(row, x), number(row, x + 1), number(row, x + 2)};
}

static uint32_t add_named(struct amd_run *run, sqlite3_stmt *row, const char *name)
{
    struct amd_launch launch = {amd_run_name(run, name), number(row, SQL_AGENT), number(row, SQL_GPU),
                                number(row, SQL_STREAM), UNKNOWN_SHAPE};
    launch.shape.bytes = number(row, SQL_BYTES);
    launch.shape.static_shared = number(row, SQL_LDS);
    launch.shape.scratch = number(row, SQL_SCRATCH);
    launch.shape.registers = number(row, SQL_VGPRS);
    launch.shape.accumulation_registers = number(row, SQL_AGPRS);
    launch.shape.scalar_registers = number(row, SQL_SGPRS);
    amd_shape_set_sizes(&launch.shape, extent_from(row, SQL_GRID), extent_from(row, SQL_WORKGROUP));
    return amd_run_add(run, number(row, SQL_ID), number(row, SQL_START), number(row, SQL_END), &launch);
}

uint32_t amd_add_sql_row(struct amd_run *run, sqlite3_stmt *row)
{
    return add_named(run, row, row_text(row, SQL_NAME));
}

bool amd_take_sql_dispatch(void *run, sqlite3_stmt *row, struct error *err)
{
    return amd_add_sql_row(run, row) != NO_AMD_DISPATCH || error_no_memory(err);
}

bool amd_take_sql_copy(void *run, sqlite3_stmt *row, struct error *err)
{
    return add_named(run, row, amd_any_copy_name(row_text(row, SQL_NAME))) != NO_AMD_DISPATCH || error_no_memory(err);
}
