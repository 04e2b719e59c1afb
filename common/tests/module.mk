$(BUILD)/obj/common/tests/%.o: CXXFLAGS += -fopenmp
$(eval $(call test_program,common,$(wildcard common/tests/*.cpp),\
  $(call objects,common/bench/page.cpp) $(RUNNER)))
$(BUILD)/tests/common: private LDLIBS += -ldl
$(BUILD)/tests/common: | $(JUDGES) $(WORKBOOK_TOOL) $(BENCH) fresh-skeletons
$(BUILD)/tests/common.log: | slides
