#include "bench/report/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"

#define MANIFEST ".tilebench-files"

enum { OPEN_FOLDERS = 8 };

/* For nftw() and atexit(), which pass nothing on. */
static const char *target;
static char *draft;
static FILE *manifest;

void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) && errno != EEXIST)
            die("cannot make the folder '%s': %s", path, strerror(errno));
        *slash = '/';
    }
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void remove_draft(void) {
    nftw(draft, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *draft_start(const char *folder) {
    target = folder;
    draft = format_text("%s/.tilebench-draft", folder);
    make_folders(draft);
    /* The lock lasts until the program ends. Some cluster file systems have none. */
    if (flock(open(folder, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        die("another tilebench is writing to '%s'; wait for it, or name another folder", folder);
    remove_draft(); /* of a report that was killed */
    if (mkdir(draft, 0777))
        die("cannot make the folder '%s': %s", draft, strerror(errno));
    atexit(remove_draft);
    return draft;
}

static FILE *open_in(const char *folder, const char *name, const char *mode) {
    char *path = format_text("%s/%s", folder, name);
    FILE *file = fopen(path, mode);
    free(path);
    return file;
}

/* `hash` is NULL if it is not known. */
static void remove_unless_edited(const char *name, const uint64_t *hash) {
    char *path = format_text("%s/%s", target, name);
    if (!strstr(name, "..") && (!hash || hash_contents(0, path) == *hash))
        unlink(path);
    free(path);
}

/* Release 1.0.0 wrote no manifest, but its page links every file of its plots. */
static void remove_linked_plots(void) {
    FILE *page = open_in(target, "index.html", "re");
    char *quoted = NULL;
    for (size_t size = 0; page && getdelim(&quoted, &size, '"', page) > 0;) {
        quoted[strcspn(quoted, "\"")] = '\0';
        if (!strncmp(quoted, "figures/", 8) && strspn(quoted + 8, "0123456789") >= 3)
            remove_unless_edited(quoted, NULL);
    }
    free(quoted);
    if (page)
        fclose(page);
    remove_unless_edited("index.html", NULL);
    remove_unless_edited("report.md", NULL);
}

static void remove_earlier_report(void) {
    FILE *earlier = open_in(target, MANIFEST, "re");
    if (!earlier) {
        remove_linked_plots();
        return;
    }
    for (char line[512], *name; fgets(line, sizeof line, earlier);) {
        uint64_t hash = strtoull(line, &name, 16);
        name[strcspn(name, "\r\n")] = '\0';
        remove_unless_edited(name + strspn(name, " "), &hash);
    }
    fclose(earlier);
}

static void move(const char *from, const char *to) {
    if (rename(from, to))
        die("cannot write '%s': %s", to, strerror(errno));
}

static void set_aside(const char *path) {
    char *backup = NULL;
    for (int n = 1; !backup || !access(backup, F_OK); n++) {
        free(backup);
        backup = format_text("%s.~%d~", path, n);
    }
    move(path, backup);
    warning("'%s' was not as a report wrote it, and is kept as '%s'", path, backup);
    free(backup);
}

/* Before anything is removed: lists a file, or makes sure of a folder. */
static int prepare_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about;
    const char *name = path + strlen(draft) + (place->level > 0);
    char *to = format_text("%s/%s/", target, name);
    if (kind == FTW_D) {
        make_folders(to);
        if (access(to, W_OK | X_OK))
            die("cannot write to '%s': %s", to, strerror(errno));
    } else if (strcmp(name, MANIFEST) != 0) {
        tb_error error;
        *strrchr(to, '/') = '\0';
        if (!check_not_input("the report's", to, &error))
            die("%s", error.message);
        fprintf(manifest, "%016" PRIx64 " %s\n", hash_contents(0, path), name);
    }
    free(to);
    return 0;
}

static int move_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about;
    char *to = format_text("%s%s", target, path + strlen(draft));
    if (kind == FTW_F) {
        if (strcmp(path + place->base, MANIFEST) != 0 && !access(to, F_OK) &&
            hash_contents(0, to) != hash_contents(0, path))
            set_aside(to);
        move(path, to);
    }
    free(to);
    return 0;
}

void draft_publish(void) {
    manifest = open_in(draft, MANIFEST, "we");
    if (!manifest || nftw(draft, prepare_entry, OPEN_FOLDERS, FTW_PHYS) || ferror(manifest) ||
        fclose(manifest))
        die("cannot write the report in '%s': %s", target, strerror(errno));
    remove_earlier_report();
    if (nftw(draft, move_entry, OPEN_FOLDERS, FTW_PHYS))
        die("cannot read the folder '%s': %s", draft, strerror(errno));
}
