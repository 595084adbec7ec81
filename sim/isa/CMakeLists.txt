# The decoders link no GPL library, so that the executable that holds Unicorn can use them.
file(GLOB decoders CONFIGURE_DEPENDS x86/*.c riscv/*.c aarch64/*.c)
add_library(lp_isa STATIC control.c decoded.c emulated/cpu.c recipe.c ${decoders})
lp_link(lp_isa USES lp_schema Zydis capstone)

add_library(lp_locator STATIC function_loops.c locator.c named_code.c)
lp_link(lp_locator USES lp_isa lp_symbols lp_software lp_scenarios)
