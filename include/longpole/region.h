/* longpole/region.h: marks the part of a C or C++ program that Longpole measures.
 *
 *     LONGPOLE_BEGIN();
 *     solve(problem);
 *     LONGPOLE_END();
 *
 * A marker is one `nop`, and an ELF note that holds its address and survives `strip`. There is
 * nothing to link. A region may be entered any number of times; regions do not nest. */
#ifndef LONGPOLE_REGION_H
#define LONGPOLE_REGION_H

#define LONGPOLE_NOTE_OWNER "Longpole"
#define LONGPOLE_NOTE_BEGIN 1
#define LONGPOLE_NOTE_END 2

#if defined(__GNUC__) && defined(__ELF__) && defined(__LP64__)
#define LONGPOLE_TEXT_OF(number) #number
/* The "?" drops the note with a duplicate of an inline function. The clobber keeps loads and stores
 * on their own side of the marker. */
#define LONGPOLE_MARKER(type) \
    __asm__ __volatile__("990: nop\n" \
                         ".pushsection .note.longpole, \"?\", \"note\"\n" \
                         ".balign 4\n" \
                         ".4byte 9, 8, " LONGPOLE_TEXT_OF(type) "\n" \
                                                                ".asciz \"" LONGPOLE_NOTE_OWNER \
                                                                "\"\n" \
                                                                ".balign 4\n" \
                                                                ".8byte 990b\n" \
                                                                ".popsection" :: \
                                                                    : "memory")
#else
#define LONGPOLE_MARKER(type) ((void)0)
#endif

#define LONGPOLE_BEGIN() LONGPOLE_MARKER(LONGPOLE_NOTE_BEGIN)
#define LONGPOLE_END() LONGPOLE_MARKER(LONGPOLE_NOTE_END)
#endif
