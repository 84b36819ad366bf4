/* Nsight Compute's binary report: "NVR\0", a header, then blocks. A block is a header and its frames: the modules'
 * sources, then one result for each launch. A frame is a 32-bit length and a protobuf message. */
#include <stdlib.h>
#include <string.h>

#include "base/little_endian.h"
#include "base/text.h"
#include "format/wire.h"
#include "os/paths.h"
#include "profile/counter_names.h"
#include "read/ncu/launches.h"
#include "read/ncu/listings.h"
#include "read/ncu/spelling.h"
#include "read/reader.h"

enum { KNOWN_VERSION = 7, MAX_FRAME_BYTES = 256 << 20, SKIP_BYTES = 1 << 20 };

/* Field numbers. */
enum {
    BLOCK_SOURCES = 1,
    BLOCK_RESULTS,
    BLOCK_STRINGS = 4,
    BLOCK_PAYLOAD,
    BLOCK_PROCESS,
    BLOCK_FIRST_OTHER,
    BLOCK_LAST_OTHER = 9
};
enum {
    RESULT_MANGLED = 5,
    RESULT_FUNCTION,
    RESULT_DEMANGLED,
    RESULT_GRID = 10,
    RESULT_BLOCK,
    RESULT_METRIC = 13,
    RESULT_SOURCE = 15,
    RESULT_RULE = 19,
    RESULT_NVTX = 21,
    RESULT_STREAM = 23,
    RESULT_FIELDS
};
enum { METRIC_NAME = 1, METRIC_VALUE, METRIC_INSTANCE };
enum {
    RULE_ID = 1,
    RULE_NAME,
    RULE_BODY,
    RULE_MARKER = 5,
    ITEM_MESSAGE = 1,
    ITEM_SPEEDUP = 10,
    MESSAGE_TEXT = 1,
    MESSAGE_TITLE = 4
};
enum { INSTANCE_KEY = 1, INSTANCE_VALUE, KEY_STRING = 1, SPEEDUP_TYPE = 1, SPEEDUP_PERCENT };
enum { HEADER_VERSION = 1, PROCESS_ID = 1, TABLE_STRING = 1 };

/* A metric whose name only a later block gives. */
struct early_metric {
    uint32_t row;
    uint64_t name;
    size_t offset, length; /* in `early_bytes` */
};

struct parser {
    struct source *source;
    struct ncu_launches launches;
    struct ncu_listings listings;
    int64_t process;
    uint64_t offset; /* in the report, after decompression */
    uint64_t other_results, nameless;
    struct error fault; /* why reading stopped early */

    struct named {
        uint32_t column; /* NO_COUNTER for the lists of other metrics that ncu hides too */
        bool is_opcodes;
        struct code_role role;
    } * strings;
    size_t string_count, string_capacity;
    struct early_metric *early;
    size_t early_count, early_capacity;
    struct text early_bytes, scratch[2];
};

static bool probe(const struct input *input)
{
    return input->source->length >= 4 && memcmp(input->source->data, "NVR", 4) == 0;
}

static bool stop(struct parser *parser, enum error_kind kind)
{
    const char *const states[] = {"damaged", "cut short"};
    return error_set_kind(&parser->fault, kind, "the report is %s at byte %s", states[kind == ERROR_CUT_SHORT],
                          number_count((int64_t)parser->offset).text);
}

/* The window grows only with what the file really holds, whatever `count` claims. */
static bool take_bytes(struct parser *parser, uint64_t count, struct wire *bytes)
{
    struct source *source = parser->source;
    if (count > MAX_FRAME_BYTES)
        return stop(parser, ERROR_OTHER);
    if (!source_fill(source, count, &parser->fault))
        return false;
    if (source->length < count)
        return stop(parser, ERROR_CUT_SHORT);
    *bytes = (struct wire){(const uint8_t *)source->data, (const uint8_t *)source->data + count};
    source_consume(source, count);
    parser->offset += count;
    return true;
}

static bool take_length(struct parser *parser, uint64_t *length)
{
    struct wire bytes;
    if (!take_bytes(parser, 4, &bytes))
        return false;
    *length = little_endian(bytes.at, 4);
    return true;
}

