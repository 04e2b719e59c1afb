# All that a student's copy of the workbook can make. A handout's Makefile is this alone.

.DEFAULT_GOAL := help

include common/make/config.mk

# A handout carries programs that may fit this machine, and fmt's headers without its library.
ifneq ($(and $(wildcard prebuilt),$(COMPILED_GOALS)),)
PREBUILT_FITS := $(shell common/make/use-prebuilt $(CUDA_VERSION))
$(if $(filter 0,$(.SHELLSTATUS)),,$(error Cannot set up $(BUILD)/))
FMT_HEADER_ONLY := 1
endif
CPPFLAGS += $(if $(FMT_HEADER_ONLY),-DFMT_HEADER_ONLY)
FMT_LIBRARY := $(if $(FMT_HEADER_ONLY),,-lfmt)

include common/make/labs.mk
ifdef PREBUILT_FITS
include common/make/prebuilt.mk
else
include common/testing/module.mk
include common/warpsim/module.mk
include common/module.mk
include common/make/judges.mk
endif

.PHONY: help progress compile_commands.json clean
help::
	@echo "To work on a lab: cd labs/$(firstword $(sort $(LAB_NAMES))) && make run"
	@echo
	@echo "make progress    how far you are in every lab"
	@echo "make warpsim     build build/bin/warpsim, which runs any CUDA program without a GPU"
	@echo "make compile_commands.json   tell your editor how the files are compiled"
	@echo "make clean       remove what was built"

progress: $(WORKBOOK_TOOL)
	@$< progress

compile_commands.json: $(WORKBOOK_TOOL)
	@$< compile-commands

clean:
	rm -rf $(filter-out $(DEPS)% $(BUILD)/replaced,$(wildcard $(BUILD)/*))
