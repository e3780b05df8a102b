// Applies a stencil to this program's own arrays on the GPU, with no copy. One is a window of a
// larger array, and the other has padded rows.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime_api.h>
#include <stenjit.h>

enum { ROWS = 40, COLUMNS = 50 };
enum { TOP = 5, LEFT = 11, HEIGHT = 20, WIDTH = 30, PITCH = 32 };

static double terrain[ROWS][COLUMNS];
static double curvature[HEIGHT][PITCH];

static const char SPEC[] = "axis x = 3 cells\n"
                           "axis y = 3 cells\n"
                           "field height, curvature\n"
                           "proc apply { where inner(1) { curvature = laplace(height) } }\n";

static void check_cuda(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

static double *copy_to_device(const void *array, size_t bytes) {
    void *copy;
    check_cuda(cudaMalloc(&copy, bytes));
    check_cuda(cudaMemcpy(copy, array, bytes, cudaMemcpyHostToDevice));
    return copy;
}

static bool find_curvature(double *device_terrain, double *device_curvature) {
    // Strides count elements, so a pitch from cudaMallocPitch must be divided by their size.
    const int64_t shape[] = {HEIGHT, WIDTH};
    const int64_t window_strides[] = {COLUMNS, 1};
    const int64_t padded_strides[] = {PITCH, 1};
    double *corner = &device_terrain[TOP * COLUMNS + LEFT];

    sj_program *program = sj_open_text(SPEC);
    sj_set_option(program, "backend", "cuda");
    sj_set(program, "nx", HEIGHT);
    sj_set(program, "ny", WIDTH);
    sj_bind(program, "height", corner, SJ_F64, SJ_DEVICE, 2, shape, window_strides);
    sj_bind(program, "curvature", device_curvature, SJ_F64, SJ_DEVICE, 2, shape, padded_strides);
    bool succeeded = sj_call(program, "apply") == SJ_OK;
    if (!succeeded)
        fprintf(stderr, "%s\n", sj_error(program));
    sj_close(program);
    return succeeded;
}

// Inside the window's rim, the Laplacian of row^2 + 2 column^2 is 6. Nothing else may change.
static int count_wrong_points(void) {
    int wrong = 0;
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < PITCH; column++) {
            bool is_inside = row > 0 && row < HEIGHT - 1 && column > 0 && column < WIDTH - 1;
            wrong += curvature[row][column] != (is_inside ? 6 : -1);
        }
    }
    return wrong;
}

int main(void) {
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            terrain[row][column] = row * row + 2 * column * column;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < PITCH; column++)
            curvature[row][column] = -1;

    double *device_terrain = copy_to_device(terrain, sizeof terrain);
    double *device_curvature = copy_to_device(curvature, sizeof curvature);
    if (!find_curvature(device_terrain, device_curvature))
        return EXIT_FAILURE;
    check_cuda(cudaMemcpy(curvature, device_curvature, sizeof curvature, cudaMemcpyDeviceToHost));
    check_cuda(cudaFree(device_terrain));
    check_cuda(cudaFree(device_curvature));

    int wrong = count_wrong_points();
    printf("curvature in the window: %g (%d wrong)\n", curvature[1][1], wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
