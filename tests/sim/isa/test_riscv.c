/* The RISC-V interpreter, against QEMU. The assembler encodes the instructions, so that nothing
 * that is expected comes from our own table. */
#include "base/alloc.h"
#include "base/symbols/symbols.h"
#include "sim/isa/riscv/decode.h"
#include "tests/sim/guest/guests.h"
#include "tests/sim/isa/targets.h"
#include <stdio.h>
#include <string.h>

#define QEMU "qemu-riscv64 -cpu rv64,zba=true,zbb=true,zbs=true,xventanacondops=true"

enum { SEED = 1, SNIPPETS_PER_MNEMONIC = 4 };

/* In a template, %m is the mnemonic; %d, %s and %t are integer registers, and %D, %S, %T and %R
 * floating-point ones; %r is a rounding mode; and %i is `step` times a number from `least` to
 * `most`. The operands, and so all memory that is accessed, are the 48 bytes at t5. */
typedef struct {
    const char *mnemonics, *template;
    struct {
        int least, most, step;
    } range;
} family;

#define ADDRESS(offset) "addi t3, t5, " #offset "; li %s, %i; sub %s, t3, %s; "
#define ON_STACK(instruction) "mv t3, sp; addi sp, t5, 16-%i; " instruction "; mv sp, t3"
#define BOTH(name) name ".s " name ".d "
#define SIZES(name) name ".w " name ".d "

static const family families[] = {
    {"add sub slt sltu xor or and sll srl sra addw subw sllw srlw sraw mul mulh mulhsu mulhu mulw "
     "div divu rem remu divw divuw remw remuw sh1add sh2add sh3add add.uw sh1add.uw sh2add.uw "
     "sh3add.uw andn orn xnor min minu max maxu rol ror rolw rorw bclr bext binv bset "
     "czero.eqz czero.nez",
     "%m %d, %s, %t",
     {0}},
    {"clz ctz cpop clzw cpopw sext.b sext.h zext.h orc.b rev8", "%m %d, %s", {0}},
    {"addi slti sltiu xori ori andi addiw", "%m %d, %s, %i", {-2048, 2047, 1}},
    {"slli srli srai slli.uw rori bclri bexti binvi bseti", "%m %d, %s, %i", {0, 63, 1}},
    {"slliw srliw sraiw roriw", "%m %d, %s, %i", {0, 31, 1}},
    {"lui auipc", "%m %d, %i", {0, 0xfffff, 1}},
    {"beq bne blt bge bltu bgeu", "%m %s, %t, 1f; j 2f; .skip %i; 1: not %d, %d; 2:", {0, 2000, 2}},
    {"jal", "%m %d, 1f; .skip %i; 1:", {0, 2000, 2}},
    {"jalr", "lla %s, 1f+1-%i; %m %d, %i(%s); unimp; 1:", {-2048, 2047, 1}},

    {"lb lh lw ld lbu lhu lwu", ADDRESS(13) "%m %d, %i(%s)", {-2048, 2047, 1}},
    {"sb sh sw sd", ADDRESS(13) "%m %t, %i(%s)", {-2048, 2047, 1}},
    {"flw fld", ADDRESS(13) "%m %D, %i(%s)", {-2048, 2047, 1}},
    {"fsw fsd", ADDRESS(13) "%m %T, %i(%s)", {-2048, 2047, 1}},
    {SIZES("amoadd") SIZES("amoswap") SIZES("amoxor") SIZES("amoor") SIZES("amoand") SIZES("amomin")
         SIZES("amomax") SIZES("amominu") SIZES("amomaxu"),
     ADDRESS(8) "%m %d, %t, (%s)",
     {0}},
    {SIZES("lr"), ADDRESS(8) "%m %d, (%s)", {0}},
    {"sc.w", ADDRESS(8) "lr.w t3, (%s); %m %d, %t, (%s)", {0}},
    {"sc.d", ADDRESS(8) "lr.d t3, (%s); sc.d t3, %t, (%s); %m %d, t3, (%s)", {0}},

    {BOTH("fadd") BOTH("fsub") BOTH("fmul") BOTH("fdiv"), "%m %D, %S, %T, %r", {0}},
    {BOTH("fmadd") BOTH("fmsub") BOTH("fnmadd") BOTH("fnmsub"), "%m %D, %S, %T, %R, %r", {0}},
    {BOTH("fsqrt") "fcvt.s.d", "%m %D, %S, %r", {0}},
    {"fcvt.d.s", "%m %D, %S", {0}},
    {BOTH("fsgnj") BOTH("fsgnjn") BOTH("fsgnjx") BOTH("fmin") BOTH("fmax"), "%m %D, %S, %T", {0}},
    {BOTH("feq") BOTH("flt") BOTH("fle"), "%m %d, %S, %T", {0}},
    {BOTH("fcvt.w") BOTH("fcvt.wu") BOTH("fcvt.l") BOTH("fcvt.lu"), "%m %d, %S, %r", {0}},
    {"fcvt.s.w fcvt.s.wu fcvt.s.l fcvt.s.lu fcvt.d.l fcvt.d.lu", "%m %D, %s, %r", {0}},
    {"fcvt.d.w fcvt.d.wu fmv.w.x fmv.d.x", "%m %D, %s", {0}},
    {BOTH("fclass") "fmv.x.w fmv.x.d", "%m %d, %S", {0}},
    {"csrrw csrrs csrrc", "%m %d, 0x%i, %s", {1, 3, 1}},
    {"csrrwi csrrsi csrrci", "%m %d, 0x%i, 21", {1, 3, 1}},

    {"c.mv c.add c.sub c.xor c.or c.and c.addw c.subw", "%m %d, %t", {0}},
    {"c.li c.addi c.addiw c.andi", "%m %d, %i", {-32, 31, 1}},
    {"c.slli c.srli c.srai", "%m %d, %i", {1, 63, 1}},
    {"c.lui", "%m %d, %i", {1, 31, 1}},
    {"c.lui", "%m %d, %i", {0xfffe0, 0xfffff, 1}},
    {"c.addi4spn", "%m %d, sp, %i; sub %d, %d, sp", {1, 255, 4}},
    {"c.addi16sp", "mv t3, sp; %m sp, %i; sub %d, sp, t3; mv sp, t3", {1, 31, 16}},
    {"c.addi16sp", "mv t3, sp; %m sp, %i; sub %d, sp, t3; mv sp, t3", {-32, -1, 16}},
    {"c.lw c.sw", ADDRESS(16) "%m %t, %i(%s); mv %d, %t", {0, 31, 4}},
    {"c.ld c.sd", ADDRESS(16) "%m %t, %i(%s); mv %d, %t", {0, 31, 8}},
    {"c.fld c.fsd", ADDRESS(16) "%m %D, %i(%s)", {0, 31, 8}},
    {"c.lwsp c.swsp", ON_STACK("%m %d, %i(sp)"), {0, 63, 4}},
    {"c.ldsp c.sdsp", ON_STACK("%m %d, %i(sp)"), {0, 63, 8}},
    {"c.fldsp c.fsdsp", ON_STACK("%m %D, %i(sp)"), {0, 63, 8}},
    {"c.beqz c.bnez", "%m %s, 1f; j 2f; .skip %i; 1: not %d, %d; 2:", {0, 120, 2}},
    {"c.j", "%m 1f; .skip %i; 1:", {0, 1000, 2}},
    {"c.jr c.jalr", "li ra, 0; lla %s, 1f; %m %s; unimp; 1: mv %d, ra", {0}},
    /* It is last, since QEMU's form is longer, and would move the addresses that others give. */
    {"ctzw", "%m %d, %s", {0}}};

