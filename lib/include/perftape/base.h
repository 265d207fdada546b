/* What every part of libperftape shares: the version, errors, and a counter's reading. */
#ifndef PERFTAPE_BASE_H
#define PERFTAPE_BASE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PT_VERSION "1.1.0"
#define PT_API __attribute__((visibility("default")))

/* The PT_VERSION of the library that is running, which can be later than the header's. */
PT_API const char *pt_version(void);

/* A function that can fail returns NULL on success, or an error that the caller destroys. */
struct pt_error;

/* Later versions may add kinds. */
enum pt_error_kind {
    PT_ERROR_USAGE = 1,   /* the request is wrong, or the input cannot answer it */
    PT_ERROR_SYSTEM,      /* a system call failed: see pt_error_errno() */
    PT_ERROR_MEMORY,      /* an allocation failed */
    PT_ERROR_DATA,        /* the input is malformed */
    PT_ERROR_LIMIT,       /* the input is past a documented limit */
    PT_ERROR_UNSUPPORTED, /* this machine, or this version, cannot do it */
};

PT_API enum pt_error_kind pt_error_kind(const struct pt_error *error);
/* Says where and what, for a person. Valid until the error is destroyed. */
PT_API const char *pt_error_message(const struct pt_error *error);
/* The errno behind the error, or 0. */
PT_API int pt_error_errno(const struct pt_error *error);
/* Accepts NULL. */
PT_API void pt_error_destroy(struct pt_error *error);

/* A counter as the kernel reports it. This layout never changes. */
struct pt_reading {
    uint64_t value;
    uint64_t enabled; /* ns in which it should have counted */
    uint64_t running; /* ns in which it did */
};

/* How far a number can be trusted, strongest first. */
enum pt_status {
    PT_MEASURED,
    PT_SCALED,        /* extrapolated from part of the time */
    PT_IDLE,          /* never enabled: the value is 0 */
    PT_PARTIAL,       /* some of the counts are missing */
    PT_NOT_COUNTED,   /* there is no value */
    PT_NOT_SUPPORTED, /* there is no value: the machine lacks the event */
};

/* The name that reports use, such as "not-counted". */
PT_API const char *pt_status_name(enum pt_status status);

#ifdef __cplusplus
}
#endif

#endif
