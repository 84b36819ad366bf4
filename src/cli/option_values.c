/* The options that take one value of a fixed form. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/amd_blocks.h"
#include "cli/option_parser.h"
#include "names/name_level.h"
#include "profile/amd_specs.h"

bool option_wrong_value(enum option_id id, const char *value, const char *expected, struct error *err)
{
    return error_set(err, "--%s takes %s, not \"%s\"", option_specs[id].name, expected, value);
}

static bool take_correction(struct options *options, const char *value, struct error *err)
{
    struct system_info trial = {0};
    const bool ok = amd_specs_correct(&trial, value, err);
    system_free(&trial);
    if (!ok)
        error_prefix(err, "--specs-correction: ");
    options->request.loading.specs_correction = value;
    return ok;
}

/* Those that come from rocprof-compute. */
static bool take_amd_value(struct options *options, enum option_id id, const char *value, struct error *err)
{
    int64_t number = -1;
    number_parse_integer(value, &number);
    switch (id) {
    case OPTION_NORMAL_UNIT:
        for (enum normal_unit unit = 0; unit < NORMAL_UNIT_COUNT; unit++) {
            options->request.settings.normal_unit = unit;
            if (strcasecmp(value, normal_unit_name(unit)) == 0)
                return true;
        }
        return option_wrong_value(id, value, "per_kernel, per_wave, per_cycle or per_second", err);
    case OPTION_JOIN_TYPE:
        options->request.loading.join_type = strcasecmp(value, "kernel") == 0 ? JOIN_BY_KERNEL : JOIN_BY_GRID;
        return options->request.loading.join_type == JOIN_BY_KERNEL || strcasecmp(value, "grid") == 0 ||
               option_wrong_value(id, value, "grid or kernel", err);
    case OPTION_NAME_LEVEL:
        /* In rocprof-compute, level 0 only demangles, which gpuscope always does. */
        options->request.settings.name_level = number > 0 && number < FULL_NAME_LEVEL ? (int)number : FULL_NAME_LEVEL;
        return (number >= 0 && number <= FULL_NAME_LEVEL) || option_wrong_value(id, value, "a level from 1 to 5", err);
    case OPTION_ROW_LIMIT:
        options->choices.row_limit = (size_t)number;
        return number > 0 || option_wrong_value(id, value, "a number above 0", err);
    case OPTION_REPORT_DIFF:
        return (number_parse_real(value, &options->choices.reported_change) && options->choices.reported_change >= 0) ||
               option_wrong_value(id, value, "a percentage", err);
    case OPTION_SAMPLE_ROWS:
        options->choices.sample_limit = (size_t)number;
        return number >= 0 || option_wrong_value(id, value, "a number, or 0 for all", err);
    case OPTION_LIST_METRICS:
    case OPTION_LIST_BLOCKS:
        return amd_architecture_parse(option_specs[id].name, value, &options->architecture, err);
    default:
        return take_correction(options, value, err);
    }
}

static bool take_grouping(struct view *view, const char *value)
{
    for (enum view_grouping grouping = GROUPING_OPERATOR; grouping < GROUPING_COUNT; grouping++) {
        if (strcasecmp(value, grouping_name(grouping)) == 0) {
            view->grouping = grouping;
            return true;
        }
    }
    return false;
}

bool option_take_checked(struct options *options, enum option_id id, const char *value, struct error *err)
{
    int64_t number = 0;
    switch (id) {
    case OPTION_OVERLAP:
        options->request.overlap = strcasecmp(value, "merged") == 0 ? OVERLAP_MERGED : OVERLAP_GPU;
        return options->request.overlap == OVERLAP_MERGED || strcasecmp(value, "gpu") == 0 ||
               option_wrong_value(id, value, "gpu or merged", err);
    case OPTION_GROUP_BY:
        return take_grouping(&options->request.view, value) ||
               option_wrong_value(id, value, "operator, shapes, kernel or module", err);
    case OPTION_AVERAGE:
        options->request.view.counters.average = strcasecmp(value, "mean") == 0 ? AVERAGE_MEAN : AVERAGE_WEIGHTED;
        return options->request.view.counters.average == AVERAGE_MEAN || strcasecmp(value, "weighted") == 0 ||
               option_wrong_value(id, value, "weighted or mean", err);
    case OPTION_WALL:
        options->request.view.shows_idle = true;
        return (number_parse_scaled(value, time_unit_scale(TIME_S), &options->request.view.wall_ns) &&
                options->request.view.wall_ns >= 0) ||
               option_wrong_value(id, value, "a number of seconds", err);
    case OPTION_FAIL_OVER: {
        char digits[48];
        snprintf(digits, sizeof digits, "%.*s", (int)strlen(value) - string_ends_with(value, "%"), value);
        return number_parse_scaled(digits, GROWTH_DECIMALS, &options->most_growth) ||
               option_wrong_value(id, value, "a percentage", err);
    }
    case OPTION_UNIT:
        return time_unit_parse(value, &options->request.format.unit) ||
               option_wrong_value(id, value, "s, ms, us or ns", err);
    case OPTION_DECIMAL:
        if (!number_parse_integer(value, &number) || number < 0 || number > NUMBER_MAX_DECIMALS)
            return option_wrong_value(id, value, "a number from 0 to 18", err);
        options->request.format.decimals = (int)number;
        return true;
    default:
        return take_amd_value(options, id, value, err);
    }
}