/* Valid until the next is taken. */
static bool take_message(struct parser *parser, struct wire *message)
{
    uint64_t length = 0;
    if (!take_length(parser, &length) || !take_bytes(parser, length, message))
        return false;
    struct wire rest = *message;
    for (struct wire_field field; wire_next(&rest, &field);)
        continue;
    return wire_is_finished(rest) || stop(parser, ERROR_OTHER);
}

static bool skip_bytes(struct parser *parser, uint64_t count)
{
    for (struct wire skipped; count > 0; count -= MIN(count, SKIP_BYTES)) {
        if (!take_bytes(parser, MIN(count, SKIP_BYTES), &skipped))
            return false;
    }
    return true;
}

/* A value is a message with one field, of whichever type. */
static void store_value(struct parser *parser, uint32_t column, uint32_t row, struct wire value)
{
    struct wire_field field;
    if (!wire_next(&value, &field))
        return;
    if (field.type == WIRE_BYTES)
        counters_set_text(&parser->launches.counters, column, row, wire_string(&parser->scratch[0], field.bytes));
    else
        counters_set(&parser->launches.counters, column, row, wire_real(field));
}

static void store_opcodes(struct parser *parser, uint32_t row, struct wire metric)
{
    for (struct wire_field field; wire_next(&metric, &field);) {
        if (field.number != METRIC_INSTANCE)
            continue;
        char *name = string_printf(
            COUNTER_OPCODES ".%s",
            wire_string(&parser->scratch[0], wire_find(wire_find(field.bytes, INSTANCE_KEY).bytes, KEY_STRING).bytes));
        if (name)
            store_value(parser, counters_internal_column(&parser->launches.counters, name), row,
                        wire_find(field.bytes, INSTANCE_VALUE).bytes);
        free(name);
    }
}

static void store_metric(struct parser *parser, uint32_t row, uint64_t name, struct wire metric)
{
    /* The value comes before the instances, of which there may be thousands. */
    struct wire rest = metric;
    for (struct wire_field field; wire_next(&rest, &field);) {
        if (field.number == METRIC_VALUE) {
            store_value(parser, parser->strings[name].column, row, field.bytes);
            break;
        }
    }
    if (parser->strings[name].is_opcodes)
        store_opcodes(parser, row, metric);
    ncu_listings_take_metric(&parser->listings, row, parser->strings[name].role, metric);
}

static void read_metric(struct parser *parser, uint32_t row, struct wire metric)
{
    struct wire rest = metric;
    struct wire_field first;
    const uint64_t name = wire_next(&rest, &first) && first.number == METRIC_NAME
                              ? first.integer
                              : wire_find(metric, METRIC_NAME).integer;
    if (name < parser->string_count) {
        store_metric(parser, row, name, metric);
    } else if (!wire_is_finished(metric)) {
        const struct early_metric early = {row, name, parser->early_bytes.length, (size_t)(metric.end - metric.at)};
        text_append(&parser->early_bytes, (const char *)metric.at, early.length);
        parser->launches.counters.failed |=
            parser->early_bytes.failed ||
            !array_reserve(&parser->early, &parser->early_capacity, parser->early_count + 1, sizeof early);
        if (!parser->launches.counters.failed)
            parser->early[parser->early_count++] = early;
    }
}

static struct speedup speedup_in(struct wire message)
{
    const uint64_t type = wire_find(message, SPEEDUP_TYPE).integer;
    const struct wire_field percent = wire_find(message, SPEEDUP_PERCENT);
    return (struct speedup){type <= SPEEDUP_GLOBAL ? (enum speedup_kind)type : SPEEDUP_UNKNOWN,
                            percent.number ? wire_real(percent) : NO_READING};
}

static void read_rule(struct parser *parser, uint32_t row, struct wire rule)
{
    struct wire body = wire_find(rule, RULE_BODY).bytes;
    for (struct wire_field item; wire_next(&body, &item);) {
        const struct wire message = wire_find(item.bytes, ITEM_MESSAGE).bytes;
        struct wire title = wire_find(message, MESSAGE_TITLE).bytes;
        title = wire_is_finished(title) ? wire_find(rule, RULE_NAME).bytes : title;
        title = wire_is_finished(title) ? wire_find(rule, RULE_ID).bytes : title;
        ncu_launches_add_advice(&parser->launches, row, wire_string(&parser->scratch[0], title),
                                wire_string(&parser->scratch[1], wire_find(message, MESSAGE_TEXT).bytes),
                                speedup_in(wire_find(item.bytes, ITEM_SPEEDUP).bytes));
    }
    for (struct wire_field field; wire_next(&rule, &field);) {
        if (field.number == RULE_MARKER)
            ncu_listings_take_marker(&parser->listings, row, field.bytes);
    }
}

