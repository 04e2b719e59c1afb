$(BUILD)/obj/common/tests/%.o: CXXFLAGS += -fopenmp
$(eval $(call test_program,common,$(wildcard common/tests/*.cpp),\
  $(call objects,common/bench/page.cpp) $(RUNNER)))
$(BUILD)/tests/common: private LDLIBS += -ldl
$(BUILD)/tests/common: | $(JUDGES) $(WORKBOOK_TOOL) $(BENCH) fresh-skeletons

# With all of this made first, the make that packs a handout has nothing to race with ours for.
$(eval $(call test_program,packing,$(wildcard common/tests/packing/*.cpp),$(RUNNER)))
$(BUILD)/tests/packing: private LDLIBS += -ldl
$(BUILD)/tests/packing.log: | $(JUDGES) $(LAB_NAMES:%=$(BUILD)/tests/%) $(WARPSIM_COMMAND) \
  $(LAB_NAMES:%=$(BUILD)/lib/lab-%.a) fresh-skeletons slides-if-possible
