GRADER := $(BUILD)/bin/grade
WARDEN := $(BUILD)/bin/warden
MARKING := $(BUILD)/lib/libmarking.a
GRADER_LIBRARIES := $(BUILD)/lib/libgrader.a $(MARKING) $(RUNNER)
judges_of = $(patsubst labs/%/lab.toml,$(BUILD)/labs/%/judge,$(wildcard labs/$(1)/lab.toml))

# The grader spends its time waiting for nvcc, so optimising it would only slow its own build.
# Comparing every pair of answers is the exception.
$(BUILD)/obj/grader/%.o: OPTIMIZE := -O0
$(BUILD)/obj/grader/%.o: CPPFLAGS += -Igrader

# A lab's author needs the marking, for the known mistakes, without the rest or its libarchive.
MARKING_SOURCES := $(wildcard grader/marking/*.cpp grader/storage/*.cpp) \
  grader/mistakes/collection.cpp grader/mistakes/own_marking.cpp grader/mutants/mutation.cpp
SIMILAR_OBJECTS := $(call joined,$(addprefix grader/similar/,values.cpp fingerprint.cpp comparison.cpp))
$(SIMILAR_OBJECTS): OPTIMIZE := -O2
GRADER_OBJECTS := $(SIMILAR_OBJECTS) \
  $(call joined,$(wildcard grader/text/*.cpp grader/intake/*.cpp grader/term/*.cpp)) \
  $(call joined,$(filter-out %main.cpp,$(wildcard grader/*.cpp)) grader/similar/leads.cpp \
                $(wildcard grader/reports/*.cpp))
$(MARKING): $(call joined,$(MARKING_SOURCES))
$(BUILD)/lib/libgrader.a: $(GRADER_OBJECTS)
$(GRADER_OBJECTS) $(call objects,grader/tests/fixtures.cpp): | $(call needs,grade) $(call needs,sheets)

# conda's libarchive brings an iconv.h with it, which hides that of the C library.
GRADER_LDLIBS = -larchive -lcsv $(shell [ -e $(DEPS)/include/iconv.h ] && echo -liconv)
$(GRADER) $(GRADER)-task: private LDLIBS += $(GRADER_LDLIBS) -lfmt -ldl
$(GRADER): $(call objects,grader/main.cpp) $(GRADER_LIBRARIES) | $(WARDEN) $(call needs,grade) \
           fresh-skeletons
	$(link)
$(GRADER)-task: $(call objects,grader/task_main.cpp) $(GRADER_LIBRARIES)
	$(link)
$(WARDEN): $(call joined,$(wildcard grader/warden/*.cpp))
	$(link)

$(eval $(call test_program,grader,$(wildcard grader/tests/*.cpp),$(GRADER_LIBRARIES)))
$(BUILD)/tests/grader: private LDLIBS += $(GRADER_LDLIBS)
$(BUILD)/tests/grader: | $(GRADER) $(GRADER)-task $(JUDGES) $(WARPSIM_COMMAND)

$(eval $(call test_program,mistakes,grader/mistakes/mistakes_test.cpp,$(MARKING) $(RUNNER)))
$(BUILD)/tests/mistakes: private LDLIBS += -ldl
$(BUILD)/tests/mistakes: | $(call judges_of,*$(LAB)*)
# Too slow to run with the tests, but it must still build.
$(BUILD)/tests/mistakes.log: | $(BUILD)/bin/mutants

$(BUILD)/bin/example-class: private LDLIBS += -lfmt
$(BUILD)/bin/example-class: $(call objects,grader/example/make_class.cpp) $(MARKING) $(RUNNER) | \
                            fresh-skeletons
	$(link)

$(BUILD)/bin/mutants: private LDLIBS += -lfmt -ldl
$(BUILD)/bin/mutants: $(call objects,grader/mutants/main.cpp) $(MARKING) $(RUNNER)
	$(link)

.PHONY: mistakes mutants grade-example
mistakes: $(BUILD)/tests/mistakes
	@EVERY_MISTAKE=1 BACKEND=$(or $(BACKEND),sim) LAB='$(LAB)' EX='$(EX)' $<

mutants: $(BUILD)/bin/mutants $(call judges_of,*$(LAB)*)
	@LAB='$(LAB)' EX='$(EX)' $<

# The example's code is our own, so it needs no isolation and runs where there is none.
EXAMPLE_LAB := $(firstword $(sort $(LAB_NAMES)))
grade-example: $(BUILD)/bin/example-class $(GRADER) $(call judges_of,$(EXAMPLE_LAB))
	@rm -rf $(BUILD)/example/class
	@$< $(EXAMPLE_LAB) $(BUILD)/example/class
	grader/grade $(BUILD)/example/class --out $(BUILD)/example/results --isolation none

# An autograder needs only some labs' judges.
.PHONY: install install-autograder gradescope
PREFIX ?= $(HOME)/.local
install: $(JUDGES)
install-autograder: $(LABS:%=$(BUILD)/labs/%/judge)
install install-autograder: $(GRADER) $(GRADER)-task $(WARPSIM_COMMAND)
	@grader/package/install "$$PREFIX" $(if $(filter install,$@),$(LAB_NAMES),$(LABS))
install install-autograder: export PREFIX := $(PREFIX)

gradescope: $(GRADER) $(call needs,gradescope)
	@grader/package/gradescope $(BUILD)/warpbook-gradescope.zip $(NVCC) "$$SETTINGS" "$$LABS"
