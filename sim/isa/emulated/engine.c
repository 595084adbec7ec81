/* The engine's life. */
#include "sim/isa/emulated/private.h"

static lp_cpu_state *state_of(lp_engine *interface)
{
    return lp_emulated_settle(lp_emulated_engine_of(interface));
}

static uint64_t pc_of(lp_engine *interface)
{
    return lp_emulated_pc(lp_emulated_engine_of(interface));
}

static void forget_code(lp_engine *interface)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_emulated_settle(engine);
    engine->link.map_is_current = false;
}

static void release(lp_engine *interface)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_link_close(&engine->link);
    lp_map_free(&engine->ids);
    lp_map_free(&engine->valid_words);
    free(engine->forks.items);
    free(engine->overwritten.items);
    free(engine);
}

lp_status lp_emulated_engine_new(const void *abi, const lp_engine_host *host, lp_engine **out,
                                 lp_error *err)
{
    (void)err;
    lp_emulated_engine *engine = LP_NEW(lp_emulated_engine);
    engine->abi = abi;
    engine->base = (lp_cpu_engine){.interface = {.run = lp_emulated_run,
                                                 .step = lp_emulated_step,
                                                 .fork = lp_emulated_fork_path,
                                                 .undo = lp_emulated_undo_paths,
                                                 .forget_code = forget_code,
                                                 .release = release},
                                   .abi = &engine->abi->registers,
                                   .host = *host,
                                   .state_of = state_of,
                                   .pc_of = pc_of};
    lp_cpu_engine_serve_registers(&engine->base);
    engine->link =
        (lp_link){.host = &engine->base.host, .elf_machine = engine->abi->cpu->elf_machine};
    *out = &engine->base.interface;
    return LP_OK;
}
