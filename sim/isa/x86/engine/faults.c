#include "sim/isa/x86/engine/engine.h"
#include <ucontext.h>

static const int fault_signals[LP_X86_FAULT_SIGNALS] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

static void on_fault(int signal_number, siginfo_t *info, void *machine_state)
{
    ucontext_t *state = machine_state;
    greg_t *registers = state->uc_mcontext.gregs;
    /* The signal stack lies in the context, which saves a global variable. */
    bool our_stack = state->uc_stack.ss_size == LP_X86_SIGNAL_STACK_BYTES;
    lp_x86_context *context =
        our_stack ? (lp_x86_context *)((char *)state->uc_stack.ss_sp - LP_X86_AT(signal_stack))
                  : NULL;
    const uint8_t *pc = lp_guest_pointer((uint64_t)registers[REG_RIP]);
    if (context) {
        const uint64_t *stack = lp_guest_pointer((uint64_t)registers[REG_RSP]);
        const uint64_t *probe_return = &context->probe_stack[LP_COUNT_OF(context->probe_stack) - 1];
        if (stack >= context->probe_stack && stack <= probe_return)
            pc = lp_guest_pointer(*probe_return);
    }
    if (!context || pc < context->code_start || pc >= context->code_end) {
        signal(signal_number, SIG_DFL); /* The fault is our own. */
        raise(signal_number);
        return;
    }
    context->stopped_at = pc;
    context->signal = signal_number;
    context->signal_code = info->si_code;
    context->signal_address = (uintptr_t)info->si_addr;
    context->registers.general[LP_RAX] = (uint64_t)registers[REG_RAX];
    registers[REG_RAX] = (greg_t)context;
    registers[REG_RIP] = (greg_t)lp_x86_leave;
}

void lp_x86_catch_faults(lp_x86_engine *engine)
{
    stack_t stack = {.ss_sp = engine->cache.context->signal_stack,
                     .ss_size = LP_X86_SIGNAL_STACK_BYTES};
    sigaltstack(&stack, &engine->host_signal_stack);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < LP_COUNT_OF(fault_signals); i++) {
        sigaction(fault_signals[i], &action, &engine->host_actions[i]);
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, fault_signals[i]);
        pthread_sigmask(SIG_UNBLOCK, &one, NULL);
    }
}

void lp_x86_release_faults(lp_x86_engine *engine)
{
    for (size_t i = 0; i < LP_COUNT_OF(fault_signals); i++)
        sigaction(fault_signals[i], &engine->host_actions[i], NULL);
    sigaltstack(&engine->host_signal_stack, NULL);
}