/* The names lie in lists within lists. `path` has the field of each, then that of the name, and ends in 0. */
static void read_ranges(struct parser *parser, struct wire message, const uint32_t *path)
{
    for (struct wire_field field; wire_next(&message, &field);) {
        if (field.number == *path && path[1] != 0)
            read_ranges(parser, field.bytes, path + 1);
        else if (field.number == *path && field.type == WIRE_BYTES)
            ncu_launches_add_range(&parser->launches, wire_string(&parser->scratch[0], field.bytes));
    }
}

static struct extent extent_in(struct wire message)
{
    return (struct extent){(uint32_t)wire_find(message, 1).integer, (uint32_t)wire_find(message, 2).integer,
                           (uint32_t)wire_find(message, 3).integer};
}

static void read_result(struct parser *parser, struct wire result)
{
    struct wire_field fields[RESULT_FIELDS] = {0};
    struct wire_field field;
    for (struct wire rest = result; wire_next(&rest, &field);) {
        if (field.number < RESULT_FIELDS)
            fields[field.number] = field;
    }
    int name = RESULT_DEMANGLED;
    while (name > RESULT_MANGLED && wire_is_finished(fields[name].bytes))
        name--;
    struct ncu_launch *launch =
        ncu_launches_add(&parser->launches, wire_string(&parser->scratch[0], fields[name].bytes), false);
    if (!launch)
        return;
    launch->process = parser->process;
    ncu_listings_add_launch(&parser->listings, parser->process, fields[RESULT_SOURCE].bytes,
                            fields[RESULT_MANGLED].bytes);
    launch->grid = extent_in(fields[RESULT_GRID].bytes);
    launch->block = extent_in(fields[RESULT_BLOCK].bytes);
    launch->stream = fields[RESULT_STREAM].number ? (int64_t)(fields[RESULT_STREAM].integer & INT64_MAX) : NO_VALUE;
    /* Start/end ranges by domain; then push/pop ones by thread and domain. */
    read_ranges(parser, fields[RESULT_NVTX].bytes, (const uint32_t[]){3, 3, 2, 0});
    read_ranges(parser, fields[RESULT_NVTX].bytes, (const uint32_t[]){2, 2, 3, 1, 0});
    while (wire_next(&result, &field)) {
        if (field.number == RESULT_METRIC)
            read_metric(parser, launch->row, field.bytes);
        else if (field.number == RESULT_RULE)
            read_rule(parser, launch->row, field.bytes);
    }
}

/* The table is one list for the whole file, and each block adds to it. */
static void read_strings(struct parser *parser, struct wire table)
{
    struct counters *counters = &parser->launches.counters;
    for (struct wire_field field; wire_next(&table, &field) && !counters->failed;) {
        const char *name = wire_string(&parser->scratch[0], field.bytes);
        const struct named named = {ncu_names_a_list(name) ? NO_COUNTER : counters_column(counters, name),
                                    strcmp(name, COUNTER_OPCODES) == 0, ncu_listings_role(&parser->listings, name)};
        counters->failed |=
            !array_reserve(&parser->strings, &parser->string_capacity, parser->string_count + 1, sizeof named);
        if (!counters->failed && field.number == TABLE_STRING)
            parser->strings[parser->string_count++] = named;
    }
}

/* The launches are of use without their code, so a module that is too large is passed over. */
static bool read_source(struct parser *parser)
{
    uint64_t length = 0;
    struct wire source;
    if (!take_length(parser, &length))
        return false;
    parser->listings.modules.has_damage |= length > MAX_FRAME_BYTES;
    if (length > MAX_FRAME_BYTES)
        return skip_bytes(parser, length);
    if (!take_bytes(parser, length, &source))
        return false;
    ncu_modules_take(&parser->listings.modules, parser->process, source,
                     parser->source->size > 0 ? (int64_t)(parser->offset - length) : NO_VALUE);
    return true;
}

