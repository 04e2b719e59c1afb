# What pack-programs asks of make. It names the LABS, and the LINKS that they have to other labs.

ifdef PORTABLE_BUILD
FMT_HEADER_ONLY := 1
override RUNNER = $(BUILD)/deps/lib/librunner.so
endif
include common/make/student.mk

# Portable programs need only glibc and the unwinder, libgcc_s. They share one library that holds the
# runner and the C++ library, since a copy in each would double the handout's size. libwarpsim.so
# has a hidden copy, because it is loaded into programs that use the machine's own.
ifdef PORTABLE_BUILD
CXXFLAGS += -ffunction-sections -fdata-sections
LDFLAGS := -L$(dir $(RUNNER)) -Wl,-rpath,'$$ORIGIN/../deps/lib:$$ORIGIN/../../deps/lib' \
  -Wl,--gc-sections,--as-needed -lrunner -l:libgomp.a -static-libstdc++ -pthread -ldl
$(RUNNER): private LDFLAGS := -shared -static-libstdc++ -pthread -ldl \
  -Wl,--whole-archive -l:libstdc++.a -Wl,--no-whole-archive
$(RUNNER):
	$(link)
$(WARPSIM_COMMAND): $(RUNNER)
$(WARPSIM_LIBRARY): private LDFLAGS += -static-libstdc++ -Wl,--gc-sections
endif

.PHONY: programs cuda-parts warpsim-core
programs: $(WORKBOOK_TOOL) $(WARPSIM_COMMAND) \
  $(foreach lab,$(LABS),$(BUILD)/labs/$(lab)/judge $(BUILD)/tests/$(lab))
cuda-parts: $(WARPSIM_LIBRARY) $(WORKER) $(LINKS:%=$(BUILD)/obj/references/%.o)
warpsim-core:
	@echo $(WARPSIM_CORE)

# The flags are those of common/compile/compiler.cpp. Code for sm_80 also runs on sm_86 and sm_89,
# and the driver compiles the PTX for a GPU that is later than all of these.
REFERENCE_CODE := -gencode=arch=compute_75,code=compute_75 \
  $(foreach number,75 80 90,-gencode=arch=compute_$(number),code=sm_$(number))

define reference_rule
$(BUILD)/obj/references/$(1)/$(2).o: $(TOOLKIT) \
    $(or $(wildcard solutions/$(1)/tuned/$(2).cu),solutions/$(1)/$(2).cu) | $(FORWARDED_HEADERS)
	@mkdir -p $$(@D)
	@echo "  compiling $$(word 2,$$^)"
	@$$(NVCC) -std=c++20 -O1 -lineinfo --no-compress --expt-relaxed-constexpr --extended-lambda \
	  -Xcompiler=-fPIC -Icommon -Ilabs/$(1) -Ilabs/$(1)/given -Ibuild/include/$(1) \
	  $(REFERENCE_CODE) -MMD -MP -c $$(word 2,$$^) -o $$@
endef
$(foreach link,$(LINKS),$(eval $(call reference_rule,$(patsubst %/,%,$(dir $(link))),$(notdir $(link)))))
