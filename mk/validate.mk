# The gallery at full size: against published results, and as pictures.
# `make validate VALIDATE_FLAGS=--help` lists the cases and the driver's flags.

.PHONY: validate
validate: $(BUILD)/stenjit
	@/usr/bin/python3 tests/validate.py --stenjit $(BUILD)/stenjit $(VALIDATE_FLAGS)

.PHONY: gallery-pictures
gallery-pictures: $(BUILD)/stenjit
	@sh docs/pictures/draw.sh $(BUILD)/stenjit docs/pictures
