/* Lists x86-64 instruction forms for scripts/form_tables.py, by decoding every opcode under every
 * prefix. A line has an encoding of the form, its name, the name of its twin with a register in
 * place of memory, and the classes of the decoder's micro-ops. A class with extra cycles has a "+".
 */
#include "base/alloc.h"
#include "base/names.h"
#include "model/form.h"
#include "sim/isa/x86/decode.h"
#include <stdio.h>
#include <string.h>

enum { X87 = 0xd8, MEMORY = 0x03, REGISTER = 0xc3, ANY_CONSTANT = 3, OTHER_REGISTER = 0x0d << 3 };

static bool decode(const uint8_t *start, size_t length, uint8_t modrm, lp_x86_decoded *out)
{
    uint8_t bytes[2 * LP_MAX_INSTRUCTION_BYTES] = {0};
    memcpy(bytes, start, length);
    bytes[length] = modrm;
    bytes[length + 1] = ANY_CONSTANT;
    return lp_x86_decode_bytes(0, bytes, sizeof bytes, out);
}

static void try_encoding(lp_names *seen, const uint8_t *start, size_t length, uint8_t modrm)
{
    lp_x86_decoded decoded, twin;
    if (!decode(start, length, modrm, &decoded)) return;
    const lp_instruction *instruction = &decoded.head.instruction;
    lp_form form = lp_form_of(instruction);
    if (strcmp(form.variant, "same") == 0 || strcmp(form.variant, "high") == 0 ||
        lp_names_find(seen, form.name) >= 0)
        return;
    lp_names_intern(seen, form.name);
    for (size_t i = 0; i < instruction->length; i++) printf("%02x", instruction->bytes[i]);
    bool has_twin = decode(start, length, modrm | REGISTER, &twin);
    printf(" %s %s", form.name, has_twin ? lp_form_of(&twin.head.instruction).name : form.name);
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++)
        printf(" %s%s", uop->flags & LP_UOP_ELIMINABLE ? "move" : lp_op_class_name(uop->op_class),
               uop->extra_latency ? "+" : "");
    putchar('\n');
}

static bool is_prefix(unsigned byte)
{
    enum { REX = 0x40 };
    return (byte & 0xf0) == REX ||
           (byte &&
            strchr("\x0f\x26\x2e\x36\x3e\x62\x64\x65\x66\x67\xc4\xc5\xf0\xf2\xf3", (int)byte));
}

/* The opcodes ascend, so a shift by a constant is met before the shift by 1 of the same name. */
static void try_opcodes(lp_names *seen, uint8_t *bytes, size_t length)
{
    bool is_first_map =
        !length || (*bytes != 0xc4 && *bytes != 0x62 && !memchr(bytes, 0x0f, length));
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        if (is_first_map && is_prefix(opcode)) continue;
        bytes[length] = (uint8_t)opcode;
        for (unsigned field = 0; field < 8; field++) {
            try_encoding(seen, bytes, length + 1, (uint8_t)(REGISTER | field << 3));
            try_encoding(seen, bytes, length + 1, (uint8_t)(MEMORY | field << 3));
        }
        for (unsigned modrm = 0xc0; !length && (opcode & 0xf8) == X87 && modrm <= UINT8_MAX;
             modrm++)
            try_encoding(seen, bytes, 1, (uint8_t)modrm);
    }
}

static void try_legacy(lp_names *seen)
{
    static const char *const prefixes[] = {"", "\x66", "\xf3", "\xf2", "\x66\xf3", "\x66\xf2"};
    static const char *const maps[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t i = 0; i < LP_COUNT_OF(prefixes) * 2 * LP_COUNT_OF(maps); i++) {
        char start[LP_MAX_INSTRUCTION_BYTES];
        int length = snprintf(start, sizeof start, "%s%s%s", prefixes[i / LP_COUNT_OF(maps) / 2],
                              i / LP_COUNT_OF(maps) % 2 ? "\x48" : "", maps[i % LP_COUNT_OF(maps)]);
        try_opcodes(seen, (uint8_t *)start, (size_t)length);
    }
}

/* `last` counts through the W bit, the implied prefix, and whether there is a third register. */
static void try_vector(lp_names *seen, uint8_t map, unsigned last, bool evex)
{
    enum { NO_REGISTER = 0x0f << 3, BROADCAST = 0x10 };
    uint8_t fields =
        (uint8_t)((last & 3) | (last & 4) << 5 | (last & 8 ? OTHER_REGISTER : NO_REGISTER));
    for (uint8_t size = 0; !evex && size < 2; size++)
        try_opcodes(seen, (uint8_t[4]){0xc4, 0xe0 | map, (uint8_t)(fields | size << 2)}, 3);
    for (uint8_t size = 0; evex && size < 6; size++)
        try_opcodes(seen,
                    (uint8_t[5]){0x62, 0xf0 | map, fields | 4,
                                 (uint8_t)(size % 3 << 5 | 8 | (size < 3 ? 0 : BROADCAST))},
                    4);
}

int main(void)
{
    lp_names seen = {0};
    try_legacy(&seen);
    for (int evex = 0; evex < 2; evex++)
        for (uint8_t map = 1; map <= 3; map++)
            for (unsigned last = 0; last < 16; last++) try_vector(&seen, map, last, evex);
    lp_names_free(&seen);
    return 0;
}
