# Compilers, flags and the rules that every module shares. All paths are relative to the top
# folder, so that the checkout's own path may hold spaces.

include common/make/parallel.mk
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:

BUILD := build
DEPS := $(BUILD)/deps
export PATH := $(value PATH):$(CURDIR)/$(DEPS)/bin

quoted = '$(subst ','\'',$(1))'

# Goals that compile nothing, and so work without nvcc.
UNCOMPILED_GOALS := help clean skeletons new-lab dist slides student-slides %.pdf
COMPILED_GOALS := $(filter-out $(UNCOMPILED_GOALS),$(or $(MAKECMDGOALS),help))

# Remembers where the toolkit is. Choosing another nvcc rewrites it, which rebuilds everything.
# CHECKED_NVCC lists those that were looked at: from the one on the PATH to the one that was taken.
TOOLKIT := $(BUILD)/toolkit.mk
ifneq ($(COMPILED_GOALS),)
NAMED_NVCC := $(value NVCC)
STANDARD_NVCC := /usr/local/cuda/bin/nvcc
FIRST_NVCC := $(or $(shell command -v nvcc),$(wildcard $(STANDARD_NVCC)),nvcc)
$(eval $(file <$(TOOLKIT)))
REMEMBERED_NVCC := $(if $(wildcard $(NVCC_PATH)),$(call $(if $(NAMED_NVCC),last,first)word,$(CHECKED_NVCC)))
ifneq ($(REMEMBERED_NVCC),$(or $(NAMED_NVCC),$(FIRST_NVCC)))
$(if $(shell mkdir -p $(BUILD) && CXX=$(call quoted,$(CXX)) common/make/check-toolkit $(TOOLKIT) \
               $(call quoted,$(NAMED_NVCC)) $(call quoted,$(FIRST_NVCC)) $(STANDARD_NVCC)),,\
  $(error Cannot build until then))
$(eval $(file <$(TOOLKIT)))
endif
ifeq ($(NAMED_NVCC),)
unexport NVCC
override NVCC := $(NVCC_PATH)
endif
endif

# A newer compiler's new warnings must not stop a student, so only CI and lint set STRICT.
WARNINGS := -Wall -Wextra -Wshadow $(if $(STRICT),-Werror)
OPTIMIZE := -O1
# Debian keeps CUDA's headers in /usr/include. Naming that folder would put it before the C++
# library's, whose #include_next then finds nothing.
CPPFLAGS += -Icommon $(addprefix -isystem ,$(DEPS)/include $(filter-out /usr/include,$(CUDA_INCLUDE)))
CXXFLAGS = -std=c++20 $(OPTIMIZE) $(WARNINGS) -fPIC
# Programs lie up to three folders below build/, and find its libraries wherever it is moved.
LDFLAGS += -L$(DEPS)/lib -Wl,-rpath,'$$ORIGIN/../deps/lib:$$ORIGIN/../../deps/lib:$$ORIGIN/../../../deps/lib' -fopenmp
CUDA_LDFLAGS = -L$(CUDA_LIB) -Xlinker -rpath=$(call quoted,$(abspath $(CUDA_LIB)))

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
needs = $(BUILD)/installed/$(1)

# $(call joined,SOURCES) is one object for them all. Headers cost far more to compile than our own
# code, so this takes a third of the time. SEPARATE=1 suits editing better: an object for each file.
joined = $(if $(or $(SEPARATE),$(if $(word 2,$(1)),,few)),$(call objects,$(1)),$(call join_as,$(1),$\
  $(BUILD)/obj/$(basename $(firstword $(1))).joined.o))
join_as = $(eval $(2): $(1))$(eval $(2): private JOINED := $(1))$(2)

link_command = $(CXX) $(filter %.o,$^) $(filter %.a,$^) $(LDFLAGS) $(LDLIBS)

# What a judge reads while it runs is replaced in one step, since another make may be using it.
define link
@mkdir -p $(@D)
@$(link_command) -o $@.$$$$ && mv $@.$$$$ $@
endef

$(call needs,%): dependencies.txt
	@CXX='$(CXX)' common/make/install-dependencies $* $(DEPS)
	@mkdir -p $(@D) && touch $@

# For tests, which are skipped where a tool cannot be installed.
wants = $(BUILD)/wanted/$(1)
$(call wants,%): always
	@CXX='$(CXX)' common/make/install-dependencies $* $(DEPS) 2>/dev/null || true

$(BUILD)/obj/%.o: %.cpp $(TOOLKIT) | $(call needs,run)
	@mkdir -p $(@D)
	@echo "  compiling $<"
	@$(CXX) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.joined.o: $(TOOLKIT) | $(call needs,run)
	@mkdir -p $(@D)
	@echo "  compiling $(words $(JOINED)) files in $(sort $(dir $(JOINED)))"
	@$(CXX) $(CPPFLAGS) $(CXXFLAGS) -Wno-subobject-linkage -MMD -MP -c -x c++ /dev/null \
	  $(JOINED:%=-include %) -o $@

$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	@$(AR) rcs $@.$$$$ $^ && mv $@.$$$$ $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
