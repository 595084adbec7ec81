#include "sim/guest/program.h"

lp_status lp_program_open(const lp_program *program, const lp_machine *machine,
                          const lp_region *region, const lp_program_options *options,
                          lp_source **out, lp_error *err)
{
    (void)machine, (void)region, (void)options, (void)out;
    return lp_fail(err, LP_UNSUPPORTED, "cannot run %s: this build has no engine",
                   program->argv[0]);
}
