#include "format/btree.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "format/sqlite.h"

enum {
    INTERIOR_PAGE = 0x05,
    LEAF_PAGE = 0x0d,
    INTERIOR_HEADER_BYTES = 12,
    LEAF_HEADER_BYTES = 8,
    CELL_COUNT_OFFSET = 3,
    LAST_CHILD_OFFSET = 8,
    SMALLEST_PAGE_BYTES = 512,
    MAX_DEPTH = 20,
    LOCAL_PAYLOAD_MARGIN = 35, /* a record longer than the page less this spills to overflow pages */
    SMALLEST_CELL_BYTES = 4,
    HEADER_ENCODING = 56,
    ENCODING_UTF8 = 1,

    /* Serial types, which say how a record stores a value. 1 to 6 are integers of the sizes below. */
    SERIAL_NULL = 0,
    SERIAL_LONGEST_INTEGER = 6,
    SERIAL_ZERO = 8,
    SERIAL_ONE = 9,
    SERIAL_FIRST_SIZED = 12,
};

static const uint8_t serial_sizes[SERIAL_FIRST_SIZED] = {0, 1, 2, 3, 4, 6, 8, 8};

/* Reads at most 9 bytes. */
static inline const uint8_t *read_varint(const uint8_t *at, uint64_t *value)
{
    *value = 0;
    for (int i = 0; i < 8; i++) {
        *value = *value << 7 | (*at & 0x7f);
        if (*at++ < 0x80)
            return at;
    }
    *value = *value << 8 | *at;
    return at + 1;
}

static inline const uint8_t *skip_varint(const uint8_t *at)
{
    for (int i = 0; i < 8 && *at >= 0x80; i++)
        at++;
    return at + 1;
}

static bool read_pages(const struct btree *tree, uint32_t first, size_t count, uint8_t *pages)
{
    const size_t bytes = count * tree->page_size;
    return pread(tree->fd, pages, bytes, (off_t)(first - 1) * tree->page_size) == (ssize_t)bytes;
}

static bool add_node(struct btree *tree, uint8_t *seen, uint32_t page, int64_t last_rowid)
{
    /* Page 1 is the schema's. A page met twice would repeat rows, or loop for ever. */
    if (page < 2 || page > tree->page_count || seen[page] ||
        (tree->leaf_count > 0 && last_rowid <= tree->leaves[tree->leaf_count - 1].last_rowid) ||
        !array_reserve(&tree->leaves, &tree->leaf_capacity, tree->leaf_count + 1, sizeof *tree->leaves))
        return false;
    seen[page] = 1;
    tree->leaves[tree->leaf_count++] = (struct btree_leaf){page, last_rowid};
    return true;
}

static bool add_children(struct btree *tree, uint8_t *seen, const uint8_t *page, int64_t last_rowid)
{
    const size_t cells = big_endian(page + CELL_COUNT_OFFSET, 2);
    if (page[0] != INTERIOR_PAGE || INTERIOR_HEADER_BYTES + cells * 2 > tree->usable_size)
        return false;
    for (size_t i = 0; i < cells; i++) {
        const size_t offset = big_endian(page + INTERIOR_HEADER_BYTES + i * 2, 2);
        if (offset + 5 > tree->usable_size)
            return false;
        uint64_t rowid = 0;
        read_varint(page + offset + 4, &rowid);
        if (!add_node(tree, seen, big_endian(page + offset, 4), (int64_t)rowid))
            return false;
    }
    return add_node(tree, seen, big_endian(page + LAST_CHILD_OFFSET, 4), last_rowid);
}

/* Replaces the pages in `leaves` with their children. */
static bool descend(struct btree *tree, uint8_t *seen, uint8_t *page)
{
    struct btree_leaf *parents = tree->leaves;
    const size_t parent_count = tree->leaf_count;
    tree->leaves = NULL;
    tree->leaf_count = tree->leaf_capacity = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < parent_count; i++)
        ok = read_pages(tree, parents[i].page, 1, page) && add_children(tree, seen, page, parents[i].last_rowid);
    free(parents);
    return ok;
}

static bool read_geometry(struct btree *tree)
{
    uint8_t header[DATABASE_HEADER_BYTES];
    struct stat status;
    if (fstat(tree->fd, &status) != 0 || pread(tree->fd, header, sizeof header, 0) != (ssize_t)sizeof header)
        return false;
    tree->page_size = database_page_size(header);
    if (tree->page_size < SMALLEST_PAGE_BYTES || status.st_size / tree->page_size >= UINT32_MAX)
        return false;
    tree->usable_size = tree->page_size - header[HEADER_RESERVED_BYTES];
    tree->is_utf8 = big_endian(header + HEADER_ENCODING, 4) == ENCODING_UTF8;
    tree->page_count = (uint32_t)(status.st_size / tree->page_size);
    return true;
}

