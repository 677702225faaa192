/* Send a simulation's frames to a phasewatch daemon. C99 or C++ with GCC or Clang; link with -lzmq (4.3 or later).
 *
 *     pw_options options = {.run = "quench"};
 *     pw_sender *sender = pw_open(&options);
 *     pw_frame frame = {.count = n, .positions = xyz, .cell = {{lx, 0, 0}, {0, ly, 0}, {0, 0, lz}}};
 *     pw_send(sender, &frame);      (any number of times)
 *     pw_close(sender);
 *
 * Frames stay in memory, or in a spool directory, until the daemon acknowledges them. No call exits the process.
 * Use a sender from one thread. All calls accept NULL, which pw_open returns after printing the error.
 * On SIGTERM, unless the program handles it, all frames are delivered or spooled before the process dies.
 *
 * Neither <time.h> nor <unistd.h> is included in C, since some codes define globals named `time` and `write`.
 * Compile those with -fvisibility=hidden, or libzmq would call them instead of the C library's functions.
 */
#ifndef PHASEWATCH_H
#define PHASEWATCH_H

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/types.h>
#include <zmq.h>

#ifdef __cplusplus
#include <unistd.h>
#else /* strict C99 hides these, or they are in <unistd.h> */
extern uid_t getuid(void);
extern pid_t getpid(void);
extern char *getcwd(char *, size_t);
extern int lstat(const char *, struct stat *), kill(pid_t, int), fileno(FILE *);
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "phasewatch's arrays are little-endian"
#endif

/* ---- Public interface. A field that is zero takes its default. ---- */

typedef struct {
    const char *endpoint; /* ipc://PATH or tcp://HOST:PORT; by default that of a daemon with default settings */
    const char *run;      /* the run's name; default "run" */
    const char *model;    /* one of the daemon's models; by default its first */
    bool resume;          /* continue the run of this name, if it exists */
    bool labels;          /* receive labels */
    size_t buffer_bytes;  /* limit on unacknowledged frames in memory; default 256 MiB */
    double patience;      /* timeout in seconds without an acknowledgement, on closing or with a full spool; default 60 */
    uint64_t spool_bytes; /* limit on the spool, which takes what exceeds the buffer; default 16 GiB */
    const char *select;   /* the species names to analyse, as in "Si,O"; other particles get the label -2 */
} pw_options;

typedef struct {
    const char *name; /* such as "temperature" */
    double value;
} pw_scalar;

typedef struct {
    size_t count;
    const double *positions; /* x, y and z of the first particle */
    size_t stride;           /* bytes between particles in an array of structs; 0 for contiguous arrays */
    double cell[3][3];       /* rows are vectors; all zero for an open system */
    const int64_t *step;     /* this field and all below are optional */
    const double *time;
    const int64_t *ids;
    const double *radii;
    const uint8_t *species;           /* indices into species_names */
    const char *const *species_names; /* NULL-terminated */
    bool open[3];                     /* cell vectors that are not periodic */
    bool two_dimensional;
    const pw_scalar *scalars; /* per-frame values; the last entry has the name NULL */
} pw_frame;

typedef struct {
    char kind[16], before[128], after[128];
    int64_t onset, midpoint, confirmed; /* frame indices in the run */
    int64_t step;                       /* of the midpoint; 0 if the frames have no steps */
} pw_event;

typedef struct pw_message_ {
    struct pw_message_ *next;
    size_t size; /* of the serialized message, which follows this struct */
} pw_message_;

typedef struct pw_segment_ { /* one file of the spool */
    struct pw_segment_ *next;
    int64_t first, count;
    long size;
} pw_segment_;

typedef struct {
    /* Read-only; updated by pw_send, pw_poll and pw_wait. */
    int64_t sent, stored, dropped, errors;   /* frame counts; `errors` counts frames that could not be labelled */
    int transitions, nucleations, novelties; /* event counts of the whole run */
    pw_event event;                          /* the newest event */
    int8_t *labels;                          /* label_count labels of frame number labels_of, in the order sent */
    size_t label_count;
    int64_t labels_of;
    int shifts, discoveries; /* further event counts */

    /* Private. Memory holds the messages with stored <= seq < memory_end_, and the spool those up to spool_end_. */
    void *context_, *socket_, *clock_, *watcher_;
    pw_message_ *oldest_, *newest_, *unsent_, *staged_;
    pw_segment_ *oldest_segment_, *newest_segment_;
    FILE *spool_header_; /* holds the spool's lock */
    size_t memory_bytes_, memory_limit_, in_flight_bytes_, credit_;
    uint64_t spool_bytes_, spool_limit_;
    int64_t memory_end_, spool_end_, unreported_drops_;
    int64_t next_seq_; /* of unsent_; -1 until `opened` arrives */
    long read_offset_; /* of message memory_end_ in its segment */
    double timeout_, reply_wait_start_, last_send_time_, last_progress_time_;
    bool resume_, accepted_, refused_, closed_, timed_out_, ending_, interrupted_, end_request_sent_, finalized_;
    bool locked_, stop_watcher_; /* accessed atomically */
    char endpoint_[512], identity_[1024], selection_[1024], run_path_[4096], spool_directory_[4096];
} pw_sender;

static inline pw_sender *pw_open(const pw_options *options);
static inline void pw_send(pw_sender *sender, const pw_frame *frame); /* copies the frame */
static inline void pw_poll(pw_sender *sender);  /* sends and receives without blocking */
static inline bool pw_wait(pw_sender *sender);  /* blocks until all frames are stored; false on timeout */
static inline bool pw_close(pw_sender *sender); /* false if frames were dropped or remain in a spool */