/* The assembler is older than Zicond. */
static const char czero_macros[] =
    ".macro czero.eqz d, s, t\n.insn r OP, 5, 7, \\d, \\s, \\t\n.endm\n"
    ".macro czero.nez d, s, t\n.insn r OP, 7, 7, \\d, \\s, \\t\n.endm\n";
/* QEMU 7.2 has those two under Ventana's encodings. Its ctzw counts on past 32 bits. */
static const char qemu_macros[] =
    ".macro czero.eqz d, s, t\n.insn r CUSTOM_3, 6, 0, \\d, \\s, \\t\n.endm\n"
    ".macro czero.nez d, s, t\n.insn r CUSTOM_3, 7, 0, \\d, \\s, \\t\n.endm\n"
    ".macro ctzw d, s\nbseti t3, \\s, 32\nctz \\d, t3\n.endm\n";
static const char directives[] = ".option norelax\n.option arch, +zba, +zbb, +zbs\n";

/* The first eight of each are those of compressed instructions. */
static const char *const integers[] = {"s0", "s1", "a0", "a1",  "a2",  "a3",  "a4", "a5",
                                       "ra", "t0", "t1", "t2",  "a6",  "a7",  "s2", "s3",
                                       "s4", "s7", "s8", "s10", "s11", "zero"};
static const char *const floats[] = {"fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4", "fa5",
                                     "ft0", "ft1", "ft7", "fa6", "fs2", "fs11", "ft8", "ft11"};

typedef struct {
    const char *by_letter[128];
} choices;

