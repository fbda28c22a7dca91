#include "host.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <io.h>
#include <stdlib.h>

const char *const host_features[] = {"windows", NULL};

enum { PLANE = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10 };

static int to_utf16(uint32_t code, WCHAR units[2]) {
    units[0] = (WCHAR)(code < PLANE ? code : HIGH_SURROGATE + ((code - PLANE) >> SURROGATE_BITS));
    units[1] = (WCHAR)(LOW_SURROGATE + code % (1 << SURROGATE_BITS));
    return code < PLANE ? 1 : 2;
}

uint32_t host_change_case(uint32_t code, bool to_upper) {
    WCHAR units[2], changed[2];
    int count = to_utf16(code, units);
    DWORD how = (to_upper ? LCMAP_UPPERCASE : LCMAP_LOWERCASE) | LCMAP_LINGUISTIC_CASING;
    if (LCMapStringW(LOCALE_INVARIANT, how, units, count, changed, count) != count)
        return code;
    return count == 1 ? changed[0]
                      : PLANE + ((uint32_t)(changed[0] - HIGH_SURROGATE) << SURROGATE_BITS) +
                            (uint32_t)(changed[1] - LOW_SURROGATE);
}

/* Windows classifies only the first plane. Beyond it, a letter is known by its other case. */
bool host_is_of_class(uint32_t code, enum char_class class) {
    static const WORD flags[] = {[ALPHABETIC] = C1_ALPHA,
                                 [WHITESPACE] = C1_SPACE,
                                 [UPPER_CASE] = C1_UPPER,
                                 [LOWER_CASE] = C1_LOWER};
    WORD found = 0;
    if (code < PLANE)
        GetStringTypeW(CT_CTYPE1, &(WCHAR){(WCHAR)code}, 1, &found);
    else if (host_change_case(code, true) != code)
        found = C1_ALPHA | C1_LOWER;
    else if (host_change_case(code, false) != code)
        found = C1_ALPHA | C1_UPPER;
    return found & flags[class];
}

/* A console cannot tell whether a whole line has been typed. */
bool host_is_ready(FILE *file) {
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file));
    DWORD waiting;
    if (GetFileType(handle) == FILE_TYPE_PIPE)
        return !PeekNamedPipe(handle, NULL, 0, NULL, &waiting, NULL) || waiting > 0;
    return !GetConsoleMode(handle, &waiting);
}

bool host_is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

char **host_environment(void) {
    return _environ;
}

#else

#include <locale.h>
#include <poll.h>
#include <wctype.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "runtime.h"

const char *const host_features[] = {"posix", "unix",
#if defined(__linux__)
                                     "gnu-linux",
#elif defined(__APPLE__)
                                     "darwin",
#endif
                                     NULL};

static locale_t unicode(void) {
    static locale_t locale;
    if (!locale && !(locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)) &&
        !(locale = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", NULL)))
        fail(UNBOUND, "characters beyond ASCII need the locale C.UTF-8");
    return locale;
}

uint32_t host_change_case(uint32_t code, bool to_upper) {
    return (uint32_t)(to_upper ? towupper_l((wint_t)code, unicode())
                               : towlower_l((wint_t)code, unicode()));
}

bool host_is_of_class(uint32_t code, enum char_class class) {
    switch (class) {
    case ALPHABETIC:
        return iswalpha_l((wint_t)code, unicode());
    case WHITESPACE:
        return iswspace_l((wint_t)code, unicode());
    case UPPER_CASE:
        return iswupper_l((wint_t)code, unicode());
    default:
        return iswlower_l((wint_t)code, unicode());
    }
}

bool host_is_ready(FILE *file) {
    return poll(&(struct pollfd){.fd = fileno(file), .events = POLLIN}, 1, 0) > 0;
}

bool host_is_absolute(const char *path) {
    return path[0] == '/';
}

char **host_environment(void) {
    extern char **environ; /* NOLINT: only some systems declare it */
    return environ;
}

#endif

/* Once the collector has started a helper, locking the file would cost more than most writes. */
bool host_write(FILE *file, const void *data, size_t bytes) {
#ifdef __linux__
    return fwrite_unlocked(data, 1, bytes, file) == bytes;
#else
    return fwrite(data, 1, bytes, file) == bytes;
#endif
}