enum {
    PW_MAX_HEADER_BYTES_ = 1 << 16,
    PW_MAX_MESSAGE_BYTES_ = 1 << 30,
    PW_MIN_COST_ = 4096, /* the minimum credit, in bytes, that a frame consumes */
    PW_SEGMENT_BYTES_ = 8 << 20,
    PW_PATH_BYTES_ = 4200,
    PW_STALE_SECONDS_ = 5, /* without an acknowledgement before the buffer is spooled, in case the process is killed */
    PW_FLUSH_SECONDS_ = 3  /* for delivery on closing, before the buffer is spooled */
};

typedef struct {
    int sigterm_received, sender_count; /* accessed atomically */
    pid_t pid;
} pw_process_state_;
__attribute__((weak)) pw_process_state_ pw_process_; /* weak, so that all translation units share it */

static inline bool pw_is_terminating_(void) { return __atomic_load_n(&pw_process_.sigterm_received, __ATOMIC_SEQ_CST); }

/* ---- Strings and JSON ---- */

/* Always returns false, for use in return statements. */
static inline bool pw_warn_(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("phasewatch: ", stderr), vfprintf(stderr, format, values), fputs("\n", stderr);
    va_end(values);
    return false;
}

/* On overflow the buffer is left full, which pw_is_truncated_ detects. */
static inline void pw_append_(char *text, size_t size, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(text + strlen(text), size - strlen(text), format, values);
    va_end(values);
}

static inline bool pw_is_truncated_(const char *text, size_t size) { return strlen(text) >= size - 1; }
static inline bool pw_has_prefix_(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }
static inline const char *pw_format_bool_(bool value) { return value ? "true" : "false"; }

