/* ChampSim's JSON (its config/parse.py), with the defaults of its inc/defaults.hpp. The machine is
 * the first core of the first configuration. */
#include "base/text.h"
#include "scenarios/foreign/conversion.h"
#include <jansson.h>
#include <math.h>
#include <string.h>

typedef struct {
    lp_conversion *to;
    json_t *root, *core_json;
    lp_foreign_object *core; /* With the top level's keys. */
    double megahertz, block_bytes;
} converter;

typedef struct {
    const char *name, *level;
    double sets, ways, latency, mshrs;
} cache_defaults;

static const cache_defaults l1i = {"L1I", "l1i", 64, 8, 4, 8};
static const cache_defaults data_levels[] = {{"L1D", "l1d", 64, 12, 5, 16},
                                             {"L2C", "l2", 1024, 8, 10, 32},
                                             {"LLC", "llc", 2048, 16, 20, 64}};

static bool recognize(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (*text == '[') text += 1 + strspn(text + 1, " \t\r\n");
    return *text == '{';
}

/* A module is a name, a path, an object with a path, or a list of those. */
static const char *module_name(json_t *value)
{
    if (json_is_array(value)) value = json_array_get(value, 0);
    return json_string_value(json_is_object(value) ? json_object_get(value, "path") : value);
}

static void add_values(const converter *self, lp_foreign_object *object, json_t *from)
{
    const char *key;
    json_t *value;
    json_object_foreach(from, key, value)
    {
        const bool is_plain = json_is_number(value) || json_is_boolean(value);
        char *text = is_plain ? json_dumps(value, JSON_ENCODE_ANY) : lp_strdup(module_name(value));
        if (text) lp_foreign_set(self->to, object, key, text, 0);
        free(text);
    }
}

/* What is said inside the core wins over what is said at the top. */
static lp_foreign_object *open_part(const converter *self, const char *name)
{
    lp_foreign_object *part = lp_foreign_add(self->to, name);
    size_t index;
    json_t *cache;
    part->listed = true;
    add_values(self, part, json_object_get(self->root, name));
    add_values(self, part, json_object_get(self->core_json, name));
    json_array_foreach(json_object_get(self->root, "caches"), index, cache)
    {
        const char *own = json_string_value(json_object_get(cache, "name"));
        if (own && strcmp(own, name) == 0) add_values(self, part, cache);
    }
    return part;
}

/* The core may only name one of `caches`. */
static lp_foreign_object *open_core_part(const converter *self, const char *role)
{
    const char *name = lp_foreign_text(self->core, role);
    return open_part(self, *name ? name : role);
}

static double number(const converter *self, lp_foreign_object *object, const char *keys,
                     double fallback)
{
    return lp_foreign_number(self->to, object, keys, fallback);
}

static void convert_predictor(const converter *self)
{
    const char *name = lp_foreign_text(self->core, "branch_predictor");
    const char *ours = strcasestr(name, "bimodal")  ? "bimodal"
                       : strcasestr(name, "gshare") ? "gshare"
                                                    : NULL;
    lp_put_text(self->to, "branch.predictor", ours ? ours : "tage_sc_l");
    if (ours)
        lp_put_text(self->to, "branch.size", "4KiB"); /* Both have 16,384 two-bit counters. */
    else
        lp_note_unmapped(self->to, "branch_predictor=%s: tage_sc_l stands in for it",
                         *name ? name : "(the default)");
    const char *btb = lp_foreign_text(self->core, "btb");
    if (*btb && !strstr(btb, "basic_btb"))
        lp_note_unmapped(self->to, "btb=%s: the sizes are those of basic_btb", btb);
    lp_put_number(self->to, "branch.btb", 1024 * 8);
    lp_put_number(self->to, "branch.indirect", 4096);
    lp_put_number(self->to, "branch.ras", 64);
    lp_put_number(self->to, "branch.penalty", number(self, self->core, "mispredict_penalty", 1));
}

static void convert_units(const converter *self)
{
    lp_conversion *to = self->to;
    const double width = number(self, self->core, "execute_width", 4);
    const double loads = number(self, self->core, "lq_width", 2),
                 stores = number(self, self->core, "sq_width", 2);
    to->ports[LP_OP_INT_ALU] = lp_new_units(to, width);
    to->ports[LP_OP_LOAD] = lp_new_units(to, loads);
    to->ports[LP_OP_STORE] = lp_new_units(to, stores);
    to->latencies[LP_OP_INT_ALU] = fmax(number(self, self->core, "execute_latency", 0), 1);
    lp_put_units(to);
    lp_put_number(to, "core.issue_width", width);
    lp_put_number(to, "interval.int_div", 1);
    lp_put_number(to, "interval.fp_div", 1);
}

