# The command, the libraries and the examples.

VERSION := $(shell sed -n 's/^.define SJ_VERSION "\(.*\)"$$/\1/p' include/stenjit.h)
MAJOR := $(firstword $(subst ., ,$(VERSION)))

objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$1)

UNUSED_SOURCES := $(if $(LIBPNG),src/formats/no_libpng.c,src/formats/libpng_%)
SOURCES := $(filter-out src/mpi/% $(UNUSED_SOURCES),$(sort $(wildcard src/*/*.c)))
COMMAND_SOURCES := $(filter src/cli/% src/formats/%,$(SOURCES))
EXAMPLE_SOURCES := $(sort $(wildcard examples/*.c))
TEMPLATES := $(sort $(wildcard templates/*.*))

COMMAND_OBJECTS := $(call objects_of,$(COMMAND_SOURCES))
LIBRARY_OBJECTS := $(call objects_of,$(filter-out $(COMMAND_SOURCES),$(SOURCES))) \
    $(BUILD)/generated/templates.o
TCC_OBJECT := $(call objects_of,src/jit/tcc.c)
SHARED_TCC_OBJECT := $(TCC_OBJECT:.o=.shared.o)
SHARED_OBJECTS := $(patsubst $(TCC_OBJECT),$(SHARED_TCC_OBJECT),$(LIBRARY_OBJECTS))
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(EXAMPLE_SOURCES))

# Begins a recipe line: makes the target's folder, and names the step, or with V=1 shows it whole.
step = $(if $(filter 1,$(V)),,@printf '%-8s %s\n' $1 $@;) mkdir -p $(@D) &&

.PHONY: all demo clean FORCE
all: $(BUILD)/stenjit $(BUILD)/libstenjit.a $(BUILD)/libstenjit.so $(EXAMPLES)

demo: $(BUILD)/stenjit
	$(BUILD)/stenjit run stencils/heat2d.stencil

clean:
	rm -rf $(BUILD)

# $(BUILD)/settings/NAME holds $(SETTINGS_NAME), and is rewritten only when that changes. So a
# target that depends on it is rebuilt after a change of flags, of libraries or of a list of files.
SETTINGS_compile = $(COMPILE) $(API_FLAGS) $(TEST_FLAGS)
SETTINGS_tcc = $(TCC_FLAGS) / $(SHARED_TCC_FLAGS)
SETTINGS_link = $(LINK) $(LIBTCC) $(LIBTCC_ARCHIVE) $(LIBPNG) $(SYSTEM_LIBRARIES) $(SOURCES)
SETTINGS_templates = $(TEMPLATES)

$(addprefix $(BUILD)/settings/,compile tcc link templates tests mpi fuzz): FORCE
	@mkdir -p $(@D); settings=$(call quote,$(SETTINGS_$(@F))); \
	[ -f $@ ] && [ "$$(cat $@)" = "$$settings" ] || printf '%s\n' "$$settings" >$@

compile_object = $(call step,compile) $(COMPILE) $(FILE_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/objects/%.o: %.c $(BUILD)/settings/compile
	$(compile_object)

$(SHARED_TCC_OBJECT): src/jit/tcc.c $(BUILD)/settings/compile
	$(compile_object)

$(BUILD)/objects/src/api/%.o: FILE_FLAGS = $(API_FLAGS)
$(TCC_OBJECT): FILE_FLAGS = $(TCC_FLAGS)
$(SHARED_TCC_OBJECT): FILE_FLAGS = $(SHARED_TCC_FLAGS)
$(TCC_OBJECT) $(SHARED_TCC_OBJECT): $(BUILD)/settings/tcc

$(BUILD)/generated/templates.c: mk/embed.sh $(TEMPLATES) $(BUILD)/settings/templates
	$(call step,embed) sh mk/embed.sh $(TEMPLATES) >$@

$(BUILD)/generated/templates.o: $(BUILD)/generated/templates.c $(BUILD)/settings/compile
	$(compile_object)

# link_command, merge_library and link_shared take OBJECTS and OUTPUT, and serve `make install` too.
link_command = $(LINK) $1 $(LIBTCC) $(LIBPNG) $(SYSTEM_LIBRARIES) -o $2

$(BUILD)/stenjit: $(COMMAND_OBJECTS) $(LIBRARY_OBJECTS) $(BUILD)/settings/link
	$(call step,link) $(call link_command,$(filter %.o,$^),$@)

# Once the library is a single object, all its names but the API's can be made local.
merge_library = $(CC) -r -nostdlib $1 $(LIBTCC_ARCHIVE) -o $2 && \
    $(OBJCOPY) --wildcard --keep-global-symbol='sj_*' $2

$(BUILD)/objects/stenjit.o: $(LIBRARY_OBJECTS) $(BUILD)/settings/link
	$(call step,merge) $(call merge_library,$(filter %.o,$^),$@)

$(BUILD)/libstenjit.a: $(BUILD)/objects/stenjit.o
	$(call step,archive) $(AR) rcs $@ $<

# It is never unloaded, since that would take the OpenMP runtime away from its idle threads.
link_shared = $(LINK) -shared -Wl,-soname,libstenjit.so.$(MAJOR),--exclude-libs,ALL,-z,nodelete \
    $1 $(LIBTCC_FOR_SHARED) $(SYSTEM_LIBRARIES) -o $2

$(BUILD)/libstenjit.so.$(MAJOR): $(SHARED_OBJECTS) $(BUILD)/settings/link
	$(call step,link) $(call link_shared,$(filter %.o,$^),$@)

$(BUILD)/libstenjit.so $(BUILD)/libstenjit_mpi.so: %: %.$(MAJOR)
	$(call step,name) ln -sf $(<F) $@

$(EXAMPLES): $(BUILD)/%: $(BUILD)/objects/%.o $(BUILD)/libstenjit.a
	$(call step,link) $(LINK) $^ $(if $(LIBTCC_ARCHIVE),,$(LIBTCC)) $(SYSTEM_LIBRARIES) -o $@

-include $(wildcard $(BUILD)/objects/*/*.d $(BUILD)/objects/*/*/*.d)
