#include "sink.h"

#include <stdarg.h>

const char *sink_version(void) { return VERSION == 1 ? "libsink2 v1.6.0-rc" : "1.11"; }
int sink_area(shape it, Option scale) { return it.type ? it.box.w * it.box.h * scale.y + it.sides + it.counts[1][2] : -1; }

int sink_bits(struct bits *plain, struct odd_bits *odd, union word *word) {
    int sum = plain->low + plain->match + plain->wide + plain->after + odd->flag + odd->mode + word->nibble;
    plain->low = -4, plain->wide = -300000, odd->big = 1ULL << 39, odd->mode = SINK_SLOW;
    return sum;
}

size_t sink_size(int which) {
    size_t sizes[] = {sizeof(shape), sizeof(struct bits), sizeof(struct odd_bits), sizeof(struct tight),
                      sizeof(struct roomy), sizeof(struct tail)};
    return sizes[which];
}

int sink_each(int count, visit callback, void *data) { return callback ? callback(count, data) : SINK_FULL; }

int sink_sum(int count, ...) {
    va_list items;
    va_start(items, count);
    double sum = 0;
    while (count--) sum += va_arg(items, double);
    va_end(items);
    return sum;
}

int type(int in, int self, sink_mode_t mode) { return in - self + mode; }
int sink_put(Device device, FILE *log, struct precise *unused, const int items[4]) { return items[3]; }
int sink_renamed(void) { return 2; }
int sink_old(void) { return 1; }
/* It is exported before it works, so only the version tells. */
int sink_new(void) { return VERSION; }

#if VERSION == 1
int sink_double(int x) { return 2 * x; }
#else
int sink_twice(int x) { return 2 * x; }
int sink_cube(int x) { return x * x * x; }
#endif