static inline void pw_append_string_(char *text, size_t size, const char *prefix, const char *value) {
    pw_append_(text, size, "%s\"", prefix);
    for (const unsigned char *c = (const unsigned char *)value; *c; c++)
        pw_append_(text, size, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    pw_append_(text, size, "\"");
}

static inline void pw_append_double_(char *text, size_t size, const char *prefix, double value) {
    char number[32];
    snprintf(number, sizeof number, "%.17g", value);
    if (strchr(number, ',')) *strchr(number, ',') = '.'; /* the locale's decimal separator */
    pw_append_(text, size, "%s%s", prefix, strpbrk(number, "nN") ? "null" : number); /* JSON has no nan or inf */
}

/* Replies are compact JSON in which quotes inside strings are escaped, so a substring search finds a key. */
static inline int64_t pw_parse_integer_(const char *json, const char *key) {
    const char *match = strstr(json, key);
    return match ? strtoll(match + strlen(key), NULL, 10) : 0;
}

static inline void pw_parse_string_(const char *json, const char *key, char *value, size_t size) {
    const char *c = strstr(json, key);
    size_t length = 0;
    for (c = c ? c + strlen(key) : ""; *c && *c != '"' && length < size - 1; c++)
        value[length++] = *c == '\\' && c[1] ? *++c : *c;
    value[length] = 0;
}

/* ---- Connection ---- */

static inline const char *pw_get_env_(const char *name) { return getenv(name) && *getenv(name) ? getenv(name) : NULL; }
static inline double pw_get_time_(pw_sender *s) { return zmq_stopwatch_intermediate(s->clock_) / 1e6; }
static inline void pw_sleep_(long milliseconds) { zmq_poll(NULL, 0, milliseconds); }

static inline bool pw_resolve_endpoint_(pw_sender *s, const char *endpoint) {
    const char *runtime = pw_get_env_("XDG_RUNTIME_DIR");
    char directory[400] = "";
    struct stat status;
    if (endpoint || (endpoint = pw_get_env_("PHASEWATCH_ENDPOINT"))) {
        pw_append_(s->endpoint_, sizeof s->endpoint_, "%s", endpoint);
        return pw_has_prefix_(endpoint, "tcp://") || (pw_has_prefix_(endpoint, "ipc://") && endpoint[6] != '@') ||
               pw_warn_("endpoint must be ipc://PATH or tcp://HOST:PORT, got %s", endpoint);
    }
    if (runtime) pw_append_(directory, sizeof directory, "%s/phasewatch", runtime);
    if (!runtime || (mkdir(directory, 0700) && errno != EEXIST)) {
        snprintf(directory, sizeof directory, "/tmp/phasewatch-%lu", (unsigned long)getuid());
        mkdir(directory, 0700);
    }
    pw_append_(s->endpoint_, sizeof s->endpoint_, "ipc://%s/frames", directory);
    return (!lstat(directory, &status) && S_ISDIR(status.st_mode) && status.st_uid == getuid() && !(status.st_mode & 077)) ||
           pw_warn_("%s must be a directory that you own, with mode 700", directory);
}

static inline bool pw_read_key_(const char *name, bool is_secret, char key[41]) {
    const char *config = pw_get_env_("XDG_CONFIG_HOME"), *home = pw_get_env_("HOME");
    char path[PW_PATH_BYTES_] = "";
    struct stat status;
    pw_append_(path, sizeof path, "%s%s/phasewatch/keys/%s", config ? config : home ? home : "", config ? "" : "/.config", name);
    if (is_secret && !stat(path, &status) && status.st_mode & 077) return pw_warn_("%s is accessible to other users", path);
    FILE *file = fopen(path, "r");
    bool is_valid = file && fscanf(file, "%40s", key) == 1 && strlen(key) == 40;
    if (file) fclose(file);
    return is_valid;
}

/* Enable CURVE, with the same key files as the Python client. */
static inline bool pw_configure_tcp_(pw_sender *s) {
    char secret_key[41], public_key[41], trusted_key[41], name[600] = "";
    const char *server_key = pw_get_env_("PHASEWATCH_SERVER_KEY");
    int ipv6 = s->endpoint_[6] == '[', heartbeat_interval = 10000, heartbeat_timeout = 120000;
    if (!pw_read_key_("secret.key", true, secret_key) || zmq_curve_public(public_key, secret_key))
        return pw_warn_("TCP requires a valid key: run `phasewatch keys` once as this user");
    pw_append_(name, sizeof name, "servers/%s.key", s->endpoint_ + strlen("tcp://"));
    for (char *c = name; *c; c++) *c = *c == ':' ? '_' : *c;
    if (!server_key) server_key = pw_read_key_(name, false, trusted_key) ? trusted_key : public_key;
    zmq_setsockopt(s->socket_, ZMQ_IPV6, &ipv6, sizeof ipv6);
    zmq_setsockopt(s->socket_, ZMQ_HEARTBEAT_IVL, &heartbeat_interval, sizeof heartbeat_interval);
    zmq_setsockopt(s->socket_, ZMQ_HEARTBEAT_TIMEOUT, &heartbeat_timeout, sizeof heartbeat_timeout);
    if (strlen(server_key) != 40 || zmq_setsockopt(s->socket_, ZMQ_CURVE_SERVERKEY, server_key, 40) ||
        zmq_setsockopt(s->socket_, ZMQ_CURVE_PUBLICKEY, public_key, 40) ||
        zmq_setsockopt(s->socket_, ZMQ_CURVE_SECRETKEY, secret_key, 40))
        return pw_warn_("the daemon's key is not a CURVE key, or this libzmq lacks CURVE");
    return true;
}

#ifdef __ELF__
/* A weak reference, so that glibc before 2.34 needs no -ldl. The check is skipped where dlsym is not linked. */
static void *pw_dlsym_(void *, const char *) __attribute__((weakref("dlsym")));
static inline bool pw_check_symbol_(const char *name) {
    void *library_symbol = pw_dlsym_ ? pw_dlsym_((void *)-1 /* RTLD_NEXT */, name) : NULL;
    return !library_symbol || pw_dlsym_(NULL /* RTLD_DEFAULT */, name) == library_symbol ||
           pw_warn_("this program's `%s` overrides the C library's: compile with -fvisibility=hidden", name);
}
#else
static inline bool pw_check_symbol_(const char *name) { return name != NULL; }
#endif

static inline bool pw_connect_(pw_sender *s) {
    int linger_milliseconds = 100, unlimited = 0, enabled = 1;
    if (!pw_check_symbol_("write") || !pw_check_symbol_("time")) return false;
    if (!(s->context_ = zmq_ctx_new()) || !(s->socket_ = zmq_socket(s->context_, ZMQ_DEALER)))
        return pw_warn_("cannot create a socket: %s", zmq_strerror(errno));
    zmq_setsockopt(s->socket_, ZMQ_LINGER, &linger_milliseconds, sizeof linger_milliseconds);
    zmq_setsockopt(s->socket_, ZMQ_SNDHWM, &unlimited, sizeof unlimited); /* the daemon's credit bounds the queue */
    zmq_setsockopt(s->socket_, ZMQ_IMMEDIATE, &enabled, sizeof enabled);
    if (pw_has_prefix_(s->endpoint_, "tcp://") && !pw_configure_tcp_(s)) return false;
    return !zmq_connect(s->socket_, s->endpoint_) || pw_warn_("cannot connect to %s: %s", s->endpoint_, zmq_strerror(errno));
}

static inline bool pw_poll_socket_(pw_sender *s, short events, long milliseconds) {
    zmq_pollitem_t item = {s->socket_, 0, events, 0};
    return zmq_poll(&item, 1, milliseconds) > 0;
}

/* ---- Serialization. These functions return NULL if memory is exhausted. ---- */

static inline void pw_format_open_(pw_sender *s, char *text, size_t size) {
    pw_append_(text, size, "{\"type\":\"open\",\"version\":1%s,\"resume\":%s,\"stored\":%lld}", s->identity_,
               pw_format_bool_(s->resume_ && !s->accepted_), (long long)s->stored);
}

static inline pw_message_ *pw_allocate_message_(const char *header, size_t payload_bytes) {
    size_t length = strlen(header);
    pw_message_ *message = (pw_message_ *)malloc(sizeof *message + length + payload_bytes);
    if (!message) return NULL;
    message->next = NULL, message->size = length + payload_bytes;
    memcpy(message + 1, header, length);
    return message;
}

static inline pw_message_ *pw_pack_failure_(int64_t seq, const char *reason, int64_t lost_count) {
    char header[256] = "";
    pw_append_(header, sizeof header, "{\"type\":\"failure\",\"seq\":%lld,\"reason\":\"%s\",\"lost\":%lld}\n", (long long)seq,
               reason, (long long)lost_count);
    return pw_allocate_message_(header, 0);
}

static inline void pw_format_frame_header_(pw_sender *s, const pw_frame *f, bool has_cell, char *text, size_t size) {
    pw_append_(text, size, "{\"type\":\"frame\",\"seq\":%lld,\"count\":%zu,\"dimensions\":%d", (long long)s->sent, f->count,
               f->two_dimensional ? 2 : 3);
    pw_append_(text, size, ",\"cell\":%s,\"ids\":%s,\"radii\":%s,\"selected\":%s", pw_format_bool_(has_cell),
               pw_format_bool_(f->ids), pw_format_bool_(f->radii), pw_format_bool_(*s->selection_));
    pw_append_(text, size, ",\"pbc\":[%s,%s,%s]", pw_format_bool_(has_cell && !f->open[0]),
               pw_format_bool_(has_cell && !f->open[1]), pw_format_bool_(has_cell && !f->open[2]));
    if (f->step) pw_append_(text, size, ",\"step\":%lld", (long long)*f->step);
    if (f->time) pw_append_double_(text, size, ",\"time\":", *f->time);
    if (f->species) {
        pw_append_(text, size, ",\"species\":[");
        for (int i = 0; f->species_names && f->species_names[i]; i++)
            pw_append_string_(text, size, i ? "," : "", f->species_names[i]);
        pw_append_(text, size, "]");
    }
    pw_append_(text, size, ",\"scalars\":{");
    for (const pw_scalar *scalar = f->scalars; scalar && scalar->name; scalar++) {
        pw_append_string_(text, size, scalar == f->scalars ? "" : ",", scalar->name);
        pw_append_double_(text, size, ":", scalar->value);
    }
    pw_append_(text, size, "}}\n");
}

/* Return the end of the copied data. */
static inline char *pw_copy_strided_(char *target, const void *source, size_t size, size_t stride, size_t count) {
    for (size_t i = 0; source && i < count; i++, target += size)
        memcpy(target, (const char *)source + i * (stride ? stride : size), size);
    return target;
}

/* Fill `selected` (count bytes) from the `select` option. Return false if the frame has particles and none matches. */
static inline bool pw_select_particles_(pw_sender *s, const pw_frame *f, char *selected) {
    bool is_species_selected[256] = {false}, has_match = !f->count;
    if (!f->species || !f->species_names) return has_match;
    for (int i = 0; i < 256 && f->species_names[i]; i++) {
        char item[sizeof s->selection_] = "";
        pw_append_(item, sizeof item, ",%s,", f->species_names[i]);
        is_species_selected[i] = strstr(s->selection_, item) != NULL;
    }
    for (size_t i = 0; i < f->count; i++)
        has_match |= selected[i] = is_species_selected[f->species[i * (f->stride ? f->stride : 1)]];
    return has_match;
}

static inline pw_message_ *pw_pack_frame_(pw_sender *s, const pw_frame *f) {
    char header[8192] = "";
    bool has_cell = false;
    size_t particle_bytes = 24 + (f->ids ? 8 : 0) + (f->radii ? 4 : 0) + (f->species ? 1 : 0) + (*s->selection_ ? 1 : 0);
    for (int i = 0; i < 9; i++) has_cell |= f->cell[i / 3][i % 3] != 0;
    pw_format_frame_header_(s, f, has_cell, header, sizeof header);
    if (f->count && !f->positions) return pw_pack_failure_(s->sent, "the frame has no positions", 0);
    if (pw_is_truncated_(header, sizeof header) || f->count > (PW_MAX_MESSAGE_BYTES_ - PW_MAX_HEADER_BYTES_) / particle_bytes)
        return pw_pack_failure_(s->sent, "the frame or its header is over the limit of a message", 0);
    pw_message_ *message = pw_allocate_message_(header, (has_cell ? sizeof f->cell : 0) + particle_bytes * f->count);
    if (!message) return NULL;
    char *target = pw_copy_strided_((char *)(message + 1) + strlen(header), f->cell, sizeof f->cell, 0, has_cell);
    target = pw_copy_strided_(target, f->ids, 8, f->stride, f->count);
    target = pw_copy_strided_(target, f->positions, 24, f->stride, f->count);
    for (size_t i = 0; f->radii && i < f->count; i++) {
        float radius = (float)*(const double *)((const char *)f->radii + i * (f->stride ? f->stride : sizeof(double)));
        target = pw_copy_strided_(target, &radius, 4, 0, 1);
    }
    target = pw_copy_strided_(target, f->species, 1, f->stride, f->count);
    if (!*s->selection_ || pw_select_particles_(s, f, target)) return message;
    free(message);
    return pw_pack_failure_(s->sent, "`select` matches no particle's name in species_names", 0);
}

/* ---- The backlog: a queue in memory, and a spool in the format that `phasewatch send` delivers ---- */

static inline void pw_push_message_(pw_sender *s, pw_message_ *message) {
    *(s->oldest_ ? &s->newest_->next : &s->oldest_) = message;
    if (s->next_seq_ == s->memory_end_) s->unsent_ = message;
    s->newest_ = message, s->memory_bytes_ += message->size, s->memory_end_++;
}

/* The path of `segment`, or of the spool's header if that is NULL. */
static inline const char *pw_format_path_(pw_sender *s, const pw_segment_ *segment, char path[PW_PATH_BYTES_]) {
    *path = 0;
    pw_append_(path, PW_PATH_BYTES_, segment ? "%s/%012lld-%lld.frames" : "%s/spool.json", s->spool_directory_,
               segment ? (long long)segment->first : 0, segment ? (long long)segment->count : 0);
    return path;
}

/* Create and lock the spool if necessary. The header is overwritten without truncation, since it only grows. */
static inline bool pw_write_spool_header_(pw_sender *s) {
    char path[PW_PATH_BYTES_], text[16384] = "";
    if (!s->spool_header_) {
        mkdir(s->spool_directory_, 0700);
        if (!(s->spool_header_ = fopen(pw_format_path_(s, NULL, path), "w"))) return false;
        flock(fileno(s->spool_header_), LOCK_EX | LOCK_NB);
    }
    pw_append_string_(text, sizeof text, "{\"endpoint\":", s->endpoint_);
    pw_append_string_(text, sizeof text, ",\"run_path\":", s->run_path_);
    pw_append_(text, sizeof text, ",\"opening\":"), pw_format_open_(s, text, sizeof text);
    rewind(s->spool_header_);
    return fprintf(s->spool_header_, "%s}", text) > 0 && !fflush(s->spool_header_);
}

static inline uint32_t pw_compute_crc32_(const pw_message_ *message) {
    uint32_t table[256], crc = 0xFFFFFFFFu;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xEDB88320u : 0);
    }
    for (size_t i = 0; i < message->size; i++) crc = crc >> 8 ^ table[(crc ^ ((const uint8_t *)(message + 1))[i]) & 255];
    return ~crc;
}

