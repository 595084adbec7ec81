#include "mfir/container/unpack.h"

/* What follows an object's first byte: a count, some fixed bytes, and then bytes or items. */
typedef struct {
    uint8_t count_bytes, fixed_bytes;
    uint8_t items_each; /* For each that is counted; 0 when bytes are counted. */
    uint8_t count;      /* Where the first byte holds it. */
} layout;

/* By the format table of the MessagePack specification. */
static layout layout_of(uint8_t first)
{
    /* clang-format off */
    static const layout from_0xc0[32] = {
        /* nil, unused, false, true */ {0}, {0}, {0}, {0},
        /* bin */ {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},
        /* ext */ {1, 1, 0, 0}, {2, 1, 0, 0}, {4, 1, 0, 0},
        /* float */ {0, 4, 0, 0}, {0, 8, 0, 0},
        /* uint */ {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},
        /* int */ {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},
        /* fixext */ {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 5, 0, 0}, {0, 9, 0, 0}, {0, 17, 0, 0},
        /* str */ {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},
        /* array */ {2, 0, 1, 0}, {4, 0, 1, 0},
        /* map */ {2, 0, 2, 0}, {4, 0, 2, 0}};
    /* clang-format on */
    if (first < 0x80 || first >= 0xe0) return (layout){0};
    if (first < 0x90) return (layout){.items_each = 2, .count = first & 0x0f};
    if (first < 0xa0) return (layout){.items_each = 1, .count = first & 0x0f};
    return first < 0xc0 ? (layout){.count = first & 0x1f} : from_0xc0[first - 0xc0];
}

static bool holds_its_items(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0;
    for (uint64_t awaited = 1; awaited; awaited--) {
        if (at + awaited > size) return false;
        const layout object = layout_of(bytes[at++]);
        if (at + object.count_bytes > size) return false;
        uint64_t count = object.count;
        for (unsigned i = 0; i < object.count_bytes; i++) count = count << 8 | bytes[at++];
        awaited += count * object.items_each;
        at += object.fixed_bytes + (object.items_each ? 0 : count);
    }
    return at <= size;
}

bool lp_unpack(const uint8_t *bytes, size_t size, msgpack_unpacked *into)
{
    return holds_its_items(bytes, size) &&
           msgpack_unpack_next(into, (const char *)bytes, size, NULL) == MSGPACK_UNPACK_SUCCESS;
}
