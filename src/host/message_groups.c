#include "host/message_groups.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/radix.h"
#include "base/text.h"
#include "host/label_forms.h"

enum role { PLAIN, OPENS, CLOSES, CARRIES };

struct member {
    uint32_t range, message;
    enum role role;
};

struct members {
    const struct host_events *events;
    struct member *list;
    size_t count, capacity;
};

struct group_sums {
    struct host_message message; /* its `bytes` are 0 while it is empty, and leave out what is received */
    int64_t received;
    bool is_mixed, is_point_to_point;
};

/* NCCL's own ranges, and the one in which PyTorch ends a batch of sends and receives. */
static enum role role_of(const char *label)
{
    if (string_ends_with(label, "ncclGroupStart"))
        return OPENS;
    return string_ends_with(label, "ncclGroupEnd") || strcmp(label, "nccl:coalesced") == 0 ? CLOSES : PLAIN;
}

static bool opens_or_closes(const char *label)
{
    return role_of(label) != PLAIN;
}

static bool add_member(struct members *members, struct member member)
{
    if (!array_reserve(&members->list, &members->capacity, members->count + 1, sizeof member))
        return false;
    members->list[members->count++] = member;
    return true;
}

static bool list_members(struct members *members)
{
    const struct host_events *events = members->events;
    uint8_t *has_role = array_new(events->texts.count, sizeof *has_role);
    bool ok = has_role != NULL;
    for (uint32_t i = 0; ok && i < events->range_count; i++) {
        const uint32_t label = events->ranges[i].label;
        ok = !form_is(events, label, opens_or_closes, has_role) ||
             add_member(members, (struct member){i, 0, role_of(interner_key(&events->texts, label))});
    }
    free(has_role);
    for (uint32_t i = 0; ok && i < events->message_count; i++)
        ok = events->messages[i].range == NO_RANGE ||
             add_member(members, (struct member){events->messages[i].range, i, CARRIES});
    return ok;
}

static uint64_t member_order(const void *context, uint32_t place, int pass)
{
    const struct members *members = context;
    const struct host_range *range = &members->events->ranges[members->list[place].range];
    return pass == 0 ? radix_key_of(range->start) : range->thread;
}

static void add_to_group(const struct host_events *events, struct host_message message, struct group_sums *group)
{
    const char *name = interner_key(&events->texts, message.name);
    const bool receives = strcasestr(name, "recv") != NULL;
    const bool is_point_to_point = receives || strcasestr(name, "send");
    if (group->message.bytes == 0 && group->received == 0) {
        *group = (struct group_sums){message, .is_point_to_point = true};
        group->message.bytes = 0;
    }
    group->is_mixed |= message.name != group->message.name;
    group->is_point_to_point &= is_point_to_point;
    group->message.group_size = message.group_size == group->message.group_size ? message.group_size : NO_VALUE;
    number_add(receives ? &group->received : &group->message.bytes, message.bytes);
}

/* Links carry both directions at once, so the busier one counts. */
static void close_group(struct host_events *events, struct group_sums group, uint32_t range)
{
    const char *name = group.is_point_to_point ? "send and recv" : "mixed group";
    group.message.range = range;
    group.message.bytes = MAX(group.message.bytes, group.received);
    group.message.name = group.is_mixed ? host_text(events, name, strlen(name)) : group.message.name;
    if (group.message.bytes > 0)
        host_add_message(events, group.message);
}

void host_join_grouped_messages(struct host_events *events)
{
    if (events->message_count == 0 || events->failed)
        return;
    struct members members = {.events = events};
    uint32_t *order = label_forms_find(events) && list_members(&members)
                          ? radix_order(&members, members.count, member_order, 2)
                          : NULL;
    struct group_sums group = {0};
    uint32_t thread = NO_THREAD;
    size_t depth = 0;
    size_t hint = 0;
    events->failed = !order;
    for (size_t i = 0; order && i < members.count; i++) {
        const struct member *member = &members.list[order[i]];
        const struct host_range *range = &events->ranges[member->range];
        depth = range->thread == thread ? depth : 0;
        if (range->thread != thread || (member->role == OPENS && depth == 0))
            group = (struct group_sums){0};
        thread = range->thread;
        if (member->role == OPENS) {
            depth++;
        } else if (member->role == CARRIES && !host_has_launch(events, thread, range->start, range->end, &hint)) {
            add_to_group(events, events->messages[member->message], &group);
        } else if (member->role == CLOSES && depth > 1) {
            depth--;
        } else if (member->role == CLOSES || depth == 0) {
            if (member->role == CLOSES)
                close_group(events, group, member->range);
            group = (struct group_sums){0};
            depth = 0;
        }
    }
    free(order);
    free(members.list);
}
