/* One function for each output format. */
#pragma once

#include "output/export.h"
#include "output/sink.h"
#include "table/table.h"

bool write_csv(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
bool write_json(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
bool write_text(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