/* Append message `seq` to the newest segment, then rename that, so that a name never counts a partial message. */
static inline bool pw_spool_message_(pw_sender *s, int64_t seq, const pw_message_ *message) {
    char old_path[PW_PATH_BYTES_], new_path[PW_PATH_BYTES_];
    if (s->spool_bytes_ >= s->spool_limit_ && !s->ending_) return false;
    if (!s->oldest_segment_ || s->newest_segment_->size >= PW_SEGMENT_BYTES_) {
        pw_segment_ *created = pw_write_spool_header_(s) ? (pw_segment_ *)calloc(1, sizeof *created) : NULL;
        if (!created) return false;
        created->first = seq;
        *(s->oldest_segment_ ? &s->newest_segment_->next : &s->oldest_segment_) = created;
        s->newest_segment_ = created;
    }
    pw_segment_ *segment = s->newest_segment_, updated = *segment;
    uint32_t prefix[2] = {(uint32_t)message->size, pw_compute_crc32_(message)};
    updated.count++, updated.size += (long)(sizeof prefix + message->size);
    FILE *file = fopen(pw_format_path_(s, segment, old_path), segment->count ? "r+b" : "wb");
    if (!file) return false;
    bool is_written = !fseek(file, segment->size, SEEK_SET) && fwrite(prefix, sizeof prefix, 1, file) &&
                      fwrite(message + 1, message->size, 1, file);
    if (fclose(file) || !is_written || rename(old_path, pw_format_path_(s, &updated, new_path))) return false;
    if (seq == s->memory_end_) s->read_offset_ = segment->size;
    s->spool_bytes_ += (uint64_t)(updated.size - segment->size), s->spool_end_ = seq + 1, *segment = updated;
    return true;
}

