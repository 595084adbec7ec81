/* ChampSim's file, and its core. */
#include "scenarios/foreign/champsim.h"
#include "base/file.h"
#include "base/text.h"
#include "scenarios/ports.h"
#include <math.h>
#include <string.h>

static bool recognize(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (*text == '[') text += 1 + strspn(text + 1, " \t\r\n");
    return *text == '{';
}

/* A module is a name, a path or an object with a path. A key may have a list of them. */
static void add_text(json_t *value, lp_text *text)
{
    size_t index;
    json_t *item;
    json_array_foreach(value, index, item)
    {
        if (text->length) lp_text_add(text, ",");
        if (!json_is_array(item)) add_text(item, text);
    }
    char *plain =
        json_is_number(value) || json_is_boolean(value) ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
    const char *name =
        json_string_value(json_is_object(value) ? json_object_get(value, "path") : value);
    if (plain || name) lp_text_add(text, plain ? plain : name);
    free(plain);
}

static void add_values(const lp_champsim *self, lp_foreign_object *object, json_t *from)
{
    const char *key;
    json_t *value;
    json_object_foreach(from, key, value)
    {
        lp_text text = {0};
        add_text(value, &text);
        if (text.length) lp_foreign_set(&self->to->objects, object, key, text.bytes, 0);
        lp_text_free(&text);
    }
}

static void add_named_cache(const lp_champsim *self, lp_foreign_object *part, const char *name)
{
    size_t index;
    json_t *cache;
    json_array_foreach(json_object_get(self->root, "caches"), index, cache)
    {
        const char *own = json_string_value(json_object_get(cache, "name"));
        if (own && strcmp(own, name) == 0) add_values(self, part, cache);
    }
}

/* The name that ChampSim knows a core's cache by, which the caller frees. */
static char *full_name(const lp_champsim *self, const char *role)
{
    json_t *own = json_object_get(self->core_json, role);
    const char *name = json_string_value(json_is_object(own) ? json_object_get(own, "name") : own);
    if (!name) name = json_string_value(json_object_get(json_object_get(self->root, role), "name"));
    const char *core = json_string_value(json_object_get(self->core_json, "name"));
    return name ? lp_strdup(name) : lp_format("%s_%s", core ? core : "cpu0", role);
}

/* What `caches` says wins over what the core says, and that over what is said at the top. */
lp_foreign_object *lp_champsim_part(const lp_champsim *self, const char *name)
{
    static const char *const roles[] = {"L1I", "L1D", "L2C", "ITLB", "DTLB", "STLB"};
    const char *role = NULL;
    for (size_t i = 0; i < LP_COUNT_OF(roles) && !role; i++) {
        char *full = full_name(self, roles[i]);
        if (strcmp(name, roles[i]) == 0 || strcmp(name, full) == 0) role = roles[i];
        free(full);
    }
    lp_foreign_object *part = lp_foreign_add(&self->to->objects, role ? role : name);
    if (part->listed) return part;
    part->listed = true;
    if (!role) add_named_cache(self, part, name);
    if (!role || !json_is_string(json_object_get(self->core_json, role)))
        add_values(self, part, json_object_get(self->root, role ? role : name));
    if (!role) return part;
    add_values(self, part, json_object_get(self->core_json, role));
    char *full = full_name(self, role);
    add_named_cache(self, part, full);
    free(full);
    return part;
}

lp_ini_list lp_champsim_modules(lp_foreign_object *part, const char *key)
{
    lp_ini_list names = lp_ini_split(lp_foreign_text(part, key), ",");
    for (size_t i = 0; i < names.count; i++) {
        char *path = names.items[i];
        for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
            path[--length] = '\0';
        const char *name = lp_path_name(path);
        /* The oldest were files, such as bimodal.bpred. */
        names.items[i] = lp_format("%.*s", (int)strcspn(name, "."), name);
        free(path);
    }
    return names;
}

static double of_core(const lp_champsim *self, const char *keys, double usual)
{
    return lp_foreign_number(self->to, self->core, keys, usual);
}

