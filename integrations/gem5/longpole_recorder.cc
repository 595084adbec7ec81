#include "longpole_recorder.h"

#include "base/output.hh"
#include "longpole_caches.h"
#include "params/BaseCache.hh"
#include "sim/core.hh"

#include <fstream>
#include <sstream>

namespace gem5
{
namespace
{
/* gem5 has written it by the time that objects start. */
std::string machine_text()
{
    std::ifstream file{simout.resolve("config.ini")};
    warn_if(!file, "longpole: the output folder has no config.ini, so commands will need -c");
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

void fail(const char *message)
{
    fatal("longpole: %s", message);
}
} // namespace

struct LongpoleRecorder::parts {
    longpole::recording trace;
    longpole::core_listener core;
    longpole::cache_listener caches;

    explicit parts(const Params &of)
        : core{*of.cpu, trace, of.warmup}, caches{{of.l1i, of.l1d, of.l2, of.llc}, core, trace}
    {
    }
};

LongpoleRecorder::LongpoleRecorder(const Params &params) : SimObject{params}
{
    fatal_if(params.cpu->numThreads != 1, "%s: a recording holds one thread, and %s has %d", name(),
             params.cpu->name(), params.cpu->numThreads);
}

LongpoleRecorder::~LongpoleRecorder() = default;

void LongpoleRecorder::startup()
{
    start = curTick();
    self = std::make_unique<parts>(params());
    const std::string path =
        params().path.empty() ? params().cpu->name() + ".mtrace" : params().path;
    self->trace.open(simout.resolve(path), longpole::core_listener::domain, self->core.settings(),
                     self->caches.mshr_counts(), machine_text(), fail);
    registerExitCallback([this] { self->core.finish(); });
}

/* gem5 resets them once as it starts, which ends no warm-up. */
void LongpoleRecorder::resetStats()
{
    SimObject::resetStats();
    if (!self || curTick() == start) return;
    if (self->trace.measures())
        warn_once("%s: the statistics were reset, and the recording goes on. To begin it at the "
                  "first reset, set warmup=True",
                  name());
    else
        self->core.end_warmup();
}
} // namespace gem5
