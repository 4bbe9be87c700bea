/* Runs a harness on its seeds, with no fuzzer. A seed whose name starts with "refused" must be
 * refused, and any other accepted, so that seeds keep up with their formats. */
#include <string.h>

#include "tests/fuzz/harness.h"

int main(int argc, char **argv) {
    static char bytes[1 << 16];
    require(argc > 1, "a seed");
    int status = 0;
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        require(file, argv[i]);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        require(feof(file), "a seed of less than 64 KiB");
        fclose(file);
        tb_error error;
        bool accepted = try_bytes(bytes, size, &error);
        if (accepted == !strncmp(basename(argv[i]), "refused", strlen("refused"))) {
            fprintf(stderr, "%s: %s\n", argv[i], accepted ? "was accepted" : error.message);
            status = 1;
        }
    }
    return status;
}
