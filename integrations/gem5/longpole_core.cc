#include "longpole_core.h"

#include "cpu/o3/fu_pool.hh"

namespace longpole
{
using gem5::o3::DynInstPtr;

#define TIMES \
    "parameters = inst, predict, line, rename, dispatch, issue, complete, address, size, level, " \
    "marks, holds\n"

const char *const core_listener::domain =
    R"(
[domain]
name = gem5
[resource rob]
until = commit
[resource iq]
until = issue
[resource lq]
until = commit
[resource sq]
until = end
[values class]
names = nop, int_alu, int_mul, int_div, branch, load, store, fp_add, fp_mul, fp_fma, fp_div, fp_convert, vec_alu, vec_shift, vec_shuffle, vec_mul, atomic, system
[values reason]
names = branch, memory_order, other

[event warmup]
parameters = pc, length, class, branch, micro_op, taken, address, size
role = warmup
[event fetch]
parameters = inst, pc, length, class, branch, micro_op, source, source, source, source, dest, dest
rule = ALLOC inst
role = fetch
[event operands]
parameters = inst, source, dest
rule = LOOKUP inst
role = detail
[event redirect]
parameters = inst, reason
rule = LOOKUP inst
role = redirect
[event store_done]
parameters = inst
rule = FREE inst
)"
    "[event commit]\n" TIMES "rule = FREE inst\nrole = commit\n"
    "[event store_commit]\n" TIMES "rule = LOOKUP inst\nrole = commit\n"
    "[event squash]\n" TIMES "rule = FREE inst\nrole = squash\n"
    "[event unfinished]\n" TIMES "rule = LOOKUP inst\nrole = detail\n";

namespace
{
/* clang-format off */
enum class operation {
    nop, int_alu, int_mul, int_div, branch, load, store, fp_add, fp_mul, fp_fma, fp_div, fp_convert,
    vec_alu, vec_shift, vec_shuffle, vec_mul, atomic, system
};
enum class reason { branch, memory_order, other };
enum queue { in_rob = 1, in_iq = 2, in_lq = 4, in_sq = 8 };

operation arithmetic_of(gem5::OpClass op_class)
{
    using namespace gem5::enums;
    switch (op_class) {
    case No_OpClass: case IntAlu: return operation::int_alu;
    case IntMult: return operation::int_mul;
    case IntDiv: return operation::int_div;
    case FloatAdd: case FloatCmp: case FloatMisc: case SimdFloatAdd: case SimdFloatAlu:
    case SimdFloatCmp: return operation::fp_add;
    case FloatMult: case SimdFloatMult: return operation::fp_mul;
    case FloatMultAcc: case SimdFloatMultAcc: return operation::fp_fma;
    case FloatDiv: case FloatSqrt: case SimdFloatDiv: case SimdFloatSqrt: return operation::fp_div;
    case FloatCvt: case SimdCvt: case SimdFloatCvt: return operation::fp_convert;
    case SimdShift: case SimdShiftAcc: return operation::vec_shift;
    case SimdMisc: case SimdFloatMisc: return operation::vec_shuffle;
    case SimdMult: case SimdMultAcc: return operation::vec_mul;
    default: return operation::vec_alu;
    }
}
/* clang-format on */

/* A jump within microcode is no branch of the program's. */
branch_kind branch_of(const gem5::StaticInst &code)
{
    if (!code.isControl() || (code.isMicroop() && !code.isLastMicroop())) return branch_kind::plain;
    if (code.isReturn()) return branch_kind::return_;
    if (code.isCall()) return code.isDirectCtrl() ? branch_kind::call : branch_kind::indirect_call;
    if (code.isCondCtrl()) return branch_kind::conditional;
    return code.isDirectCtrl() ? branch_kind::jump : branch_kind::indirect_jump;
}

operation operation_of(const gem5::StaticInst &code)
{
    if (code.isLoad() || code.isAtomic()) return operation::load;
    if (code.isStore()) return operation::store;
    if (branch_of(code) != branch_kind::plain) return operation::branch;
    if (code.isNop()) return operation::nop;
    if (code.isReadBarrier() || code.isWriteBarrier()) return operation::atomic;
    return code.isSerializing() ? operation::system : arithmetic_of(code.opClass());
}

bool continues_instruction(const gem5::StaticInst &code)
{
    return code.isMicroop() && !code.isFirstMicroop();
}

const gem5::StaticInst &whole_of(const DynInstPtr &inst)
{
    return inst->macroop ? *inst->macroop : *inst->staticInst;
}

/* size() is fatal on an instruction set whose decoder does not set it. */
struct sized : gem5::StaticInst {
    static uint64_t length_of(const DynInstPtr &inst)
    {
        return whole_of(inst).*&sized::_size;
    }
};

/* Nothing waits for the zero register or a control register. */
uint64_t number_of(const gem5::RegId &reg)
{
    if (reg.is(gem5::InvalidRegClass) || reg.is(gem5::MiscRegClass)) return none;
    return static_cast<uint64_t>(reg.classValue()) << 16 | reg.index();
}

bool has_address(const DynInstPtr &inst)
{
    return inst->isMemRef() && inst->effAddrValid();
}

/* Whether memory will answer it after its commit. */
bool drains(const DynInstPtr &inst)
{
    return inst->isStore() && !inst->isStoreConditional() && !inst->isDataPrefetch() &&
           has_address(inst) && inst->effSize && inst->readPredicate();
}

bool was_redirected_by_decode(const core_listener::instruction &it)
{
    return it.first_guess != none && it.first_guess != it.theirs->readPredTarg().instAddr();
}
} // namespace