bool btree_open(const char *path, int64_t root_page, struct btree *tree)
{
    *tree = (struct btree){.fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (tree->fd < 0 || !read_geometry(tree) || root_page < 0 || root_page > tree->page_count)
        return false;
    uint8_t *seen = array_new((size_t)tree->page_count + 1, 1);
    uint8_t *page = array_new(tree->page_size + BTREE_PAGE_SLACK, 1);
    bool ok = seen && page && add_node(tree, seen, (uint32_t)root_page, INT64_MAX);
    /* All leaves are at one depth, so the first page of a level tells what the level is. */
    for (int depth = 0; ok; depth++) {
        ok = depth < MAX_DEPTH && tree->leaf_count > 0 && read_pages(tree, tree->leaves[0].page, 1, page);
        if (!ok || page[0] == LEAF_PAGE)
            break;
        ok = descend(tree, seen, page);
    }
    free(seen);
    free(page);
    return ok;
}

void btree_close(struct btree *tree)
{
    if (tree->fd >= 0)
        close(tree->fd);
    free(tree->leaves);
    *tree = (struct btree){.fd = -1};
}

bool btree_read_leaves(const struct btree *tree, size_t first, size_t count, uint8_t *pages)
{
    const struct btree_leaf *leaves = tree->leaves + first;
    for (size_t i = 0, run = 0; i < count; i += run) {
        for (run = 1; i + run < count && leaves[i + run].page == leaves[i].page + run;)
            run++;
        if (!read_pages(tree, leaves[i].page, run, pages + i * tree->page_size))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t *page = pages + i * tree->page_size;
        if (page[0] != LEAF_PAGE ||
            LEAF_HEADER_BYTES + btree_leaf_rows(page) * (2 + SMALLEST_CELL_BYTES) > tree->usable_size)
            return false;
    }
    return true;
}

size_t btree_leaf_rows(const uint8_t *page)
{
    return big_endian(page + CELL_COUNT_OFFSET, 2);
}

/* False if the column is not expected to hold that type. */
static bool place_value(uint64_t type, uint32_t offset, bool is_text, struct value_layout *value)
{
    if (type == SERIAL_NULL) {
        *value = (struct value_layout){.constant = NO_VALUE};
    } else if (is_text) {
        const uint64_t length = (type - SERIAL_FIRST_SIZED) / 2;
        *value = (struct value_layout){.constant = (int64_t)((uint64_t)offset << BTREE_LENGTH_BITS | length)};
        return type >= SERIAL_FIRST_SIZED;
    } else if (type <= SERIAL_LONGEST_INTEGER) {
        *value = (struct value_layout){offset, 64U - 8U * serial_sizes[type], -1, 0};
    } else {
        *value = (struct value_layout){.constant = type == SERIAL_ONE};
        return type == SERIAL_ZERO || type == SERIAL_ONE;
    }
    return true;
}

static bool find_layout(const uint8_t *record, size_t record_bytes, const struct btree_columns *columns,
                        int last_position, struct record_layout *layout)
{
    uint64_t types[BTREE_MAX_POSITION + 1];
    uint32_t offsets[BTREE_MAX_POSITION + 1];
    uint64_t offset = 0;
    const uint8_t *at = read_varint(record, &offset);
    if (offset > record_bytes)
        return false;
    const uint8_t *header_end = record + offset;
    for (int position = 0; position <= last_position; position++) {
        if (at >= header_end)
            return false; /* a column added later: only SQLite knows its default */
        at = read_varint(at, &types[position]);
        offsets[position] = (uint32_t)offset;
        offset += types[position] < SERIAL_FIRST_SIZED ? serial_sizes[types[position]]
                                                       : (types[position] - SERIAL_FIRST_SIZED) / 2;
        if (offset > record_bytes)
            return false;
    }
    if (at > header_end)
        return false;
    /* A header too long to keep is worked out anew for each record. */
    const size_t header_bytes = (size_t)(at - record) <= sizeof layout->header ? (size_t)(at - record) : 0;
    layout->header_bytes = 0;
    layout->needed_bytes = offset;
    for (size_t i = 0; i < columns->count; i++) {
        const int position = columns->positions[i];
        const bool is_absent = position < 0 || position > last_position;
        if (!place_value(is_absent ? SERIAL_NULL : types[position], is_absent ? 0 : offsets[position],
                         columns->texts >> i & 1, &layout->values[i]))
            return false;
    }
    memcpy(layout->header, record, sizeof layout->header);
    memset(memset(layout->header_mask, 0, sizeof layout->header_mask), UINT8_MAX, header_bytes);
    layout->header_bytes = header_bytes;
    return true;
}

/* Once the values are placed. */
static void find_key_layout(struct btree_decoder *decoder, struct record_layout *layout)
{
    const struct btree_columns *columns = &decoder->columns;
    const struct value_layout *first = layout->values + columns->count - columns->key_count;
    /* Serial numbers are not used twice, even after four billion layouts. */
    decoder->layout_count += decoder->layout_count < UINT32_MAX;
    layout->key = (struct key_layout){.serial = decoder->layout_count < UINT32_MAX ? decoder->layout_count : 0};
    for (uint32_t offset = 0;;) {
        const struct value_layout *next = NULL;
        for (const struct value_layout *value = first; value < first + columns->key_count; value++)
            next = value->mask && value->offset >= offset && (!next || value->offset < next->offset) ? value : next;
        if (!next)
            return;
        key_layout_add(&layout->key, next->offset, (64 - next->shift) / 8);
        offset = next->offset + 1;
    }
}

static inline void decode_values(const uint8_t *record, const struct record_layout *layout, size_t count,
                                 int64_t *values)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bytes = 0;
        memcpy(&bytes, record + layout->values[i].offset, sizeof bytes);
        const int64_t stored = (int64_t)be64toh(bytes) >> layout->values[i].shift;
        values[i] = (stored & layout->values[i].mask) | layout->values[i].constant;
    }
}

