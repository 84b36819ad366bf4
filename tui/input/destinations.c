#include "input/destinations.h"

#include <stdio.h>
#include <string.h>

#include "base/list.h"
#include "input/actions.h"
#include "input/counter_actions.h"
#include "input/filter_actions.h"
#include "input/prompts.h"
#include "input/trace_actions.h"
#include "query/filter_type.h"
#include "terminal/keys.h"
#include "views/contents.h"

enum match { MATCHES_NAME, MATCHES_START, MATCHES_PART, MATCHES_WORDS, MATCHES_KERNEL, MATCHES_NOT };

/* Searching more full names than this would hold up a key. */
enum { MOST_FULL_NAMES = 10000 };

static const struct profile *profile_at(const struct app *app, const struct destination *destination)
{
    return app->model.runs->list[destination->run_index].profile;
}

static struct destination_words words_of_view(const struct app *app, enum view_kind kind)
{
    const struct view_type *type = view_types[kind];
    const char *help = type->group != GROUP_MAIN && type->binding.help ? type->binding.help : type->title;
    return (struct destination_words){"view", type->name, help, (uint32_t)type->binding.key,
                                      !model_can_fill(&app->model, kind)};
}

struct destination_words destination_words(const struct app *app, const struct destination *destination)
{
    const uint32_t index = destination->index;
    if (destination->kind == TO_VIEW)
        return words_of_view(app, (enum view_kind)index);
    if (destination->kind == TO_BLOCK)
        return (struct destination_words){"block", block_name((enum metric_block)index),
                                          "Its metrics, for the row under the cursor", 0,
                                          !model_can_fill_tab(&app->model, (int)index)};
    if (destination->kind == TO_FILTER)
        return (struct destination_words){"filter", filter_types[index]->option, filter_types[index]->help,
                                          (uint32_t)filter_types[index]->binding.key, false};
    if (destination->kind == TO_ACTION)
        return (struct destination_words){"action", actions[index].help, "", actions[index].keys[0], false};
    const struct categories *categories = app->model.runs->list[destination->run_index].categories;
    return (struct destination_words){"kernel", profile_at(app, destination)->kernels[index].short_name,
                                      categories->rules->categories[categories->verdicts[index].category], 0, false};
}

/* In any order and any letter case. */
static bool has_words(const char *typed, const char *first, const char *second)
{
    for (struct list_item item = {.text = typed}; list_next(&item, " ");) {
        char word[VIEW_TEXT_BYTES];
        snprintf(word, sizeof word, "%.*s", (int)item.length, item.text);
        if (!strcasestr(first, word) && !strcasestr(second, word))
            return false;
    }
    return true;
}

static enum match match_words(const char *typed, struct destination_words words)
{
    const char *part = strcasestr(words.name, typed);
    if (part == words.name)
        return part[strlen(typed)] ? MATCHES_START : MATCHES_NAME;
    return part ? MATCHES_PART : has_words(typed, words.name, words.help) ? MATCHES_WORDS : MATCHES_NOT;
}

/* Of equal matches, the one that was offered first stays ahead. */
static void offer(struct prompt *prompt, struct destination destination)
{
    size_t place = prompt->destination_count;
    while (place > 0 && prompt->destinations[place - 1].rank > destination.rank)
        place--;
    if (destination.rank == MATCHES_NOT || place == MAX_DESTINATIONS)
        return;
    prompt->destination_count = MIN(prompt->destination_count + 1, MAX_DESTINATIONS);
    memmove(prompt->destinations + place + 1, prompt->destinations + place,
            (prompt->destination_count - 1 - place) * sizeof destination);
    prompt->destinations[place] = destination;
}

static void offer_named(struct app *app, const char *typed, enum destination_kind kind, size_t index)
{
    struct destination destination = {kind, (uint32_t)index, 0, 0};
    destination.rank = (int)match_words(typed, destination_words(app, &destination));
    offer(&app->prompt, destination);
}

