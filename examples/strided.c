// Applies a stencil to a window of this program's own array of structures, with no copy.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <stenjit.h>

enum { ROWS = 40, COLUMNS = 50 };
enum { TOP = 5, LEFT = 10, HEIGHT = 20, WIDTH = 30 };

typedef struct {
    double height, curvature;
} Point;

static Point terrain[ROWS][COLUMNS];

// clang-format off
static const char SPEC[] = SJ_SPEC(
    axis x = 3 cells;
    axis y = 3 cells;
    field height, curvature;
    proc apply { where inner(1) { curvature = laplace(height) } }
);
// clang-format on

// Inside the window's rim, the Laplacian of row^2 + 2 column^2 is 6. Nothing else may change.
static int count_wrong_points(void) {
    int wrong = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            bool in_rows = row > TOP && row < TOP + HEIGHT - 1;
            bool in_columns = column > LEFT && column < LEFT + WIDTH - 1;
            wrong += terrain[row][column].curvature != (in_rows && in_columns ? 6 : -1);
        }
    }
    return wrong;
}

int main(void) {
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            terrain[row][column] = (Point){row * row + 2 * column * column, -1};

    // Strides count doubles, and a point holds two.
    const int64_t shape[] = {HEIGHT, WIDTH};
    const int64_t strides[] = {2 * (int64_t)COLUMNS, 2};
    Point *corner = &terrain[TOP][LEFT];

    sj_program *program = sj_open_text(SPEC);
    sj_set(program, "nx", HEIGHT);
    sj_set(program, "ny", WIDTH);
    sj_bind(program, "height", &corner->height, SJ_F64, SJ_HOST, 2, shape, strides);
    sj_bind(program, "curvature", &corner->curvature, SJ_F64, SJ_HOST, 2, shape, strides);
    if (sj_call(program, "apply") != SJ_OK) {
        fprintf(stderr, "%s\n", sj_error(program));
        sj_close(program);
        return EXIT_FAILURE;
    }
    sj_close(program);

    int wrong = count_wrong_points();
    printf("curvature in the window: %g (%d wrong)\n", terrain[TOP + 1][LEFT + 1].curvature, wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
