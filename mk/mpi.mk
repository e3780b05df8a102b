# libstenjit_mpi, its examples and its tests. They are built only where MPI's compiler works.

MPICC ?= mpicc

# Open MPI's and MPICH's wrappers are told to use the compiler that builds the rest.
MPI_CC := OMPI_CC=$(call quote,$(CC)) MPICH_CC=$(call quote,$(CC)) $(MPICC)
MPI_PROBE := \043include <mpi.h>\nint main(void) { return MPI_Comm_split_type(0, 0, 0, 0, 0); }
HAS_MPI := $(and $(MPICC),$(call links,$(MPI_PROBE),,$(MPI_CC)))

MPI_LIBRARIES := $(BUILD)/libstenjit_mpi.a $(BUILD)/libstenjit_mpi.so
MPI_FOLDERS := src/mpi examples/mpi tests/mpi_host tests/mpi_random tests/mpi_shim
MPI_PATTERNS := $(addsuffix /%,$(MPI_FOLDERS))

ifeq ($(HAS_MPI),)

# The command would still load what an earlier build left.
.PHONY: no-mpi
all: no-mpi
no-mpi:
	@rm -f $(MPI_LIBRARIES) $(BUILD)/libstenjit_mpi.so.$(MAJOR)

else

MPI_LINK := $(MPI_CC) $(LINK_FLAGS)
MPI_OBJECTS := $(call objects_of,$(sort $(wildcard src/mpi/*.c)))
MPI_BASE_OBJECTS := $(call objects_of,src/base/error.c)
MPI_EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard examples/mpi/*.c)))
SETTINGS_mpi = $(MPICC) $(shell $(MPICC) -show 2>/dev/null) $(MPI_OBJECTS)

all: $(MPI_LIBRARIES) $(MPI_EXAMPLES)

$(addprefix $(BUILD)/objects/,$(MPI_PATTERNS)): private COMPILE := $(MPI_CC) $(COMPILE_FLAGS)
$(call objects_of,$(wildcard $(addsuffix /*.c,$(MPI_FOLDERS)))): $(BUILD)/settings/mpi

$(BUILD)/objects/stenjit_mpi.o: $(MPI_OBJECTS) $(MPI_BASE_OBJECTS)
	$(call step,merge) $(CC) -r -nostdlib $^ -o $@ && \
	$(OBJCOPY) --wildcard --keep-global-symbol='sj_*' $@

$(BUILD)/libstenjit_mpi.a: $(BUILD)/objects/stenjit_mpi.o
	$(call step,archive) $(AR) rcs $@ $<

$(BUILD)/libstenjit_mpi.so.$(MAJOR): $(MPI_OBJECTS) $(MPI_BASE_OBJECTS) $(BUILD)/libstenjit.so
	$(call step,link) $(MPI_LINK) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' $^ -ldl -o $@

$(MPI_EXAMPLES): $(BUILD)/%: $(BUILD)/objects/%.o $(BUILD)/libstenjit_mpi.a $(BUILD)/libstenjit.a
	$(call step,link) $(MPI_LINK) $^ $(if $(LIBTCC_ARCHIVE),,$(LIBTCC)) $(SYSTEM_LIBRARIES) -o $@

test-programs: $(BUILD)/tests/mpi_shim.so $(BUILD)/tests/mpi-host $(BUILD)/tests/mpi-random \
    $(BUILD)/tests/mpi-tuner $(BUILD)/tests/mpi-caller

$(BUILD)/tests/mpi_shim.so: $(call objects_of,tests/mpi_shim/shim.c)
	$(call step,link) $(MPI_LINK) -shared $^ -ldl -o $@

$(BUILD)/tests/mpi-host: $(call objects_of,tests/mpi_host/host.c) $(MPI_OBJECTS) \
    $(filter-out %/cli/main.o,$(COMMAND_OBJECTS)) $(LIBRARY_OBJECTS)
	$(call step,link) $(MPI_LINK) $^ $(LIBTCC) $(LIBPNG) $(SYSTEM_LIBRARIES) -o $@

$(BUILD)/tests/mpi-random: $(MPI_OBJECTS) $(LIBRARY_OBJECTS) \
    $(call objects_of,tests/mpi_random/compare.c tests/dice.c $(wildcard tests/random_*.c))
	$(call step,link) $(MPI_LINK) $^ $(LIBTCC) $(SYSTEM_LIBRARIES) -o $@

$(BUILD)/tests/mpi-tuner $(BUILD)/tests/mpi-caller: $(BUILD)/tests/mpi-%: \
    $(BUILD)/objects/tests/mpi_host/%.o $(MPI_OBJECTS) $(LIBRARY_OBJECTS)
	$(call step,link) $(MPI_LINK) $^ $(LIBTCC) $(SYSTEM_LIBRARIES) -o $@

$(addprefix tidy/,$(MPI_PATTERNS)): TIDY_FLAGS += \
    $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))

endif
