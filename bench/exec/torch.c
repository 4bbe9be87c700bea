#include "bench/exec/torch.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"

char *find_python_packages(tb_error *error) {
    return find_part("tilebench/__init__.py", "/lib/tilebench/python", "/bench/python", error);
}

bool add_torch_flags(word_list *arguments, tb_error *error) {
    autofree char *packages = find_python_packages(error);
    if (!packages)
        return false;
    autofree char *script = format_text("%s/torch_npu/flags.py", packages);
    autofree char *output = NULL, *messages = NULL;
    if (!run_program(WORDS("env", "TORCH_DEVICE_BACKEND_AUTOLOAD=0", "python3", script), &output,
                     &messages)) {
        const char *text = trim(messages), *last_line = strrchr(text, '\n');
        return tb_fail(error, "--torch needs PyTorch in the python3 on the PATH: %s",
                       last_line ? last_line + 1 : text);
    }
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
        if (*line == '-')
            words_add(arguments, line);
    return true;
}
