# The simulator's library and its command.

WARPSIM_LIBRARY := $(BUILD)/lib/libwarpsim.so
WARPSIM_COMMAND := $(BUILD)/bin/warpsim
WARPSIM_REFUSALS := common/warpsim/runtime/api_unsupported.cpp
# These reuse names that their neighbours declare, and so cannot be joined with them.
WARPSIM_APART := $(WARPSIM_REFUSALS) common/warpsim/runtime/api_per_thread.cpp
warpsim_objects = $(foreach folder,$(1),\
  $(call joined,$(filter-out $(WARPSIM_APART),$(wildcard common/warpsim/$(folder)/*.cpp))))
# The command and the labs work with estimates too.
WARPSIM_MODEL := $(call warpsim_objects,model)
# The debugger runs only when it is asked for, and its view is part of the commands.
WARPSIM_DEBUGGER := $(call warpsim_objects,debug)
WARPSIM_PAGE := common/warpsim/debug/view/assets.cpp
WARPSIM_VIEW := $(call objects,$(WARPSIM_PAGE)) \
  $(call joined,$(filter-out $(WARPSIM_PAGE),$(wildcard common/warpsim/debug/view/*.cpp)))
$(WARPSIM_VIEW): OPTIMIZE := -O0
$(call objects,$(WARPSIM_PAGE)): $(wildcard common/warpsim/debug/view/page/*)
# Only runtime/ sees CUDA's headers, so builds for two versions of CUDA can share the rest.
WARPSIM_CORE := $(call warpsim_objects,ptx exec exec/ops report memory checks counters estimate) \
  $(WARPSIM_MODEL) $(WARPSIM_DEBUGGER)
WARPSIM_OBJECTS := $(call objects,$(WARPSIM_APART)) $(call warpsim_objects,runtime) $(WARPSIM_CORE)

# The library is loaded into other people's programs: it exports only the CUDA API and control.h,
# and needs nothing but the system's C++ library.
# A product and a sum must round twice, also where the processor could fuse them.
$(WARPSIM_OBJECTS): OPTIMIZE := -O2 -ftree-vectorize -fvect-cost-model=cheap -ffp-contract=off \
  -fvisibility=hidden -fvisibility-inlines-hidden
$(WARPSIM_DEBUGGER): OPTIMIZE := -Og -fvisibility=hidden -fvisibility-inlines-hidden
$(WARPSIM_LIBRARY): private LDFLAGS := -shared -pthread -Wl,--no-undefined,-Bsymbolic \
  -Wl,--version-script=common/warpsim/exports.map
$(WARPSIM_LIBRARY): private LDLIBS := -ldl
$(WARPSIM_LIBRARY): $(WARPSIM_OBJECTS) common/warpsim/exports.map
	$(link)

# Every function of this toolkit's runtime, cuRAND and cuBLAS, for runtime/api_unsupported.cpp.
WARPSIM_TOOLKIT_NAMES := $(BUILD)/generated/toolkit_functions.inc
$(WARPSIM_TOOLKIT_NAMES): $(TOOLKIT) common/warpsim/module.mk
	@mkdir -p $(@D)
	@nm -D --defined-only $(CUDA_LIB)/libcudart.so $(CUDA_LIB)/libcurand.so \
	  $(wildcard $(CUDA_LIB)/libcublas.so $(CUDA_LIB)/libcublasLt.so) | \
	  sed -nE -e '/ cuda(GetError|CreateChannelDesc)| curandGet/d' \
	          -e '/ cublas(Lt)?Get(Status|Property|Cudart)| cublasLt(For|_|Legacy|[A-Z]{3})/d' \
	          -e 's/.* T (_*cu(da|rand|blas[A-Z])[A-Za-z0-9_]*).*/WARPSIM_UNSUPPORTED(\1)/p' > $@
$(call objects,$(WARPSIM_REFUSALS)): $(WARPSIM_TOOLKIT_NAMES)
$(call objects,$(WARPSIM_REFUSALS)): CPPFLAGS += -I$(BUILD)/generated

WARPSIM_CLI := $(call warpsim_objects,cli)
$(WARPSIM_CLI): OPTIMIZE := -O0
$(WARPSIM_COMMAND): private LDLIBS += $(FMT_LIBRARY)
$(WARPSIM_COMMAND): $(WARPSIM_CLI) $(WARPSIM_MODEL) $(WARPSIM_VIEW) | $(WARPSIM_LIBRARY)
	$(link)

.PHONY: warpsim
warpsim: $(WARPSIM_COMMAND) $(WARPSIM_LIBRARY)

# The students' copy has no tests.
include $(wildcard common/warpsim/tests/module.mk)
