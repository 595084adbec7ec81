/* The class of each x86-64 mnemonic. A machine gives a class its latency and ports; an extra
 * latency is for what is slower than its class on both Intel's and AMD's recent cores. */
#include "sim/isa/x86/crack.h"

#define COPIES LP_X86_COPIES
#define MOVES (LP_X86_COPIES | LP_X86_ELIMINABLE)

/* clang-format off */
/* A VEX form is found under its SSE name, without the `v`. The commonest rows come first. */
static const lp_recipe general[] = {
    {"mov", {LP_OP_INT_ALU}, 0, MOVES},
    {"add cmp test and or inc dec neg not lea andn blsi blsr blsmsk bzhi", {LP_OP_INT_ALU}, 0, 0},
    {"xor sub", {LP_OP_INT_ALU}, 0, LP_X86_ZEROES},
    {"movzx movsx movsxd movnti xlat", {LP_OP_INT_ALU}, 0, COPIES},
    {"shl shr sar rol ror shlx shrx sarx rorx cmov* set* adc sbb adcx adox bt bt? cdq cqo cwd "
     "lahf sahf", {LP_OP_INT_SHIFT}, 0, 0},
    {"imul mul mulx", {LP_OP_INT_MUL}, 0, LP_X86_HIGH_HALF},
    {"div idiv", {LP_OP_INT_DIV}, 0, 0},
    {"cbw cwde cdqe bswap movbe clc stc cmc xchg xadd", {LP_OP_INT_ALU}, 0, 0},
    {"popcnt lzcnt tzcnt", {LP_OP_INT_BIT}, 0, 0},
    {"bsf bsr", {LP_OP_INT_BIT}, 0, LP_X86_KEEPS_DEST},
    /* Three cycles on one port everywhere, as a multiply is. */
    {"pdep pext crc32", {LP_OP_INT_MUL}, 0, 0},
    {"shld shrd rcl rcr bextr", {LP_OP_INT_SHIFT, LP_OP_INT_ALU}, 0, 0},
    {"cmpxchg*", {LP_OP_INT_ALU, LP_OP_INT_SHIFT, LP_OP_INT_SHIFT}, 0, 0},

    {"movap? movup? movdqa* movdqu* lddqu movnt*", {LP_OP_VEC_ALU}, 0, MOVES},
    {"movd movq movs? movq2dq movdq2q kmov?", {LP_OP_VEC_ALU}, 0, COPIES},
    {"addp? adds? subp? subs? addsubp? minp? mins? maxp? maxs? cmpp? cmps?", {LP_OP_FP_ADD}, 0, 0},
    {"comis? ucomis?", {LP_OP_FP_ADD}, 1, 0},
    {"mulp? muls?", {LP_OP_FP_MUL}, 0, 0},
    {"rcpp? rcps? rsqrt*", {LP_OP_FP_MUL}, 1, 0},
    {"fmadd* fmsub* fnmadd* fnmsub*", {LP_OP_FP_FMA}, 0, 0},
    {"divp? divs? sqrtps sqrtss", {LP_OP_FP_DIV}, 0, 0},
    {"sqrtpd sqrtsd", {LP_OP_FP_DIV}, 6, 0},
    {"cvt* round*", {LP_OP_FP_CONVERT}, 0, 0},
    {"haddp? hsubp?", {LP_OP_VEC_SHUFFLE, LP_OP_VEC_SHUFFLE, LP_OP_FP_ADD}, 0, 0},
    {"dpp?", {LP_OP_FP_MUL, LP_OP_VEC_SHUFFLE, LP_OP_FP_ADD, LP_OP_FP_ADD}, 0, 0},

    {"pxor* xorp? pandn* andnp? psub* pcmpgt?", {LP_OP_VEC_ALU}, 0, LP_X86_ZEROES},
    {"pcmpeq?", {LP_OP_VEC_ALU}, 0, LP_X86_ALL_ONES},
    {"padd* pand* por* andp? orp? pmin* pmax* pavg* pabs* psign? blend* pblend* maskmov* "
     "pmaskmov?", {LP_OP_VEC_ALU}, 0, 0},
    {"pslldq psrldq pshuf* shufp? punpck* unpck* pack* palignr permilp? insertps pinsr? movlhps "
     "movhlps pextr? extractps", {LP_OP_VEC_SHUFFLE}, 0, 0},
    {"movhp? movlp? movddup movs?dup", {LP_OP_VEC_SHUFFLE}, 0, COPIES},
    {"broadcast* pbroadcastd pbroadcastq", {LP_OP_VEC_SHUFFLE}, 0, COPIES | LP_X86_CROSSES},
    {"pbroadcast* pmovzx* pmovsx*", {LP_OP_VEC_SHUFFLE}, 0, LP_X86_CROSSES},
    {"extract*", {LP_OP_VEC_PERMUTE}, 0, COPIES},
    {"perm* insert*", {LP_OP_VEC_PERMUTE}, 0, 0},
    {"psll* psrl* psra*", {LP_OP_VEC_SHIFT}, 0, 0},
    {"phadd* phsub*", {LP_OP_VEC_SHUFFLE, LP_OP_VEC_SHUFFLE, LP_OP_VEC_ALU}, 0, 0},
    {"pmul* pmadd* psadbw mpsadbw phminposuw pclmulqdq aes* sha* gf2p8*", {LP_OP_VEC_MUL}, 0, 0},
    {"pmovmskb movmskp? ptest testp? kortest? ktest?", {LP_OP_TRANSFER}, 0, 0},
    {"pcmpistr?", {LP_OP_VEC_MUL, LP_OP_VEC_ALU}, 2, 0},
    {"pcmpestr?", {LP_OP_VEC_MUL, LP_OP_VEC_ALU, LP_OP_VEC_ALU}, 4, 0},

    {"syscall sysenter int int? cpuid lfence serialize hlt ud? iret* wr?sbase",
     {LP_OP_SYSTEM}, 0, 0},
    {"rdtsc* rdrand rdseed xgetbv xsave* xrstor* fxsave* fxrstor* clflush* clwb",
     {LP_OP_INT_ALU}, 30, 0},
    {"ldmxcsr stmxcsr cld std", {LP_OP_INT_ALU}, 3, 0},
    {NULL, {LP_OP_INT_ALU}, 0, 0}};