core_listener::core_listener(gem5::o3::CPU &core, recording &into, bool warmup)
    : cpu{core}, params{static_cast<const gem5::BaseO3CPUParams &>(core.params())}, trace{into},
      warms_up{warmup}
{
    const auto follow = [this](const char *point, auto handle) {
        points.listen<DynInstPtr>(cpu, point, [this, handle](const DynInstPtr &inst) {
            if (instruction *it = find(inst->seqNum)) handle(*it);
        });
    };
    points.listen<uint64_t>(cpu, "Cycles", [this](uint64_t) { on_cycle(); });
    points.listen<DynInstPtr>(cpu, "Fetch", [this](const DynInstPtr &inst) { on_fetch(inst); });
    follow("Rename", [this](instruction &it) { it.rename = now(); });
    follow("Dispatch", [this](instruction &it) { it.dispatch = now(); });
    follow("Execute", [this](instruction &it) { on_execute(it); });
    follow("Mispredict", [this](instruction &it) { on_mispredict(it); });
    follow("ToCommit", [this](instruction &it) { it.complete = now(); });
    follow("Commit", [this](instruction &it) { on_commit(it); });
    points.listen<gem5::PacketPtr>(cpu, "InstAccessComplete", [this](gem5::PacketPtr) {
        if (fetch_missed != none) line_came = now();
    });
    points.listen<std::pair<DynInstPtr, gem5::PacketPtr>>(cpu, "DataAccessComplete",
                                                          [this](const auto &done) {
                                                              if (done.first->isStore())
                                                                  on_store_done(done.first->seqNum);
                                                          });
}

std::vector<mtrace_setting> core_listener::settings() const
{
    return {{"width", params.dispatchWidth},
            {"rob", params.numROBEntries},
            {"iq", params.numIQEntries},
            {"lq", params.LQEntries},
            {"sq", params.SQEntries}};
}

uint64_t core_listener::now() const
{
    return cpu.curCycle();
}

uint64_t core_listener::cycle_at(gem5::Tick past) const
{
    return now() - (cpu.clockEdge() - past) / cpu.clockPeriod();
}

core_listener::instruction *core_listener::find(uint64_t id)
{
    return in_flight.find(id);
}

bool core_listener::owns(const gem5::Request &request) const
{
    return request.requestorId() == cpu.dataRequestorId() && request.hasInstSeqNum();
}

core_listener::instruction *core_listener::sender_of(const gem5::Request &request)
{
    return owns(request) ? find(request.getReqInstSeqNum()) : nullptr;
}

void core_listener::note_fetch_miss()
{
    fetch_missed = now();
    line_came = none;
}

