# The decoders link no GPL library, so that the executable that holds Unicorn can use them.
file(GLOB decoders CONFIGURE_DEPENDS x86/*.c riscv/*.c aarch64/*.c)
add_library(lp_isa STATIC decoded.c recipe.c ${decoders})
lp_link(lp_isa USES lp_schema Zydis)