/* The most time first. A later run offers only those that the first lacks. */
static void offer_kernels(struct app *app, const char *typed, uint32_t run_index)
{
    const struct profile *first = app->model.runs->list[0].profile;
    const struct profile *profile = app->model.runs->list[run_index].profile;
    for (uint32_t id = 0, found = 0; id < profile->kernel_count && found < MAX_DESTINATIONS; id++) {
        const uint32_t index = profile->kernels_by_id[id];
        const struct kernel *kernel = &profile->kernels[index];
        if (!has_words(typed, kernel->short_name, id < MOST_FULL_NAMES ? kernel->name : "") ||
            (run_index > 0 && profile_find_kernel(first, kernel->name) < first->kernel_count))
            continue;
        offer(&app->prompt,
              (struct destination){TO_KERNEL, index, run_index,
                                   strcasecmp(kernel->short_name, typed) == 0 ? MATCHES_NAME : MATCHES_KERNEL});
        found++;
    }
}

static bool is_offered(const struct app *app, const struct action *action)
{
    return action->help && action->run != open_view && action->run != ask_filter && action->run != inspect &&
           action->run != prompt_for_destination && action_for_key(action->keys[0], app->model.focus) == action;
}

static void list_destinations(struct app *app)
{
    const char *typed = text_string(&app->prompt.editor.line);
    typed += strspn(typed, " ");
    app->prompt.destination_count = app->prompt.chosen = 0;
    for (enum view_kind kind = *typed ? 0 : VIEW_FINDINGS; kind < VIEW_KIND_COUNT; kind++) {
        if (kind != VIEW_ROOFLINE)
            offer_named(app, typed, TO_VIEW, kind);
    }
    for (enum metric_block block = 0; block < BLOCK_COUNT; block++)
        offer_named(app, typed, TO_BLOCK, block);
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (filter_types[kind]->prompt)
            offer_named(app, typed, TO_FILTER, kind);
    }
    for (size_t i = 0; i < action_count; i++) {
        if (is_offered(app, &actions[i]))
            offer_named(app, typed, TO_ACTION, i);
    }
    for (uint32_t run_index = 0; *typed && run_index < app->model.runs->count; run_index++)
        offer_kernels(app, typed, run_index);
}

void prompt_for_destination(struct app *app, int unused)
{
    (void)unused;
    /* Under other names the kernels will have other places. */
    if (app->model.wanted_changes)
        model_await_query(&app->model, INT64_MAX);
    app->prompt.kind = PROMPT_GO;
    app->prompt.has_problem = false;
    line_editor_open(&app->prompt.editor, "", &app->prompt.go_history);
    list_destinations(app);
}

static void go_to_kernel(struct app *app, const struct destination *destination)
{
    struct model *model = &app->model;
    const struct selection *selection = model->selected.selections[destination->run_index];
    if (selection->kernels[destination->index].tally.calls == 0) {
        app_say(app, TONE_WARNING, "That kernel does not pass the filters; x clears them");
        return;
    }
    pane_pin(&model->panes[VIEW_CATEGORIES], destination->run_index,
             selection->categories->verdicts[destination->index].category);
    pane_pin(&model->panes[VIEW_KERNELS], destination->run_index, destination->index);
    model->focus = VIEW_KERNELS;
}

void go_to_destination(struct app *app, size_t place)
{
    const struct destination *destination = &app->prompt.destinations[place];
    const int index = (int)destination->index;
    app->prompt.kind = PROMPT_NONE;
    if (destination->kind == TO_BLOCK || (destination->kind == TO_VIEW && index == VIEW_METRICS))
        inspect(app, destination->kind == TO_BLOCK ? index : BLOCK_COMPUTE);
    else if (destination->kind == TO_VIEW)
        open_view(app, index);
    else if (destination->kind == TO_FILTER)
        prompt_for_filter(app, (enum filter_kind)index);
    else if (destination->kind == TO_ACTION)
        actions[index].run(app, actions[index].argument);
    else
        go_to_kernel(app, destination);
}

void press_in_destinations(struct app *app, uint32_t key)
{
    struct prompt *prompt = &app->prompt;
    const size_t count = prompt->destination_count;
    const bool goes_up = key == PRESS_UP || key == PRESS_BACK_TAB || key == CONTROL('P');
    if (goes_up || key == PRESS_DOWN || key == PRESS_TAB || key == CONTROL('N')) {
        prompt->chosen = count > 0 ? (prompt->chosen + (goes_up ? count - 1 : 1)) % count : 0;
    } else if (key == PRESS_ENTER && count > 0) {
        go_to_destination(app, prompt->chosen);
    } else {
        line_editor_press(&prompt->editor, key);
        list_destinations(app);
    }
}
