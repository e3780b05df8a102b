// What the suites of checkpoints share.
#ifndef SJ_TESTS_CHECKPOINT_SUPPORT_H
#define SJ_TESTS_CHECKPOINT_SUPPORT_H

// It promises bits, and each step depends on every kind of state: fields of each type, held points,
// a scalar that changes, `istep` and `random`. It makes 30 steps.
extern const char RESTLESS_SPEC[];

// Every scalar and array of the two checkpoints must have the same bits.
void expect_same_arrays(const char *path, const char *other);

// Python: read_checkpoint(path) checks a file, and gives dictionaries of its scalars and arrays.
#define CHECKPOINT_READER                                                                          \
    "def checksum(numbers):\n"                                                                     \
    "    u = np.uint64\n"                                                                          \
    "    z = np.arange(numbers.size, dtype=u) + (numbers.astype(u) + u(1)) * "                     \
    "u(0x9e3779b97f4a7c15)\n"                                                                      \
    "    z = (z ^ z >> u(30)) * u(0xbf58476d1ce4e5b9)\n"                                           \
    "    z = (z ^ z >> u(27)) * u(0x94d049bb133111eb)\n"                                           \
    "    return int((z ^ z >> u(31)).sum())\n"                                                     \
    "def read_checkpoint(path):\n"                                                                 \
    "    file = open(path, 'rb')\n"                                                                \
    "    word = lambda kind='<u8': np.frombuffer(file.read(8), kind).item()\n"                     \
    "    text = lambda: file.read(-(-word() // 8) * 8).rstrip(b'\\0').decode()\n"                  \
    "    assert file.read(8) == b'\\x89SJCKPT\\n' and word() == 1\n"                               \
    "    length, _ = word(), word()\n"                                                             \
    "    scalars = {text(): (word('<f8'), word())[0] for _ in range(word())}\n"                    \
    "    [(text(), word(), word(), word()) for _ in range(word())]\n"                              \
    "    listed = [(text(), text(), word(), [word() for _ in range(word())], word(), word())\n"    \
    "              for _ in range(word())]\n"                                                      \
    "    assert word() == checksum(np.fromfile(path, '<u8', length // 8 - 1))\n"                   \
    "    arrays = {}\n"                                                                            \
    "    for name, _, kind, shape, is_finite, total in listed:\n"                                  \
    "        a = np.fromfile(file, ['<f8', '<f4', '<i4', 'u1', '<c16', '<c8'][kind], "             \
    "np.prod(shape))\n"                                                                            \
    "        assert total == checksum(a.view('<u%d' % a.real.itemsize))\n"                         \
    "        assert is_finite == np.isfinite(a).all()\n"                                           \
    "        arrays[name] = a.reshape(shape)\n"                                                    \
    "    assert not file.read()\n"                                                                 \
    "    return scalars, arrays\n"

// Python: start(command) begins an endless run of a counter, and returns once it is stepping.
// step_in(run, text) waits for a message, and gives the step that it names. check_stopped(stenjit,
// step) resumes from the run's checkpoint, which must be of that step.
#define SIGNALLER                                                                                  \
    "import os, re, signal, subprocess, time\n"                                                    \
    "open('count.stencil', 'w').write('axis x = 8 cells\\nfield u\\nstep { u += 1 }\\n'\n"         \
    "                                 'output top = maxval(u)\\nrun until 0')\n"                   \
    "FLAGS = 'run count.stencil --backend tcc --log log.csv'.split()\n"                            \
    "def step_in(run, text):\n"                                                                    \
    "    line = next(line for line in run.stderr if text in line)\n"                               \
    "    return int(re.search(r'step (\\d+)', line)[1])\n"                                         \
    "def start(command):\n"                                                                        \
    "    os.system('rm -f log.csv state')\n"                                                       \
    "    run = subprocess.Popen(command + FLAGS + ['--checkpoint', 'state'],\n"                    \
    "                           stderr=subprocess.PIPE, text=True)\n"                              \
    "    while not os.path.exists('log.csv') and run.poll() is None:\n"                            \
    "        time.sleep(0.01)\n"                                                                   \
    "    return run\n"                                                                             \
    "def check_stopped(stenjit, step):\n"                                                          \
    "    assert open('log.csv').read() == 'step,t,top\\n'\n"                                       \
    "    done = subprocess.run([stenjit, *FLAGS, '--resume=state', f'--steps={step + 5}'],\n"      \
    "                          capture_output=True, text=True)\n"                                  \
    "    assert f'at step {step}\\n' in done.stderr and done.stdout == f'top = {step + 5}\\n', "   \
    "done\n"

#endif
