/* Builds a text file into the command, which then works from any folder. The Makefile finds these
 * lines, so each must be one line that starts with EMBED. Paths start at the top of the tree. */
#ifndef BENCH_BASE_EMBED_H
#define BENCH_BASE_EMBED_H

#define EMBED(symbol, path)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n.popsection");      \
    extern const char symbol[] /* NOLINT(bugprone-macro-parentheses) */                            \
        __attribute__((visibility("hidden")))

#endif
