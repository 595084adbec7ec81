# An instruction set's folder holds its decoder, and under engine/ any engine of its own. One that
# Unicorn runs has its ABI in linux.c instead, and Unicorn's names for its registers in target.c.
file(GLOB decoders CONFIGURE_DEPENDS */*.c)
file(GLOB abis CONFIGURE_DEPENDS */linux.c)
file(GLOB targets CONFIGURE_DEPENDS */target.c)
file(GLOB emulated CONFIGURE_DEPENDS emulated/*.c)
list(REMOVE_ITEM decoders ${abis} ${targets} ${emulated})
list(FILTER emulated EXCLUDE REGEX "/cpu\\.c$")
add_library(lp_isa STATIC control.c decoded.c emulated/cpu.c recipe.c ${decoders})
lp_link(lp_isa USES lp_schema Zydis capstone)

add_library(lp_locator STATIC function_loops.c locator.c named_code.c tail_calls.c)
lp_link(lp_locator USES lp_isa lp_symbols lp_software lp_scenarios)

# Unicorn is GPL-2 only, so it gets an executable of its own, which links neither GSL nor igraph.
file(GLOB runner CONFIGURE_DEPENDS emulated/runner/*.c)
add_executable(longpole-unicorn ${runner} ${targets} emulated/exchange.c ../guest/backing.c
  ../guest/memory.c)
lp_link(longpole-unicorn USES lp_isa PACKAGES unicorn)
set_target_properties(longpole-unicorn PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Linux's own headers name its system calls.
function(lp_call_names name header)
  find_file(${name}_calls_header ${header} REQUIRED)
  file(STRINGS ${${name}_calls_header} calls REGEX "^#define __NR_[a-z0-9_]+ [0-9]+$")
  list(FILTER calls EXCLUDE REGEX "_(syscalls|arch_specific_syscall|sync_file_range2) ")
  list(TRANSFORM calls REPLACE "#define __NR_([a-z0-9_]+) ([0-9]+)" "[\\2] = \"\\1\",\n")
  list(JOIN calls "" calls)
  file(CONFIGURE OUTPUT ${name}_call_names.inc CONTENT "@calls@" @ONLY)
endfunction()

file(GLOB riscv_engine CONFIGURE_DEPENDS riscv/engine/*.c)
add_library(lp_engines STATIC engines.c ${emulated} ${abis} ${riscv_engine})
lp_link(lp_engines USES lp_guest lp_isa)
add_dependencies(lp_engines longpole-unicorn)
target_include_directories(lp_engines PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
lp_call_names(generic asm-generic/unistd.h)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  file(GLOB x86_engine CONFIGURE_DEPENDS x86/engine/*.[cS])
  target_sources(lp_engines PRIVATE ${x86_engine})
  lp_call_names(x86 asm/unistd_64.h)
endif()
