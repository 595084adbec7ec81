"""The parameters of the listener that records one O3 core for Longpole."""

from m5.params import NULL, Param
from m5.proxy import Parent
from m5.SimObject import SimObject


class LongpoleRecorder(SimObject):  # type: ignore[misc]  # gem5's classes have no annotations.
    type = "LongpoleRecorder"
    cxx_class = "gem5::LongpoleRecorder"
    cxx_header = "longpole_recorder.h"

    cpu = Param.BaseO3CPU(Parent.any, "The core to record")
    l1i = Param.BaseCache(NULL, "Its instruction cache")
    l1d = Param.BaseCache(NULL, "Its data cache")
    l2 = Param.BaseCache(NULL, "The cache below those")
    llc = Param.BaseCache(NULL, "The third level")
    path = Param.String("", "The trace, in the output folder; by default, the core's name.mtrace")
    warmup = Param.Bool(False, "Record a warm-up until the statistics are next reset")