static const lp_recipe x87[] = {
    {"fld", {LP_OP_VEC_ALU}, 0, MOVES | LP_X86_PUSHES},
    {"fst", {LP_OP_VEC_ALU}, 0, MOVES},
    {"fstp", {LP_OP_VEC_ALU}, 0, MOVES | LP_X86_POPS},
    {"fldz fld1 fldpi fldl2? fldlg2 fldln2", {LP_OP_VEC_ALU}, 0, LP_X86_PUSHES},
    {"fild fbld fxtract", {LP_OP_FP_CONVERT}, 0, LP_X86_PUSHES},
    {"fist frndint", {LP_OP_FP_CONVERT}, 0, 0},
    {"fnstsw fnstcw fldcw", {LP_OP_TRANSFER}, 0, 0},
    {"fistp fisttp fbstp", {LP_OP_FP_CONVERT}, 0, LP_X86_POPS},
    {"fadd fsub fsubr fiadd fisub* fcom fcomi fucom fucomi ficom ftst fxam", {LP_OP_FP_ADD}, 1, 0},
    {"faddp fsubp fsubrp fcomp fcomip fucomp fucomip ficomp", {LP_OP_FP_ADD}, 1, LP_X86_POPS},
    {"fcompp fucompp", {LP_OP_FP_ADD}, 1, LP_X86_POPS | LP_X86_POPS_TWICE},
    {"fmul fimul", {LP_OP_FP_MUL}, 1, 0},
    {"fmulp", {LP_OP_FP_MUL}, 1, LP_X86_POPS},
    {"fdiv fdivr fidiv*", {LP_OP_FP_DIV}, 2, 0},
    {"fdivp fdivrp", {LP_OP_FP_DIV}, 2, LP_X86_POPS},
    {"fsqrt fprem* fscale", {LP_OP_FP_DIV}, 8, 0},
    {"fsin fcos f2xm1", {LP_OP_FP_DIV}, 70, 0},
    {"fsincos fptan", {LP_OP_FP_DIV}, 90, LP_X86_PUSHES},
    {"fpatan fyl2x*", {LP_OP_FP_DIV}, 90, LP_X86_POPS},
    {"ffreep", {LP_OP_VEC_ALU}, 0, LP_X86_POPS},
    {NULL, {LP_OP_VEC_ALU}, 0, 0}};
/* clang-format on */

static const lp_recipe unlisted_vector = {NULL, {LP_OP_VEC_ALU}, 0, 0};

const lp_recipe *lp_x86_recipe(const ZydisDecodedInstruction *instruction)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    if (instruction->meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
        instruction->meta.category == ZYDIS_CATEGORY_X87_ALU)
        return lp_recipe_find(x87, name);
    bool vex = name[0] == 'v' && instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    const lp_recipe *recipe = lp_recipe_find(general, name + vex);
    return vex && !recipe->mnemonics ? &unlisted_vector : recipe;
}
