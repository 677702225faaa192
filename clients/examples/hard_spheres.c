/* Event-driven molecular dynamics of hard spheres: a crystal melts, and the program stops on the transition event.
 *
 *   phasewatch serve --model spheres &
 *   cc -O2 -I../c hard_spheres.c -o hard_spheres -lzmq -lm && ./hard_spheres
 *
 * Each sphere stores only its next event, a collision or a cell crossing, and its position is updated lazily.
 * A tournament tree finds the earliest event.
 */
#include <math.h>

#include "phasewatch.h"

enum { LATTICE = 6, COUNT = 4 * LATTICE * LATTICE * LATTICE, GRID = 9, NONE = -1 };
static const double PACKING = 0.47, FRAME_TIME = 0.25, END_TIME = 500; /* diameter, mass and kT are 1 */

typedef struct {
    double x[3], v[3], time; /* position and velocity at `time` */
    int cell[3], next;     /* `next` links the spheres of one cell */
    long collisions;
    double event_time;
    int partner, axis;       /* the next event: a collision with `partner`, or else a crossing along `axis` */
    long partner_collisions; /* the collision is invalid if the partner's count has changed */
} sphere;

static sphere spheres[COUNT];
static int cell_heads[GRID][GRID][GRID], tree[2 * COUNT];
static double now, box_length;

static int *get_cell_head(const sphere *s) { return &cell_heads[s->cell[0]][s->cell[1]][s->cell[2]]; }

static void insert_into_cell(int i) {
    spheres[i].next = *get_cell_head(&spheres[i]);
    *get_cell_head(&spheres[i]) = i;
}

static void remove_from_cell(int i) {
    int *link = get_cell_head(&spheres[i]);
    while (*link != i) link = &spheres[*link].next;
    *link = spheres[i].next;
}

static void advance_sphere(sphere *s) {
    for (int k = 0; k < 3; k++) s->x[k] += s->v[k] * (now - s->time);
    s->time = now;
}

/* Set r to the minimum-image vector from b to a. Return r.v for their relative velocity v. */
static double compute_separation(const sphere *a, const sphere *b, double r[3]) {
    double rv = 0;
    for (int k = 0; k < 3; k++) {
        r[k] = a->x[k] - b->x[k] - b->v[k] * (now - b->time);
        r[k] += r[k] > box_length / 2 ? -box_length : r[k] < -box_length / 2 ? box_length : 0;
        rv += r[k] * (a->v[k] - b->v[k]);
    }
    return rv;
}

static double compute_collision_time(const sphere *a, const sphere *b) {
    double r[3], rv = compute_separation(a, b, r), rr = 0, vv = 0;
    if (rv >= 0) return INFINITY;
    for (int k = 0; k < 3; k++) {
        rr += r[k] * r[k];
        vv += (a->v[k] - b->v[k]) * (a->v[k] - b->v[k]);
    }
    double discriminant = rv * rv - vv * (rr - 1);
    return discriminant < 0 ? INFINITY : now + fmax(0, (-rv - sqrt(discriminant)) / vv);
}

static void predict_event(int i) {
    sphere *s = &spheres[i];
    s->event_time = INFINITY, s->partner = NONE;
    for (int k = 0; k < 3; k++) {
        double time = now + ((s->cell[k] + (s->v[k] > 0)) * box_length / GRID - s->x[k]) / s->v[k];
        if (s->v[k] != 0 && time < s->event_time) s->event_time = time, s->axis = k;
    }
    for (int n = 0; n < 27; n++) {
        int x = s->cell[0] + n / 9, y = s->cell[1] + n / 3 % 3, z = s->cell[2] + n % 3, minus_one = GRID - 1;
        for (int j = cell_heads[(x + minus_one) % GRID][(y + minus_one) % GRID][(z + minus_one) % GRID]; j != NONE; j = spheres[j].next) {
            double time = j == i ? INFINITY : compute_collision_time(s, &spheres[j]);
            if (time < s->event_time) s->event_time = time, s->partner = j, s->partner_collisions = spheres[j].collisions;
        }
    }
    for (int node = (COUNT + i) / 2; node; node /= 2) {
        int left = tree[2 * node], right = tree[2 * node + 1];
        tree[node] = spheres[left].event_time <= spheres[right].event_time ? left : right;
    }
}

static void cross_cell_boundary(int i) {
    sphere *s = &spheres[i];
    int k = s->axis, cell = s->cell[k] + (s->v[k] > 0 ? 1 : -1);
    remove_from_cell(i);
    s->x[k] += cell < 0 ? box_length : cell == GRID ? -box_length : 0;
    s->cell[k] = (cell + GRID) % GRID;
    insert_into_cell(i);
}

static void resolve_collision(sphere *a, sphere *b) {
    double r[3];
    advance_sphere(b);
    double rv = compute_separation(a, b, r);
    for (int k = 0; k < 3; k++) a->v[k] -= rv * r[k], b->v[k] += rv * r[k];
    a->collisions++, b->collisions++;
}

static void run_until(double end) {
    while (spheres[tree[1]].event_time < end) {
        int i = tree[1], j = spheres[i].partner;
        now = spheres[i].event_time;
        advance_sphere(&spheres[i]);
        if (j == NONE) {
            cross_cell_boundary(i);
        } else if (spheres[j].collisions == spheres[i].partner_collisions) {
            resolve_collision(&spheres[i], &spheres[j]);
            predict_event(j);
        }
        predict_event(i);
    }
    now = end;
    for (int i = 0; i < COUNT; i++) advance_sphere(&spheres[i]);
}

static void create_fcc_lattice(void) {
    box_length = cbrt(COUNT * acos(-1) / 6 / PACKING); /* box_length / GRID must be at least one diameter */
    memset(cell_heads, NONE, sizeof cell_heads);
    for (int i = 0; i < COUNT; i++) {
        int row = i / LATTICE % (2 * LATTICE), layer = i / (2 * LATTICE * LATTICE);
        int site[3] = {2 * (i % LATTICE) + (row + layer) % 2, row, layer};
        for (int k = 0; k < 3; k++) {
            spheres[i].x[k] = (site[k] + 0.4) * box_length / (2 * LATTICE);
            spheres[i].v[k] = sqrt(12) * (rand() / (double)RAND_MAX - 0.5);
            spheres[i].cell[k] = (int)(spheres[i].x[k] / box_length * GRID);
        }
        insert_into_cell(i);
        tree[COUNT + i] = i;
    }
    for (int i = 0; i < COUNT; i++) predict_event(i);
}

int main(void) {
    pw_options options = {.run = "hard-spheres", .model = "spheres"};
    pw_sender *sender = pw_open(&options);
    if (!sender) return 2;

    create_fcc_lattice();
    for (int step = 0; now < END_TIME && !sender->transitions; step++) {
        run_until(step * FRAME_TIME);
        pw_frame frame = {.count = COUNT, .positions = spheres[0].x, .stride = sizeof(sphere),
                          .cell = {{box_length, 0, 0}, {0, box_length, 0}, {0, 0, box_length}},
                          .step = &(int64_t){step}, .time = &now};
        pw_send(sender, &frame);
        pw_wait(sender); /* optional: makes the stopping frame reproducible */
    }
    const pw_event *event = &sender->event;
    if (sender->transitions)
        printf("stopped at time %g: %s to %s at step %lld\n", now, event->before, event->after, (long long)event->step);
    return pw_close(sender) ? 0 : 1;
}
