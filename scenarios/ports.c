#include "scenarios/ports.h"
#include "base/ini.h"
#include "base/number.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool parse_port(const char *text, uint64_t *port)
{
    if (*text == 'p' || *text == 'P') text++;
    return lp_parse_count(text, port) && *port < LP_MAX_PORTS;
}

bool lp_ports_parse(const char *text, uint32_t *out)
{
    lp_ini_list items = lp_ini_split(text, ", \t");
    uint32_t ports = 0;
    bool valid = items.count > 0;
    for (size_t i = 0; valid && i < items.count; i++) {
        char *dash = strchr(items.items[i], '-');
        if (dash) *dash = '\0';
        uint64_t first = 0, last = 0;
        valid = parse_port(items.items[i], &first) &&
                parse_port(dash ? dash + 1 : items.items[i], &last) && first <= last;
        for (uint64_t port = first; valid && port <= last; port++) ports |= 1u << port;
    }
    lp_ini_list_free(&items);
    if (valid) *out = ports;
    return valid;
}

void lp_ports_format(uint32_t ports, char *text, size_t capacity)
{
    text[0] = '\0';
    for (unsigned port = 0; port < LP_MAX_PORTS; port++) {
        size_t used = strlen(text);
        if (ports >> port & 1) snprintf(text + used, capacity - used, used ? ", %u" : "%u", port);
    }
}

lp_op_class lp_class_family(lp_op_class op_class)
{
    switch (op_class) {
    case LP_OP_INT_SHIFT:
    case LP_OP_INT_LEA: return LP_OP_INT_ALU;
    case LP_OP_FP_FMA: return LP_OP_FP_MUL;
    case LP_OP_STORE_DATA: return LP_OP_STORE;
    default: return op_class;
    }
}

static uint32_t lowest_ports(uint32_t ports, uint32_t count)
{
    for (unsigned port = LP_MAX_PORTS; lp_port_count(ports) > count;) ports &= ~(1u << --port);
    return ports;
}

/* A port that nothing uses, as long as there is one. */
static unsigned least_shared_port(const lp_machine *machine, uint32_t excluded)
{
    unsigned best = 0, fewest = UINT_MAX;
    for (unsigned port = 0; port < LP_MAX_PORTS; port++) {
        unsigned users = 0;
        for (int op_class = 0; op_class < LP_OP_CLASS_COUNT; op_class++)
            users += machine->ports[op_class] >> port & 1;
        if (excluded >> port & 1 || users >= fewest) continue;
        best = port;
        fewest = users;
    }
    return best;
}

static void resize(lp_machine *machine, lp_op_class op_class, uint32_t count)
{
    uint32_t *ports = &machine->ports[op_class];
    *ports = lowest_ports(*ports, count);
    while (lp_port_count(*ports) < count) *ports |= 1u << least_shared_port(machine, *ports);
}

/* A member that shared the head's ports stays on them; one with ports of its own keeps its own. */
static void follow(lp_machine *machine, lp_op_class member, uint32_t head_before,
                   uint32_t head_after)
{
    uint32_t *ports = &machine->ports[member];
    if (!(*ports & head_before)) {
        resize(machine, member, lp_port_count(head_after));
        return;
    }
    uint32_t added = head_after & ~head_before, dropped = head_before & ~head_after;
    *ports = (*ports | added) & ~dropped;
    if (!*ports) *ports = lowest_ports(head_after, 1);
}

void lp_ports_set_count(lp_machine *machine, lp_op_class op_class, uint32_t count)
{
    uint32_t before = machine->ports[op_class];
    if (lp_port_count(before) == count) return;
    resize(machine, op_class, count);
    for (lp_op_class member = 0; member < LP_OP_CLASS_COUNT; member++)
        if (member != op_class && lp_class_family(member) == op_class)
            follow(machine, member, before, machine->ports[op_class]);
}
