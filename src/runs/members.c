#include "runs/members.h"

static bool differ(int64_t a, int64_t b)
{
    return a != NO_VALUE && b != NO_VALUE && a != b;
}

bool members_differ_in_rank(const struct member *a, const struct member *b)
{
    return differ(member_rank(a), member_rank(b)) || differ(a->named_rank, b->named_rank);
}

void member_leave_out(struct member *member)
{
    profile_free(member->profile);
    member->profile = NULL;
}
