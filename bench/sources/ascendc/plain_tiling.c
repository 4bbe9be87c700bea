/* The fields of a hand-written tiling structure, from the kernel's debug information. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/build.h"

/* readelf prints an entry as a line ` <DEPTH><OFFSET>: Abbrev Number: N (TAG)`, and then a line for
 * each attribute. Entries are known here by the "<OFFSET>" in that line. */
static const char HEAD[] = ">: Abbrev Number";

static const char *next_entry(const char *entry) {
    const char *head = strstr(strchrnul(entry, '\n'), HEAD);
    return head ? memrchr(entry, '<', head - entry) : NULL;
}

static bool has_tag(const char *entry, const char *tag) {
    return memmem(entry, strcspn(entry, "\n"), tag, strlen(tag));
}

/* What follows the last colon in the attribute's line; "" if there is none. */
static const char *attribute(const char *entry, const char *name) {
    const char *end = next_entry(entry) ? next_entry(entry) : strchr(entry, '\0');
    const char *line = memmem(entry, end - entry, name, strlen(name));
    return line ? skip_space((char *)memrchr(line, ':', strcspn(line, "\n")) + 1) : "";
}

static int number(const char *entry, const char *name) {
    return (int)strtol(attribute(entry, name), NULL, 0);
}

/* Through typedefs, qualifiers and enumerations. */
static const char *type_of(const char *dump, const char *entry) {
    const char *reference = attribute(entry, "DW_AT_type");
    char head[64];
    snprintf(head, sizeof head, "<%lx%s", *reference ? strtoul(reference + 1, NULL, 16) : 0, HEAD);
    const char *type = strstr(dump, head);
    bool is_alias = type && (has_tag(type, "typedef") || has_tag(type, "const_type") ||
                             has_tag(type, "enumeration_type"));
    return is_alias ? type_of(dump, type) : type;
}

/* False unless it is a number, or an array of numbers. */
static bool read_member(const char *dump, const char *member, tb_host_field *f) {
    enum { FLOAT = 4, SIGNED, SIGNED_CHAR }; /* DWARF's encodings */
    const char *name = attribute(member, "DW_AT_name"), *type = type_of(dump, member);
    *f = (tb_host_field){.offset = number(member, "DW_AT_data_member_location")};
    snprintf(f->name, sizeof f->name, "%.*s", (int)word_length(name), name);
    if (type && has_tag(type, "array_type")) {
        f->count = 1;
        for (const char *range = type; (range = next_entry(range)) && has_tag(range, "subrange");)
            f->count *=
                (int)tb_max(number(range, "DW_AT_count"), number(range, "DW_AT_upper_bound") + 1);
        type = type_of(dump, type);
    }
    if (!type || !has_tag(type, "base_type") || number(member, "DW_AT_bit_size"))
        return false;
    int encoding = number(type, "DW_AT_encoding");
    f->kind = encoding == FLOAT ? 'f' : encoding == SIGNED || encoding == SIGNED_CHAR ? 'i' : 'u';
    f->size = number(type, "DW_AT_byte_size");
    return true;
}

int plain_tiling_fields(const user_library *kernel, uint64_t size,
                        tb_host_field fields[TB_HOST_LIST]) {
    char *dump;
    run_program(WORDS("readelf", "--debug-dump=info", kernel->path), &dump, NULL);
    const char *entry = strstr(dump, ": tb_tiling_type\n");
    while (entry && entry > dump && strncmp(entry, "><", 2) != 0)
        entry--;
    entry = entry ? type_of(dump, entry + 1) : NULL;
    bool is_plain = entry && (uint64_t)number(entry, "DW_AT_byte_size") == size;
    int count = 0;
    for (int depth = is_plain ? entry[-2] : 0;
         is_plain && (entry = next_entry(entry)) && entry[-2] > depth;)
        if (has_tag(entry, "inheritance"))
            is_plain = false;
        else if (entry[-2] == depth + 1 && has_tag(entry, "member") &&
                 !*attribute(entry, "DW_AT_declaration"))
            is_plain = count < TB_HOST_LIST && read_member(dump, entry, &fields[count++]);
    free(dump);
    return is_plain ? count : 0;
}
