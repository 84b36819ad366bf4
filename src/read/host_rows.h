/* Row handlers that fill host events, which are their context. A query gives the columns in the order named. */
#pragma once

#include "format/sqlite.h"
#include "host/host_events.h"

/* Start, end, process, thread, correlation id, name. */
bool host_take_call(void *events, sqlite3_stmt *row, struct error *err);
/* Start, end, process, stream, correlation id. */
bool host_take_link(void *events, sqlite3_stmt *row, struct error *err);
/* Start, end, process, thread, label; and perhaps a JSON object, whose "message" is the better label. */
bool host_take_range(void *events, sqlite3_stmt *row, struct error *err);
