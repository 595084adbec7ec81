#include "tests/cli/programs/commands.h"
#include <string.h>
#include <unistd.h>

const program_command program_commands[] = {
    {"run -s none --verify", NULL, "Critical path"},
    {"sim", NULL, "Dispatch slots"},
    {"path --paths 2", NULL, "Critical path"},
    {"rank --top 1", NULL, "Fixing only"},
    {"interact -s two.ini", NULL, "Shapley"},
    {"values", NULL, "Loads chosen"},
    {"explore -s sweep.ini", NULL, "Sweep window"},
    {"characterize", NULL, "Instruction mix"},
    {"record", "made.mfir", "holds"},
    {"record --functional", "made.mfir", "holds"},
    {"sample --interval 1000 --periodic --regions 2", "made", "Next"},
    {0}};

static const char source[] =
    "#include <fcntl.h>\n"
    "#include <sys/syscall.h>\n"
    "#define CALL(n, a, b, c) ({ long r = n; __asm__ volatile(\"syscall\" : \"+a\"(r) : "
    "\"D\"(a), \"S\"(b), \"d\"(c) : \"rcx\", \"r11\", \"memory\"); r; })\n"
    "__asm__(\".globl _start; _start: mov 16(%rsp), %rdi; call run\");\n"
    "static void put(const char *path, int flags) {\n"
    "    long file = CALL(SYS_open, path, O_WRONLY | O_CREAT | flags, 0644);\n"
    "    CALL(SYS_write, file, \"ran\\n\", 4);\n"
    "}\n"
    "void run(const char *argument) {\n"
    "    char mode = argument ? *argument : 0, byte;\n"
    "    CALL(SYS_write, 1, \"its own\\n\", 8);\n"
    "    if (mode == 'a') put(\"runs.log\", O_APPEND);\n"
    "    if (mode == 'w') put(\"data\", O_TRUNC);\n"
    "    long file = mode == 'r' ? CALL(SYS_open, \"data\", O_RDONLY, 0) : -1;\n"
    "    CALL(SYS_read, file, &byte, 1);\n"
    "    for (volatile int i = 0; i < 1000; i++) continue;\n"
    "    CALL(SYS_exit, mode == 'f' ? 3 : 0, 0, 0);\n"
    "}\n";

int prepare_guest(LP_UNUSED_STATE)
{
    lp_test_compile("guest", source, "-nostdlib -static -fno-stack-protector");
    lp_test_write("sweep.ini", "[sweep window]\ncore.rob = 64, 128\n");
    lp_test_write("two.ini", "[scenario a]\ncore.rob = 64\n[scenario b]\ncore.iq = 32\n");
    return chdir(lp_test_path("."));
}

const char *command_line(const program_command *command, const char *options, const char *mode)
{
    return lp_test_format("\"$LONGPOLE\" %s %s%s %s -- ./guest %s", command->words,
                          command->product ? "-o " : "", command->product ? command->product : "",
                          options, mode);
}

void need_sampling(void)
{
    if (!strstr(LP_LONGPOLE("profile", "--", "true").err, "perf_event_paranoid")) return;
    print_message("skipped: this kernel refuses to sample\n");
    skip();
}