static inline uint32_t number_of_key(struct btree_decoder *decoder, const struct record_layout *layout,
                                     const uint8_t *record)
{
    bool is_known = false;
    struct known_key *slot = key_slot_of(decoder->keys, &layout->key, decoder->key_words, record, &is_known);
    if (!is_known) {
        int64_t row[BTREE_MAX_COLUMNS];
        decode_values(record, layout, decoder->columns.count, row);
        slot->number = decoder->number_key(decoder->context, row);
        slot->serial = slot->number == NO_KEY_NUMBER ? 0 : layout->key.serial;
    }
    return slot->number;
}

/* By the first types of the header, whose length is its first byte. */
static struct record_layout *remembered_layout(struct btree_decoder *decoder, const uint8_t *record,
                                               size_t record_bytes)
{
    uint64_t hash = 0;
    for (size_t at = 0; at + sizeof hash <= MIN(MIN(record[0], record_bytes), 24); at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, record + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    }
    return &decoder->layouts[hash >> (64 - BTREE_LAYOUT_BITS)];
}

/* A word at a time, which may read into the slack after the page. */
static inline bool has_header(const uint8_t *record, const struct record_layout *layout, uint32_t words)
{
    uint64_t differences = 0;
    for (uint32_t i = 0; i < words; i++) {
        uint64_t word = 0;
        memcpy(&word, record + i * sizeof word, sizeof word);
        differences |= (word ^ layout->header[i]) & layout->header_mask[i];
    }
    return differences == 0;
}

static bool learn_layout(struct btree_decoder *decoder, const uint8_t *record, size_t record_bytes,
                         struct record_layout *layout)
{
    int last_position = BTREE_NO_POSITION;
    for (size_t i = 0; i < decoder->columns.count; i++)
        last_position = MAX(last_position, decoder->columns.positions[i]);
    if (!find_layout(record, record_bytes, &decoder->columns, last_position, layout))
        return false;
    if (decoder->columns.key_count > 0)
        find_key_layout(decoder, layout);
    decoder->header_words = MAX(decoder->header_words, (uint32_t)((layout->header_bytes + 7) / 8));
    decoder->key_words = MAX(decoder->key_words, layout->key.count);
    return true;
}

bool btree_decode_leaf(const struct btree *tree, const uint8_t *page, struct btree_decoder *decoder, int64_t *values)
{
    const struct btree_columns *columns = &decoder->columns;
    const size_t plain_count = columns->count - columns->key_count;
    const size_t width = btree_row_width(columns);

    if (columns->texts != 0 && !tree->is_utf8)
        return false;
    const size_t rows = btree_leaf_rows(page);
    for (size_t row = 0; row < rows; row++, values += width) {
        const size_t cell = big_endian(page + LEAF_HEADER_BYTES + row * 2, 2);
        if (cell < LEAF_HEADER_BYTES + rows * 2 || cell + SMALLEST_CELL_BYTES > tree->usable_size)
            return false;
        uint64_t record_bytes = 0;
        const uint8_t *record = skip_varint(read_varint(page + cell, &record_bytes));
        if (record_bytes > tree->usable_size - LOCAL_PAYLOAD_MARGIN ||
            (size_t)(record - page) + record_bytes > tree->usable_size)
            return false;
        struct record_layout *layout = remembered_layout(decoder, record, record_bytes);
        const bool is_known = layout->header_bytes > 0 && layout->needed_bytes <= record_bytes &&
                              has_header(record, layout, decoder->header_words);
        if (!is_known && !learn_layout(decoder, record, record_bytes, layout))
            return false;
        decode_values(record, layout, plain_count, values);
        if (width > plain_count)
            values[plain_count] = number_of_key(decoder, layout, record);
        for (uint32_t texts = columns->texts; texts != 0; texts &= texts - 1) {
            int64_t *text = &values[__builtin_ctz(texts)];
            *text += *text == NO_VALUE ? 0 : (int64_t)(record - decoder->pages) << BTREE_LENGTH_BITS;
        }
    }
    return true;
}
