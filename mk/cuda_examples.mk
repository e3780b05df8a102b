# The examples that use CUDA's runtime. They are built only where its toolkit is found.

CUDA_HOME ?= /usr/local/cuda
CUDA_INCLUDE := -isystem $(CUDA_HOME)/include
CUDA_LIBRARY_FOLDER := $(firstword $(dir $(wildcard $(CUDA_HOME)/lib64/libcudart.so \
    $(CUDA_HOME)/lib/libcudart.so)))

# The new tag is RUNPATH, which LD_LIBRARY_PATH overrides.
CUDA_RUNTIME := -L$(CUDA_LIBRARY_FOLDER) -lcudart \
    -Wl,--enable-new-dtags,-rpath,$(abspath $(CUDA_LIBRARY_FOLDER))

CUDA_PROBE := \043include <cuda_runtime_api.h>\nint main(void) { return cudaFree(0); }
HAS_CUDA := $(and $(CUDA_LIBRARY_FOLDER),$(call links,$(CUDA_PROBE),$(CUDA_INCLUDE) $(CUDA_RUNTIME)))
CUDA_EXAMPLES := $(if $(HAS_CUDA),$(patsubst %.c,$(BUILD)/%,$(sort $(wildcard examples/cuda/*.c))))

all: $(CUDA_EXAMPLES)

SETTINGS_compile += $(if $(HAS_CUDA),$(CUDA_INCLUDE))
$(BUILD)/objects/examples/cuda/%.o: FILE_FLAGS = $(CUDA_INCLUDE)

$(CUDA_EXAMPLES): $(BUILD)/%: $(BUILD)/objects/%.o $(BUILD)/libstenjit.a
	$(call step,link) $(LINK) $^ $(if $(LIBTCC_ARCHIVE),,$(LIBTCC)) $(CUDA_RUNTIME) \
	    $(SYSTEM_LIBRARIES) -o $@

tidy/examples/cuda/%: TIDY_FLAGS += $(CUDA_INCLUDE)
