/* ChampSim's physical_memory. In September 2024 its times changed from nanoseconds to cycles of the
 * controller, and nothing in a file names the unit. */
#include "scenarios/foreign/champsim.h"
#include <math.h>

static bool has_any(lp_foreign_object *object, const char *pattern)
{
    for (size_t i = 0; i < object->values.count; i++)
        if (lp_foreign_matches(object->values.items[i].key, pattern)) return true;
    return false;
}

bool lp_champsim_is_old(const lp_champsim *self)
{
    lp_foreign_object *dram = lp_champsim_part(self, "physical_memory");
    if (has_any(dram, "@(data_rate|bankgroups|bank_rows|bank_columns|tRAS|refresh*)")) return false;
    if (has_any(dram, "@(turn_around_time|lines_per_column|columns|rows)") ||
        lp_foreign_is(dram, "tCAS|tRCD|tRP", "*.*"))
        return true;
    if (!has_any(dram, "frequency") || !has_any(dram, "@(tCAS|tRCD|tRP)")) return false;
    lp_note_unmapped(self->to, LP_RANK_STAND_IN, "dram.latency",
                     "physical_memory: tCAS, tRCD and tRP are taken as nanoseconds, as they were "
                     "until 2024; if they are cycles, "
                     "write data_rate for frequency");
    return true;
}

void lp_champsim_convert_dram(const lp_champsim *self)
{
    lp_conversion *to = self->to;
    lp_foreign_object *dram = lp_champsim_part(self, "physical_memory");
#define NUMBER(keys, usual) lp_foreign_number(to, dram, (keys), (usual))
    const double transfers = NUMBER("frequency|data_rate", 3200);
    const double unit = self->is_old ? 1 : 2000 / transfers, usual = self->is_old ? 12.5 : 24;
    const double opening = unit * (NUMBER("tRP", usual) + NUMBER("tRCD", usual));
    const double channels = NUMBER("channels", 1), width = NUMBER("channel_width", 8);
    const double latency =
        opening + unit * NUMBER("tCAS", usual) + self->block_bytes / width * 1000 / transfers;
    lp_put_number(to, "dram.latency", latency + (self->fill_cycles + 1) * 1000 / self->megahertz);
    lp_put_number(to, "dram.row_hit_saving", opening);
    lp_put_number(to, "dram.row_cycle", latency); /* A bank is busy until its data has left. */
    lp_put_number(to, "dram.channels", channels);
    const double banks =
        NUMBER("ranks", 1) *
        (self->is_old ? NUMBER("banks", 8) : NUMBER("bankgroups", 8) * NUMBER("banks", 4));
    lp_put_number(to, "dram.banks", banks);
    /* Neighbouring lines are in different banks, and pages are scattered, so a row is seldom met
     * twice. */
    lp_put_number(to, "dram.row", LP_LINE_BYTES);
    if (!self->is_old) {
        const double gibibits = 8 * NUMBER("bank_rows", 65536) * NUMBER("bank_columns", 1024) *
                                banks / NUMBER("ranks", 1) / (1 << 30);
        lp_put_number(to, "dram.refresh", sqrt(gibibits) * unit * NUMBER("tRAS", 52));
        lp_put_number(to, "dram.refresh_interval",
                      NUMBER("refresh_period", 32) * 1e6 / NUMBER("refreshes_per_period", 8192));
    }
    lp_put_number(to, "dram.bandwidth", channels * width * transfers / 1000);
#undef NUMBER
}
