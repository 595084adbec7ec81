/* mfir/import/champsim_record.h: ChampSim's trace records (its inc/trace_instruction.h), for the
 * importer and the exporter. Zero marks an empty slot. */
#ifndef LP_MFIR_IMPORT_CHAMPSIM_RECORD_H
#define LP_MFIR_IMPORT_CHAMPSIM_RECORD_H
#include <stdint.h>

enum { LP_CHAMPSIM_SP = 6, LP_CHAMPSIM_FLAGS = 25, LP_CHAMPSIM_IP = 26 };

typedef struct {
    uint64_t ip;
    uint8_t is_branch, taken;
    uint8_t dests[2], sources[4];
    uint64_t stores[2], loads[4];
} lp_champsim_record;

typedef struct {
    uint64_t ip;
    uint8_t is_branch, taken;
    uint8_t dests[4], sources[4];
    uint64_t stores[4], loads[4];
    uint8_t address_spaces[2];
} lp_cloudsuite_record;

_Static_assert(sizeof(lp_champsim_record) == 64 && sizeof(lp_cloudsuite_record) == 96, "layout");
#endif
