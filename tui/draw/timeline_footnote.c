/* The two lines below the timeline. */
#include "base/array.h"
#include "draw/timeline_chart.h"
#include "host/activity.h"
#include "host/range_labels.h"

/* The categories in sight, the widest first. */
static void draw_legend(struct chart *chart, struct pen pen)
{
    const struct rules *rules = chart->timeline->selection->categories->rules;
    for (;;) {
        uint32_t widest = 0;
        for (uint32_t category = 1; category < MIN(rules->category_count, LEGEND_LENGTH - 1); category++)
            widest = chart->shown[category] > chart->shown[widest] ? category : widest;
        if (chart->shown[widest] == 0 || canvas_text_width(pen.canvas, rules->categories[widest]) + 2 > pen_room(&pen))
            return;
        chart->shown[widest] = 0;
        canvas_symbol(pen.canvas, pen.x, pen.y, SYMBOL_SOLID, category_style(chart->frame, widest));
        pen.x += 2;
        pen_write(&pen, rules->categories[widest], chart->frame->styles[ROLE_FAINT]);
        pen.x += 2;
    }
}

static void describe_dispatch(const struct chart *chart, uint32_t dispatch, struct pen pen)
{
    const struct frame *frame = chart->frame;
    const struct selection *selection = chart->timeline->selection;
    const struct profile *profile = selection->profile;
    const uint32_t kernel = profile_group_of(profile, dispatch)->kernel;
    struct text facts = {0};
    text_printf(&facts, "  %s  dispatch %lld",
                format_time(cell_integer(dispatch_duration(profile, dispatch)), &frame->app->format).text,
                (long long)profile_dispatch_id(profile, dispatch));
    const int end = pen.end;
    pen.end = MAX(pen.end - (int)facts.length, pen.x + pen_room(&pen) / 2);
    pen_write_elided(&pen, profile->kernels[kernel].short_name,
                     style_over(frame->styles[ROLE_STRONG],
                                category_style(frame, selection->categories->verdicts[kernel].category)));
    pen.end = end;
    pen_write(&pen, text_string(&facts), PLAIN);
    text_free(&facts);
}

/* Unlike the lanes, this knows of the profiler, of loading and of the operating system. NULL if nothing is known. */
static const char *doing(const struct chart *chart, uint32_t thread, int64_t time)
{
    const struct host_index *index = chart->timeline->index;
    return index->pruning.length > 0
               ? NULL
               : activity_at(profile_derived(chart->timeline->selection->profile, &activity_derivation), thread, time);
}

static void describe_gap(const struct chart *chart, const struct time_cursor *cursor, struct pen pen)
{
    const struct profile *profile = chart->timeline->selection->profile;
    if (cursor->place == 0 || cursor->place == cursor->lane->count) {
        pen_write(&pen, cursor->place == 0 ? "before this lane's first work" : "after this lane's last work", PLAIN);
        return;
    }
    const struct piece next = lane_piece(chart->timeline, cursor->lane, cursor->place);
    const int64_t length = next.start - lane_piece(chart->timeline, cursor->lane, cursor->place - 1).end;
    struct text facts = {0};
    text_printf(&facts, "idle for %s, until %s", format_time(cell_integer(length), &chart->frame->app->format).text,
                profile->kernels[profile_group_of(profile, next.row)->kernel].short_name);
    const struct host_index *index = chart->timeline->index;
    const struct indexed_call *call = index ? index_call_of(index, next.row) : NULL;
    const char *activity = call && cursor->time < call->end
                               ? doing(chart, index->contexts->of_dispatch[next.row].thread, cursor->time)
                               : NULL;
    if (activity)
        text_printf(&facts, "; host in %s", label_brief(activity));
    pen_write(&pen, text_string(&facts), PLAIN);
    text_free(&facts);
}

/* The innermost comes first, with its length, since the line may not hold them all. */
static void describe_blocks(const struct chart *chart, const struct time_cursor *cursor, struct pen pen)
{
    struct text words = {0};
    bool is_first = true;
    for (uint32_t level = cursor->lane->track_count; level-- > 0;) {
        const struct track track = lane_track(cursor->lane, level);
        struct block block;
        if (!track_find(&track, cursor->time, cursor->time, cursor->time + 1, &block) &&
            (level > 0 || !is_first || !time_cursor_block(cursor, level, &block)))
            continue;
        text_add(&words, is_first ? "" : "  in ");
        track_label(&track, block, &words);
        if (is_first) {
            pen_write(&pen, text_string(&words), chart->frame->styles[ROLE_STRONG]);
            text_truncate(&words, 0);
            text_printf(&words, "  %s",
                        format_time(cell_integer(block.end - block.start), &chart->frame->app->format).text);
        }
        is_first = false;
    }
    const char *activity =
        is_first && cursor->lane->kind != LANE_STEPS ? doing(chart, cursor->lane->thread, cursor->time) : NULL;
    if (activity)
        text_printf(&words, "in %s", label_brief(activity));
    pen_write(&pen, words.length > 0 ? words.data : "nothing recorded here", PLAIN);
    text_free(&words);
}

static void describe_curve(const struct chart *chart, const struct time_cursor *cursor, struct pen pen)
{
    const struct timeline *timeline = chart->timeline;
    const struct format *format = &chart->frame->app->format;
    const struct lane *lane = cursor->lane;
    const int64_t to = MAX(cursor->to, cursor->from + 1);
    const double value = curve_value(timeline, lane, cursor->from, to);
    struct text words = {0};
    if (lane->kind == LANE_SAMPLED) {
        text_printf(&words, "%s  %s", (const char *)interner_key(&timeline->samples->names, lane->series->name),
                    isnan(value) ? "not sampled here" : format_measure(value, "%", format).text);
    } else {
        const struct memory_curve curve = timeline->memory->curves[lane->gpu];
        const int64_t reserved = memory_peak_between(timeline->memory, curve, cursor->from, to).reserved;
        text_printf(&words, "%s %s", format_measure(value, "byte", format).text,
                    curve.is_relative ? "more than at the start" : "allocated");
        if (reserved != NO_VALUE)
            text_printf(&words, ", %s reserved", format_measure((double)reserved, "byte", format).text);
        text_printf(&words, "; the peak is %s", format_measure(lane->scale, "byte", format).text);
    }
    pen_write(&pen, text_string(&words), PLAIN);
    text_free(&words);
}

void draw_timeline_footnote(struct chart *chart, struct rect area)
{
    const struct frame *frame = chart->frame;
    const struct time_window *window = chart->window;
    struct pen pen = pen_in(frame->canvas, area, 0);
    struct time_cursor cursor;
    draw_legend(chart, pen_in(frame->canvas, area, 1));
    if (!time_cursor_find(&frame->app->model, &cursor))
        return;
    pen_write(&pen, spell_window_time(window, window->cursor, window->length / window->columns).text,
              frame->styles[ROLE_FAINT]);
    pen.x += 2;
    if (lane_is_of_host(cursor.lane))
        describe_blocks(chart, &cursor, pen);
    else if (lane_is_curve(cursor.lane))
        describe_curve(chart, &cursor, pen);
    else if (cursor.is_busy)
        describe_dispatch(chart, cursor.dispatch, pen);
    else
        describe_gap(chart, &cursor, pen);
}
