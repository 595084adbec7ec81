/* mfir/import/assembly/assembly.h: what an instruction or a micro-op does, read from its
 * disassembly. Text traces hold nothing better. Each instruction set has one file here. */
#ifndef LP_MFIR_IMPORT_ASSEMBLY_ASSEMBLY_H
#define LP_MFIR_IMPORT_ASSEMBLY_ASSEMBLY_H
#include "mfir/import/cracking.h"
#include <stddef.h>

typedef struct {
    uint8_t op_class;     /* lp_op_class */
    uint8_t branch;       /* lp_branch_kind */
    bool also_stores;     /* A load that writes `data` back, as an atomic does. */
    uint8_t access_bytes; /* 0 when unknown. */
    uint8_t length;       /* Of its instruction; 0 when unknown. */
    lp_reg updated_base;  /* An address register that it steps. */
    lp_registers sources; /* For a load or a store, those of its address. */
    lp_registers data;    /* What a store writes. */
    lp_registers dests;
} lp_operation;

enum { LP_MAX_OPERANDS = 16, LP_WORD_BYTES = 32 };

/* A register that a text names. */
typedef struct {
    lp_reg reg;      /* LP_NO_REG for one that always reads as zero. */
    uint8_t bytes;   /* 0 when its name does not say. */
    bool in_address; /* It is within brackets. */
} lp_operand;

typedef struct {
    const char *text;
    char group[LP_WORD_BYTES];    /* What comes before a " : ", as the ADD_R_M of gem5's x86. */
    char mnemonic[LP_WORD_BYTES]; /* In lower case, with _ for each dot. */
    lp_operand operands[LP_MAX_OPERANDS];
    unsigned operand_count;
    bool is_vector; /* Its trace says so, whatever registers the text names. */
} lp_statement;

typedef struct {
    const char *isa;
    lp_reg first_vector, last_vector, flags;
    uint32_t int_registers, fp_registers;
    /* `word` is in lower case. False when it names no register. */
    bool (*read_register)(const char *word, lp_operand *out);
    /* Whether no other instruction set would be written so. */
    bool (*is_telling)(const lp_statement *statement);
    /* *out starts as an integer operation with no registers. */
    void (*interpret)(const lp_statement *statement, lp_operation *out);
} lp_dialect;

extern const lp_dialect lp_riscv_dialect, lp_aarch64_dialect, lp_gem5_x86_dialect;

/* Without a dialect, every text is an integer operation with no registers. */
lp_operation lp_read_operation(const lp_dialect *dialect, const char *text);
/* The same, for one that its trace shows to work on vector registers. */
lp_operation lp_read_vector_operation(const lp_dialect *dialect, const char *text);
/* Corrects an operation by the class that its trace states. */
void lp_operation_set_class(lp_operation *operation, lp_op_class stated);
/* Adds its micro-ops. */
void lp_operation_crack(const lp_operation *operation, lp_cracking *out);

/* Finds the dialect of many texts. Empty when zeroed. */
typedef struct {
    unsigned texts, votes[3];
} lp_dialect_poll;
void lp_dialect_vote(lp_dialect_poll *poll, const char *text);
const lp_dialect *lp_dialect_winner(const lp_dialect_poll *poll); /* NULL when there is none. */

/* For the dialects. Patterns are the shell's, with a|b for either. */

bool lp_word_matches(const char *word, const char *patterns);
/* For a word that is `start` and then a number below `count`: that number. Otherwise -1. */
int lp_numbered(const char *word, const char *start, int count);

typedef struct {
    const char *patterns;
    lp_op_class op_class;
} lp_class_rule;
/* By the first rule that matches; the rules end with {0}. Without one, LP_OP_INT_ALU. */
lp_op_class lp_class_by_rules(const char *mnemonic, const lp_class_rule *rules);

/* Adds the operands from `first` up to `end`. */
void lp_add_operands(lp_registers *list, const lp_statement *statement, unsigned first,
                     unsigned end);
/* The first `dest_count` operands are written, and the rest are read. */
void lp_assign_operands(const lp_statement *statement, unsigned dest_count, lp_operation *out);
/* Those in brackets are the address, and the rest are loaded or stored, by the class of *out. */
void lp_assign_access(const lp_statement *statement, lp_operation *out);
#endif
