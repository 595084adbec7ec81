lp_library(lp_graph FOLDERS ordered USES lp_costs lp_scenarios lp_igraph)

# lp_kernel(NAME WIDTH [FLAG...]) builds graph/kernel/ once more, for one instruction set.
function(lp_kernel name width)
  add_library(lp_kernel_${name} OBJECT kernel/kernel.c)
  target_compile_definitions(lp_kernel_${name} PRIVATE
    LP_WIDTH=${width} LP_KERNEL=lp_kernel_${name} LP_KERNEL_NAME="${name}")
  target_compile_options(lp_kernel_${name} PRIVATE ${ARGN})
  target_sources(lp_graph PRIVATE $<TARGET_OBJECTS:lp_kernel_${name}>)
endfunction()

lp_kernel(scalar 1)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  lp_kernel(avx2 8 -mavx2)
  lp_kernel(avx512 16 -mavx512f -mavx512dq)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  lp_kernel(neon 4)
endif()
