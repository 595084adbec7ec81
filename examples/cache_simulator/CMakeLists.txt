# A project of its own, built against an installed Microtracer:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(cache_simulator LANGUAGES CXX)

find_package(Microtracer REQUIRED)
add_executable(cache_simulator cache_simulator.cc)
target_compile_features(cache_simulator PRIVATE cxx_std_17)
target_link_libraries(cache_simulator PRIVATE Microtracer::microtracer)
