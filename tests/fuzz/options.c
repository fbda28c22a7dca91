/* Fuzzes the option parser: it accepts a string, or refuses it with a reason. What it accepts is
 * in range, and means the same when it is applied twice. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "gc/options/options.h"

static void check_ranges(const struct options *options) {
    uint64_t region = options->region_size;
    assert(region == OPTION_AUTO || (region >= 4096 && (region & (region - 1)) == 0));
    assert(options->heap_limit >= 64 << 10);
    assert(options->workers == OPTION_AUTO || options->workers - 1 < MAX_WORKERS);
    assert(options->contexts - 1 < MAX_CONTEXTS);
    assert(options->max_age >= 2 && options->max_age <= MAX_AGE);
    assert(options->return_share == SHARE_AUTO ||
           (options->return_share >= 0 && options->return_share <= 1));
    assert(options->sample_share >= 0 && options->sample_share <= 1);
    assert(vlhgc_policy_name(options->policy));
    assert(memchr(options->log, 0, sizeof options->log));
    assert(memchr(options->gclog, 0, sizeof options->gclog));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    assert(text);
    for (int running = 0; running < 2; running++) {
        struct options options;
        vlhgc_error error = {""};
        vlhgc_options_init(&options);
        if (vlhgc_options_parse(&options, text, running, &error)) {
            struct options once = options;
            check_ranges(&options);
            bool again = vlhgc_options_parse(&options, text, running, &error);
            assert(again && once.heap_limit == options.heap_limit);
            assert(strcmp(once.log, options.log) == 0);
        } else {
            assert(error.message[0] && memchr(error.message, 0, sizeof error.message));
        }
    }
    free(text);
    return 0;
}
