/* The object that a gem5 configuration attaches to an O3 core to record it (docs/gem5.md). It only
 * listens to probe points, so it changes no cycle. */
#pragma once
#include "params/LongpoleRecorder.hh"
#include "sim/sim_object.hh"

#include <memory>

namespace gem5
{
class LongpoleRecorder : public SimObject
{
  public:
    PARAMS(LongpoleRecorder);
    explicit LongpoleRecorder(const Params &params);
    ~LongpoleRecorder() override;

    void startup() override;
    void resetStats() override;

  private:
    struct parts;
    std::unique_ptr<parts> self;
    Tick start = MaxTick;
};
} // namespace gem5
