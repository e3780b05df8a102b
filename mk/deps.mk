# The Debian packages that the tests and the linters need.

PACKAGES := gcc g++ libc6-dev locales binutils check libsubunit-dev pkg-config libtcc-dev tcc clang \
    libamdhip64-dev libamd-comgr-dev llvm libomp-dev libfftw3-dev libopenmpi-dev openmpi-bin \
    libpng-dev libclang-rt-dev clang-format clang-tidy python3-numpy python3-pil python3-vtk9 \
    cmake gfortran groff-base vim zsh $(if $(PYTHON_FILES),python3-venv)
AARCH64_PACKAGES := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

.PHONY: deps deps-aarch64
deps:
	@sh mk/install-packages.sh $(PACKAGES)
	@$(if $(PYTHON_FILES),$(MAKE) --silent $(RUFF))

deps-aarch64: deps
	@sh mk/install-packages.sh $(AARCH64_PACKAGES)