/* Copy to the spool the messages that are only in memory. */
static inline bool pw_spool_memory_(pw_sender *s) {
    int64_t seq = s->stored;
    if (s->spool_end_ >= s->memory_end_) return true;
    for (pw_message_ *message = s->oldest_; message; message = message->next, seq++)
        if (seq >= s->spool_end_ && !pw_spool_message_(s, seq, message)) return false;
    return true;
}

/* Read message memory_end_ from the spool. */
static inline pw_message_ *pw_load_message_(pw_sender *s) {
    char path[PW_PATH_BYTES_];
    uint32_t prefix[2];
    pw_message_ *message = NULL;
    pw_segment_ *segment = s->oldest_segment_;
    while (segment->first + segment->count <= s->memory_end_) segment = segment->next;
    if (segment->first == s->memory_end_) s->read_offset_ = 0;
    FILE *file = fopen(pw_format_path_(s, segment, path), "rb");
    if (!file && errno != ENOENT) return NULL; /* retried at the next poll */
    bool is_intact = file && !fseek(file, s->read_offset_, SEEK_SET) && fread(prefix, sizeof prefix, 1, file) &&
                     (long)prefix[0] < segment->size && (message = pw_allocate_message_("", prefix[0])) &&
                     fread(message + 1, prefix[0], 1, file) && pw_compute_crc32_(message) == prefix[1];
    if (file) fclose(file);
    s->read_offset_ = is_intact ? s->read_offset_ + (long)(sizeof prefix + prefix[0]) : segment->size;
    if (is_intact) return message;
    free(message);
    return pw_pack_failure_(s->memory_end_, "gap: this frame is damaged or missing in the spool", 0);
}

/* Move staged_ to memory or to the spool. Return false if neither has space. */
static inline bool pw_try_enqueue_(pw_sender *s) {
    if (!s->staged_) return true;
    if (s->stored == s->sent) s->last_progress_time_ = pw_get_time_(s);
    if (s->memory_end_ == s->sent && (s->memory_bytes_ < s->memory_limit_ || s->ending_))
        pw_push_message_(s, s->staged_);
    else if (pw_spool_memory_(s) && pw_spool_message_(s, s->sent, s->staged_))
        free(s->staged_);
    else
        return false;
    s->staged_ = NULL, s->sent++;
    return true;
}

static inline size_t pw_get_cost_(const pw_message_ *m) { return m->size > PW_MIN_COST_ ? m->size : (size_t)PW_MIN_COST_; }

/* Discard the messages with seq < stored. */
static inline void pw_release_messages_(pw_sender *s, int64_t stored) {
    char path[PW_PATH_BYTES_];
    for (pw_message_ *message; (message = s->oldest_) && s->stored < stored; s->stored++, free(message)) {
        if (s->stored < s->next_seq_) s->in_flight_bytes_ -= pw_get_cost_(message);
        if (s->stored == s->next_seq_) s->next_seq_++, s->unsent_ = message->next;
        s->oldest_ = message->next, s->memory_bytes_ -= message->size;
        s->timed_out_ = false, s->last_progress_time_ = pw_get_time_(s);
    }
    for (pw_segment_ *segment; (segment = s->oldest_segment_) && segment->first + segment->count <= s->stored; free(segment)) {
        remove(pw_format_path_(s, segment, path));
        s->oldest_segment_ = segment->next, s->spool_bytes_ -= (uint64_t)segment->size;
    }
}

/* ---- The protocol of docs/wire.md ---- */

static inline void pw_reset_session_(pw_sender *s) { s->next_seq_ = -1, s->reply_wait_start_ = -1e9; }

static inline bool pw_transmit_(pw_sender *s, const void *bytes, size_t size) {
    if (zmq_send(s->socket_, bytes, size, ZMQ_DONTWAIT) < 0) return pw_reset_session_(s), false;
    s->last_send_time_ = pw_get_time_(s);
    if (s->next_seq_ <= s->stored) s->reply_wait_start_ = s->last_send_time_;
    return true;
}

static inline void pw_send_open_(pw_sender *s) {
    char text[2048] = "";
    pw_format_open_(s, text, sizeof text), pw_append_(text, sizeof text, "\n");
    s->next_seq_ = -1;
    if (!pw_transmit_(s, text, strlen(text)) && pw_get_time_(s) - s->last_send_time_ > 10) {
        /* libzmq does not reconnect after a failed handshake */
        zmq_disconnect(s->socket_, s->endpoint_), zmq_connect(s->socket_, s->endpoint_);
        s->last_send_time_ = pw_get_time_(s);
    }
}