/* gem5 counts what commits from here on, so the instructions in flight are measured. */
void core_listener::begin(uint64_t cycle)
{
    trace.begin(cycle);
    for (size_t i = 0; i < in_flight.size(); i++) announce(in_flight[i]);
}

void core_listener::end_warmup()
{
    warms_up = false;
    if (last_cycle != none) begin(last_cycle + 1);
}

void core_listener::finish()
{
    for (size_t i = 0; trace.measures() && i < in_flight.size(); i++)
        state_times("unfinished", last_cycle, in_flight[i]);
    in_flight.drop_from(0);
    trace.close(last_cycle + 1);
}

void core_listener::announce(const instruction &it) const
{
    enum { first_sources = 4, first_dests = 2 };
    const gem5::StaticInst &code = *it.theirs->staticInst;
    const auto source = [&](int i) {
        return i < code.numSrcRegs() ? number_of(code.srcRegIdx(i)) : none;
    };
    const auto dest = [&](int i) {
        return i < code.numDestRegs() ? number_of(code.destRegIdx(i)) : none;
    };
    MTRACE_TO(trace.tracer, "fetch", it.fetch, it.id, it.theirs->pcState().instAddr(),
              sized::length_of(it.theirs), operation_of(code), branch_of(code),
              continues_instruction(code), source(0), source(1), source(2), source(3), dest(0),
              dest(1));
    for (int i = 0; first_sources + i < code.numSrcRegs() || first_dests + i < code.numDestRegs();
         i++)
        MTRACE_TO(trace.tracer, "operands", it.fetch, it.id, source(first_sources + i),
                  dest(first_dests + i));
}

void core_listener::state_times(const char *event, uint64_t cycle, const instruction &it) const
{
    const DynInstPtr &inst = it.theirs;
    const bool never_issues = it.issue == none && (inst->isNop() || inst->isCommitted());
    const uint64_t holds = in_rob | (never_issues ? 0 : in_iq) | (inst->isLoad() ? in_lq : 0) |
                           (inst->isStore() || inst->isAtomic() ? in_sq : 0);
    trace.emit(event,
               {cycle, it.id, it.predict, it.line, it.rename, it.dispatch, it.issue, it.complete,
                has_address(inst) ? inst->effAddr : none, has_address(inst) ? inst->effSize : none,
                static_cast<uint64_t>(it.served), it.marks, holds});
}

void core_listener::squash_from(size_t first, uint64_t cycle)
{
    for (size_t i = first; trace.measures() && i < in_flight.size(); i++)
        state_times("squash", cycle, in_flight[i]);
    in_flight.drop_from(first);
}

/* No probe tells of a redirect by decode, a violation of memory order or a trap. Each marks the
 * youngest instruction as it reaches fetch, and the first two mark their oldest victim by then. */
void core_listener::follow_unannounced_squash()
{
    size_t first = 0;
    while (!in_flight[first].theirs->isSquashed()) first++;
    /* A branch's own squash may start in the ROB early. One that takes the branch overtakes it. */
    if (!redirects.empty() && in_flight[first].id > redirects.front().cause) return;
    uint64_t cause = none;
    reason why = reason::other;
    if (first && was_redirected_by_decode(in_flight[first - 1]) &&
        in_flight[first].rename == none) {
        cause = in_flight[first - 1].id;
        why = reason::branch;
    } else if (last_commit_flushes || in_flight[0].theirs->getFault() != gem5::NoFault) {
        first = 0;
    } else if (in_flight[first].theirs->isLoad()) {
        why = reason::memory_order;
        const uint64_t found = last_cycle - params.iewToCommitDelay - params.commitToFetchDelay;
        for (size_t i = 0; i < first; i++)
            if (in_flight[i].theirs->isStore() && in_flight[i].execute == found)
                cause = in_flight[i].id;
    }
    if (trace.measures()) MTRACE_TO(trace.tracer, "redirect", last_cycle, cause, why);
    squash_from(first, last_cycle);
    while (!redirects.empty() && !find(redirects.front().cause)) redirects.pop_front();
}

