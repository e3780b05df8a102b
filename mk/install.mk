# Installing, and the archive of the sources. docs/installing.md describes them.

PREFIX ?= /usr/local
LIBDIR ?= lib

# These three depend on the prefix through one object. They are linked again outside the build
# folder, so that `sudo make install` leaves nothing there that only root can remove.
PLACES_OBJECT := $(call objects_of,src/api/places.c)
installed_objects = $(filter-out $(PLACES_OBJECT),$1) "$$places"
RELINK_COMMAND = $(call link_command,$(call installed_objects,$(COMMAND_OBJECTS) \
    $(LIBRARY_OBJECTS)),"$$output")
RELINK_STATIC = $(call merge_library,$(call installed_objects,$(LIBRARY_OBJECTS)),"$$output")
RELINK_SHARED = $(call link_shared,$(call installed_objects,$(SHARED_OBJECTS)),"$$output")

PRIVATE_LIBRARIES = $(strip $(OPENMP) $(SANITIZERS) $(if $(LIBTCC_ARCHIVE),,$(LIBTCC)) \
    $(SYSTEM_LIBRARIES))

# $(call environment,NAMES) hands those variables to a script.
environment = $(foreach name,$1,$(name)=$(call quote,$($(name))))

# sudo forgets the module that gave MPI's compiler, and MPI would be left out without a word.
ifneq ($(and $(filter install,$(MAKECMDGOALS)),$(MPICC),$(wildcard $(MPI_LIBRARIES))),)
ifeq ($(HAS_MPI),)
$(error $(BUILD) has MPI support, but $(MPICC) does not work now; give its path as MPICC=PATH, \
    or MPICC= to install without MPI)
endif
endif

.PHONY: install uninstall dist distcheck
install: $(BUILD)/stenjit $(SHARED_OBJECTS) $(if $(HAS_MPI),$(MPI_LIBRARIES))
	$(if $(filter 1,$(V)),,@)$(call environment,PREFIX LIBDIR DESTDIR BUILD VERSION MAJOR HAS_MPI \
	    COMPILE AR RELINK_COMMAND RELINK_STATIC RELINK_SHARED PRIVATE_LIBRARIES) sh mk/install.sh

uninstall:
	@$(call environment,PREFIX DESTDIR) sh mk/uninstall.sh

DISTRIBUTED := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md bench docs \
    editors examples include mk packaging src stencils templates tests
ARCHIVE := $(BUILD)/stenjit-$(VERSION).tar.gz

dist: $(ARCHIVE)
$(ARCHIVE): FORCE
	$(call step,archive) find $(DISTRIBUTED) -name __pycache__ -prune -o ! -type d -print | \
	    LC_ALL=C sort | tar --create --gzip --file $@ --owner=0 --group=0 --numeric-owner \
	    --mode=u+w,go=rX --transform='s,^,stenjit-$(VERSION)/,S' --files-from=-

distcheck: all $(ARCHIVE)
	+@sh mk/record.sh $(RESULTS)/distribution sh tests/distribution.sh $(BUILD)
	@awk -f mk/summarize.awk $(RESULTS)/distribution