static bool read_block(struct parser *parser)
{
    struct wire header;
    if (!take_message(parser, &header))
        return false;
    const uint64_t sources = wire_find(header, BLOCK_SOURCES).integer;
    const uint64_t results = wire_find(header, BLOCK_RESULTS).integer;
    const uint64_t payload = wire_find(header, BLOCK_PAYLOAD).integer;
    const uint64_t began = parser->offset;
    if (wire_is_finished(header))
        return stop(parser, ERROR_OTHER); /* zeros, as where a crash left a hole */
    for (struct wire_field field; wire_next(&header, &field);) {
        if (field.number == BLOCK_STRINGS)
            read_strings(parser, field.bytes);
        else if (field.number == BLOCK_PROCESS)
            parser->process = (uint32_t)wire_find(field.bytes, PROCESS_ID).integer;
        else if (field.number >= BLOCK_FIRST_OTHER && field.number <= BLOCK_LAST_OTHER)
            parser->other_results += (uint32_t)field.integer;
    }
    for (uint64_t i = 0; i < sources; i++) {
        if (!read_source(parser))
            return false;
        if (parser->offset - began > payload)
            return stop(parser, ERROR_OTHER);
    }
    for (uint64_t i = 0; i < results; i++) {
        struct wire result;
        if (!take_message(parser, &result))
            return false;
        if (parser->offset - began > payload || wire_is_finished(result))
            return stop(parser, ERROR_OTHER);
        read_result(parser, result);
    }
    return skip_bytes(parser, payload - (parser->offset - began));
}

static bool read_blocks(struct parser *parser, uint64_t *version)
{
    struct wire header;
    if (!skip_bytes(parser, 4) || !take_message(parser, &header))
        return false;
    *version = wire_find(header, HEADER_VERSION).integer;
    while (source_fill(parser->source, 1, &parser->fault)) {
        if (parser->source->length == 0 || parser->launches.counters.failed)
            return true;
        if (!read_block(parser))
            break;
    }
    return false;
}

static void store_early_metrics(struct parser *parser)
{
    for (size_t i = 0; i < parser->early_count; i++) {
        const struct early_metric *early = &parser->early[i];
        const uint8_t *bytes = (const uint8_t *)parser->early_bytes.data + early->offset;
        if (early->name < parser->string_count)
            store_metric(parser, early->row, early->name, (struct wire){bytes, bytes + early->length});
        else
            parser->nameless++;
    }
}

static bool load(const struct input *input, struct builder *out, struct error *err)
{
    struct parser parser = {.source = input->source};
    uint64_t version = KNOWN_VERSION;
    ncu_listings_begin(&parser.listings, path_can_be_reread(input->source->path) ? input->source->path : NULL);
    const bool is_whole = read_blocks(&parser, &version);
    store_early_metrics(&parser);
    builder_set_format(out, FORMAT_NCU_REPORT);
    if (!is_whole)
        builder_note(out, NOTE_LOST_WORK, "%s; kept the %zu whole launches before that", parser.fault.message,
                     parser.launches.count);
    if (parser.nameless > 0)
        builder_note(out, NOTE_WARNING, "dropped %s counter values whose names the report lacks",
                     number_count((int64_t)parser.nameless).text);
    if (parser.other_results > 0)
        builder_note(out, NOTE_WARNING, "skipped %s results of ranges or graphs; only kernel launches are read",
                     number_count((int64_t)parser.other_results).text);
    if (version != KNOWN_VERSION)
        builder_note(out, NOTE_WARNING, "its format version is %llu, where only %d is known",
                     (unsigned long long)version, KNOWN_VERSION);

    bool ok = !progress_cancelled(input->options->progress) || error_cancelled(err);
    if (ok && parser.launches.count == 0 && !is_whole)
        ok = error_set_kind(err, parser.fault.kind, "%s, before any whole launch; copy or collect it again",
                            parser.fault.message);
    else if (ok && parser.launches.count == 0 && parser.other_results > 0)
        ok = error_set(err, "it holds only results of ranges or graphs; collect it with --replay-mode kernel");
    ok = ok && ncu_listings_finish(&parser.listings, &parser.launches.counters, out, err) &&
         ncu_launches_finish(&parser.launches, out, err);
    ncu_listings_free(&parser.listings);
    ncu_launches_free(&parser.launches);
    free(parser.strings);
    free(parser.early);
    text_free(&parser.early_bytes);
    text_free(&parser.scratch[0]);
    text_free(&parser.scratch[1]);
    return ok;
}

const struct reader ncu_report_reader = {probe, load};
