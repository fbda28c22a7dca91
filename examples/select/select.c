/* vlhgc-select: asks the collector's default policy about region tables that are written out as
 * text. The policy is a pure function, so no heap is needed. */
#include <vlhgc/policy.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/program.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAX_BUDGET 1e9
enum { MAX_REGIONS = 1 << 20 };

static const char usage[] =
    "Usage: vlhgc-select < CASES\n"
    "Prints the regions that the policy rate_of_return chooses. A case is three lines:\n"
    "\n"
    "  case contexts=1 max_age=3 nursery_age=0 return_budget=2 sample_budget=1\n"
    "  survival 0.1 0.5 1 1\n"
    "  regions 0e - 1 1 2 2p 3x\n"
    "\n"
    "case      Settings; those left out are contexts=1 max_age=24 nursery_age=1 copy_forward=1\n"
    "          dynamic=1 return_budget=0 return_share=0.07 sample_budget=0 sample_share=0.03.\n"
    "          A budget of 0 means its share of the nursery's regions.\n"
    "survival  The survival rate of each group, up to 1024: context * (max_age + 1) + age.\n"
    "regions   Up to 1048576, in address order: - if free, or a group and then e if eden,\n"
    "          p if pinned, x if its card list is not accurate.\n"
    "\n"
    "The answer is `chosen` and a letter for each region: N nursery, R rate of return, S core\n"
    "sample, . not chosen. Input lines that start with `chosen` or # are ignored.\n"
    "Exit status: 0, 64 for bad arguments, 65 for a bad case, 74 if reading or writing fails.\n";

static size_t line_number;
static vlhgc_snapshot snapshot;
static vlhgc_group_stats groups[VLHGC_MAX_GROUPS];
static vlhgc_region_stats regions[MAX_REGIONS];
static vlhgc_choice choices[MAX_REGIONS];
static char letters[MAX_REGIONS + 1];

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "vlhgc-select: line %zu: ", line_number);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(STATUS_BAD_DATA);
}

static char *next_word(void) {
    return strtok(NULL, BLANKS);
}

static double real(const char *what, const char *text, double least, double most) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= least && number <= most))
        refuse("%s must be a number from %.0f to %.0f, not '%.40s'", what, least, most, text);
    return number;
}

static unsigned whole(const char *what, const char *text, double least, double most) {
    double number = real(what, text, least, most);
    if (number != floor(number))
        refuse("%s must be a whole number, not '%.40s'", what, text);
    return (unsigned)number;
}

static void read_settings(void) {
    unsigned contexts = 1;
    snapshot = (vlhgc_snapshot){
        .size = sizeof snapshot,
        .regions = regions,
        .groups = groups,
        .max_age = 24,
        .nursery_age = 1,
        .copy_forward = true,
        .dynamic = true,
        .return_budget.share = 0.07,
        .sample_budget.share = 0.03,
    };
    for (char *name; (name = next_word());) {
        char *value = strchr(name, '=');
        if (!value)
            refuse("expected name=value, not '%.40s'", name);
        *value++ = '\0';
        if (strcmp(name, "contexts") == 0)
            contexts = whole(name, value, 1, VLHGC_MAX_GROUPS);
        else if (strcmp(name, "max_age") == 0)
            snapshot.max_age = whole(name, value, 0, VLHGC_MAX_GROUPS - 1);
        else if (strcmp(name, "nursery_age") == 0)
            snapshot.nursery_age = whole(name, value, 0, VLHGC_MAX_GROUPS - 1);
        else if (strcmp(name, "copy_forward") == 0)
            snapshot.copy_forward = whole(name, value, 0, 1);
        else if (strcmp(name, "dynamic") == 0)
            snapshot.dynamic = whole(name, value, 0, 1);
        else if (strcmp(name, "return_budget") == 0)
            snapshot.return_budget.regions = whole(name, value, 0, MAX_BUDGET);
        else if (strcmp(name, "return_share") == 0)
            snapshot.return_budget.share = real(name, value, 0, MAX_BUDGET);
        else if (strcmp(name, "sample_budget") == 0)
            snapshot.sample_budget.regions = whole(name, value, 0, MAX_BUDGET);
        else if (strcmp(name, "sample_share") == 0)
            snapshot.sample_budget.share = real(name, value, 0, MAX_BUDGET);
        else
            refuse("unknown setting '%.40s'; --help lists them", name);
    }
    snapshot.group_count = contexts * (snapshot.max_age + 1);
    if (snapshot.group_count > VLHGC_MAX_GROUPS)
        refuse("%zu groups are more than the limit of %d", snapshot.group_count, VLHGC_MAX_GROUPS);
}