/* Of several predictors, all train and the last one predicts. */
static void convert_predictor(const lp_champsim *self)
{
    lp_conversion *to = self->to;
    lp_ini_list names = lp_champsim_modules(self->core, "branch_predictor");
    const char *name = names.count ? names.items[names.count - 1] : "hashed_perceptron";
    const char *ours = strcasestr(name, "bimodal")      ? "champsim_bimodal"
                       : strcasestr(name, "gshare")     ? "champsim_gshare"
                       : strcasestr(name, "perceptron") ? "hashed_perceptron"
                                                        : "tage_sc_l";
    /* The first two have 16,384 two-bit counters, and perceptron 163 rows of 25 bytes.
     * hashed_perceptron has 16 tables of 4,096 bytes, which is the championships' budget too. */
    const bool is_small =
        lp_starts_with(ours, "champsim") || lp_foreign_matches(name, "perceptron");
    lp_put_text(to, "branch.predictor", ours);
    lp_put_text(to, "branch.size", is_small ? "4KiB" : "64KiB");
    if (!lp_foreign_matches(name, "@(bimodal|gshare|hashed_perceptron)"))
        lp_note_unmapped(to, LP_RANK_STAND_IN, "branch.predictor",
                         "branch_predictor=%.60s: %s stands in for it", name, ours);
    lp_ini_list_free(&names);

    const char *btb = lp_foreign_text(self->core, "btb");
    if (*btb && !strstr(btb, "basic_btb"))
        lp_note_unmapped(to, LP_RANK_STAND_IN, "branch.btb",
                         "btb=%.60s: basic_btb stands in for it", btb);
    lp_put_text(to, "branch.targets", "basic_btb");
    lp_put_number(to, "branch.btb", 1024 * 8);
    lp_put_number(to, "branch.indirect", 4096);
    lp_put_number(to, "branch.ras", 64);
    const double penalty = of_core(self, "mispredict_penalty", 1);
    lp_put_number(to, "branch.penalty", penalty);
    lp_put_number(to, "branch.btb_miss_penalty", 2 + of_core(self, "decode_latency", 1) + penalty);
    lp_put_no_wrong_path(to);
}

static void convert_units(const lp_champsim *self, double l1d_width)
{
    lp_conversion *to = self->to;
    const double width = of_core(self, "execute_width", 4);
    to->ports[LP_OP_INT_ALU] = lp_new_units(to, width);
    /* Every instruction takes one of those units. Others take the lowest, so loads get the highest.
     */
    to->ports[LP_OP_LOAD] = to->ports[LP_OP_STORE] = to->ports[LP_OP_INT_ALU];
    for (uint32_t *loads = &to->ports[LP_OP_LOAD];
         lp_port_count(*loads) > fmax(fmin(of_core(self, "lq_width", 2), l1d_width), 1);)
        *loads &= *loads - 1;
    /* A store counts towards sq_width as it executes, and again as it leaves. */
    lp_put_text(to, "core.store_drain", of_core(self, "sq_width", 2) <= 2 ? "single" : "unlimited");
    lp_put_text(to, "core.posted_stores", "on");
    to->latencies[LP_OP_INT_ALU] = fmax(of_core(self, "execute_latency", 0), 1);
    lp_put_units(to);
    /* A store gives its data to a load as it executes, and both complete in the next cycle. */
    lp_put_number(to, "latency.store", of_core(self, "execute_latency", 0));
    lp_put_number(to, "core.forward_latency", 1);
    lp_put_number(to, "core.writeback_width", width);
    lp_put_text(to, "core.micro_ops", "whole");
    lp_put_text(to, "core.branch_chain", "on");
    lp_put_number(to, "core.issue_width", 2 * width);
    lp_put_number(to, "interval.int_div", 1);
    lp_put_number(to, "interval.fp_div", 1);
}

static void convert_core(const lp_champsim *self)
{
    enum {
        FIXED_STAGES = 3
    }; /* To look in the DIB, to leave the fetch buffer, and to be scheduled. */
    lp_conversion *to = self->to;
    const double width = of_core(self, "fetch_width", 6),
                 fetch_buffer = of_core(self, "ifetch_buffer_size", 64);
    lp_put_text(to, "core.kind", "ooo");
    lp_put_number(to, "core.frequency", self->megahertz / 1000);
    lp_put_number(to, "core.fetch_width", width);
    lp_put_number(to, "core.taken_branches", 1);
    lp_put_number(to, "core.fetch_blocks", 1);
    lp_put_text(to, "core.fetch_across_lines", "on");
    /* Whatever is in the fetch buffer has asked for its line. */
    lp_put_number(to, "core.ftq", fmax(ceil(fetch_buffer / width), 2));
    lp_put_number(to, "core.dispatch_width",
                  fmin(self->is_old ? of_core(self, "decode_width", 6)
                                    : lp_foreign_number(to, lp_champsim_part(self, "DIB"),
                                                        "inorder_width", 5),
                       of_core(self, "dispatch_width", 6)));
    lp_put_number(to, "core.decode_width", of_core(self, "decode_width", 6));
    lp_put_number(to, "core.commit_width", of_core(self, "retire_width", 5));
    lp_put_number(to, "core.fetch_queue",
                  fetch_buffer + of_core(self, "decode_buffer_size", 32) +
                      of_core(self, "dispatch_buffer_size", 32));
    lp_put_number(to, "core.decode_depth",
                  FIXED_STAGES + of_core(self, "decode_latency", 1) +
                      of_core(self, "dispatch_latency", 1) + of_core(self, "schedule_latency", 0));
    lp_put_number(to, "core.rob", of_core(self, "rob_size", 352));
    lp_put_number(to, "core.iq", of_core(self, "scheduler_size", 128));
    lp_put_number(to, "core.lq", of_core(self, "lq_size", 128));
    lp_put_number(to, "core.sq", of_core(self, "sq_size", 72));
    const double registers = of_core(self, "register_file_size", self->is_old ? INFINITY : 128);
    lp_put_number(to, "core.int_regs", registers);
    lp_put_number(to, "core.fp_regs", registers);
    lp_put_text(to, "core.stack_engine", "on");
}

