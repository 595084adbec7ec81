/* The main memory of a gem5 machine. The defaults are those of its DDR3_1600_8x8. */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

#define DRAM "@(DRAM@(Interface|Ctrl)|SimpleDRAM)"
#define FIXED_LATENCY "@(SimpleMemory|PhysicalMemory)"
#define OLD_RUBY "RubyMemoryControl"
#define TIMED_ELSEWHERE \
    "@(DRAMSim*|DRAMSys|RubyMemory|Ramulator*|NVMain*|NVMInterface|ExternalSlave|" \
    "QoSMemSinkInterface)"

/* A range is START:END, and the channels that interleave in it all have the same. */
static double span_of(lp_foreign_object *memory)
{
    char *rest;
    const double start = (double)strtoull(lp_foreign_text(memory, "range"), &rest, 0);
    return *rest == ':' ? (double)strtoull(rest + 1, NULL, 0) - start : 0;
}

static bool is_memory(const lp_gem5 *self, lp_foreign_object *object)
{
    return lp_gem5_is_local(self, object) && !lp_foreign_is(object, "in_addr_map", "false") &&
           (lp_gem5_is(object, "@(" DRAM "|" FIXED_LATENCY "|" OLD_RUBY "|" TIMED_ELSEWHERE ")") ||
            lp_foreign_value_of(object, "in_addr_map"));
}

/* Old Ruby kept the data in a memory that took no part in the timing. A boot ROM is small. */
static double importance(lp_foreign_object *memory)
{
    return lp_gem5_is(memory, OLD_RUBY) ? INFINITY : span_of(memory);
}

static lp_foreign_object *find_main_memory(const lp_gem5 *self, double *channels)
{
    lp_foreign_object *best = NULL;
    for (size_t i = 0; i < self->to->objects.all.count; i++) {
        lp_foreign_object *object = self->to->objects.all.items[i];
        if (!is_memory(self, object)) continue;
        if (!best || importance(object) > importance(best)) {
            best = object;
            *channels = 1;
        } else if (importance(object) == importance(best) &&
                   strtoull(lp_foreign_text(object, "range"), NULL, 0) ==
                       strtoull(lp_foreign_text(best, "range"), NULL, 0) &&
                   strcmp(lp_foreign_text(object, "type"), lp_foreign_text(best, "type")) == 0) {
            ++*channels;
        }
    }
    return best;
}

static void put_time(const lp_gem5 *self, const char *key, double ticks)
{
    lp_put_number(self->to, key, ticks / self->ticks_per_ns);
}

static void convert_dram(const lp_gem5 *self, lp_foreign_object *dram, double channels, double way)
{
    lp_conversion *to = self->to;
    /* Until v20.1 the controller and the devices were one object. */
    lp_foreign_object *controller =
        lp_gem5_is(dram, "DRAMInterface") ? lp_gem5_owner(self, dram->name) : dram;
#define NUMBER(key, usual) lp_foreign_number(to, dram, (key), (usual))
#define TIME(object, key, usual_ns) \
    lp_foreign_number(to, (object), (key), (usual_ns)*self->ticks_per_ns)
    const double usual_static = lp_gem5_is(dram, "SimpleDRAM") ? 0 : 10;
    const double precharge = TIME(dram, "tRP", 13.75), activate = TIME(dram, "tRCD", 13.75),
                 burst = TIME(dram, "tBURST", 5);
    const double column = way + TIME(controller, "static_frontend_latency", usual_static) +
                          TIME(controller, "static_backend_latency", usual_static) +
                          TIME(dram, "tCL", 13.75);
    const double devices = NUMBER("devices_per_rank", 8);
    const double burst_bytes =
        devices * NUMBER("device_bus_width", 8) * NUMBER("burst_length", 8) / 8;
    /* A row that is closed after each access is never open, and never in the way. */
    const bool closes = lp_foreign_is(dram, "page_policy", "close*");
    put_time(self, "dram.latency",
             column + activate + (closes ? 0 : precharge) +
                 burst * fmax(LP_LINE_BYTES / burst_bytes, 1));
    put_time(self, "dram.row_hit_saving", closes ? 0 : precharge + activate);
    put_time(self, "dram.row_cycle", TIME(dram, "tRAS", 35) + precharge);
    lp_put_number(to, "dram.banks", NUMBER("banks_per_rank", 8) * NUMBER("ranks_per_channel", 2));
    lp_put_power_of_two(to, "dram.row",
                        devices *
                            NUMBER("device_rowbuffer_size",
                                   NUMBER("lines_per_rowbuffer", 128) * LP_LINE_BYTES / devices));
    lp_put_number(to, "dram.bandwidth",
                  channels * fmin(burst_bytes, LP_LINE_BYTES) * self->ticks_per_ns / burst);
    lp_put_text(to, "dram.scheduling",
                lp_foreign_is(controller, "mem_sched_policy", "fcfs") ? "fcfs" : "open_row_first");
    lp_put_text(to, "dram.in_order_bus", "on");
    /* Reads of one bank group keep their distance, and a row is closed after so many of them. */
    const double apart = fmax(burst, TIME(dram, "tCCD_L", 0)),
                 most = NUMBER("max_accesses_per_row", 0);
    const double reopening = TIME(dram, "tRTP", 7.5) + precharge + activate;
    put_time(self, "dram.column_cycle",
             apart + (most && !closes ? fmax(reopening - apart, 0) / most : 0));
    /* Each bank is precharged first. */
    put_time(self, "dram.refresh", TIME(dram, "tRFC", 260) + precharge);
    put_time(self, "dram.refresh_interval", TIME(dram, "tREFI", 7800));
    /* The first write and the first read after it each find the bus, and their rows, unprepared. */
    put_time(self, "dram.turnaround",
             TIME(dram, "tRTW", 2.5) + TIME(dram, "tWTR", 7.5) + TIME(dram, "tCL", 13.75) +
                 2 * (precharge + activate));
#undef TIME
#undef NUMBER
}

