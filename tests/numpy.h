// Real NumPy and Python, as the independent reader and writer of what the command exchanges.
#ifndef SJ_TESTS_NUMPY_H
#define SJ_TESTS_NUMPY_H

// Runs a script with `np` imported, and fails the test with the traceback if it fails.
// `argument` is its sys.argv[1].
void run_numpy(const char *script);
void run_numpy_with(const char *script, const char *argument);

#endif
