#include "mfir/import/kanata_labels.h"
#include "mfir/import/text/lines.h"
#include <strings.h>

/* Cores put such things as "[1200]", a time, or "PC " before the number. */
static char *find_pc(char *label)
{
    char *bracket = *label == '[' ? strchr(label, ']') : NULL;
    if (bracket) label = bracket + 1 + strspn(bracket + 1, " ");
    return strncasecmp(label, "pc", 2) == 0 ? label + 2 + strspn(label + 2, " =:") : label;
}

char *lp_kanata_read_heading(char *label, lp_step *step)
{
    lp_take_blanks(&label);
    char *const number = find_pc(label);
    char *at = number;
    uint64_t pc, micro_pc = 0;
    if (!lp_take_hex(&at, &pc)) return label;
    /* `add` is a number too. */
    const bool has_digit = strcspn(number, "0123456789") < (size_t)(at - number);
    if (lp_take_char(&at, '.') && !lp_take_decimal(&at, &micro_pc)) return label;
    if (!lp_take_char(&at, ':') && !(has_digit && (!*at || lp_is_blank(*at)))) return label;
    lp_take_blanks(&at);
    step->pc = pc;
    step->micro_pc = (uint32_t)micro_pc;
    return at;
}

static void read_detail(char *line, lp_names *functions, lp_kanata_details *details)
{
    if (lp_take_text(&line, "address=")) {
        lp_take_hex(&line, &details->address);
    } else if (lp_take_text(&line, "function=")) {
        details->function = lp_names_intern(functions, line);
    } else if (lp_take_text(&line, "class=")) {
        for (lp_op_class op_class = 0; op_class < LP_OP_CLASS_COUNT; op_class++) {
            if (strcmp(line, lp_op_class_name(op_class)) != 0) continue;
            details->op_class = op_class;
            details->has_class = true;
            return;
        }
    } else if (strcmp(line, "mispredicted") == 0) {
        details->mispredicted = true;
    } else if (lp_take_text(&line, "branch=")) {
        for (lp_branch_kind kind = 0; kind < LP_BRANCH_KIND_COUNT; kind++)
            if (strcmp(line, lp_branch_kind_name(kind)) == 0) details->branch = kind;
    }
}

void lp_kanata_read_details(char *label, lp_names *functions, lp_kanata_details *details)
{
    char *bracket = strchr(label, '[');
    if (bracket && lp_take_text(&bracket, "[#")) lp_take_hex(&bracket, &details->address);
    if (!lp_starts_with(label, "class=") && !lp_starts_with(label, "function=")) return;
    for (char *end; label; label = end ? end + 2 : NULL) {
        if ((end = strstr(label, "\\n"))) *end = '\0';
        lp_end_text(label, strchr(label, '\0'));
        read_detail(label, functions, details);
    }
}
