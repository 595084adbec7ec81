#include "engine/subject.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "engine/sample/spans.h"
#include <assert.h>
#include <string.h>
#include <sys/stat.h>

bool lp_repeatable_by_default(void)
{
    const char *variable = getenv("LONGPOLE_REPEATABLE");
    return variable && strcmp(variable, "1") == 0;
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool can_be_read_once(const char *path)
{
    struct stat file;
    if (is_standard_input(path)) return true;
    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

static lp_status copy_pipe(const char *path, const char *copy_path, lp_error *err)
{
    FILE *from = is_standard_input(path) ? stdin : fopen(path, "rbe");
    if (!from) return lp_fail_errno(err, "cannot open %s", path);
    lp_output *copy = NULL;
    lp_status status = lp_output_open(copy_path, LP_OUTPUT_PRIVATE, &copy, err);
    char block[1 << 16];
    while (status == LP_OK && !feof(from)) {
        size_t size = fread(block, 1, sizeof block, from);
        status = ferror(from) ? lp_fail_errno(err, "cannot read %s", path)
                              : lp_output_write(copy, block, size, err);
    }
    if (from != stdin) fclose(from);
    return lp_output_finish(copy, status, err);
}

/* The guest writes into it, and so keeps its mode. */
static lp_status create_log(const lp_subject *subject, lp_error *err)
{
    return lp_write_private_file(subject->kept, "", 0, err);
}

lp_status lp_subject_keep(lp_subject *subject, lp_error *err)
{
    if (subject->kept) return LP_OK;
    assert(subject->passes == 0);
    bool is_program = subject->program.argv != NULL;
    if (!is_program && !can_be_read_once(subject->input.path)) return LP_OK;
    lp_status status = lp_temporary_folder(&subject->folder, err);
    if (status != LP_OK) return status;
    subject->kept = lp_path_in(subject->folder, is_program ? "system-calls" : "piped-input");
    return is_program ? create_log(subject, err)
                      : copy_pipe(subject->input.path, subject->kept, err);
}

lp_status lp_subject_use_log(lp_subject *subject, const char *path, bool is_recorded, lp_error *err)
{
    lp_subject_release(subject);
    subject->kept = lp_strdup(path);
    subject->passes = is_recorded;
    return is_recorded ? LP_OK : create_log(subject, err);
}

void lp_subject_release(lp_subject *subject)
{
    lp_remove_tree(subject->folder);
    free(subject->folder);
    free(subject->kept);
    subject->folder = subject->kept = NULL;
}

lp_input lp_subject_input(const lp_subject *subject)
{
    return (lp_input){subject->kept ? subject->kept : subject->input.path, subject->input.format};
}

lp_status lp_subject_open_input(const lp_subject *subject, lp_source **out, lp_error *err)
{
    lp_input input = lp_subject_input(subject);
    lp_status status = lp_input_open_flows(&input, &subject->region, out, err);
    if (status == LP_OK && subject->guest.span_count)
        *out = lp_spans_source(*out, subject->guest.spans, subject->guest.span_count);
    return status;
}

lp_status lp_subject_open(lp_subject *subject, const lp_machine *machine, bool values,
                          lp_source **out, lp_error *err)
{
    bool is_first = subject->passes++ == 0;
    if (!subject->program.argv) return lp_subject_open_input(subject, out, err);
    assert(is_first || subject->kept);
    lp_program_options options = {.wrong_paths = true, .guest = subject->guest};
    options.guest.values |= values;
    options.guest.record_log = is_first ? subject->kept : NULL;
    options.guest.replay_log = is_first ? NULL : subject->kept;
    return lp_program_open(&subject->program, machine, &subject->region, &options, out, err);
}

char *lp_subject_name(const lp_subject *subject)
{
    if (!subject->program.argv)
        return lp_strdup(is_standard_input(subject->input.path) ? "standard input"
                                                                : subject->input.path);
    lp_text name = {0};
    for (char *const *word = subject->program.argv; *word; word++) {
        if (name.length) lp_text_add(&name, " ");
        lp_text_add_shell(&name, *word);
    }
    return lp_text_take(&name);
}