/* Before the stages run. */
void core_listener::on_cycle()
{
    if (!warms_up && !trace.measures()) begin(now());
    /* The probe of fetch comes before the prediction. */
    for (size_t i = in_flight.size(); i-- && in_flight[i].fetch == last_cycle;)
        if (instruction &it = in_flight[i]; it.theirs->isControl() && it.first_guess == none)
            it.first_guess = it.theirs->readPredTarg().instAddr();
    for (; !redirects.empty() && redirects.front().cycle < now(); redirects.pop_front()) {
        size_t first = in_flight.size();
        while (first && in_flight[first - 1].id > redirects.front().cause) first--;
        squash_from(first, redirects.front().cycle);
    }
    if (in_flight.size() && in_flight[in_flight.size() - 1].theirs->isSquashed())
        follow_unannounced_squash();
    last_cycle = now();
    trace.check_now_and_then();
}

void core_listener::on_fetch(const DynInstPtr &inst)
{
    instruction &it = in_flight.add();
    it.id = inst->seqNum;
    it.theirs = inst;
    it.fetch = now();
    if (line_came != none) it.predict = fetch_missed;
    it.line = std::exchange(line_came, none);
    fetch_missed = none;
    const gem5::Addr pc = inst->pcState().instAddr();
    mtrace_describe(trace.tracer, pc, whole_of(inst).disassemble(pc).c_str());
    if (trace.measures()) announce(it);
}

/* Issue has no probe. An instruction executes as its unit's latency ends. */
void core_listener::on_execute(instruction &it)
{
    it.execute = now();
    if (it.issue != none) return;
    const gem5::OpClass op_class = it.theirs->opClass();
    const uint64_t latency =
        op_class == gem5::No_OpClass ? 1 : params.fuPool->getOpLatency(op_class);
    it.issue = std::max(it.dispatch, now() + 1 - latency - params.issueToExecuteDelay);
    if (it.theirs->isLoad() && l1d_mshrs != SIZE_MAX) it.served = level::store;
    if (trace.misses_of(l1d).size() >= l1d_mshrs) it.blocked = now();
}

void core_listener::on_mispredict(instruction &it)
{
    if (!redirects.empty() && redirects.back().cause < it.id) return;
    redirects.push_back({it.id, now() + params.iewToCommitDelay + params.commitToFetchDelay});
    if (it.theirs->isControl()) it.marks |= MTRACE_MISPREDICTED;
    if (trace.measures())
        MTRACE_TO(trace.tracer, "redirect", now(), it.id,
                  it.theirs->isControl() ? reason::branch : reason::other);
}

void core_listener::on_commit(instruction &it)
{
    const DynInstPtr inst = it.theirs;
    const gem5::StaticInst &code = *inst->staticInst;
    const bool taken = branch_of(code) != branch_kind::plain && inst->pcState().branching();
    if (taken) it.marks |= MTRACE_TAKEN;
    if (was_redirected_by_decode(it)) it.marks |= MTRACE_MISPREDICTED | MTRACE_BTB_MISS;
    last_commit_flushes = inst->isSquashAfter();
    for (; in_flight[0].id < inst->seqNum; in_flight.drop_oldest())
        if (trace.measures()) state_times("squash", now(), in_flight[0]);
    if (!trace.measures()) {
        MTRACE_TO(trace.tracer, "warmup", now(), inst->pcState().instAddr(), sized::length_of(inst),
                  operation_of(code), branch_of(code), continues_instruction(code), taken,
                  has_address(inst) ? inst->effAddr : none,
                  has_address(inst) ? inst->effSize : none);
    } else if (drains(inst)) {
        state_times("store_commit", now(), it);
        draining.push_back({it.id, false});
        if (draining.size() > params.SQEntries) on_store_done(draining.front().id);
    } else {
        state_times("commit", now(), it);
    }
    in_flight.drop_oldest();
}

/* Stores leave their queue in order. */
void core_listener::on_store_done(uint64_t id)
{
    for (store &waiting : draining) waiting.is_done |= waiting.id == id;
    for (; !draining.empty() && draining.front().is_done; draining.pop_front())
        MTRACE_TO(trace.tracer, "store_done", now(), draining.front().id);
}
} // namespace longpole