static void read_rates(void) {
    size_t count = 0;
    for (char *word; (word = next_word()); count++)
        if (count < snapshot.group_count)
            groups[count].historical_survival_rate = real("a survival rate", word, 0, 100);
    if (count != snapshot.group_count)
        refuse("%zu survival rates for %zu groups", count, snapshot.group_count);
}

static vlhgc_region_stats region_of(char *word) {
    if (strcmp(word, "-") == 0)
        return (vlhgc_region_stats){.kind = VLHGC_REGION_FREE};
    char *flags = word + strspn(word, "0123456789");
    if (flags == word || flags[strspn(flags, "epx")])
        refuse("a region is - or a group followed by any of e, p and x, not '%.40s'", word);
    vlhgc_region_stats region = {
        .kind = VLHGC_REGION_SMALL,
        .eden = strchr(flags, 'e'),
        .pinned = strchr(flags, 'p'),
        .list_state = strchr(flags, 'x') ? VLHGC_LIST_OVERFLOWED : VLHGC_LIST_ACCURATE,
    };
    *flags = '\0';
    region.group = (uint16_t)whole("a group", word, 0, (double)snapshot.group_count - 1);
    return region;
}

static void read_regions_and_answer(void) {
    for (char *word; (word = next_word());) {
        if (snapshot.region_count == MAX_REGIONS)
            refuse("more regions than the limit of %d", MAX_REGIONS);
        regions[snapshot.region_count++] = region_of(word);
    }
    vlhgc_selection selection = {
        .size = sizeof selection, .choices = choices, .choice_capacity = MAX_REGIONS};
    vlhgc_policy_rate_of_return(&snapshot, &selection, NULL);

    static const char letter_of[] = {
        [VLHGC_NURSERY] = 'N', [VLHGC_RATE_OF_RETURN] = 'R', [VLHGC_CORE_SAMPLE] = 'S'};
    memset(letters, '.', snapshot.region_count);
    for (size_t i = 0; i < selection.choice_count; i++)
        letters[choices[i].region] = letter_of[choices[i].reason];
    printf("chosen %.*s\n", (int)snapshot.region_count, letters);
}

/* The next line, however long; NULL at the end of the input. */
static char *read_line(void) {
    static char *line;
    static size_t capacity;
    size_t length = 0;
    line_number++;
    for (int c = 0; c != '\n' && (c = getc_unlocked(stdin)) != EOF; line[length] = '\0') {
        if (c == '\0')
            refuse("a zero byte: the input must be ASCII or UTF-8 text");
        if (length + 2 > capacity) {
            char *longer = realloc(line, capacity = 2 * capacity + BUFSIZ);
            if (!longer)
                refuse("the line is too long for the memory");
            line = longer;
        }
        line[length++] = (char)c;
    }
    line_number -= !length;
    return length ? line : NULL;
}

static void answer_cases(void) {
    static const struct {
        const char *keyword;
        void (*read)(void);
    } parts[] = {
        {"case", read_settings}, {"survival", read_rates}, {"regions", read_regions_and_answer}};
    size_t part = 0;
    for (char *line; (line = read_line());) {
        bool marked = line_number == 1 && strncmp(line, BYTE_ORDER_MARK, 3) == 0;
        const char *keyword = strtok(line + (marked ? 3 : 0), BLANKS);
        if (!keyword || keyword[0] == '#' || strcmp(keyword, "chosen") == 0)
            continue;
        if (strcmp(keyword, parts[part].keyword) != 0)
            refuse("expected a '%s' line, not '%.40s'", parts[part].keyword, keyword);
        parts[part].read();
        part = (part + 1) % 3;
    }
    if (part != 0)
        refuse("the input ends before the '%s' line", parts[part].keyword);
}

int main(int argc, char **argv) {
    start_program();
    if (argc == 1) {
        answer_cases();
    } else if (strcmp(argv[1], "--help") == 0) {
        fputs(usage, stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        print_version("vlhgc-select");
    } else {
        fprintf(stderr, "vlhgc-select: unexpected argument '%s'\n%s", argv[1], usage);
        return STATUS_USAGE;
    }
    if (ferror(stdin)) {
        perror("vlhgc-select");
        return STATUS_IO_ERROR;
    }
    return output_is_complete("vlhgc-select") ? EXIT_SUCCESS : STATUS_IO_ERROR;
}
