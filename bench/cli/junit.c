/* The verdicts of `check` as JUnit XML: a test case for each fault, or else for each subject. */
#include "bench/base/files.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/check_results.h"
#include "bench/cli/cli.h"

/* XML takes only valid UTF-8, as JSON does, and no control characters. */
static void add_escaped(char **xml, const char *text) {
    json_t *valid = text_to_json(text);
    for (const char *at = json_string_value(valid); *at; at++) {
        bool is_no_character = !strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3);
        if (strchr("<>&\"\n", *at))
            append_text(xml, "", "&#%d;", *at);
        else
            append_text(xml, "", "%c", (unsigned char)*at < ' ' || is_no_character ? '?' : *at);
        at += is_no_character ? 2 : 0;
    }
    json_decref(valid);
}

static void add_attribute(char **xml, const char *name, const char *value) {
    append_text(xml, " ", "%s=\"", name);
    add_escaped(xml, value);
    append_text(xml, "", "\"");
}

typedef struct {
    const char *subject, *name;
    const char *element; /* failure, error or skipped; NULL for a pass */
    const char *type, *message, *text;
    tb_site site;
} test_case;

static void add_case(junit *j, test_case c) {
    j->tests++;
    j->failures += c.element && !strcmp(c.element, "failure");
    j->errors += c.element && !strcmp(c.element, "error");
    append_text(&j->cases, "", "    <testcase");
    add_attribute(&j->cases, "classname", c.subject);
    add_attribute(&j->cases, "name", c.name);
    if (c.site.file) {
        add_attribute(&j->cases, "file", c.site.file);
        append_text(&j->cases, " ", "line=\"%d\"", c.site.line);
    }
    append_text(&j->cases, "", ">");
    if (c.element) {
        append_text(&j->cases, "", "<%s", c.element);
        if (c.type)
            add_attribute(&j->cases, "type", c.type);
        add_attribute(&j->cases, "message", c.message);
        append_text(&j->cases, "", ">");
        add_escaped(&j->cases, c.text ? c.text : "");
        append_text(&j->cases, "", "</%s>", c.element);
    }
    append_text(&j->cases, "", "</testcase>\n");
}

void add_to_junit(junit *j, const char *subject, const search_result *r) {
    if (j->path && !is_faulty(r))
        add_case(j, (test_case){subject, "check", why_unproved(r) ? "error" : NULL, "not-proved",
                                why_unproved(r), r->fails_on_guesses ? r->findings->reason : NULL});
    for (size_t i = 0; j->path && is_faulty(r) && i < r->finding_count; i++) {
        const finding *f = &r->findings[i];
        const tb_diagnostic *d = &f->diagnostic;
        autofree char *name = format_text("%s", d->fault.name);
        if (d->site.file)
            append_text(&name, " ", "%s:%d", d->site.file, d->site.line);
        autofree char *flags = axes_flags(&f->workload, &f->configuration);
        autofree char *text = format_text("%s%s%s", f->reason, *f->reason ? "\n" : "", flags);
        add_case(j, (test_case){subject, name, "failure", d->fault.name, d->fault.detail.message,
                                text, d->site});
    }
}

void add_plan_to_junit(junit *j, const trial *t) {
    if (!j->path)
        return;
    autofree char *name = format_text("plan %d", j->tests + 1);
    autofree char *reason = t->verdict == TRIAL_SOUND ? NULL : trial_reason(t, "\n");
    const char *element = !reason ? NULL : t->verdict == TRIAL_INFEASIBLE ? "skipped" : "failure";
    add_case(j, (test_case){t->workload.op->name, name, element, .message = reason});
}

void write_junit(junit *j) {
    if (!j->path)
        return;
    autofree char *xml = format_text(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"tilebench check\" tests=\"%d\" failures=\"%d\" errors=\"%d\">\n%s"
        "  </testsuite>\n</testsuites>\n",
        j->tests, j->failures, j->errors, j->cases ? j->cases : "");
    free(j->cases);
    tb_error error;
    die_unless(write_output("--junit", j->path, xml, strlen(xml), &error), &error);
}
