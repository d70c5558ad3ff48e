#include "findings/known.h"

#include "base/memory.h"
#include "findings/folder.h"
#include "report/report.h"

static bool agree(const json_t *left, const json_t *right, const char *key) {
    const json_t *value = json_object_get(left, key);
    return !json_is_null(value) && json_equal(value, json_object_get(right, key));
}

json_t *known_load(const char *dir) {
    static const char *const keys[] = {"id", "kind", "signal", "signature", "build", "iteration"};
    Strings dirs = {0};
    json_auto_t *known = json_array();
    bool loaded = folder_find_all(dir, &dirs);
    for (size_t i = 0; loaded && i < dirs.count; i++) {
        json_auto_t *record = folder_read_record(dirs.items[i]);
        json_t *identity = json_object();
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            json_object_set(identity, keys[k], json_object_get(record, keys[k]));
        json_array_append_new(known, identity);
        loaded = record != NULL;
    }
    strings_free(&dirs);
    return loaded ? json_incref(known) : NULL;
}

bool known_ends_alike(const json_t *stored, const json_t *failure) {
    return agree(stored, failure, "kind") &&
           (strcmp(report_string(stored, "kind"), "signal") != 0 ||
            agree(stored, failure, "signal"));
}

// The ways to match, surest first.
typedef enum {
    MATCH_ID,
    MATCH_SIGNATURE_AND_ITERATION,
    MATCH_SIGNATURE,
} Match;

static bool matches(const json_t *stored, const json_t *finding, Match match) {
    // In another build, other code may have come to lie at the same address.
    if (match == MATCH_ID)
        return agree(stored, finding, "id") &&
               (agree(stored, finding, "build") ||
                !json_is_true(json_object_get(finding, "by_frame")) ||
                !*report_string(stored, "signature") || !*report_string(finding, "signature") ||
                agree(stored, finding, "signature"));
    return known_ends_alike(stored, finding) && agree(stored, finding, "signature") &&
           !agree(stored, finding, "build") &&
           (match == MATCH_SIGNATURE || agree(stored, finding, "iteration"));
}

bool known_matches(const json_t *stored, const json_t *failure) {
    return matches(stored, failure, MATCH_ID) || matches(stored, failure, MATCH_SIGNATURE);
}

// An optimizer may give one line several addresses, and so several ids.
static void excuse(json_t *findings, json_t *finding) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *other = json_array_get(findings, i);
        if (other == finding || (agree(other, finding, "kind") && agree(other, finding, "site") &&
                                 !agree(other, finding, "id")))
            json_object_set_new(other, "known", json_true());
    }
}

static void spend(json_t *unspent, const json_t *stored) {
    json_auto_t *kept = json_incref((json_t *)stored);
    for (size_t i = json_array_size(unspent); i-- > 0;)
        if (agree(json_array_get(unspent, i), kept, "id"))
            json_array_remove(unspent, i);
}

static const json_t *find_match(const json_t *stored, const json_t *finding, Match match) {
    for (size_t i = 0; i < json_array_size(stored); i++)
        if (matches(json_array_get(stored, i), finding, match))
            return json_array_get(stored, i);
    return NULL;
}

void known_mark(const json_t *known, json_t *findings) {
    json_auto_t *unspent = json_deep_copy(known);
    for (Match match = MATCH_ID; match <= MATCH_SIGNATURE; match++) {
        for (size_t i = 0; i < json_array_size(findings); i++) {
            json_t *finding = json_array_get(findings, i);
            if (match != MATCH_ID && json_is_true(json_object_get(finding, "known")))
                continue;
            const json_t *stored = find_match(unspent, finding, match);
            json_object_set_new(finding, "known", json_boolean(stored));
            if (stored && match != MATCH_ID)
                excuse(findings, finding);
            if (stored)
                spend(unspent, stored);
        }
    }
}