static inline void pw_acknowledge_(pw_sender *s, const char *reply) {
    char reason[512];
    const char *events = strstr(reply, "\"events\":[");
    for (const char *error = reply; (error = strstr(error, "{\"seq\":")) && error < events; error++) {
        if (pw_parse_integer_(error, "\"seq\":") < s->stored || s->errors++) continue;
        pw_parse_string_(error, "\"reason\":\"", reason, sizeof reason);
        pw_warn_("frame %lld was not labelled: %s", (long long)pw_parse_integer_(error, "\"seq\":"), reason);
    }
    for (const char *event = reply; (event = strstr(event, "{\"kind\":\"")); event++) {
        pw_parse_string_(event, "\"kind\":\"", s->event.kind, sizeof s->event.kind);
        pw_parse_string_(event, "\"before\":\"", s->event.before, sizeof s->event.before);
        pw_parse_string_(event, "\"after\":\"", s->event.after, sizeof s->event.after);
        s->event.onset = pw_parse_integer_(event, "\"onset\":");
        s->event.midpoint = pw_parse_integer_(event, "\"midpoint\":");
        s->event.confirmed = pw_parse_integer_(event, "\"confirmed\":");
        s->event.step = pw_parse_integer_(event, "\"step\":");
        s->shifts += !strcmp(s->event.kind, "shift");
        s->discoveries += !strcmp(s->event.kind, "discovery");
        s->transitions += !strcmp(s->event.kind, "transition");
        s->nucleations += !strcmp(s->event.kind, "nucleation");
        s->novelties += !strcmp(s->event.kind, "novelty");
    }
    s->credit_ = (size_t)pw_parse_integer_(reply, "\"credit\":");
    pw_release_messages_(s, pw_parse_integer_(reply, "\"stored\":"));
}

static inline void pw_rewind_to_(pw_sender *s, int64_t seq) {
    s->unsent_ = s->oldest_, s->in_flight_bytes_ = 0, s->end_request_sent_ = false;
    for (s->next_seq_ = s->stored; s->unsent_ && s->next_seq_ < seq; s->next_seq_++)
        s->in_flight_bytes_ += pw_get_cost_(s->unsent_), s->unsent_ = s->unsent_->next;
}

static inline void pw_copy_labels_(pw_sender *s, const char *reply, size_t size) {
    size_t count = (size_t)pw_parse_integer_(reply, "\"count\":");
    int8_t *labels = count <= size ? (int8_t *)realloc(s->labels, count + 1) : NULL;
    if (!labels) return;
    s->labels = (int8_t *)memcpy(labels, reply + size - count, count);
    s->label_count = count, s->labels_of = pw_parse_integer_(reply, "\"seq\":");
}

static inline void pw_handle_reply_(pw_sender *s, char *reply, size_t size) {
    char *header_end = (char *)memchr(reply, '\n', size), type[16], reason[512];
    if (!header_end) return;
    *header_end = 0;
    pw_parse_string_(reply, "{\"type\":\"", type, sizeof type);
    if (strcmp(type, "ping")) s->reply_wait_start_ = pw_get_time_(s);
    if (!strcmp(type, "opened")) {
        s->accepted_ = true, s->transitions = s->nucleations = s->novelties = s->shifts = s->discoveries = 0;
        if (!*s->run_path_) pw_parse_string_(reply, "\"path\":\"", s->run_path_, sizeof s->run_path_);
        pw_acknowledge_(s, reply);
        if (s->next_seq_ < 0) pw_rewind_to_(s, pw_parse_integer_(reply, "\"next\":"));
    } else if (!strcmp(type, "stored")) {
        pw_acknowledge_(s, reply);
    } else if (!strcmp(type, "labels")) {
        if (!s->interrupted_) pw_copy_labels_(s, reply, size); /* the program may be reading them concurrently */
    } else if (!strcmp(type, "reopen") && s->next_seq_ >= 0) {
        pw_reset_session_(s);
    } else if (!strcmp(type, "closed")) {
        s->closed_ = true;
    } else if (!strcmp(type, "refused") || (!strcmp(type, "rejected") && !s->accepted_)) {
        pw_parse_string_(reply, "\"reason\":\"", reason, sizeof reason);
        pw_warn_("%s", reason), s->refused_ = true;
    }
}

static inline void pw_send_frames_(pw_sender *s) {
    pw_message_ *message;
    while (s->memory_end_ < s->sent && s->memory_bytes_ < s->memory_limit_ && (message = pw_load_message_(s)))
        pw_push_message_(s, message);
    while (s->next_seq_ >= 0 && (message = s->unsent_)) {
        if (s->next_seq_ - s->stored >= 2 && s->in_flight_bytes_ + pw_get_cost_(message) > s->credit_) return;
        if (!pw_transmit_(s, message + 1, message->size)) return;
        s->in_flight_bytes_ += pw_get_cost_(message), s->unsent_ = message->next, s->next_seq_++;
    }
}

static inline void pw_transfer_messages_(pw_sender *s) {
    zmq_msg_t reply;
    char text[64] = "";
    zmq_msg_init(&reply);
    while (pw_poll_socket_(s, ZMQ_POLLIN, 0) && zmq_msg_recv(&reply, s->socket_, ZMQ_DONTWAIT) >= 0)
        pw_handle_reply_(s, (char *)zmq_msg_data(&reply), zmq_msg_size(&reply));
    zmq_msg_close(&reply);
    if (pw_get_time_(s) - s->last_progress_time_ > PW_STALE_SECONDS_)
        pw_spool_memory_(s), s->last_progress_time_ = pw_get_time_(s);
    if (s->refused_ || s->closed_) return;
    if ((s->next_seq_ != s->stored || s->end_request_sent_) && pw_get_time_(s) - s->reply_wait_start_ > 1) pw_send_open_(s);
    pw_send_frames_(s);
    if (s->ending_ && !s->staged_ && !s->end_request_sent_ && s->next_seq_ >= (s->interrupted_ ? 0 : s->sent)) {
        pw_append_(text, sizeof text, "{\"type\":\"%s\",\"sent\":%lld}\n", s->interrupted_ ? "interrupt" : "close",
                   (long long)s->sent);
        s->end_request_sent_ = pw_transmit_(s, text, strlen(text));
    }
}

