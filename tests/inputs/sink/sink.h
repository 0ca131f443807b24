/* A library with everything that C can throw at a binding. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define SINK_OK 0
#define SINK_FULL (-2)
#define SINK_NAME "a \"sink\"\n"
#define SINK_RATIO 0.5
#define SINK_MASK 0xFFFFFFFFu
#define SINK_CAST ((int)3)
#define None 7
enum { SINK_LOOSE = 9 };

typedef enum sink_mode { SINK_SLOW = -1, SINK_FAST = 4, value = 5 } sink_mode_t;
typedef struct opaque *Device;
typedef int (*visit)(int item, void *data);
typedef struct { int x, y; } Option;

typedef struct shape {
    char tag;
    union { int32_t sides; double radius; };
    struct { uint16_t w, h; } box;
    visit on_draw;
    void (*inline_callback)(const char *text, ...);
    size_t counts[2][3];
    bool type;
} shape;

struct bits { int low : 3; unsigned match : 5; unsigned : 2; int wide : 20; int after; };
struct odd_bits { char first; bool flag : 1; sink_mode_t mode : 4; uint64_t big : 40; };
union word { uint32_t whole; uint32_t nibble : 4; };
struct __attribute__((packed)) tight { char a; int b; };
struct roomy { _Alignas(64) char a; };
struct tail { int count; short items[]; };
struct precise { long double x; };

const char *sink_version(void);
int sink_area(shape whole, Option scale);
int sink_bits(struct bits *plain, struct odd_bits *odd, union word *word);
size_t sink_size(int which);
int sink_each(int count, visit callback, void *data);
int sink_sum(int count, ...);
int type(int in, int self, sink_mode_t sink_mode_t);
int sink_put(Device device, FILE *log, struct precise *unused, const int items[4]);
long double sink_precise(void);
int sink_renamed(void) __asm__("sink_renamed_v2");

int sink_twice(int x);
int sink_double(int x);
int sink_old(void);
int sink_new(void);
int sink_cube(int x);
