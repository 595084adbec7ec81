#include "mfir/flows/code_chunk.h"
#include "base/names.h"

enum { CHUNK_INSTRUCTIONS = 1 << 16, MAX_FRAMES = 256, MAX_LOOPS = 256 };
enum { SHAPES, ENCODINGS, UOPS, TEXTS, NAMES, PLACES, SECTION_COUNT };

typedef struct {
    lp_bytes *sections;
    lp_map name_numbers; /* By pointer, since equal strings in places are one pointer. */
    uint64_t next_pc, function_pc;
} code_encoder;

static void put_uop(lp_bytes *out, const lp_uop *uop)
{
    const uint8_t fixed[] = {uop->op_class, uop->flags, uop->extra_latency, uop->access_bytes};
    lp_bytes_add(out, fixed, sizeof fixed);
    for (size_t i = 0; i < LP_MAX_SOURCES; i++) lp_bytes_add_varint(out, uop->sources[i]);
    for (size_t i = 0; i < LP_MAX_DESTS; i++) lp_bytes_add_varint(out, uop->dests[i]);
}

static void put_instruction(code_encoder *self, const lp_instruction *instruction)
{
    lp_bytes *shapes = &self->sections[SHAPES];
    const uint8_t fixed[] = {instruction->uop_count, instruction->branch, instruction->flags,
                             instruction->length, instruction->direct_target != 0};
    lp_bytes_add(shapes, fixed, sizeof fixed);
    lp_bytes_add_varint(shapes, lp_zigzag(instruction->pc - self->next_pc));
    if (instruction->direct_target)
        lp_bytes_add_varint(shapes, lp_zigzag(instruction->direct_target - instruction->pc));
    self->next_pc = instruction->pc + instruction->length;
    lp_bytes_add(&self->sections[ENCODINGS], instruction->bytes,
                 LP_MIN(instruction->length, LP_MAX_INSTRUCTION_BYTES));
    for (size_t i = 0; i < instruction->uop_count; i++)
        put_uop(&self->sections[UOPS], &instruction->uops[i]);
    lp_bytes_add_string(&self->sections[TEXTS], instruction->text);
}

/* Names count from 1 in each chunk; 0 is none. */
static void put_name(code_encoder *self, const char *name)
{
    uint64_t *number = name ? lp_map_at(&self->name_numbers, (uintptr_t)name) : NULL;
    if (number && !*number) {
        *number = self->name_numbers.count;
        lp_bytes_add_string(&self->sections[NAMES], name);
    }
    lp_bytes_add_varint(&self->sections[PLACES], number ? *number : 0);
}

static void put_place(code_encoder *self, const lp_place *place)
{
    lp_bytes *out = &self->sections[PLACES];
    put_name(self, place->module);
    lp_bytes_add_varint(out, lp_zigzag(place->function_pc - self->function_pc));
    self->function_pc = place->function_pc;
    uint32_t frame_count = LP_MIN(place->frame_count, MAX_FRAMES);
    lp_bytes_add_varint(out, frame_count);
    for (uint32_t i = place->frame_count - frame_count; i < place->frame_count; i++) {
        put_name(self, place->frames[i].function);
        put_name(self, place->frames[i].file);
        lp_bytes_add_varint(out, place->frames[i].line);
    }
    uint32_t loop_count = LP_MIN(place->loop_count, MAX_LOOPS);
    lp_bytes_add_varint(out, loop_count);
    for (uint32_t i = 0; i < loop_count; i++)
        lp_bytes_add_varint(out, lp_zigzag(place->loops[i] - place->function_pc));
}

void lp_code_write(lp_chunk_writer *chunks, const lp_code *code, uint32_t first, uint32_t end)
{
    while (first < end) {
        lp_draft *draft = lp_chunk_begin(chunks, LP_CHUNK_CODE, SECTION_COUNT);
        code_encoder encoder = {.sections = draft->sections};
        draft->head.count = LP_MIN(end - first, CHUNK_INSTRUCTIONS);
        for (uint32_t i = 0; i < draft->head.count; i++, first++) {
            put_instruction(&encoder, lp_code_at(code, first));
            put_place(&encoder, lp_code_place(code, first));
        }
        lp_map_free(&encoder.name_numbers);
        lp_chunk_submit(chunks);
    }
}

typedef struct {
    lp_byte_reader sections[SECTION_COUNT];
    LP_ARRAY(const char *) names;
    uint64_t next_pc, function_pc;
} code_decoder;

static lp_uop take_uop(lp_byte_reader *in)
{
    lp_uop uop;
    uop.op_class = (uint8_t)lp_take_at_most(in, LP_OP_CLASS_COUNT - 1);
    uop.flags = lp_take_byte(in);
    uop.extra_latency = lp_take_byte(in);
    uop.access_bytes = lp_take_byte(in);
    for (size_t i = 0; i < LP_MAX_SOURCES; i++)
        uop.sources[i] = (lp_reg)lp_take_at_most(in, LP_REG_COUNT - 1);
    for (size_t i = 0; i < LP_MAX_DESTS; i++)
        uop.dests[i] = (lp_reg)lp_take_at_most(in, LP_REG_COUNT - 1);
    return uop;
}

