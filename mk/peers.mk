# The race against other tools. `make bench-peers PEERS_FLAGS=--help` lists the driver's flags.

PEERS := $(BUILD)/peers
PEERS_PYTHON := $(PEERS)/venv/bin/python
PEERS_INSTALL := $(PEERS_PYTHON) -m pip install --quiet --disable-pip-version-check

.PHONY: bench-peers
bench-peers: $(PEERS)/venv/installed $(PEERS)/pystencils-1/installed \
    $(BUILD)/libstenjit.so $(BUILD)/stenjit
	@PYTHONPATH=bench $(PEERS_PYTHON) -m peers --build $(BUILD) $(PEERS_FLAGS)

$(PEERS)/venv/installed: bench/peers/requirements.txt
	$(call step,install) /usr/bin/python3 -m venv --clear $(@D) && \
	$(PEERS_INSTALL) --requirement $< && touch $@

$(PEERS)/pystencils-1/installed: bench/peers/requirements-pystencils-1.txt | $(PEERS)/venv/installed
	$(call step,install) rm -rf $(@D) && \
	$(PEERS_INSTALL) --no-deps --target $(@D) --requirement $< && touch $@
