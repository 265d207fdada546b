#include "report/cli/comparison.h"

#include "report/html/html.h"
#include "report/render/diff.h"

/* A job's log should say why it failed, wherever the table goes. CSV has no verdict at all. */
void cli_tell_gate(const struct out_options *options, const struct diff_gate *gate)
{
    bool passed = gate->outcome == DIFF_PASSED;
    const struct pt_log log = passed ? cli_plain_log() : cli_log();
    if (passed ? options->format == OUT_CSV : options->format != OUT_TEXT || options->path)
        pt_warn(&log, DIFF_GATE_FORMAT, gate->text, diff_outcome_name(gate->outcome), gate->reason);
}

/* Standard error gets the warnings, and what CSV and JSON have no place for. */
static void tell(const struct out_options *options, const struct diff_result *result)
{
    const struct pt_log log = cli_log();
    enum out_format format = options->format;
    bool machine = format == OUT_CSV || format == OUT_JSON;
    PT_EACH (warning, &result->warnings)
        pt_warn(&log, "%s", *warning);
    /* Cases are meant to differ. */
    for (size_t i = 0; machine && !result->paired && i < result->differences.len; i++) {
        const struct diff_difference *difference = &result->differences.at[i];
        pt_warn(&log, "%s differs: %s in base, %s in new", difference->what,
                difference->values[DIFF_BASE], difference->values[DIFF_NEW]);
    }
    for (size_t i = 0; machine && i < result->remarks.len; i++)
        pt_warn(&log, "%s", result->remarks.at[i]);
    PT_EACH (gate, &result->gates)
        cli_tell_gate(options, gate);
}

struct pt_error *cli_show_comparison(const diff_results *results, const struct out_options *options,
                                     struct out *out)
{
    enum out_format format = options->format;
    PT_EACH (result, results)
        tell(options, result);
    if (format == OUT_HTML)
        return html_diff_page(out, results);
    return format == OUT_CSV || format == OUT_JSON ? diff_show_table(results, out, format)
                                                   : diff_show_text(results, out, format);
}

int cli_comparison_status(const struct diff_request *request, const diff_results *results)
{
    bool incomplete = request->files[DIFF_BASE].health.damaged ||
                      request->files[DIFF_NEW].health.damaged ||
                      (request->plan && request->plan->failure.status);
    PT_EACH (result, results) {
        PT_EACH (gate, &result->gates) {
            if (gate->outcome == DIFF_TRIPPED)
                return CLI_NO;
            incomplete |= gate->outcome == DIFF_UNJUDGED;
        }
    }
    return incomplete ? CLI_INCOMPLETE : CLI_DONE;
}
