#include "findings/confirm.h"

#include "base/memory.h"
#include "base/scratch.h"
#include "findings/folder.h"
#include "findings/trial.h"
#include "link/run.h"
#include "report/report.h"

enum {
    RERUNS = 5,
    SCRIPT_ATTEMPTS = 3,
};

// After this much time on one finding, the fewest reruns have to do.
static const double patience_seconds = 0.5;

static bool is_kind(const Outcome *outcome, const json_t *record) {
    return outcome->class == OUTCOME_PANICKED &&
           strcmp(outcome_kind_name(outcome->kind), report_string(record, "kind")) == 0;
}

// Without the shim there are no frames to compare, and a shell reports a signal as a status.
static bool script_agrees(const ProcessResult *result, const Folder *folder) {
    ProcessResult direct = *result;
    if (result->status > 128 && !result->signal)
        direct.signal = result->status - 128, direct.status = 0;
    Outcome outcome;
    outcome_classify(&direct, NULL, &folder->occurrence.limits, &outcome);
    const int signal = (int)report_integer(folder->record, "signal");
    const bool agrees = is_kind(&outcome, folder->record) &&
                        (outcome.kind != PANIC_SIGNAL || outcome.signal == signal);
    outcome_free(&outcome);
    return agrees;
}

static bool run_script(const Folder *folder, bool *agrees) {
    AUTO_FREE char *scratch = scratch_make();
    if (!scratch)
        return false;
    Strings argv = {0}, env = {0};
    strings_add(&argv, "/bin/sh");
    strings_addf(&argv, "%s/repro.sh", folder->dir);
    strings_addf(&env, "TMPDIR=%s", scratch);
    // The script's own copying must not count against the output's limit.
    Limits limits = link_roomy_limits(folder->occurrence.limits);
    limits.output_size = 0;
    if (strcmp(report_string(folder->record, "kind"), "timeout") != 0)
        limits.seconds += 30;
    ProcessResult result = {0};
    const bool ran = process_run(&(Process){.argv = &argv, .env = &env, .limits = limits}, &result);
    *agrees = ran && script_agrees(&result, folder);
    process_result_free(&result);
    strings_free(&argv);
    strings_free(&env);
    dir_remove(scratch);
    return ran;
}

static bool rerun(const Folder *folder, bool *agrees) {
    Trial trial;
    const bool ran = trial_run(&folder->occurrence, &trial);
    *agrees = trial.cause.id && strcmp(trial.cause.id, report_string(folder->record, "id")) == 0;
    trial_free(&trial);
    return ran;
}

// Breaking a limit takes long, and a survey has already seen a hang twice, so there the script is
// the only rerun unless it disagrees.
static bool confirm_folder(const Folder *folder, json_t *finding) {
    const double deadline = process_clock() + patience_seconds;
    bool reproduces = false;
    for (int i = 0; i < SCRIPT_ATTEMPTS && !reproduces && (!i || process_clock() < deadline); i++)
        if (!run_script(folder, &reproduces))
            return false;
    const bool slow = json_object_get(folder->record, "limit") && process_clock() > deadline;
    int reruns = slow && reproduces, reproduced = reruns;
    while (reruns < RERUNS && (reruns < (slow ? 1 : 2) || process_clock() < deadline)) {
        bool agrees;
        if (!rerun(folder, &agrees))
            return false;
        reruns++;
        reproduced += agrees;
    }
    json_object_update_new(finding, json_pack("{s:i, s:i, s:b, s:b}", "reruns", reruns,
                                              "reproduced", reproduced, "flaky",
                                              reproduced < reruns, "reproduces", reproduces));
    return true;
}

bool confirm_finding(const char *dir, json_t *finding) {
    Folder folder;
    const bool confirmed = folder_open(dir, &folder) && confirm_folder(&folder, finding);
    folder_close(&folder);
    return confirmed;
}
