/* Uses the times of a folder's files to find which are captures of one process, and which belong to different runs. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/text.h"
#include "read/choice.h"
#include "runs/members.h"

#define SECOND INT64_C(1000000000)
#define YEAR_2001 (1000000000 * SECOND) /* a time before this is not on the calendar clock */

/* How long a gap between recordings must be to separate two runs. */
#define AFTER_RESTART (10 * SECOND)      /* the same rank appears again as another process */
#define AMONG_STRANGERS (30 * SECOND)    /* nothing says that the files belong together */
#define AMONG_NAMESAKES (3600 * SECOND)  /* only names or pids link them, and containers repeat those */
#define AMONG_RELATIVES (86400 * SECOND) /* their contents link them; a host's clock may be hours off */

enum { MOST_NAMED = 4, STRAGGLING_MINUTES = 10 };

static void find_extent(struct member *member)
{
    const struct profile *profile = member->profile;
    if (!profile || !profile->has_starts || profile->epoch == NO_VALUE ||
        __builtin_add_overflow(profile->epoch, profile_first_start(profile), &member->start) ||
        __builtin_add_overflow(profile->epoch, profile_last_end(profile), &member->end))
        member->start = member->end = NO_VALUE;
}

static int compare_starts(const void *first, const void *second)
{
    const struct member *a = *(const struct member *const *)first;
    const struct member *b = *(const struct member *const *)second;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a, b);
}

/* A new array of the members that start after `earliest`, by start. */
static struct member **sort_by_start(const struct members *members, int64_t earliest, size_t *count)
{
    struct member **sorted = array_new(members->count, sizeof(struct member *));
    *count = 0;
    for (struct member *member = members->list; sorted && member < members->list + members->count; member++) {
        if (member->profile && member->start > earliest)
            sorted[(*count)++] = member;
    }
    if (sorted)
        qsort(sorted, *count, sizeof(struct member *), compare_starts);
    return sorted;
}

static bool are_different_processes(const struct member *a, const struct member *b)
{
    const int64_t ours = a->profile->recording.process;
    const int64_t theirs = b->profile->recording.process;
    const char *our_model = a->profile->gpus[0].model;
    const char *their_model = b->profile->gpus[0].model;
    return (ours != NO_VALUE && theirs != NO_VALUE && ours != theirs) ||
           (our_model && their_model && strcmp(our_model, their_model) != 0);
}

static bool is_next_capture(const struct member *earlier, const struct member *member)
{
    if (earlier->later || earlier->end > member->start || member_rank(earlier) != member_rank(member) ||
        members_differ_in_rank(earlier, member) || are_different_processes(earlier, member))
        return false;
    /* Without a rank, only the process id and the GPU can link the two. */
    return member_rank(member) != NO_VALUE ||
           (earlier->profile->recording.process != NO_VALUE && member->profile->recording.process != NO_VALUE &&
            earlier->profile->gpus[0].number == member->profile->gpus[0].number);
}

bool members_find_captures(struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        find_extent(&members->list[i]);
    size_t count = 0;
    struct member **sorted = sort_by_start(members, NO_VALUE, &count);
    for (size_t i = 0; i < count; i++) {
        for (size_t earlier = i; !sorted[i]->earlier && earlier-- > 0;) {
            if (is_next_capture(sorted[earlier], sorted[i])) {
                sorted[earlier]->later = sorted[i];
                sorted[i]->earlier = sorted[earlier];
            }
        }
    }
    const bool ok = sorted != NULL;
    free(sorted);
    return ok;
}

static int64_t longest_pause_before(struct member *const *run, size_t count, const struct member *member)
{
    if (member->earlier) {
        const int64_t last_step = member->earlier->profile->recording.last_step;
        return last_step != NO_VALUE && member->profile->recording.first_step > last_step ? AMONG_RELATIVES
                                                                                          : AMONG_NAMESAKES;
    }
    if (member_rank(member) == NO_VALUE || member_rank(run[0]) == NO_VALUE)
        return AMONG_STRANGERS;
    for (size_t i = 0; i < count; i++) {
        if (member_rank(run[i]) == member_rank(member) && are_different_processes(run[i], member))
            return AFTER_RESTART;
    }
    return member->stated_rank != NO_VALUE && run[0]->stated_rank != NO_VALUE ? AMONG_RELATIVES : AMONG_NAMESAKES;
}

