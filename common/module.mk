# The runner, the worker, and each lab's judge and tests.

RUNNER := $(BUILD)/lib/librunner.a
WORKER := $(BUILD)/lib/libworker.a

# Only what touches every element of a full-size case is worth the time that optimising it takes.
HOT_SOURCES := $(wildcard common/data/*.cpp) $(patsubst %,common/runner/%.cpp,compare device trial)
HOT_OBJECTS := $(call joined,$(HOT_SOURCES))
RUNNER_OBJECTS := $(HOT_OBJECTS) $(foreach folder,system plot runner profile,\
  $(call joined,$(filter-out $(HOT_SOURCES),$(wildcard common/$(folder)/*.cpp))))
JUDGE_OBJECTS := $(call joined,$(wildcard common/judge/*.cpp))

# No -march=native: a build may be copied to another machine. Baselines pick their instructions
# when they start, through data/vectorize.hpp.
$(RUNNER_OBJECTS) $(JUDGE_OBJECTS): CXXFLAGS += -fopenmp
$(filter-out $(HOT_OBJECTS),$(RUNNER_OBJECTS) $(JUDGE_OBJECTS)): OPTIMIZE := -O0
$(HOT_OBJECTS): OPTIMIZE := -O2
$(BUILD)/obj/common/runner/%.o: CPPFLAGS += $(TOOLKIT_DEFINES)
$(RUNNER): $(RUNNER_OBJECTS)

# PTX alone would need a driver as new as the toolkit, so the timer's one kernel is built for all.
$(BUILD)/obj/common/worker/timer.o: common/worker/timer.cu $(TOOLKIT) \
                                    $(wildcard common/worker/*.hpp common/device/*.hpp)
	@mkdir -p $(@D)
	@echo "  compiling $<"
	@$(NVCC) -std=c++20 -O1 -Icommon -arch=all-major -gencode=arch=compute_75,code=[sm_75,compute_75] \
	  -Wno-deprecated-gpu-targets --no-compress -Xcompiler=-fPIC,-Wall,-Wextra \
	  $(if $(STRICT),-Werror=all-warnings) -c $< -o $@
$(WORKER): $(call objects,$(wildcard common/worker/*.cpp common/worker/*.cu))

LAB_NAMES := $(notdir $(patsubst %/lab.toml,%,$(wildcard labs/*/lab.toml)))
JUDGES := $(LAB_NAMES:%=$(BUILD)/labs/%/judge)

# The files under labs/ may hold somebody's answers, so whatever needs a skeleton takes these. With
# the labs' headers beside them, they also stand in for labs/ in the grader's sandbox.
.PHONY: fresh-skeletons
fresh-skeletons: $(patsubst solutions/%,$(BUILD)/skeletons/%,$(wildcard solutions/*/[0-9]*.cu)) \
  $(patsubst labs/%,$(BUILD)/skeletons/%,$(wildcard labs/*/*.hpp labs/*/*.cuh labs/*/*.h))
$(BUILD)/skeletons/%.cu: solutions/%.cu common/make/cut-skeleton
	@mkdir -p $(@D) && common/make/cut-skeleton $< >$@
$(BUILD)/skeletons/%: labs/%
	@mkdir -p $(@D) && cp $< $@

# Every source in a lab's folder joins its judge, but for the one that belongs in the worker.
baselines = $(wildcard labs/$(1)/baseline*.cpp)
lab_objects = $(call objects,$(call baselines,$(1))) \
  $(call joined,$(filter-out %/exports.cpp $(call baselines,$(1)),$(wildcard labs/$(1)/*.cpp)))

# Vendor code to time beside the exercises. peers/NAME.cpp is built where libNAME is installed.
library_peers = $(foreach peer,$(basename $(wildcard labs/$(1)/peers/*.cpp)),\
  $(if $(wildcard $(patsubst %,%/lib$(notdir $(peer)).so,$(CUDA_LIB) $(DEPS)/lib)),$(BUILD)/$(peer).so))

# A lab that includes another's header, as "../NAME/FILE.hpp", is linked with its FILE.cpp too.
borrowed_objects = $(call objects,$(wildcard $(patsubst ../%.hpp,labs/%.cpp,$(sort \
  $(shell grep -ohE '[.][.]/[0-9][^/"]*/[^/"]*[.]hpp' labs/$(1)/*.?pp)))))

define lab_rules
$(BUILD)/obj/labs/$(1)/%.o: CPPFLAGS += -Ilabs/$(1)
$(BUILD)/obj/labs/$(1)/%.o: CXXFLAGS += -fopenmp
$(call lab_objects,$(1)): OPTIMIZE := -O2
$(call objects,$(call baselines,$(1))): OPTIMIZE := -O3

$(BUILD)/labs/$(1)/judge: private LDLIBS += -lfmt -ldl
$(BUILD)/labs/$(1)/judge: $(JUDGE_OBJECTS) $(call lab_objects,$(1)) $(RUNNER) | $(WORKER) \
    $(call objects,labs/$(1)/exports.cpp) $(WARPSIM_LIBRARY) $(call library_peers,$(1))
	$$(link)
$(BUILD)/labs/$(1)/judge $(BUILD)/tests/$(1): $(call borrowed_objects,$(1))

$(call test_program,$(1),$(wildcard labs/$(1)/tests/*.cpp) common/testing/lab_test.cpp,\
  $(call lab_objects,$(1)) $(RUNNER))
$(BUILD)/tests/$(1): private LDLIBS += -ldl
$(BUILD)/tests/$(1): | $(BUILD)/labs/$(1)/judge fresh-skeletons
endef

$(BUILD)/labs/%.so: private LDFLAGS += -shared $(CUDA_LDFLAGS) -Wl,--as-needed
$(BUILD)/labs/%.so: private LDLIBS = -l$(notdir $*) -lcudart
$(BUILD)/labs/%.so: $(BUILD)/obj/labs/%.o
	$(link)

# peers/NAME.cu uses Thrust or CUB, which compile too slowly for anything but `make bench`.
TEMPLATE_PEERS := $(patsubst %.cu,$(BUILD)/%.so,$(wildcard labs/*/peers/*.cu))
$(TEMPLATE_PEERS): $(BUILD)/%.so: %.cu $(TOOLKIT)
	@mkdir -p $(@D)
	@echo "  compiling $<"
	@$(NVCC) -std=c++20 -O2 -Icommon -I$(<D)/.. -arch=$(PEER_ARCHITECTURE) -cudart shared --shared \
	  -Xcompiler=-fPIC $(if $(STRICT),-Werror=all-warnings) $< -o $@
PEER_ARCHITECTURE := native

$(call objects,common/testing/lab_test.cpp): CXXFLAGS += -fopenmp
$(foreach lab,$(LAB_NAMES),$(eval $(call lab_rules,$(lab))))
