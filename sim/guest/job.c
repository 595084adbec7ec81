#include "sim/guest/job.h"
#include "scenarios/where.h"

/* Each of these is the caller's own while it is packed, and so is only read. */
#define POINTER(field, value) \
    do { \
        void *moved = (value); \
        if (parcel->next) (field) = moved; \
    } while (0)
#define STRING(field) POINTER(field, lp_parcel_string(parcel, (field)))

void lp_parcel_execution(lp_parcel *parcel, lp_execution *execution)
{
    LP_PARCEL_VALUE(parcel, *execution);
    lp_program *program = lp_parcel_array(parcel, execution->program, sizeof *program);
    POINTER(program->argv, lp_parcel_words(parcel, program->argv));
    POINTER(program->environment, lp_parcel_words(parcel, program->environment));
    STRING(program->read_list);
    execution->program = program;

    lp_region *region = lp_parcel_array(parcel, execution->region, sizeof *region);
    STRING(region->start_at);
    STRING(region->thread);
    STRING(region->only);
    execution->region = region;

    lp_guest_options *options = &execution->guest;
    STRING(options->record_log);
    STRING(options->replay_log);
    STRING(options->save_checkpoints);
    STRING(options->load_checkpoints);
    options->spans = lp_parcel_array(parcel, options->spans, options->span_count * sizeof(lp_span));
}

static lp_where *parcel_where(lp_parcel *parcel, const char *key, const lp_where *where)
{
    bool packs = where && !parcel->next;
    const char *text = lp_parcel_string(parcel, packs ? lp_where_text(where) : NULL);
    const char *place = lp_parcel_string(parcel, packs ? lp_where_place(where) : NULL);
    return text && parcel->next ? lp_where_restore(key, text, place) : NULL;
}

lp_scenario *lp_parcel_scenario(lp_parcel *parcel, const lp_scenario *scenario)
{
    lp_scenario *result = lp_parcel_array(parcel, scenario, sizeof *scenario);
    STRING(result->name);
    POINTER(result->where, parcel_where(parcel, "where", result->where));
    POINTER(result->from, parcel_where(parcel, "from", result->from));
    POINTER(result->settings,
            lp_parcel_array(parcel, result->settings, result->setting_count * sizeof(lp_setting)));
    for (size_t i = 0; i < result->setting_count; i++) {
        STRING(result->settings[i].key);
        STRING(result->settings[i].value);
    }
    return result;
}
