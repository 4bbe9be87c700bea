#include "bench/report/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"

#define MANIFEST ".tilebench-files"

bool make_folders(char *path, tb_error *error) {
    bool made = true;
    for (char *slash = path; made && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        made = !mkdir(path, 0777) || errno == EEXIST ||
               tb_fail(error, "cannot make the folder '%s': %s", path, strerror(errno));
    }
    return made;
}

static FTS *walk(const draft *d) {
    return or_die(fts_open((char *[]){d->path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
}

static void remove_draft(const draft *d) {
    FTS *entries = walk(d);
    for (const FTSENT *e; (e = fts_read(entries));)
        if (e->fts_info != FTS_D)
            remove(e->fts_path);
    fts_close(entries);
}

bool draft_start(draft *d, const char *target, tb_error *error) {
    autofree char *path = format_text("%s/.tilebench-draft", target);
    bool made = make_folders(path, error);
    *d = (draft){target, .lock = open(target, O_RDONLY | O_CLOEXEC)};
    if (!made)
        return false;
    /* Some cluster file systems have no locks, and give another error. */
    if (flock(d->lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return tb_fail(error,
                       "another tilebench is writing to '%s'; wait for it, or name another folder",
                       target);
    d->path = format_text("%s", path);
    remove_draft(d); /* of a report that was killed */
    return !mkdir(path, 0777) ||
           tb_fail(error, "cannot make the folder '%s': %s", path, strerror(errno));
}

void draft_discard(draft *d) {
    if (d->path)
        remove_draft(d);
    free(d->path);
    close(d->lock);
}

static void remove_earlier_report(const char *target) {
    autofree char *manifest = format_text("%s/" MANIFEST, target);
    FILE *earlier = fopen(manifest, "re");
    for (char line[512], *name; earlier && fgets(line, sizeof line, earlier);) {
        uint64_t hash = strtoull(line, &name, 16);
        name[strcspn(name, "\r\n")] = '\0';
        autofree char *path = format_text("%s/%s", target, name + strspn(name, " "));
        if (!strstr(name, "..") && hash_contents(0, path) == hash)
            unlink(path);
    }
    if (earlier)
        fclose(earlier);
}

static bool move(const char *from, const char *to, tb_error *error) {
    return !rename(from, to) || tb_fail(error, "cannot write '%s': %s", to, strerror(errno));
}

static bool set_aside(const char *path, tb_error *error) {
    autofree char *backup = NULL;
    for (int n = 1; !backup || !access(backup, F_OK); n++) {
        free(backup);
        backup = format_text("%s.~%d~", path, n);
    }
    if (!move(path, backup, error))
        return false;
    warning("'%s' was not as a report wrote it, and is kept as '%s'", path, backup);
    return true;
}

/* Before anything is removed: lists a file, or makes sure of a folder. */
static bool prepare_entry(const draft *d, const FTSENT *e, FILE *manifest, tb_error *error) {
    const char *name = e->fts_path + strlen(d->path) + (e->fts_level > 0);
    autofree char *to = format_text("%s/%s%s", d->target, name, e->fts_info == FTS_D ? "/" : "");
    if (e->fts_info == FTS_D)
        return make_folders(to, error) &&
               (!access(to, W_OK | X_OK) ||
                tb_fail(error, "cannot write to '%s': %s", to, strerror(errno)));
    if (e->fts_info == FTS_F && strcmp(name, MANIFEST) != 0)
        fprintf(manifest, "%016" PRIx64 " %s\n", hash_contents(0, e->fts_path), name);
    return check_not_input("the report's", to, error);
}

static bool move_entry(const draft *d, const FTSENT *e, tb_error *error) {
    autofree char *to = format_text("%s%s", d->target, e->fts_path + strlen(d->path));
    bool is_in_the_way = strcmp(e->fts_name, MANIFEST) != 0 && !access(to, F_OK) &&
                         hash_contents(0, to) != hash_contents(0, e->fts_path);
    return (!is_in_the_way || set_aside(to, error)) && move(e->fts_path, to, error);
}

bool draft_publish(const draft *d, tb_error *error) {
    autofree char *path = format_text("%s/" MANIFEST, d->path);
    FILE *manifest = fopen(path, "we");
    bool ok = manifest;
    FTS *entries = walk(d);
    for (const FTSENT *e; ok && (e = fts_read(entries));)
        ok = prepare_entry(d, e, manifest, error);
    fts_close(entries);
    if (!manifest || (ferror(manifest) | fclose(manifest)))
        return tb_fail(error, "cannot write the report in '%s': %s", d->target, strerror(errno));
    if (ok)
        remove_earlier_report(d->target);
    entries = walk(d);
    for (const FTSENT *e; ok && (e = fts_read(entries));)
        ok = e->fts_info != FTS_F || move_entry(d, e, error);
    fts_close(entries);
    return ok;
}
