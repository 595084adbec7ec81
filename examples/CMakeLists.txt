# Programs to be analyzed, so they take none of the project's own options, sanitizers included.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-O2;-g;-Wall;-Wextra" LINK_OPTIONS "")
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_custom_target(examples)
foreach(name chase hash interpreter matmul search sort)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(examples example_${name})
endforeach()
