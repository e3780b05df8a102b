# Compiler flags, and what the build finds on this machine.

# $(call links,PROGRAM,FLAGS[,COMPILER]) gives "yes" if the C text PROGRAM compiles and links.
links = $(shell output=$$(mktemp) && printf '$1\n' | \
    $(or $3,$(CC)) $(CPPFLAGS) $(LDFLAGS) -fPIC -x c - -o "$$output" $2 >/dev/null 2>&1 && echo yes; \
    rm -f "$$output")

OPENMP_PROBE := \043include <omp.h>\nint main(void) { return omp_get_thread_num(); }
LIBTCC_PROBE := \043include <libtcc.h>\nint main(void) { return !tcc_new(); }
LIBPNG_PROBE := \043include <png.h>\nint main(void) { return !png_access_version_number(); }

# Each can be turned off on the command line, as in `make LIBTCC=`.
OPENMP := $(if $(call links,$(OPENMP_PROBE),-fopenmp),-fopenmp)
LIBTCC := $(if $(call links,$(LIBTCC_PROBE),-ltcc -pthread -ldl -lm),-ltcc)
LIBPNG := $(if $(call links,$(LIBPNG_PROBE),-lpng),-lpng)

# Debian's libtcc is an archive that is not position-independent, and fits only in programs.
LIBTCC_FOR_SHARED := $(and $(LIBTCC),$(call links,$(LIBTCC_PROBE),-shared $(LIBTCC)),$(LIBTCC))
LIBTCC_ARCHIVE := $(and $(LIBTCC),$(wildcard $(shell $(CC) -print-file-name=libtcc.a)))

AR := $(shell $(CC) -print-prog-name=ar)
OBJCOPY := $(shell $(CC) -print-prog-name=objcopy)

CFLAGS ?= -O2 -g
ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
WARNINGS := -Wall -Wextra $(if $(OPENMP),,-Wno-unknown-pragmas) $(if $(filter 1,$(WERROR)),-Werror)

# The interpreter must round exactly as written; gcc 12's SLP vectoriser drops roundings to float.
LANGUAGE_FLAGS := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-tree-slp-vectorize -Iinclude -Isrc \
    $(OPENMP) $(CPPFLAGS)
COMPILE_FLAGS := $(LANGUAGE_FLAGS) -fPIC -fvisibility=hidden $(WARNINGS) $(SANITIZERS) $(CFLAGS)
LINK_FLAGS := $(OPENMP) $(SANITIZERS) $(LDFLAGS)
COMPILE := $(CC) $(COMPILE_FLAGS)
LINK := $(CC) $(LINK_FLAGS)
SYSTEM_LIBRARIES := -pthread -lm -ldl

# $(call define_string,NAME,TEXT) gives the flag that defines a macro as a C string.
define_string = -D$1=$(call quote,"$(subst ",\",$(subst \,\\,$2))")

API_FLAGS := $(call define_string,SJ_LIBRARY_DIRECTORY,$(CURDIR)/stencils/lib)
TEST_FLAGS := -I$(BUILD)/generated $(call define_string,BUILD_DIRECTORY,$(abspath $(BUILD))) \
    $(call define_string,SOURCE_DIRECTORY,$(CURDIR))
TCC_FLAGS := $(if $(LIBTCC),-DSJ_HAS_LIBTCC)
SHARED_TCC_FLAGS := $(if $(LIBTCC_FOR_SHARED),$(TCC_FLAGS),$(if $(LIBTCC),-DSJ_LIBTCC_IS_STATIC))