static inline bool pw_is_accepted_(pw_sender *s) { return s->accepted_; }
static inline bool pw_is_drained_(pw_sender *s) { return s->stored == s->sent; }
static inline bool pw_is_closed_(pw_sender *s) { return s->closed_; }

/* Poll until `condition` holds, for at most `timeout` seconds. With a timeout of 0, wait while acknowledgements
 * arrive within timeout_; after that has expired once, do not wait again until one arrives. */
static inline bool pw_wait_until_(pw_sender *s, bool (*condition)(pw_sender *), double timeout) {
    double start = pw_get_time_(s);
    for (int64_t stored = s->stored;; pw_poll_socket_(s, ZMQ_POLLIN, 10)) {
        pw_transfer_messages_(s);
        if (condition(s)) return true;
        if (!timeout && s->stored > stored) stored = s->stored, start = pw_get_time_(s);
        if (!timeout) s->timed_out_ |= pw_get_time_(s) - start > s->timeout_;
        if (timeout ? pw_get_time_(s) - start > timeout : s->timed_out_) return false;
        if (s->refused_ || s->closed_ || (pw_is_terminating_() && !s->interrupted_)) return false;
    }
}

/* Queue `message`, which may be NULL, waiting for space if necessary. Return false if it is dropped. */
static inline bool pw_enqueue_(pw_sender *s, pw_message_ *message) {
    s->staged_ = message;
    if (message && (pw_try_enqueue_(s) || pw_wait_until_(s, pw_try_enqueue_, 0))) return true;
    free(message), s->staged_ = NULL;
    return false;
}

static inline bool pw_enqueue_gap_(pw_sender *s) {
    char reason[128] = "";
    if (!s->unreported_drops_) return true;
    pw_append_(reason, sizeof reason, "gap: %lld frames were dropped because the spool was full or not writable",
               (long long)s->unreported_drops_);
    if (pw_enqueue_(s, pw_pack_failure_(s->sent, reason, s->unreported_drops_))) s->unreported_drops_ = 0;
    return !s->unreported_drops_;
}

/* Deliver or spool the remaining frames. The run is finished, unless SIGTERM has arrived. */
static inline void pw_finalize_(pw_sender *s) {
    char path[PW_PATH_BYTES_];
    s->ending_ = s->finalized_ = true;
    pw_enqueue_gap_(s);
    double flush_timeout = s->timeout_ < PW_FLUSH_SECONDS_ ? s->timeout_ : (double)PW_FLUSH_SECONDS_;
    if (!pw_is_terminating_() && (s->sent || s->accepted_) && !pw_wait_until_(s, pw_is_closed_, flush_timeout))
        pw_spool_memory_(s), pw_wait_until_(s, pw_is_closed_, 0); /* the process may be killed during this wait */
    if (pw_is_terminating_() && !s->closed_) {
        s->interrupted_ = true, s->end_request_sent_ = false;
        pw_transfer_messages_(s), pw_spool_memory_(s), pw_wait_until_(s, pw_is_drained_, flush_timeout);
    }
    long long remaining = s->sent - s->stored;
    if (remaining && pw_spool_memory_(s) && pw_write_spool_header_(s))
        pw_warn_("%lld frames are not stored yet. Deliver the spool with: phasewatch send '%s'", remaining, s->spool_directory_);
    else if (remaining)
        pw_warn_("%lld frames are not stored, and %s cannot be written: %s", remaining, s->spool_directory_, strerror(errno));
    if (s->spool_header_) fclose(s->spool_header_);
    if (s->spool_header_ && !remaining) remove(pw_format_path_(s, NULL, path)), remove(s->spool_directory_);
    zmq_close(s->socket_), s->socket_ = NULL;
    while (zmq_ctx_term(s->context_) && errno == EINTR) continue;
    s->context_ = NULL;
}

/* ---- SIGTERM. The handler only sets a flag; each sender's watcher thread does the work. ---- */

static inline void pw_lock_(pw_sender *s) {
    while (__atomic_test_and_set(&s->locked_, __ATOMIC_ACQUIRE)) pw_sleep_(1);
}

static inline void pw_unlock_(pw_sender *s) { __atomic_clear(&s->locked_, __ATOMIC_RELEASE); }

/* Begin a public call. After SIGTERM, this blocks until the process dies. */
static inline void pw_begin_call_(pw_sender *s) {
    for (pw_lock_(s); pw_is_terminating_(); pw_lock_(s)) pw_unlock_(s), pw_sleep_(100);
}

static inline void pw_replace_handler_(void (*expected)(int), void (*handler)(int)) {
#ifdef SA_RESTART
    struct sigaction current;
    if (!sigaction(SIGTERM, NULL, &current) && current.sa_handler == expected) signal(SIGTERM, handler);
#else /* strict C99 has no sigaction */
    void (*current)(int) = signal(SIGTERM, handler);
    if (current != expected) signal(SIGTERM, current);
#endif
}

#ifdef __cplusplus
extern "C"
#endif
__attribute__((weak)) void pw_handle_sigterm_(int number);
void pw_handle_sigterm_(int number) {
    bool is_forked = getpid() != pw_process_.pid; /* a child has no watcher thread */
    signal(number, is_forked ? SIG_DFL : pw_handle_sigterm_);
    if (is_forked)
        raise(number);
    else
        __atomic_store_n(&pw_process_.sigterm_received, 1, __ATOMIC_SEQ_CST);
}

