/* sim/isa/fields.h: the fields of a 32-bit instruction, with bits numbered as in the manuals. */
#ifndef LP_SIM_ISA_FIELDS_H
#define LP_SIM_ISA_FIELDS_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Bytes that are not there read as zero. */
static inline uint32_t lp_word_at(const uint8_t *bytes, size_t available)
{
    uint32_t word = 0;
    memcpy(&word, bytes, available < sizeof word ? available : sizeof word);
    return word;
}

static inline uint32_t lp_field(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & (UINT32_MAX >> (31 - high + low));
}

static inline uint32_t lp_bit(uint32_t word, unsigned bit)
{
    return word >> bit & 1;
}

static inline int32_t lp_sign_extend(uint32_t value, unsigned bits)
{
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}

static inline int32_t lp_signed_field(uint32_t word, unsigned high, unsigned low)
{
    return lp_sign_extend(word >> low, high - low + 1);
}
#endif
