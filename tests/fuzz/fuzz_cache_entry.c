// An entry of the cache. The input is read as it is. It is then sealed as a binary, and must come
// back whole, but not under another key, nor after one of its bits has changed.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "fuzz.h"
#include "jit/cache_entry.h"

#define NAME "00000000000000010000000000000002.bin"
#define OTHER_NAME "00000000000000010000000000000003.bin"

static const CacheKey KEY = {1, 2};
static const CacheKey OTHER_KEY = {1, 3};

// The size of the binary, which must be the start of `contents`, or 0 if it is refused.
static size_t read_back(const char *folder, CacheKey key, FuzzInput contents) {
    Bytes binary;
    if (!cache_entry_read(folder, key, &binary))
        return 0;
    FUZZ_REQUIRE(binary.size > 0 && binary.size <= contents.size);
    FUZZ_REQUIRE(memcmp(binary.data, contents.data, binary.size) == 0);
    free(binary.data);
    return binary.size;
}

static Bytes seal(const char *folder, FuzzInput input) {
    char path[PATH_MAX];
    FUZZ_REQUIRE(
        cache_entry_write(folder, KEY, (Bytes){(char *)input.data, input.size}, &(Error){""}));
    FUZZ_REQUIRE(path_join(path, folder, NAME));
    return fuzz_read(path);
}

static void check_seal(const char *folder, FuzzInput input) {
    Bytes entry = seal(folder, input);
    FuzzInput sealed = {entry.data, entry.size};
    FUZZ_REQUIRE(read_back(folder, KEY, input) == input.size);
    fuzz_write(folder, OTHER_NAME, sealed);
    FUZZ_REQUIRE(!read_back(folder, OTHER_KEY, sealed));

    uint64_t bit = hash_bytes(0, input.data, input.size) % (entry.size * CHAR_BIT);
    entry.data[bit / CHAR_BIT] ^= (char)(1 << bit % CHAR_BIT);
    fuzz_write(folder, NAME, sealed);
    FUZZ_REQUIRE(!read_back(folder, KEY, sealed));
    free(entry.data);
}

bool fuzz_cache_entry(FuzzInput input, const char *folder) {
    check_seal(folder, input);
    fuzz_write(folder, NAME, input);
    return read_back(folder, KEY, input) > 0;
}
