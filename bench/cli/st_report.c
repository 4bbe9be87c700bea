#include "bench/cli/st_report.h"

#include <string.h>

#include "bench/base/files.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/show_call.h"

json_t *st_report_start(int argc, char **argv) {
    autofree char *command = format_text("%s", argv[0]);
    for (int i = 1; i < argc; i++) {
        autofree char *word = shell_word(argv[i]);
        append_text(&command, " ", "%s", word);
    }
    json_t *report =
        json_pack("{s:o, s:[], s:[]}", "run_cmd", text_to_json(command), "report_list", "skipped");
    return report;
}

static const char *status_word(bool success) {
    return success ? "success" : "failed";
}

static json_t *mismatches_to_json(const mismatches *found) {
    json_t *list = json_array();
    for (int i = 0; i < tb_min(found->count, SHOWN_MISMATCHES); i++) {
        const mismatch *m = &found->first[i];
        json_array_append_new(list, json_pack("{s:I, s:o, s:I, s:s, s:s}", "element",
                                              (json_int_t)m->index, "core",
                                              m->core < 0 ? json_null() : json_integer(m->core),
                                              "tile", (json_int_t)m->tile, "actual", m->actual.text,
                                              "expected", m->expected.text));
    }
    return list;
}

static json_t *trace_detail(const sub_case *c, const case_result *r) {
    autofree char *call = call_text(&c->workload, c->out_shapes);
    /* clang-format off */
    json_t *detail = json_pack("{s:o, s:s, s:[f, f], s:i, s:i, s:o*, s:o*, s:I, s:o}",
        "call", text_to_json(call),
        "reference", "tilebench",
        "error_threshold", c->threshold.error, c->threshold.share,
        "configurations", r->ran,
        "infeasible", r->infeasible,
        "reason", r->reason ? text_to_json(r->reason) : NULL,
        "flags", r->flags ? text_to_json(r->flags) : NULL,
        "mismatch_count", (json_int_t)r->mismatches.count,
        "mismatches", mismatches_to_json(&r->mismatches));
    /* clang-format on */
    return detail;
}

void st_report_add(json_t *report, const sub_case *c, const case_result *r) {
    if (!r) {
        json_array_append_new(json_object_get(report, "skipped"),
                              json_pack("{so so}", "case_name", text_to_json(c->name), "reason",
                                        text_to_json(c->skipped)));
        return;
    }
    json_array_append_new(json_object_get(report, "report_list"),
                          json_pack("{s:o, s:s, s:s, s:o}", "case_name", text_to_json(c->name),
                                    "status", status_word(is_as_expected(c, r)), "expect",
                                    status_word(!c->expects_failure), "trace_detail",
                                    trace_detail(c, r)));
}

void st_report_finish(json_t *report, size_t failures, const char *path) {
    int count = (int)json_array_size(json_object_get(report, "report_list"));
    json_object_set_new(report, "summary",
                        json_pack("{s:i, s:i, s:i}", "test case count", count, "success count",
                                  count - (int)failures, "failed count", (int)failures));
    autofree char *text = or_die(json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(15)));
    tb_error error;
    die_unless(write_output("--report", path, text, strlen(text), &error), &error);
    json_decref(report);
}
