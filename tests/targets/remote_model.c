/* Has a target make each run of the model that tests/heap/model.c asks for. */
#include "tests/heap/model/model.h"

#include "tests/support/support.h"

struct tally __wrap_model_run(const struct plan *plan); /* NOLINT: the linker's name */

struct tally __wrap_model_run(const struct plan *plan) { /* NOLINT: the linker's name */
    ck_assert_msg(!plan->prepare, "a function cannot be sent to a target");
    const char *path = test_write("exchange", "");
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(plan, sizeof *plan, 1, file) == 1 && fclose(file) == 0);

    struct test_run run = TEST_RUN(NULL, NULL, test_program("target-subject"), "model", path);
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    test_run_free(&run);

    struct tally tally;
    file = fopen(path, "rb");
    ck_assert(file && fread(&tally, sizeof tally, 1, file) == 1 && fgetc(file) == EOF);
    fclose(file);
    return tally;
}