static void convert_core(const converter *self)
{
    enum { FIXED_STAGES = 2 }; /* A cycle each to leave the fetch buffer and to be scheduled. */
    lp_conversion *to = self->to;
    lp_foreign_object *core = self->core;
    lp_put_number(to, "core.frequency", self->megahertz / 1000);
    lp_put_number(to, "core.fetch_width", number(self, core, "fetch_width", 6));
    lp_put_number(
        to, "core.dispatch_width",
        fmin(number(self, core, "decode_width", 6), number(self, core, "dispatch_width", 6)));
    lp_put_number(to, "core.commit_width", number(self, core, "retire_width", 5));
    lp_put_number(to, "core.fetch_queue",
                  number(self, core, "ifetch_buffer_size", 64) +
                      number(self, core, "decode_buffer_size", 32) +
                      number(self, core, "dispatch_buffer_size", 32));
    lp_put_number(to, "core.decode_depth",
                  FIXED_STAGES + number(self, core, "decode_latency", 1) +
                      number(self, core, "dispatch_latency", 1) +
                      number(self, core, "schedule_latency", 0));
    lp_put_number(to, "core.rob", number(self, core, "rob_size", 352));
    lp_put_number(to, "core.iq", number(self, core, "scheduler_size", 128));
    lp_put_number(to, "core.lq", number(self, core, "lq_size", 128));
    lp_put_number(to, "core.sq", number(self, core, "sq_size", 72));
    lp_put_number(to, "core.int_regs", number(self, core, "register_file_size", INFINITY));
    lp_put_number(to, "core.fp_regs", number(self, core, "register_file_size", INFINITY));
    lp_put_number(to, "wrong_path.depth", 0);
    lp_put_plain_front_end(to);
}

static void convert_prefetcher(const converter *self, lp_foreign_object *cache, const char *level)
{
    const char *name = lp_foreign_text(cache, "prefetcher"), *slash = strrchr(name, '/');
    const char *own = slash ? slash + 1 : name;
    const bool is_none = !*own || strcmp(own, "no") == 0 || strcmp(own, "no_instr") == 0;
    const bool is_next_line = lp_starts_with(own, "next_line");
    char *key = lp_format("%s.prefetcher", level);
    lp_put_text(self->to, key, is_none ? "none" : is_next_line ? "next_line" : "stride");
    free(key);
    if (!is_none && !is_next_line && strcmp(own, "ip_stride") != 0)
        lp_note_unmapped(self->to, "%s: prefetcher=%s: stride stands in for it", cache->name, name);
    const char *replacement = lp_foreign_text(cache, "replacement");
    if (*replacement && strcmp(replacement, "lru") != 0)
        lp_note_unmapped(self->to, "%s: replacement=%s: lru stands in for it", cache->name,
                         replacement);
}

static double power(const converter *self, lp_foreign_object *cache, const char *key,
                    const char *log_key, double fallback)
{
    return number(self, cache, key, exp2(number(self, cache, log_key, log2(fallback))));
}

static void convert_cache(const converter *self, lp_foreign_object *cache,
                          const cache_defaults *usual, double cores)
{
    const double size = power(self, cache, "size", "log2_size", NAN),
                 sets = power(self, cache, "sets", "log2_sets", NAN);
    const double implied_ways = size / sets / self->block_bytes;
    const double ways = round(
        power(self, cache, "ways", "log2_ways", isnan(implied_ways) ? usual->ways : implied_ways));
    lp_put_cache(self->to, usual->level,
                 isnan(size)
                     ? round(isnan(sets) ? usual->sets * cores : sets) * ways * self->block_bytes
                     : size,
                 ways);
    const double latency = number(self, cache, "latency",
                                  number(self, cache, "hit_latency", usual->latency - 1) +
                                      number(self, cache, "fill_latency", 1));
    lp_put_level(self->to, usual->level, "latency",
                 latency * self->megahertz / number(self, cache, "frequency", self->megahertz));
    lp_put_level(self->to, usual->level, "mshrs",
                 number(self, cache, "mshr_size", usual->mshrs * cores));
    convert_prefetcher(self, cache, usual->level);
}

static void convert_caches(const converter *self)
{
    const double cores = number(self, self->core, "num_cores", 1);
    if (cores > 1)
        lp_note_unmapped(
            self->to, "num_cores=%g: this is the first core, with all of the LLC to itself", cores);
    convert_cache(self, open_core_part(self, "L1I"), &l1i, 1);
    const char *below = "";
    for (size_t i = 0; i < LP_COUNT_OF(data_levels); i++) {
        const cache_defaults *usual = &data_levels[i];
        const bool is_last = i + 1 == LP_COUNT_OF(data_levels);
        if (strcmp(below, "DRAM") == 0 || (strcmp(below, "LLC") == 0 && !is_last)) {
            lp_put_level(self->to, usual->level, "size", 0);
            continue;
        }
        lp_foreign_object *cache =
            *below ? open_part(self, below) : open_core_part(self, usual->name);
        convert_cache(self, cache, usual, is_last ? cores : 1);
        below = lp_foreign_text(cache, "lower_level");
    }
    if (*below && strcmp(below, "DRAM") != 0)
        lp_note_unmapped(self->to, "%s: there are only three levels of cache", below);
}

