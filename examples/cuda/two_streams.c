// Runs two programs side by side, each on a stream of its own. The stream keeps a program's steps
// in order with the host's copies, so the host waits only at the end.
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime_api.h>
#include <stenjit.h>

enum { SIZE = 4096, STEPS = 25, BELT_COUNT = 2 };

static const char SPEC[] = SJ_SPEC(
    const speed = 1;
    axis x = 8 cells periodic;
    field load;
    step { load = load[ix - speed]; }
);

// A conveyor belt. Its copies would overlap other work only if `load` came from cudaMallocHost.
typedef struct {
    int speed;
    double load[SIZE];
    void *device_load;
    cudaStream_t stream;
    sj_program *program;
} Belt;

static Belt belts[BELT_COUNT] = {{.speed = 1}, {.speed = 3}};

static void check_cuda(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

static void check_program(const sj_program *program) {
    if (sj_error(program)) {
        fprintf(stderr, "%s\n", sj_error(program));
        exit(EXIT_FAILURE);
    }
}

static void open_belt(Belt *belt) {
    for (int i = 0; i < SIZE; i++)
        belt->load[i] = i;
    check_cuda(cudaMalloc(&belt->device_load, sizeof belt->load));
    check_cuda(cudaStreamCreateWithFlags(&belt->stream, cudaStreamNonBlocking));

    sj_program *program = belt->program = sj_open_text(SPEC);
    sj_set_option(program, "backend", "cuda");
    sj_set_stream(program, belt->stream);
    sj_set(program, "nx", SIZE);
    sj_set(program, "speed", belt->speed);
    sj_bind(program, "load", belt->device_load, SJ_F64, SJ_DEVICE, 1, (int64_t[]){SIZE}, NULL);
    sj_prepare(program);
    check_program(program);
}

static void copy_on_stream(Belt *belt, void *to, const void *from, enum cudaMemcpyKind kind) {
    check_cuda(cudaMemcpyAsync(to, from, sizeof belt->load, kind, belt->stream));
}

static void start_belt(Belt *belt) {
    copy_on_stream(belt, belt->device_load, belt->load, cudaMemcpyHostToDevice);
    for (int step = 0; step < STEPS; step++)
        sj_enqueue(belt->program, "step");
}

// sj_wait reports the program's errors. The last copy is the host's, which must wait for it.
static void finish_belt(Belt *belt) {
    copy_on_stream(belt, belt->load, belt->device_load, cudaMemcpyDeviceToHost);
    sj_wait(belt->program);
    check_program(belt->program);
    check_cuda(cudaStreamSynchronize(belt->stream));
}

static void close_belt(Belt *belt) {
    sj_close(belt->program);
    check_cuda(cudaStreamDestroy(belt->stream));
    check_cuda(cudaFree(belt->device_load));
}

static int count_wrong_points(const Belt *belt) {
    int wrong = 0;
    for (int i = 0; i < SIZE; i++)
        wrong += belt->load[(i + STEPS * belt->speed) % SIZE] != i;
    return wrong;
}

int main(void) {
    for (int i = 0; i < BELT_COUNT; i++)
        open_belt(&belts[i]);
    for (int i = 0; i < BELT_COUNT; i++)
        start_belt(&belts[i]);

    int wrong = 0;
    for (int i = 0; i < BELT_COUNT; i++) {
        finish_belt(&belts[i]);
        wrong += count_wrong_points(&belts[i]);
    }
    for (int i = 0; i < BELT_COUNT; i++)
        close_belt(&belts[i]);
    printf("%d belts made %d steps each (%d wrong)\n", BELT_COUNT, STEPS, wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
