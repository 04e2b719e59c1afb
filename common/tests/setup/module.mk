# Tests of the set-up and of the test harness. They need no judge, and so build quickly.
$(eval $(call test_program,setup,$(wildcard common/tests/setup/*_test.cpp),$(RUNNER)))
$(BUILD)/tests/setup: | $(BUILD)/tests/outcomes

# Some of its tests fail on purpose, so `make test` does not run it by itself.
OUTCOMES_OBJECT := $(call objects,common/tests/setup/outcomes_main.cpp)
$(OUTCOMES_OBJECT): OPTIMIZE := -O0
$(OUTCOMES_OBJECT): | $(call needs,test)
$(BUILD)/tests/outcomes: private LDLIBS += $(CATCH_LIBS)
$(BUILD)/tests/outcomes: $(OUTCOMES_OBJECT) $(call objects,common/testing/main.cpp)
	$(link)