static lp_foreign_object *convert_tlb(const converter *self, const char *role, const char *key,
                                      double sets, double ways)
{
    lp_foreign_object *tlb = open_core_part(self, role);
    lp_put_number(self->to, key, number(self, tlb, "sets", sets) * number(self, tlb, "ways", ways));
    return tlb;
}

/* Files that give `frequency` in place of `data_rate` give their times in nanoseconds, and later
 * ones in cycles of the controller. */
static void convert_memory(const converter *self)
{
    lp_conversion *to = self->to;
    lp_foreign_object *dram = open_part(self, "physical_memory");
    const bool is_old = lp_foreign_value_of(dram, "frequency");
    const double transfers = number(self, dram, "frequency|data_rate", 3200);
    const double unit = is_old ? 1 : 2000 / transfers, usual = is_old ? 12.5 : 24;
    const double opening =
        unit * (number(self, dram, "tRP", usual) + number(self, dram, "tRCD", usual));
    const double channels = number(self, dram, "channels", 1),
                 width = number(self, dram, "channel_width", 8);
    lp_put_number(to, "dram.latency",
                  opening + unit * number(self, dram, "tCAS", usual) +
                      self->block_bytes / width * 1000 / transfers);
    lp_put_number(to, "dram.row_hit_saving", opening);
    lp_put_number(to, "dram.row_cycle",
                  unit * (number(self, dram, "tRAS", is_old ? usual : 52) +
                          number(self, dram, "tRP", usual)));
    lp_put_number(to, "dram.channels", channels);
    lp_put_number(to, "dram.banks",
                  number(self, dram, "ranks", 1) *
                      number(self, dram, "bankgroups", is_old ? 1 : 8) *
                      number(self, dram, "banks", is_old ? 8 : 4));
    lp_put_number(to, "dram.row", number(self, dram, "bank_columns", 1024) * width);
    lp_put_number(to, "dram.bandwidth", channels * width * transfers / 1000);
    if (is_old)
        lp_note_unmapped(
            to, "physical_memory: with `frequency`, tCAS, tRCD and tRP are taken as nanoseconds");
}

static void convert_configuration(converter *self)
{
    self->core_json = json_array_get(json_object_get(self->root, "ooo_cpu"), 0);
    self->core = lp_foreign_add(self->to, "ooo_cpu");
    self->core->listed = true;
    add_values(self, self->core, self->root);
    add_values(self, self->core, self->core_json);
    self->megahertz = number(self, self->core, "frequency", 4000);
    self->block_bytes = number(self, self->core, "block_size", 64);
    if (self->block_bytes != 64)
        lp_note_unmapped(self->to, "block_size=%g: lines are 64 bytes", self->block_bytes);
    convert_core(self);
    convert_units(self);
    convert_predictor(self);
    convert_caches(self);
    lp_put_number(self->to, "tlb.page", number(self, self->core, "page_size", 4096));
    convert_tlb(self, "ITLB", "tlb.itlb", 16, 4);
    convert_tlb(self, "DTLB", "tlb.dtlb", 16, 4);
    lp_put_number(self->to, "tlb.stlb_latency",
                  number(self, convert_tlb(self, "STLB", "tlb.stlb", 128, 12), "latency", 8));
    convert_memory(self);
    const char *key;
    json_t *value;
    json_object_foreach(self->root, key, value)
    {
        if (json_is_object(value) && !lp_foreign_find(self->to, key)) open_part(self, key);
    }
}

static void convert(lp_conversion *to, const char *text, size_t size)
{
    json_error_t error;
    json_t *file = json_loadb(text, size, 0, &error);
    if (!file) {
        lp_foreign_fail(to, error.line, "this is not valid JSON: %s", error.text);
        return;
    }
    converter self = {.to = to, .root = json_is_array(file) ? json_array_get(file, 0) : file};
    if (json_array_size(file) > 1)
        lp_note_unmapped(to, "the file holds %zu configurations, and this is the first",
                         json_array_size(file));
    if (json_object_get(self.root, "core") || json_object_get(self.root, "sim_quantum"))
        lp_foreign_fail(to, 0,
                        "only ChampSim's machines are read from JSON; for gem5's or Longpole's, "
                        "give the INI file");
    else
        convert_configuration(&self);
    json_decref(file);
}

const lp_converter lp_champsim_converter = {recognize, convert,
                                            "@(name|executable_name|heartbeat_frequency)"};
