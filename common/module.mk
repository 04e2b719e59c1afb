# What every lab's judge and worker share.

RUNNER := $(BUILD)/lib/librunner.a
WORKER := $(BUILD)/lib/libworker.a

# Only what touches every element of a full-size case, or reads every report, is worth the time that
# optimising it takes.
HOT_SOURCES := $(wildcard common/data/*.cpp) common/client/device.cpp common/client/activity.cpp \
  $(patsubst %,common/exercise/%.cpp,compare trial)
HOT_OBJECTS := $(call joined,$(HOT_SOURCES))
cold_objects = $(call joined,$(filter-out $(HOT_SOURCES),$(wildcard $(1:%=common/%/*.cpp))))
RUNNER_OBJECTS := $(HOT_OBJECTS) $(foreach folder,system plot profile,$(call cold_objects,$(folder))) \
  $(call cold_objects,course compile client exercise examine forecast terminal)
JUDGE_OBJECTS := $(call joined,$(wildcard common/judge/*.cpp))

# No -march=native: a build may be copied to another machine. Baselines pick their instructions
# when they start, through data/vectorize.hpp.
$(RUNNER_OBJECTS) $(JUDGE_OBJECTS): CXXFLAGS += -fopenmp
$(filter-out $(HOT_OBJECTS),$(RUNNER_OBJECTS) $(JUDGE_OBJECTS)): OPTIMIZE := -O0
$(HOT_OBJECTS): OPTIMIZE := -O2
# Every command parses TOML, which takes ten times as long without this.
$(call cold_objects,system): OPTIMIZE := -O1
$(RUNNER): $(RUNNER_OBJECTS) $(WARPSIM_MODEL) $(WARPSIM_VIEW)

# PTX alone would need a driver as new as the toolkit, so the timer's one kernel is built for all.
$(BUILD)/obj/common/worker/timer.o: common/worker/timer.cu $(TOOLKIT) \
                                    $(wildcard common/worker/*.hpp common/device/*.hpp)
	@mkdir -p $(@D)
	@echo "  compiling $<"
	@$(NVCC) -std=c++20 -O1 -Icommon -arch=all-major -gencode=arch=compute_75,code=[sm_75,compute_75] \
	  -Wno-deprecated-gpu-targets --no-compress -Xcompiler=-fPIC,-Wall,-Wextra \
	  $(if $(STRICT),-Werror=all-warnings) -c $< -o $@
$(WORKER): $(call objects,$(wildcard common/worker/*.cpp common/worker/*.cu))

$(BUILD)/obj/common/workbook/%.o: OPTIMIZE := -O0
$(WORKBOOK_TOOL): private LDLIBS += $(FMT_LIBRARY) -ldl
$(WORKBOOK_TOOL): $(call objects,common/workbook/main.cpp) $(RUNNER)
	$(link)
