#include "mfir/import/champsim_layout.h"
#include "base/alloc.h"
#include "mfir/container/bytes.h"

enum {
    STANDARD_BYTES = sizeof(lp_champsim_record),
    WIDE_BYTES = sizeof(lp_cloudsuite_record),
    LONGEST_BYTES = 1024
};
enum { MOST_RECORDS = 1024 };

/* The share of the first records that are plausible, and that either branch or step forward a
 * little. */
static double score(const uint8_t *prefix, size_t size, size_t record_bytes)
{
    enum { LONGEST_STEP = 64 };
    const size_t count = LP_MIN(size / record_bytes, MOST_RECORDS),
                 dest_slots = record_bytes == WIDE_BYTES ? 4 : 2;
    size_t good = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *at = prefix + i * record_bytes,
                      is_branch = at[offsetof(lp_champsim_record, is_branch)];
        const uint64_t ip = lp_load_u64(at);
        if (!lp_champsim_is_plausible(ip, is_branch) && i == 0) return 0;
        if (!lp_champsim_is_plausible(ip, is_branch) || ip == UINT64_MAX) continue;
        good += i + 1 == count || is_branch ||
                memchr(at + offsetof(lp_champsim_record, dests), LP_CHAMPSIM_IP, dest_slots) ||
                lp_load_u64(at + record_bytes) - ip <= LONGEST_STEP;
    }
    return count ? (double)good / (double)count : 0;
}

/* Tracers fill the slots from the first, with addresses that a program could use. */
static bool are_addresses(const uint8_t *slots, size_t count)
{
    enum { NULL_PAGE_BYTES = 4096 };
    for (size_t i = 0; i < count; i++) {
        const uint64_t address = lp_load_u64(slots + 8 * i);
        if (address && (address < NULL_PAGE_BYTES || !lp_champsim_is_plausible(address, 0) ||
                        (i && !lp_load_u64(slots + 8 * (i - 1)))))
            return false;
    }
    return true;
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    while (size && !bytes[size - 1]) size--;
    return !size;
}

/* Whether the records start with the standard fields. Fields that have moved up put
 * registers or addresses where none can be, or leave all the standard slots empty. */
static bool starts_as_standard(const uint8_t *prefix, size_t size, size_t record_bytes)
{
    enum { ODD_IN = 50 }; /* One odd record in so many is let pass. */
    const size_t count = LP_MIN(size / record_bytes, MOST_RECORDS),
                 stores = offsetof(lp_champsim_record, stores);
    size_t odd = 0;
    bool has_accesses = false, has_own_data = false;
    for (const uint8_t *at = prefix; at < prefix + count * record_bytes; at += record_bytes) {
        const uint8_t *dests = at + offsetof(lp_champsim_record, dests);
        odd += (at[offsetof(lp_champsim_record, is_branch)] && !memchr(dests, LP_CHAMPSIM_IP, 2)) ||
               !are_addresses(at + stores, 2) ||
               !are_addresses(at + offsetof(lp_champsim_record, loads), 4);
        has_accesses |= !is_zero(at + stores, STANDARD_BYTES - stores);
        /* Only a record this long has room for all the slots beyond the standard ones. */
        for (size_t i = STANDARD_BYTES;
             i < record_bytes && record_bytes >= 2 * STANDARD_BYTES - stores; i += 8)
            has_own_data |= lp_load_u64(at + i) && are_addresses(at + i, 1);
    }
    return odd * ODD_IN <= count && (has_accesses || !has_own_data);
}

/* The shortest size that fits is taken, since every Nth record of a loop can look better than all
 * of them. Half the true size fits half the time. */
lp_champsim_layout lp_champsim_layout_of(const uint8_t *prefix, size_t size)
{
    enum { FEWEST_LONG_RECORDS = 8 };
    const double least = 0.5, clearly = 0.6;
    const double standard = score(prefix, size, STANDARD_BYTES),
                 wide = score(prefix, size, WIDE_BYTES);
    const bool only_wide_divides = size % WIDE_BYTES == 0 && size % STANDARD_BYTES != 0;
    const bool is_wide = wide > standard || (wide == standard && only_wide_divides);
    double best = is_wide ? wide : standard;
    lp_champsim_layout layout = {best < least ? 0
                                 : is_wide    ? WIDE_BYTES
                                              : STANDARD_BYTES,
                                 is_wide, true};
    for (size_t bytes = STANDARD_BYTES + 8;
         best < clearly && bytes <= LONGEST_BYTES && size / bytes >= FEWEST_LONG_RECORDS;
         bytes += 8) {
        if ((best = score(prefix, size, bytes)) >= clearly)
            layout = (lp_champsim_layout){bytes, false, starts_as_standard(prefix, size, bytes)};
    }
    /* A fork may add just as much as CloudSuite does. Its stores then lie where CloudSuite pads. */
    if (layout.is_cloudsuite && layout.record_bytes) {
        bool fills_padding = false;
        for (size_t at = 0; at + WIDE_BYTES <= LP_MIN(size, MOST_RECORDS * WIDE_BYTES);
             at += WIDE_BYTES)
            fills_padding |= !is_zero(prefix + at + offsetof(lp_cloudsuite_record, sources) + 4, 4);
        if (fills_padding && starts_as_standard(prefix, size, WIDE_BYTES))
            layout.is_cloudsuite = false;
    }
    return layout;
}
