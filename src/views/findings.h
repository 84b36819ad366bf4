/* For those who show findings otherwise than as a table. */
#pragma once

#include "findings/findings.h"
#include "table/table.h"

/* Of a table of one run. */
const struct findings *table_findings(const struct table *table);

/* The finding that says the most of a row, and its run: in a comparison, that of the last run which has it. */
const struct finding *finding_of_row(const struct table *table, const struct table_row *row, size_t *run_index);
/* Appends "up to 3.21 s (40.9%), at the start"; in a comparison, "+1.20 ms, from 3.00 ms to 4.20 ms". */
void describe_stake(const struct table *table, const struct table_row *row, const struct format *format,
                    struct text *out);
/* The same in fewer words: "41%, at the start", or "+1.20 ms". */
void describe_brief_stake(const struct table *table, const struct table_row *row, const struct format *format,
                          struct text *out);
/* The remedy in a few words. NULL if it has none, and in a comparison. */
const char *finding_hint(const struct table *table, const struct finding *finding);
/* The command that shows a row's evidence; NULL if the runs have no names. */
const char *command_of_row(const struct table *table, const struct table_row *row);
/* Appends whole lines: what the list leaves out, or that it is empty. Also of a comparison. */
void summarise_findings(const struct table *table, const struct format *format, struct text *out);
/* Why over half of the span looks idle without being a finding, in a few words; else NULL. */
const char *findings_excuse(const struct table *table);
/* Whether the profile holds too little for an empty list to mean anything. */
bool findings_are_blind(const struct table *table);