static choices choose(const family *row, const char *mnemonic, uint64_t *seed)
{
    static const char *const modes[] = {"rne", "rtz", "rdn", "rup", "rmm", "dyn", "dyn", "dyn"};
    const bool is_short = strncmp(mnemonic, "c.", 2) == 0, is_base = strstr(row->template, "(%s)");
    choices made = {{['m'] = mnemonic, ['r'] = modes[lp_test_random(seed) % LP_COUNT_OF(modes)]}};
    for (const char *letter = "dst"; *letter; letter++) {
        size_t count = is_short ? 8 : LP_COUNT_OF(integers) - (is_base && *letter == 's');
        made.by_letter[(int)*letter] = integers[lp_test_random(seed) % count];
    }
    /* The stack is elsewhere in QEMU, so an address must not be stored. */
    while (is_base && made.by_letter['t'] == made.by_letter['s'])
        made.by_letter['t'] = integers[lp_test_random(seed) % 8];
    while (is_base && made.by_letter['d'] == made.by_letter['s'])
        made.by_letter['d'] = integers[lp_test_random(seed) % 8];
    for (const char *letter = "DSTR"; *letter; letter++)
        made.by_letter[(int)*letter] =
            floats[lp_test_random(seed) % (is_short ? 8 : LP_COUNT_OF(floats))];
    int number = row->range.least +
                 (int)(lp_test_random(seed) % (uint64_t)(row->range.most - row->range.least + 1));
    made.by_letter['i'] = lp_test_format("%d", number * row->range.step);
    return made;
}

static const char *fill(const char *template, const choices *made)
{
    char text[512], *end = text;
    for (const char *at = template; *at; at++) {
        if (*at == '%')
            end = stpcpy(end, made->by_letter[(int)*++at]);
        else
            *end++ = *at;
    }
    return lp_test_format("%.*s", (int)(end - text), text);
}

typedef void snippet_visitor(void *context, const family *row, const choices *made);

static void for_each_snippet(snippet_visitor *visit, void *context)
{
    uint64_t seed = SEED;
    for (const family *row = families; row < families + LP_COUNT_OF(families); row++) {
        for (const char *at = row->mnemonics; *at; at += strspn(at, " ")) {
            const char *mnemonic = lp_test_format("%.*s", (int)strcspn(at, " "), at);
            at += strlen(mnemonic);
            for (int i = 0; i < SNIPPETS_PER_MNEMONIC; i++) {
                choices made = choose(row, mnemonic, &seed);
                visit(context, row, &made);
            }
        }
    }
}

static void write_snippet(void *out, const family *row, const choices *made)
{
    const char *mnemonic = made->by_letter['m'], *text = fill(row->template, made);
    int fraction_bits = *mnemonic != 'f' ? 0 : strcmp(strchr(mnemonic, '\0') - 2, ".s") ? 52 : 23;
    fprintf(out, ".text\n3: %s\n%s\n%s\n",
            fill("ld %d, (t5); ld %s, 8(t5); ld %t, 16(t5); "
                 "fld %D, (t5); fld %S, 24(t5); fld %T, 32(t5); fld %R, 40(t5)",
                 made),
            text, fill("sd %d, (t5); fsd %D, 40(t5); jr t6", made));
    fprintf(out, ".section .rodata\n4: .string \"%s\"\n.data\n.quad 3b, 4b, %d\n", text,
            fraction_bits);
}

static const char *build_trials(const char *name, const char *macros)
{
    lp_test_need(lp_test_riscv.compiler);
    const char *path = lp_test_path(lp_test_format("%s.s", name)), *program = lp_test_path(name);
    FILE *out = fopen(path, "w");
    fprintf(out, "%s%s.data\n.balign 8\n.globl snippets\nsnippets:\n", directives, macros);
    for_each_snippet(write_snippet, out);
    fputs(".quad 0\n", out);
    assert_int_equal(fclose(out), 0);
    assert_exits(LP_RUN(lp_test_riscv.compiler, "-static", "-o", program,
                        lp_test_build(&lp_test_riscv, LP_PROGRAMS "riscv_trials.c", "-c"), path),
                 0);
    return program;
}

static void assert_same_lines(const char *found, const char *expected)
{
    assert_true(*expected);
    for (int length; *expected; found += length + 1, expected += length + 1) {
        length = (int)strcspn(expected, "\n");
        if (strncmp(found, expected, (size_t)length + 1) != 0)
            fail_msg("expected %.*s\nfound    %.*s", length, expected, (int)strcspn(found, "\n"),
                     found);
    }
    assert_string_equal(found, "");
}