/* It counts in cycles of the memory's bus. */
static void convert_old_ruby(const lp_gem5 *self, lp_foreign_object *memory, double channels,
                             double way)
{
#define NUMBER(key, usual) lp_foreign_number(self->to, memory, (key), (usual))
    const double cycle = lp_gem5_time(self, memory, "mem_bus_cycle_multiplier", 1);
    put_time(self, "dram.latency", way + cycle * NUMBER("mem_ctl_latency", 12));
    put_time(self, "dram.row_cycle", cycle * NUMBER("bank_busy_time", 11));
    lp_put_number(self->to, "dram.banks",
                  NUMBER("banks_per_rank", 8) * NUMBER("ranks_per_dimm", 2) *
                      NUMBER("dimms_per_channel", 2));
    lp_put_number(self->to, "dram.bandwidth",
                  channels * LP_LINE_BYTES * self->ticks_per_ns /
                      (cycle * NUMBER("basic_bus_busy_time", 2)));
#undef NUMBER
}

/* `bandwidth` is in ticks a byte. */
static void convert_fixed_latency(const lp_gem5 *self, lp_foreign_object *memory, double channels,
                                  double way)
{
    lp_conversion *to = self->to;
    put_time(self, "dram.latency",
             way + lp_foreign_number(to, memory, "latency", 30 * self->ticks_per_ns) +
                 lp_foreign_number(to, memory, "latency_var", 0) / 2);
    lp_put_number(to, "dram.bandwidth",
                  channels * self->ticks_per_ns / lp_foreign_number(to, memory, "bandwidth", 0));
}

void lp_gem5_convert_dram(const lp_gem5 *self, double time_to_memory)
{
    lp_conversion *to = self->to;
    double channels = 1;
    lp_foreign_object *memory = find_main_memory(self, &channels);
    lp_put_number(to, "dram.channels", channels);
    if (!memory || lp_gem5_is(memory, DRAM))
        convert_dram(self, memory, channels, time_to_memory);
    else if (lp_gem5_is(memory, FIXED_LATENCY))
        convert_fixed_latency(self, memory, channels, time_to_memory);
    else if (lp_gem5_is(memory, OLD_RUBY))
        convert_old_ruby(self, memory, channels, time_to_memory);
    else if (lp_is_overridden(to, "dram.latency"))
        lp_put_number(to, "dram.latency", 0);
    else
        lp_foreign_fail(to, 0,
                        "the memory %.80s is a %.40s, whose timing is not converted; write a "
                        "machine file with this file as its "
                        "base, and set dram.latency and dram.bandwidth there",
                        memory->name, lp_foreign_text(memory, "type"));
    if (!memory) {
        lp_note_unmapped(to, LP_RANK_PART, "dram.latency",
                         "the file has no memory, so it is gem5's default, DDR3_1600_8x8");
        return;
    }
    memory->listed = true;
    for (size_t i = 0; i < to->objects.all.count; i++)
        if (lp_gem5_is(to->objects.all.items[i], "NVMInterface") &&
            !lp_gem5_is(memory, "NVMInterface"))
            lp_note_unmapped(to, LP_RANK_PART, NULL,
                             "the non-volatile memory is left out: all memory is as %s",
                             memory->name);
}
