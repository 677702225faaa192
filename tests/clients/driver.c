/* Usage: driver TIMEOUT BUFFER_BYTES SPOOL_BYTES [SELECT]
 * Each input line sends a frame ("s"), sends a frame with a NaN ("n") or waits ("w"), then prints the counters. */
#include <math.h>

#include "phasewatch.h"

double time; /* as in Smallenburg's EDMD */
void write(void) { abort(); }

typedef struct {
    uint8_t species;
    double x[3], radius;
    int64_t id;
} particle;

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    pw_options options = {.labels = true, .patience = atof(argv[1]), .buffer_bytes = atoi(argv[2]),
                          .spool_bytes = atoi(argv[3]), .select = argv[4]};
    pw_sender *sender = pw_open(&options);
    if (!sender) return 2;
    const char *names[] = {"small", "\"big\"", NULL};
    particle particles[4] = {{0, {0, 0, 0}, 0.5, 7}, {1, {1, 1, 0}, 0.75, 5}, {0, {1, 0, 1}, 0.5, 3}, {1, {0, 1, 1}, 0.75, 1}};
    int64_t step = 0;
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        particles[0].x[0] = *line == 'n' ? NAN : step * 1e-4;
        time = step / 2.0;
        pw_scalar scalars[] = {{"temperature", step / 3.0}, {"pressure", INFINITY}, {NULL, 0}};
        pw_frame frame = {.count = 4, .positions = particles->x, .stride = sizeof(particle),
                          .cell = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}, .step = &step, .time = &time, .ids = &particles->id,
                          .radii = &particles->radius, .species = &particles->species, .species_names = names,
                          .scalars = scalars};
        if (*line == 'w')
            pw_wait(sender);
        else
            pw_send(sender, &frame), step++;
        printf("%d %d %d %d\n", (int)sender->stored, (int)sender->dropped, (int)sender->errors,
               sender->label_count == 4 ? sender->labels[3] : -9);
    }
    return pw_close(sender) ? 0 : 1;
}