/* After its count, the program runs freely to its end. */
static void assert_trials_agree(const char *ours, const char *theirs, const char *trials,
                                uint64_t count)
{
    const char *seed = lp_test_format("%d", SEED);
    lp_test_result expected =
        assert_exits(lp_test_shell(QEMU " '%s' %s %s", theirs, trials, seed), 0);
    lp_test_tally found = lp_test_count((lp_test_job){
        .argv = LP_ARGV(ours, trials, seed), .region.count = count, .options.wrong_paths = true});
    assert_same_lines(found.output, expected.out);
}

static void random_instructions_give_the_results_and_flags_of_qemu(LP_UNUSED_STATE)
{
    lp_test_need("qemu-riscv64");
    print_message("seed %d\n", SEED);
    const char *ours = build_trials("ours", czero_macros),
               *theirs = build_trials("them", qemu_macros);
    assert_trials_agree(ours, theirs, "40", 1);
    assert_trials_agree(ours, theirs, "1", 0);
}

typedef LP_ARRAY(const char *) texts;

/* The text has no rounding modes. */
static void note_text(void *list, const family *row, const choices *made)
{
    if (strncmp(row->template, "%m", 2) != 0 || strchr(row->template, ';') ||
        strncmp(made->by_letter['m'], "c.", 2) == 0)
        return;
    const char *rounding = strstr(row->template, ", %r");
    int length = (int)(rounding ? rounding - row->template : (ptrdiff_t)strlen(row->template));
    LP_PUSH(*(texts *)list, fill(lp_test_format("%.*s", length, row->template), made));
}

static void an_instruction_is_shown_as_it_was_written(LP_UNUSED_STATE)
{
    enum { FIRST_PC = 0x100000 };
    texts list = {0};
    for_each_snippet(note_text, &list);
    const char *source =
        lp_test_format("%s%s.option norvc\n.globl _start\n_start:\n", directives, czero_macros);
    for (size_t i = 0; i < list.count; i++)
        source = lp_test_format("%s%s\n", source, list.items[i]);
    lp_elf *elf = lp_elf_open(
        lp_test_compile_with(lp_test_riscv.compiler, "texts.s", source,
                             lp_test_format("-nostdlib -static -Wl,-Ttext=%x", FIRST_PC)));
    assert_true(list.count > 0);
    for (size_t i = 0, available; i < list.count; i++) {
        const uint64_t pc = FIRST_PC + 4 * i;
        const uint8_t *bytes = lp_elf_bytes(elf, pc, &available);
        lp_decoded decoded;
        lp_riscv_decode(pc, bytes, available, &decoded);
        assert_string_equal(decoded.text, list.items[i]);
    }
    lp_elf_close(elf);
    free(list.items);
}

static void faults_and_changed_code_are_as_in_qemu(LP_UNUSED_STATE)
{
    lp_test_need("qemu-riscv64");
    const char *program = lp_test_build(&lp_test_riscv, LP_PROGRAMS "riscv_faults.c", "-static");
    const char *expected = assert_exits(lp_test_shell(QEMU " '%s'", program), 0).out;
    for (uint64_t count = 0; count <= 1; count++)
        assert_same_lines(lp_test_count((lp_test_job){.argv = LP_ARGV(program),
                                                      .region.count = count,
                                                      .options.wrong_paths = true})
                              .output,
                          expected);
}

/* The bits of FD, C, Zba, Zbb, Zbs, Zicond and Zihintpause are 0, 1, 3, 4, 5, 35 and 36 in Linux.
 */
static void a_program_is_told_of_the_extensions(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile_with(
        lp_test_riscv.compiler, "probe.c",
        "#include <stdio.h>\n#include <sys/auxv.h>\n#include <unistd.h>\n"
        "int main(void) {\n"
        "    for (int i = 0; i < 26; i++) if (getauxval(AT_HWCAP) >> i & 1) putchar('a' + i);\n"
        "    long pairs[] = {4, 7, 1000, 7}, result = syscall(258, pairs, 2, 0, 0, 0);\n"
        "    printf(\" %ld %lx %ld %ld\", result, pairs[1], pairs[2], pairs[3]);\n"
        "    printf(\" %ld\", syscall(258, 8, 1, 0, 0, 0));\n"
        "}\n",
        "-static");
    assert_string_equal(lp_test_count((lp_test_job){.argv = LP_ARGV(program)}).output,
                        "abcdfim 0 180000003b -1 0 -1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_instructions_give_the_results_and_flags_of_qemu),
        cmocka_unit_test(an_instruction_is_shown_as_it_was_written),
        cmocka_unit_test(faults_and_changed_code_are_as_in_qemu),
        cmocka_unit_test(a_program_is_told_of_the_extensions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
