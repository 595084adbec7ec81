/* The warnings and notes that a call gives its caller while it runs. */
#include "base/text.h"
#include "engine/call/call.h"

static LP_PRINTF(1, 0) char *formatted(const char *format, va_list arguments)
{
    lp_text text = {0};
    lp_text_vprintf(&text, format, arguments);
    return lp_text_take(&text);
}

void lp_call_warn(lp_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted(format, arguments);
    va_end(arguments);
    const size_t known = call->warnings.texts.count;
    if (lp_names_number(&call->warnings, text) == known && call->on_message)
        call->on_message(call->context, LP_WARNING, text);
    free(text);
}

void lp_call_warn_all(lp_call *call, const lp_names *warnings)
{
    for (size_t i = 0; i < warnings->texts.count; i++)
        lp_call_warn(call, "%s", warnings->texts.items[i]);
}

void lp_call_note(const lp_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted(format, arguments);
    va_end(arguments);
    if (call->on_message) call->on_message(call->context, LP_NOTE, text);
    free(text);
}

void lp_call_take_answers(lp_call *call, const lp_answers *answers)
{
    lp_call_warn_all(call, &answers->warnings);
    call->code = answers->source->code;
    call->sampled_instructions = lp_sampled_of(answers);
}

void lp_call_take_facts(lp_call *call, const lp_source_facts *facts)
{
    lp_call_warn_all(call, &facts->warnings);
    call->workload.ending = lp_ending_of(facts);
    call->ending = &call->workload.ending;
}