static bool is_well_formed(const lp_instruction *instruction)
{
    const lp_uop *uops = instruction->uops;
    if (!instruction->uop_count) return false;
    for (size_t i = 0; i < instruction->uop_count; i++)
        if (uops[i].op_class == LP_OP_STORE_DATA && (!i || uops[i - 1].op_class != LP_OP_STORE))
            return false;
    return instruction->branch == LP_NOT_A_BRANCH ||
           uops[instruction->uop_count - 1].op_class == LP_OP_BRANCH;
}

static bool take_instruction(code_decoder *self, lp_code *code)
{
    lp_byte_reader *shapes = &self->sections[SHAPES];
    lp_uop uops[LP_MAX_UOPS];
    lp_instruction instruction = {.uops = uops, .text = lp_take_string(&self->sections[TEXTS])};
    instruction.uop_count = (uint8_t)lp_take_at_most(shapes, LP_MAX_UOPS);
    instruction.branch = (uint8_t)lp_take_at_most(shapes, LP_BRANCH_KIND_COUNT - 1);
    instruction.flags = lp_take_byte(shapes);
    instruction.length = (uint8_t)lp_take_at_most(shapes, LP_MAX_INSTRUCTION_BYTES);
    bool has_target = lp_take_byte(shapes);
    instruction.pc = self->next_pc + lp_unzigzag(lp_take_varint(shapes));
    if (has_target)
        instruction.direct_target = instruction.pc + lp_unzigzag(lp_take_varint(shapes));
    self->next_pc = instruction.pc + instruction.length;
    for (size_t i = 0; i < instruction.length; i++)
        instruction.bytes[i] = lp_take_byte(&self->sections[ENCODINGS]);
    for (size_t i = 0; i < instruction.uop_count; i++) uops[i] = take_uop(&self->sections[UOPS]);
    if (!is_well_formed(&instruction)) return false;
    lp_code_add(code, &instruction);
    return true;
}

static const char *take_name(code_decoder *self)
{
    uint64_t number = lp_take_at_most(&self->sections[PLACES], self->names.count);
    return number ? self->names.items[number - 1] : NULL;
}

static void take_place(code_decoder *self, lp_code *code, uint32_t id)
{
    lp_byte_reader *in = &self->sections[PLACES];
    lp_frame frames[MAX_FRAMES];
    uint64_t loops[MAX_LOOPS];
    lp_place place = {.module = take_name(self), .frames = frames, .loops = loops};
    place.function_pc = self->function_pc += lp_unzigzag(lp_take_varint(in));
    place.frame_count = (uint32_t)lp_take_at_most(in, MAX_FRAMES);
    for (uint32_t i = 0; i < place.frame_count; i++) {
        frames[i].function = take_name(self);
        frames[i].file = take_name(self);
        frames[i].line = (uint32_t)lp_take_at_most(in, UINT32_MAX);
    }
    place.loop_count = (uint32_t)lp_take_at_most(in, MAX_LOOPS);
    for (uint32_t i = 0; i < place.loop_count; i++)
        loops[i] = place.function_pc + lp_unzigzag(lp_take_varint(in));
    if (place.module || place.frame_count || place.function_pc || place.loop_count)
        lp_code_set_place(code, id, &place);
}

static bool take_all(code_decoder *self, uint32_t count, lp_code *code)
{
    if (count > CHUNK_INSTRUCTIONS || count > LP_MAX_STATIC_INSTRUCTIONS - code->count)
        return false;
    lp_byte_reader *names = &self->sections[NAMES];
    while (names->at != names->end && !names->failed) LP_PUSH(self->names, lp_take_string(names));
    for (uint32_t i = 0; i < count; i++) {
        if (!take_instruction(self, code)) return false;
        take_place(self, code, code->count - 1);
    }
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (!lp_reader_finished(&self->sections[i])) return false;
    return true;
}

lp_status lp_code_read(lp_chunk_reader *reader, lp_code *code, lp_error *err)
{
    lp_bytes sections[SECTION_COUNT] = {0};
    code_decoder decoder = {0};
    lp_status status = LP_OK;
    for (size_t i = 0; i < SECTION_COUNT && status == LP_OK; i++) {
        status = lp_chunk_read_section(reader, i, &sections[i], err);
        decoder.sections[i] = lp_read_bytes(&sections[i]);
    }
    if (status == LP_OK && !take_all(&decoder, reader->chunk.head.count, code))
        status = lp_chunk_damaged(reader, "a static instruction is invalid", err);
    for (size_t i = 0; i < SECTION_COUNT; i++) free(sections[i].data);
    free(decoder.names.items);
    return status;
}
