# Tests that use the whole product through make, most of them in a copy of the built checkout.
$(eval $(call test_program,workflows,$(wildcard common/tests/workflows/*.cpp),$(RUNNER)))
$(BUILD)/tests/workflows: private LDLIBS += -ldl
$(BUILD)/tests/workflows: | $(JUDGES) $(GRADER) $(WARPSIM_COMMAND) $(BUILD)/tests/mistakes \
  $(BUILD)/tests/01-constant-filter $(LAB_NAMES:%=$(BUILD)/lib/lab-%.a)
