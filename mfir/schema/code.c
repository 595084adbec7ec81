#include "mfir/schema/code.h"
#include "base/names.h"
#include <assert.h>
#include <pthread.h>

struct lp_code_private {
    pthread_mutex_t lock; /* Guards the rest. */
    lp_locator locator;
    lp_names names;
    LP_ARRAY(lp_place *) places; /* By id; NULL until asked for. */
    lp_place nowhere;
    bool has_late_names;
};

lp_code *lp_code_new(void)
{
    lp_code *code = LP_NEW(lp_code);
    code->private_part = LP_NEW(lp_code_private);
    pthread_mutex_init(&code->private_part->lock, NULL);
    return code;
}

static void free_place(const lp_code_private *self, lp_place *place)
{
    if (!place || place == &self->nowhere) return;
    free((void *)place->frames);
    free((void *)place->loops);
    free(place);
}

void lp_code_free(lp_code *code)
{
    if (!code) return;
    lp_code_private *self = code->private_part;
    for (uint32_t id = 0; id < code->count; id++) {
        free((void *)lp_code_at(code, id)->uops);
        free((void *)lp_code_at(code, id)->text);
    }
    for (size_t page = 0; page < LP_COUNT_OF(code->pages); page++) free(code->pages[page]);
    for (size_t id = 0; id < self->places.capacity; id++) free_place(self, self->places.items[id]);
    if (self->locator.release) self->locator.release(self->locator.context);
    free(self->places.items);
    lp_names_free(&self->names);
    pthread_mutex_destroy(&self->lock);
    free(self);
    free(code->stacks.items);
    free(code);
}

uint32_t lp_code_add(lp_code *code, const lp_instruction *instruction)
{
    uint32_t id = code->count;
    assert(id < LP_MAX_STATIC_INSTRUCTIONS);
    assert(instruction->uop_count >= 1 && instruction->uop_count <= LP_MAX_UOPS);
    if (id % LP_CODE_PAGE == 0)
        code->pages[id / LP_CODE_PAGE] = LP_NEW_ARRAY(lp_instruction, LP_CODE_PAGE);
    lp_instruction *copy = &code->pages[id / LP_CODE_PAGE][id % LP_CODE_PAGE];
    *copy = *instruction;
    copy->uops = lp_duplicate(instruction->uops, instruction->uop_count * sizeof(lp_uop));
    copy->text = lp_strdup(instruction->text ? instruction->text : "");
    copy->access_count = 0;
    for (unsigned i = 0; i < copy->uop_count; i++)
        copy->access_count += lp_uop_accesses_memory(&copy->uops[i]);
    code->count = id + 1;
    return id;
}

uint32_t lp_code_add_stack(lp_code *code, uint32_t outer, uint32_t call)
{
    const uint32_t number = lp_code_stack_count(code);
    const uint32_t depth = outer < LP_FIRST_STACK ? 1 : lp_code_stack(code, outer)->depth + 1;
    assert(number < LP_MAX_STACKS && depth <= LP_MAX_CALL_DEPTH);
    LP_PUSH(code->stacks, (lp_stack){outer, call, depth});
    return number;
}

void lp_code_set_locator(lp_code *code, lp_locator locator)
{
    code->private_part->locator = locator;
}

static void keep_place(lp_code_private *self, uint32_t id, const lp_place *place)
{
    lp_frame *frames = LP_NEW_ARRAY(lp_frame, place->frame_count);
    for (uint32_t i = 0; i < place->frame_count; i++)
        frames[i] =
            (lp_frame){lp_names_intern(&self->names, place->frames[i].function),
                       lp_names_intern(&self->names, place->frames[i].file), place->frames[i].line};
    lp_place *copy = lp_duplicate(place, sizeof *place);
    copy->module = lp_names_intern(&self->names, place->module);
    copy->frames = frames;
    copy->loops = lp_duplicate(place->loops, place->loop_count * sizeof *place->loops);
    LP_RESERVE(self->places, (size_t)id + 1);
    self->has_late_names |= self->places.items[id] == &self->nowhere;
    free_place(self, self->places.items[id]);
    self->places.items[id] = copy;
}

void lp_code_set_place(lp_code *code, uint32_t id, const lp_place *place)
{
    pthread_mutex_lock(&code->private_part->lock);
    keep_place(code->private_part, id, place);
    pthread_mutex_unlock(&code->private_part->lock);
}

const lp_place *lp_code_place(const lp_code *code, uint32_t id)
{
    lp_code_private *self = code->private_part;
    pthread_mutex_lock(&self->lock);
    LP_RESERVE(self->places, (size_t)id + 1);
    if (!self->places.items[id] || self->places.items[id] == &self->nowhere) {
        lp_place found = {0};
        if (self->locator.locate)
            self->locator.locate(self->locator.context, lp_code_at(code, id), &found);
        if (lp_place_is_empty(&found))
            self->places.items[id] = &self->nowhere;
        else
            keep_place(self, id, &found);
    }
    const lp_place *place = self->places.items[id];
    pthread_mutex_unlock(&self->lock);
    return place;
}

bool lp_code_has_late_names(const lp_code *code)
{
    pthread_mutex_lock(&code->private_part->lock);
    const bool has_any = code->private_part->has_late_names;
    pthread_mutex_unlock(&code->private_part->lock);
    return has_any;
}

void lp_code_add_warnings(const lp_code *code, lp_names *warnings)
{
    const lp_locator *locator = &code->private_part->locator;
    if (locator->add_warnings) locator->add_warnings(locator->context, warnings);
}
