// Python for the suites of pictures.
#ifndef SJ_TESTS_PICTURE_SUPPORT_H
#define SJ_TESTS_PICTURE_SUPPORT_H

// As run_numpy, with all that tests/picture_support.py defines.
void run_with_pictures(const char *script);

#endif