static inline void pw_watch_sigterm_(void *sender) {
    pw_sender *s = (pw_sender *)sender;
    while (!pw_is_terminating_() && !__atomic_load_n(&s->stop_watcher_, __ATOMIC_SEQ_CST)) pw_sleep_(50);
    pw_lock_(s);
    if (!s->finalized_) pw_finalize_(s);
    pw_unlock_(s);
    if (__atomic_sub_fetch(&pw_process_.sender_count, 1, __ATOMIC_SEQ_CST)) return;
    pw_replace_handler_(pw_handle_sigterm_, SIG_DFL);
    if (pw_is_terminating_()) signal(SIGTERM, SIG_DFL), kill(getpid(), SIGTERM);
}

/* ---- Public functions ---- */

static inline void pw_free_(pw_sender *s) {
    for (pw_message_ *next; s->oldest_; s->oldest_ = next) next = s->oldest_->next, free(s->oldest_);
    for (pw_segment_ *next; s->oldest_segment_; s->oldest_segment_ = next)
        next = s->oldest_segment_->next, free(s->oldest_segment_);
    if (s->socket_) zmq_close(s->socket_);
    while (s->context_ && zmq_ctx_term(s->context_) && errno == EINTR) continue;
    zmq_stopwatch_stop(s->clock_), free(s->labels), free(s);
}

static inline bool pw_apply_options_(pw_sender *s, const pw_options *options) {
    unsigned long long id[2];
    struct timeval now;
    FILE *source = fopen("/dev/urandom", "rb");
    bool has_id = source && fread(id, sizeof id, 1, source);
    if (source) fclose(source);
    if (!has_id) return pw_warn_("cannot read /dev/urandom");
    gettimeofday(&now, NULL);
    s->resume_ = options->resume, s->timeout_ = options->patience > 0 ? options->patience : 60;
    s->memory_limit_ = options->buffer_bytes ? options->buffer_bytes : (size_t)256 << 20;
    s->spool_limit_ = options->spool_bytes ? options->spool_bytes : (uint64_t)16 << 30;
    if (!getcwd(s->spool_directory_, sizeof s->spool_directory_ - 64)) strcpy(s->spool_directory_, ".");
    pw_append_(s->spool_directory_, sizeof s->spool_directory_, "/phasewatch-spool-%016llx", id[0]);
    if (options->select) pw_append_(s->selection_, sizeof s->selection_, ",%s,", options->select);
    for (char *c; (c = strstr(s->selection_, ", "));) memmove(c + 1, c + 2, strlen(c + 1));
    pw_append_(s->identity_, sizeof s->identity_, ",\"sender\":\"%016llx%016llx\",\"labels\":%s", id[0], id[1],
               pw_format_bool_(options->labels));
    pw_append_(s->identity_, sizeof s->identity_,
               ",\"event_kinds\":[\"transition\",\"nucleation\",\"novelty\",\"shift\",\"discovery\"]");
    pw_append_double_(s->identity_, sizeof s->identity_, ",\"started\":", (double)now.tv_sec + (double)now.tv_usec / 1e6);
    pw_append_string_(s->identity_, sizeof s->identity_, ",\"run\":", options->run ? options->run : "run");
    if (options->model) pw_append_string_(s->identity_, sizeof s->identity_, ",\"model\":", options->model);
    return !(pw_is_truncated_(s->identity_, sizeof s->identity_) || pw_is_truncated_(s->selection_, sizeof s->selection_)) ||
           pw_warn_("the option `run`, `model` or `select` is too long");
}

static inline pw_sender *pw_open(const pw_options *options) {
    pw_sender *s = (pw_sender *)calloc(1, sizeof *s);
    if (!s) return NULL;
    s->clock_ = zmq_stopwatch_start(), s->labels_of = -1;
    pw_reset_session_(s);
    if (!pw_apply_options_(s, options) || !pw_resolve_endpoint_(s, options->endpoint) || !pw_connect_(s))
        return pw_free_(s), (pw_sender *)NULL;
    if (pw_poll_socket_(s, ZMQ_POLLOUT, 1000))
        pw_wait_until_(s, pw_is_accepted_, s->timeout_);
    else
        pw_warn_("no daemon answers at %s, or it does not admit this user; frames will wait for one", s->endpoint_);
    if (s->refused_) return pw_free_(s), (pw_sender *)NULL;
    if (pw_process_.pid != getpid()) pw_process_.pid = getpid(), pw_process_.sender_count = 0;
    __atomic_add_fetch(&pw_process_.sender_count, 1, __ATOMIC_SEQ_CST);
    s->watcher_ = zmq_threadstart(pw_watch_sigterm_, s);
    pw_replace_handler_(SIG_DFL, pw_handle_sigterm_);
    return s;
}

static inline void pw_send(pw_sender *s, const pw_frame *frame) {
    if (!s) return;
    pw_begin_call_(s);
    if (!pw_enqueue_gap_(s) || !pw_enqueue_(s, pw_pack_frame_(s, frame))) {
        if (!s->dropped) pw_warn_("the spool %s is full or not writable, so frames are dropped", s->spool_directory_);
        s->dropped++, s->unreported_drops_++;
    }
    pw_transfer_messages_(s);
    pw_unlock_(s);
}

static inline void pw_poll(pw_sender *s) {
    if (s) pw_begin_call_(s), pw_transfer_messages_(s), pw_unlock_(s);
}

static inline bool pw_wait(pw_sender *s) {
    if (!s) return false;
    pw_begin_call_(s);
    bool is_drained = pw_wait_until_(s, pw_is_drained_, 0);
    pw_unlock_(s);
    return is_drained;
}

static inline bool pw_close(pw_sender *s) {
    if (!s) return false;
    pw_begin_call_(s), pw_finalize_(s), pw_unlock_(s);
    __atomic_store_n(&s->stop_watcher_, true, __ATOMIC_SEQ_CST);
    zmq_threadclose(s->watcher_);
    bool is_complete = pw_is_drained_(s) && !s->dropped;
    pw_free_(s);
    return is_complete;
}

#endif