/* An instruction that hits in the decoded-instruction buffer does not wait for the L1I. */
static void convert_dib(const lp_champsim *self)
{
    enum { OUR_ENTRY_BYTES = LP_LINE_BYTES / 2 };
    lp_conversion *to = self->to;
    lp_foreign_object *dib = lp_champsim_part(self, "DIB");
    const double bytes = lp_foreign_number(to, dib, "window_size", 16) *
                         lp_foreign_number(to, dib, "sets", 32) *
                         lp_foreign_number(to, dib, "ways", 8);
    if (bytes < OUR_ENTRY_BYTES) return;
    lp_put_number(to, "core.uop_cache", floor(bytes / OUR_ENTRY_BYTES));
    lp_put_number(to, "core.uop_cache_entry", 1);
    lp_put_number(to, "core.decode_switch", lp_number_put(to, "l1i.latency"));
    lp_put_number(to, "l1i.latency", 0);
}

/* Every key is optional, so any JSON would pass for a machine, and most of all our own. */
static bool says_something(const lp_champsim *self)
{
    if (json_object_get(self->root, "core")) return false;
    const char *key;
    json_t *value;
    json_object_foreach(self->root, key, value)
    {
        if (lp_foreign_matches(key,
                               "@(ooo_cpu|caches|ptws|L1[ID]|L2C|LLC|[IDS]TLB|PTW|DIB|physical_"
                               "memory|virtual_memory|executable_name|heartbeat_frequency)"))
            return true;
    }
    for (size_t i = 0; i < self->core->values.count; i++)
        if (self->core->values.items[i].used) return true;
    return json_object_size(self->root) == (json_object_get(self->root, "name") != NULL);
}

static void convert_configuration(lp_champsim *self)
{
    lp_conversion *to = self->to;
    self->core_json = json_array_get(json_object_get(self->root, "ooo_cpu"), 0);
    self->core = lp_foreign_add(&to->objects, "ooo_cpu");
    self->core->listed = true;
    add_values(self, self->core, self->root);
    add_values(self, self->core, self->core_json);
    self->megahertz = of_core(self, "frequency", 4000);
    self->block_bytes = of_core(self, "block_size", 64);
    self->cores = fmax(of_core(self, "num_cores", 1), 1);
    self->is_old = lp_champsim_is_old(self);
    lp_check_line_size(to, "block_size", self->block_bytes);
    if (self->cores > 1)
        lp_note_unmapped(to, LP_RANK_HABIT, NULL,
                         "num_cores=%g: this is the first core, with all of the LLC to itself",
                         self->cores);
    convert_core(self);
    convert_units(self, lp_champsim_convert_caches(self));
    convert_predictor(self);
    convert_dib(self);
    lp_champsim_convert_dram(self);
    lp_champsim_convert_walks(self);
    if (!says_something(self))
        lp_foreign_fail(to, 0,
                        "this JSON has none of the keys of ChampSim's or gem5's machines; for "
                        "Longpole's own, give the INI file");
    const char *key;
    json_t *value;
    json_object_foreach(self->root, key, value)
    {
        if (json_is_object(value)) lp_champsim_part(self, key);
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
    lp_champsim self = {.to = to, .root = json_is_array(file) ? json_array_get(file, 0) : file};
    if (json_array_size(file) > 1)
        lp_note_unmapped(to, LP_RANK_PART, NULL,
                         "the file holds %zu configurations, and this is the first",
                         json_array_size(file));
    convert_configuration(&self);
    json_decref(file);
}

const lp_converter lp_champsim_converter = {
    recognize, convert, "@(name|executable_name|heartbeat_frequency|L1[ID]|L2C|[IDS]TLB)"};