/* Whether `member` starts a new run after `run`, whose work ends at `end`. */
static bool starts_run(struct member *const *run, size_t count, int64_t end, const struct member *member)
{
    const int64_t pause = member->start - end;
    return pause > AFTER_RESTART && pause > longest_pause_before(run, count, member);
}

/* A rank that is far from the others may be left over from another run, or its host's clock may be wrong. */
static void doubt_stragglers(struct member *const *run, size_t size, struct notes *notes)
{
    int64_t end = run[0]->end;
    for (size_t i = 1; i < size; end = MAX(end, run[i]->end), i++) {
        const int64_t minutes = (run[i]->start - end) / (60 * SECOND);
        if (!run[i]->earlier && minutes >= STRAGGLING_MINUTES)
            notes_add(notes, NOTE_WARNING,
                      "%s begins %s minutes after %s has ended, so one may be left over from another run, or a host's "
                      "clock is wrong",
                      run[i]->name, number_count(minutes).text, run[i - 1]->name);
    }
}

/* How many members from the first on are of one run. */
static size_t measure_run(struct member *const *sorted, size_t count)
{
    int64_t end = sorted[0]->end;
    size_t size = 1;
    for (; size < count && !starts_run(sorted, size, end, sorted[size]); size++)
        end = MAX(end, sorted[size]->end);
    return size;
}

static void name_run(int64_t number, const struct member *first, size_t size, struct text *out)
{
    const time_t seconds = first->start / SECOND;
    struct tm calendar = {0};
    char date[32] = "";
    strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", gmtime_r(&seconds, &calendar));
    text_printf(out, "%s%lld is %s", number > 1 ? "; " : "", (long long)number, first->name);
    if (size > 1)
        text_printf(out, " and %zu more", size - 1);
    text_printf(out, ", of %s", date);
}

static void keep_only(struct members *members, struct member *const *run, size_t size)
{
    for (struct member *member = members->list; member < members->list + members->count; member++) {
        if (member->start < run[0]->start || member->start > run[size - 1]->start)
            member_leave_out(member);
    }
    for (size_t i = 0; i < size; i++) {
        run[i]->earlier = run[i]->earlier && run[i]->earlier->profile ? run[i]->earlier : NULL;
        run[i]->later = run[i]->later && run[i]->later->profile ? run[i]->later : NULL;
    }
}

bool members_choose_run(struct members *members, const char *wanted, int64_t *run_count, struct error *err)
{
    size_t count = 0;
    struct member **sorted = sort_by_start(members, YEAR_2001, &count);
    if (!sorted)
        return error_no_memory(err);
    struct text names = {0};
    size_t chosen = 0;
    size_t chosen_size = 0;
    *run_count = 0;
    for (size_t first = 0, size = 0; first < count; first += size) {
        size = measure_run(sorted + first, count - first);
        if (++*run_count <= MOST_NAMED)
            name_run(*run_count, sorted[first], size, &names);
        chosen = *run_count == choice_number(wanted) ? first : chosen;
        chosen_size = *run_count == choice_number(wanted) ? size : chosen_size;
    }
    if (*run_count == 1)
        doubt_stragglers(sorted, count, &members->notes);
    if (*run_count > 1 && chosen_size > 0)
        keep_only(members, sorted + chosen, chosen_size);
    const bool ok =
        *run_count <= 1 || chosen_size > 0 ||
        error_set(err,
                  "it holds %lld different runs, which are not added up (%s%s). Open one with --workload 1, or "
                  "compare two with --workload 1 --workload 2; if they do belong together, add --merge",
                  (long long)*run_count, text_string(&names), *run_count > MOST_NAMED ? "; ..." : "");
    text_free(&names);
    free(sorted);
    return ok;
}
