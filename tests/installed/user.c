// A user's program. It runs the spec that it is given, from another folder, and prints `answer`.
#include <stdio.h>
#include <unistd.h>

#include <stenjit.h>

int main(int argc, char **argv) {
    if (argc != 2 || chdir("/") != 0)
        return 2;
    double answer;
    sj_program *program = sj_open_file(argv[1]);
    sj_run(program, SJ_TO_END);
    sj_status status = sj_get(program, "answer", &answer);
    if (status == SJ_OK)
        printf("answer = %g\n", answer);
    else
        fprintf(stderr, "%s\n", sj_error(program));
    sj_close(program);
    return (int)status;
}
