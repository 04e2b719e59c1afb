# Stands in for the rules that compile our programs, once use-prebuilt has copied them to build/.

# They are phony so that make still looks at what labs.mk wants beside a judge.
.PHONY: warpsim $(JUDGES) $(LAB_NAMES:%=$(BUILD)/tests/%)
$(LAB_NAMES:%=$(BUILD)/tests/%): $(BUILD)/tests/%: $(BUILD)/labs/%/judge

warpsim:
	@echo "$(BUILD)/bin/warpsim is ready."
