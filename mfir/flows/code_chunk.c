#include "mfir/flows/code_chunk.h"
#include "base/names.h"

enum { CHUNK_INSTRUCTIONS = 1 << 16, MAX_FRAMES = 256, MAX_LOOPS = 256 };
/* A chunk may lack the sections from BIASES on. */
enum { SHAPES, ENCODINGS, UOPS, TEXTS, NAMES, PLACES, BIASES, STACKS, LATE_NAMES, SECTION_COUNT };

typedef struct {
    lp_bytes *sections;
    lp_map name_numbers; /* By pointer, since equal strings in places are one pointer. */
    uint64_t next_pc, function_pc, bias;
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

/* 0 for an unknown address. Neighbours mostly lie equally far from theirs. */
static void put_file_address(code_encoder *self, uint64_t pc, uint64_t file_address)
{
    const uint64_t bias = file_address ? pc - file_address : self->bias;
    lp_bytes_add_varint(&self->sections[BIASES],
                        file_address ? lp_zigzag(bias - self->bias) + 1 : 0);
    self->bias = bias;
}

static void put_stacks(lp_bytes *out, const lp_code *code, lp_written_code *written)
{
    for (; written->stacks < code->stacks.count; written->stacks++) {
        const lp_stack *stack = &code->stacks.items[written->stacks];
        lp_bytes_add_varint(out, LP_FIRST_STACK + written->stacks - 1 - stack->outer);
        lp_bytes_add_varint(out, stack->call);
    }
}

void lp_code_write(lp_chunk_writer *chunks, const lp_code *code, lp_written_code *written)
{
    const uint32_t end = code->count;
    while (written->instructions < end || written->stacks < code->stacks.count) {
        lp_draft *draft = lp_chunk_begin(chunks, LP_CHUNK_CODE, SECTION_COUNT);
        code_encoder encoder = {.sections = draft->sections};
        draft->head.count = LP_MIN(end - written->instructions, CHUNK_INSTRUCTIONS);
        for (uint32_t i = 0; i < draft->head.count; i++) {
            const uint32_t id = written->instructions++;
            const lp_place *place = lp_code_place(code, id);
            put_instruction(&encoder, lp_code_at(code, id));
            put_place(&encoder, place);
            put_file_address(&encoder, lp_code_at(code, id)->pc, place->file_address);
            if (lp_place_is_empty(place)) LP_PUSH(written->unnamed, id);
        }
        if (written->instructions == end) put_stacks(&draft->sections[STACKS], code, written);
        lp_map_free(&encoder.name_numbers);
        lp_chunk_submit(chunks);
    }
}

void lp_code_write_late_names(lp_chunk_writer *chunks, const lp_code *code,
                              const lp_written_code *written)
{
    lp_bytes *out = NULL;
    for (size_t i = 0; i < written->unnamed.count; i++) {
        const lp_place *place = lp_code_place(code, written->unnamed.items[i]);
        if (!place->frame_count) continue;
        if (!out) out = &lp_chunk_begin(chunks, LP_CHUNK_CODE, SECTION_COUNT)->sections[LATE_NAMES];
        lp_bytes_add_varint(out, written->unnamed.items[i]);
        lp_bytes_add_varint(out, place->function_pc);
        lp_bytes_add_string(out, lp_place_function(place));
        if (out->size < LP_MAX_SECTION_BYTES / 4) continue;
        lp_chunk_submit(chunks);
        out = NULL;
    }
    if (out) lp_chunk_submit(chunks);
}

typedef struct {
    lp_byte_reader sections[SECTION_COUNT];
    LP_ARRAY(const char *) names;
    uint64_t next_pc, function_pc, bias;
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

static bool has_more(const lp_byte_reader *in)
{
    return in->at != in->end && !in->failed;
}

static uint64_t take_file_address(code_decoder *self, uint64_t pc)
{
    lp_byte_reader *in = &self->sections[BIASES];
    const uint64_t change = has_more(in) ? lp_take_varint(in) : 0;
    return change ? pc - (self->bias += lp_unzigzag(change - 1)) : 0;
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
    place.file_address = take_file_address(self, lp_code_at(code, id)->pc);
    if (!lp_place_is_empty(&place)) lp_code_set_place(code, id, &place);
}

static bool take_stack(lp_byte_reader *in, lp_code *code)
{
    const uint32_t newest = lp_code_stack_count(code) - 1;
    const uint32_t outer = newest - (uint32_t)lp_take_at_most(in, newest);
    const uint32_t call = (uint32_t)lp_take_at_most(in, LP_LOST_CALLS);
    if (newest + 1 == LP_MAX_STACKS || (call >= code->count && call != LP_LOST_CALLS) ||
        (outer >= LP_FIRST_STACK && lp_code_stack(code, outer)->depth == LP_MAX_CALL_DEPTH))
        return false;
    lp_code_add_stack(code, outer, call);
    return true;
}

static bool take_late_name(lp_byte_reader *in, lp_code *code)
{
    const uint64_t id = lp_take_varint(in), function_pc = lp_take_varint(in);
    const lp_frame frame = {.function = lp_take_string(in)};
    if (id >= code->count || !lp_place_is_empty(lp_code_place(code, (uint32_t)id))) return false;
    lp_code_set_place(code, (uint32_t)id,
                      &(lp_place){.frames = &frame, .frame_count = 1, .function_pc = function_pc});
    return true;
}

static bool take_all(code_decoder *self, uint32_t count, lp_code *code)
{
    if (count > CHUNK_INSTRUCTIONS || count > LP_MAX_STATIC_INSTRUCTIONS - code->count)
        return false;
    lp_byte_reader *names = &self->sections[NAMES];
    while (has_more(names)) LP_PUSH(self->names, lp_take_string(names));
    for (uint32_t i = 0; i < count; i++) {
        if (!take_instruction(self, code)) return false;
        take_place(self, code, code->count - 1);
    }
    while (has_more(&self->sections[STACKS]))
        if (!take_stack(&self->sections[STACKS], code)) return false;
    while (has_more(&self->sections[LATE_NAMES]))
        if (!take_late_name(&self->sections[LATE_NAMES], code)) return false;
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
        if (i < BIASES || i < reader->chunk.head.section_count)
            status = lp_chunk_read_section(reader, i, &sections[i], err);
        decoder.sections[i] = lp_read_bytes(&sections[i]);
    }
    if (status == LP_OK && !take_all(&decoder, reader->chunk.head.count, code))
        status = lp_chunk_damaged(reader, "a static instruction is invalid", err);
    for (size_t i = 0; i < SECTION_COUNT; i++) free(sections[i].data);
    free(decoder.names.items);
    return status;
}
