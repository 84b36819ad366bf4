#include "names/elision.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "names/kernel.h"

enum {
    COMPARED_BYTES = 4096, /* of a name; they bound the time that a frame takes */
    MOST_FORKS = 8,
    MOST_PIECES = MOST_FORKS + 2,
    READABLE_PIECES = 3, /* more are made only to keep names apart */
    STUB_GLYPHS = 4,     /* the least that hints at a word */
    LONGEST_WORD = 24,   /* in bytes to either side of a place */
    SEARCHED_WORDS = 16,
};

void neighbours_add(struct neighbours *neighbours, const char *name)
{
    if (neighbours->count < MOST_NEIGHBOURS)
        neighbours->names[neighbours->count++] = name;
}

static int compare_names(const void *a, const void *b)
{
    return strncmp(*(const char *const *)a, *(const char *const *)b, COMPARED_BYTES);
}

static size_t shared_length(const char *a, const char *b)
{
    enum { STRIDE = 64 };
    const size_t most = MIN(strnlen(a, COMPARED_BYTES), strnlen(b, COMPARED_BYTES));
    size_t length = 0;
    while (length + STRIDE <= most && memcmp(a + length, b + length, STRIDE) == 0)
        length += STRIDE;
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

void neighbours_sort(struct neighbours *neighbours)
{
    const char **names = neighbours->names;
    qsort(names, neighbours->count, sizeof *names, compare_names);
    size_t count = 0;
    for (size_t i = 0; i < neighbours->count; i++) {
        if (count > 0 && compare_names(&names[count - 1], &names[i]) == 0)
            continue;
        neighbours->shared[count] = count > 0 ? shared_length(names[count - 1], names[i]) : 0;
        names[count++] = names[i];
    }
    neighbours->count = count;
}

/* The places where other names part from this one, the last first. A name that shows them all looks like no other. */
struct forks {
    size_t places[MOST_FORKS];
    size_t count;
    const char *nearest; /* the name that parts last */
};

/* In sorted order, the farther a name is the less it shares. So the two sides are merged like two sorted lists. */
static struct forks find_forks(const struct neighbours *neighbours, size_t own)
{
    struct forks forks = {.count = 0};
    size_t before = own;
    size_t after = own + 1;
    for (size_t last = SIZE_MAX; forks.count < MOST_FORKS;) {
        while (before > 0 && neighbours->shared[before] >= last)
            before--;
        while (after < neighbours->count && neighbours->shared[after] >= last)
            after++;
        const size_t shared_after = after < neighbours->count ? neighbours->shared[after] : 0;
        last = MAX(neighbours->shared[before], shared_after);
        if (last == 0)
            break;
        if (forks.count == 0)
            forks.nearest = neighbours->names[last == shared_after ? after : before - 1];
        forks.places[forks.count++] = last;
    }
    return forks;
}

/* Bytes of the name, from the start of one glyph to that of another. */
struct span {
    size_t from, to;
};

struct elision {
    const char *name;
    size_t length;
    int width;
    bool ascii;
    struct span pieces[MOST_PIECES]; /* what is kept, in order */
    size_t count;
};

static size_t next_glyph(const struct elision *elision, size_t place)
{
    const char *next = elision->name + place;
    if (*next)
        utf8_next_glyph(&next, elision->ascii);
    return (size_t)(next - elision->name);
}

/* Where the glyph starts that holds the byte at `place`. */
static size_t glyph_start(const struct elision *elision, size_t place)
{
    size_t start = place;
    while (start > 0 && elision->name[start] & 0x80)
        start--;
    for (size_t next = 0; start < place && (next = next_glyph(elision, start)) <= place;)
        start = next;
    return start;
}

/* It stops counting once the span is too wide to keep. */
static int width_of(const struct elision *elision, struct span span)
{
    int width = 0;
    for (const char *at = elision->name + span.from; at < elision->name + span.to && width <= elision->width;) {
        if ((at[0] | at[1]) & 0x80) {
            width += utf8_next_glyph(&at, elision->ascii).width;
        } else {
            width++;
            at++;
        }
    }
    return width;
}

static int used_width(const struct elision *elision)
{
    int used = 0;
    size_t end = 0;
    for (size_t i = 0; i < elision->count; i++) {
        used += (elision->pieces[i].from > end) + width_of(elision, elision->pieces[i]);
        end = elision->pieces[i].to;
    }
    return used + (end < elision->length);
}

/* Whether an ellipsis would take as much room as the bytes from `from` to `to`. */
static bool is_no_gap(size_t from, size_t to)
{
    return to <= from + 1;
}

/* Keeps all of the span or, if there is no room or that would make more than `most_pieces`, none of it. */
static bool keep_as(struct elision *elision, struct span span, size_t most_pieces)
{
    if (span.from >= span.to)
        return true;
    span.from = is_no_gap(0, span.from) ? 0 : span.from;
    span.to = is_no_gap(span.to, elision->length) ? elision->length : span.to;
    size_t first = 0;
    while (first < elision->count && !is_no_gap(elision->pieces[first].to, span.from))
        first++;
    size_t end = first;
    for (; end < elision->count && is_no_gap(span.to, elision->pieces[end].from); end++)
        span = (struct span){MIN(span.from, elision->pieces[end].from), MAX(span.to, elision->pieces[end].to)};
    if (end == first && elision->count >= most_pieces)
        return false;
    struct elision wider = *elision;
    wider.pieces[first] = span;
    memcpy(&wider.pieces[first + 1], &elision->pieces[end], (elision->count - end) * sizeof span);
    wider.count = first + 1 + elision->count - end;
    if (used_width(&wider) > elision->width)
        return false;
    *elision = wider;
    return true;
}

static bool keep(struct elision *elision, struct span span)
{
    return keep_as(elision, span, MOST_PIECES);
}

static bool is_digit_at(const struct elision *elision, size_t place)
{
    return elision->name[place] >= '0' && elision->name[place] <= '9';
}

/* Without its #, a kernel's id would read as one of its sizes. */
static bool is_in_word(const struct elision *elision, size_t place)
{
    return elision->name[place] & 0x80 || elision->name[place] == '#' || isalnum((unsigned char)elision->name[place]);
}

/* The end of the glyph, or of the number: one that has lost a digit reads as another number. */
static size_t next_stop(const struct elision *elision, size_t place)
{
    const size_t limit = place + LONGEST_WORD;
    while (place < limit && is_digit_at(elision, place) && is_digit_at(elision, place + 1))
        place++;
    return next_glyph(elision, place);
}

/* Keeps as much of the span's start as there is room for. */
static void keep_start(struct elision *elision, struct span span)
{
    if (keep(elision, span))
        return;
    for (size_t to = next_stop(elision, span.from); to < span.to && keep(elision, (struct span){span.from, to});)
        to = next_stop(elision, to);
}

static bool starts_hump(const struct elision *elision, size_t place)
{
    return place > 0 && isupper((unsigned char)elision->name[place]) &&
           islower((unsigned char)elision->name[place - 1]);
}

/* The letters and digits around the glyph at `place`. A sign goes with the next word, or else with the last. With
 * `by_humps`, SendRecv is two words. */
static struct span word_around(const struct elision *elision, size_t place, bool by_humps)
{
    struct span word = {place, next_glyph(elision, place)};
    const bool is_sign = !is_in_word(elision, place);
    while (is_sign && word.to < elision->length && word.to - place < LONGEST_WORD && !is_in_word(elision, word.to))
        word.to++;
    const bool leads_word = is_sign && word.to < elision->length;
    while (!leads_word && word.from > 0 && place - word.from < LONGEST_WORD && is_in_word(elision, word.from - 1) &&
           !(by_humps && starts_hump(elision, word.from)))
        word.from--;
    word.from = glyph_start(elision, word.from);
    while (word.to - place < LONGEST_WORD && is_in_word(elision, word.to) &&
           !(by_humps && starts_hump(elision, word.to)))
        word.to = next_glyph(elision, word.to);
    return word;
}

/* The start of the word, up to the place. Without room for that, only the number at the place. A letter without its
 * word is a riddle, and so is kept only if it `is_needed`. */
static void keep_stub(struct elision *elision, size_t place, bool is_needed)
{
    const struct span word = word_around(elision, place, true);
    size_t to = word.from;
    for (int glyphs = 0; to < word.to && (glyphs < STUB_GLYPHS || to <= place); glyphs++)
        to = next_stop(elision, to);
    struct span least = {place, next_stop(elision, place)};
    if (keep(elision, (struct span){word.from, to}) || keep(elision, (struct span){word.from, least.to}))
        return;
    while (least.from > word.from && is_digit_at(elision, least.from - 1))
        least.from--;
    if ((is_needed || is_digit_at(elision, least.from)) && !keep(elision, least) && is_needed)
        keep(elision, (struct span){place, next_glyph(elision, place)});
}

/* The words from `place` on that the most similar name lacks. */
static void keep_other_differences(struct elision *elision, size_t place, const char *nearest, size_t shared)
{
    const size_t rest = strnlen(nearest + shared, COMPARED_BYTES);
    for (int i = 0; i < SEARCHED_WORDS && place < elision->length; i++) {
        while (place < elision->length && !is_in_word(elision, place))
            place = next_glyph(elision, place);
        const struct span word = word_around(elision, place, false);
        if (place < elision->length && !memmem(nearest + shared, rest, elision->name + word.from, word.to - word.from))
            keep_as(elision, word, READABLE_PIECES);
        place = word.to;
    }
}

/* What is left out after a piece. */
static struct span gap_after(const struct elision *elision, size_t piece)
{
    return (struct span){elision->pieces[piece].to,
                         piece + 1 < elision->count ? elision->pieces[piece + 1].from : elision->length};
}

/* The start of the name gets a quarter of the room, since it says what kind of thing this is. */
static void fill_up(struct elision *elision)
{
    for (size_t i = elision->count; i-- > 0;) {
        const size_t from = elision->pieces[i].from;
        if (from > 0 && elision->name[from - 1] == '<')
            keep(elision, (struct span){from - 1, from});
    }
    if (elision->count > 0 && elision->pieces[0].from == 0)
        keep_start(elision, (struct span){0, glyph_start(elision, MIN((size_t)elision->width / 4, elision->length))});
    for (size_t i = elision->count; i-- > 0;)
        keep(elision, gap_after(elision, i));
    for (size_t end = 0; elision->count > 1 && (end = elision->pieces[elision->count - 1].to) < elision->length;) {
        if (!keep(elision, word_around(elision, end, false)))
            break;
    }
    for (size_t i = 0; i < elision->count; i++)
        keep_start(elision, gap_after(elision, i));
}

static void choose_pieces(struct elision *elision, const struct forks *forks)
{
    size_t places[MOST_FORKS];
    for (size_t i = 0; i < forks->count; i++)
        places[i] = glyph_start(elision, MIN(forks->places[i], elision->length - 1));
    for (size_t i = 0; i < forks->count; i++) {
        keep_stub(elision, places[i], i == 0);
        if (i == 0)
            keep(elision, (struct span){0, next_glyph(elision, next_glyph(elision, 0))});
    }
    keep_stub(elision, 0, false);
    /* The first word is shared with the most similar names, so it is the last to be made whole. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < forks->count; i++) {
            const struct span word = word_around(elision, places[i], pass == 0);
            if (word.from > 0 && !keep_as(elision, word, 0) && pass == 0)
                keep_start(elision, word);
        }
    }
    keep_other_differences(elision, word_around(elision, places[0], false).to, forks->nearest, forks->places[0]);
    fill_up(elision);
}

bool elide_among(const struct neighbours *neighbours, const char *name, int width, bool ascii, struct text *out)
{
    const char *const *own = bsearch(&name, neighbours->names, neighbours->count, sizeof name, compare_names);
    struct elision elision = {.name = name, .length = strlen(name), .width = width, .ascii = ascii};
    if (!own || width < STUB_GLYPHS || width_of(&elision, (struct span){0, elision.length}) <= width)
        return false;
    const struct forks forks = find_forks(neighbours, (size_t)(own - neighbours->names));
    if (forks.count == 0)
        return false;
    const size_t last = glyph_start(&elision, MIN(forks.places[0], elision.length - 1));
    if (width_of(&elision, (struct span){0, next_stop(&elision, last)}) + STUB_GLYPHS <= width * 2 / 3)
        return false;
    choose_pieces(&elision, &forks);
    size_t end = 0;
    for (const struct span *piece = elision.pieces; piece < elision.pieces + elision.count; end = piece++->to) {
        text_add(out, piece->from == end ? "" : ascii ? "~" : CUT_MARK);
        text_append(out, name + piece->from, piece->to - piece->from);
    }
    text_add(out, end == elision.length ? "" : ascii ? "~" : CUT_MARK);
    return true;
}
