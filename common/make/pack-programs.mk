# What pack-programs asks of make. It names the LABS, and the LINKS that they have to other labs.

ifdef PORTABLE_BUILD
FMT_HEADER_ONLY := 1
endif
include common/make/student.mk

# The programs then need nothing but glibc. The unwinder stays shared in libwarpsim.so, because the
# program that it is loaded into may throw an exception through it.
ifdef PORTABLE_BUILD
CXXFLAGS += -ffunction-sections -fdata-sections
LDFLAGS := -static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed -l:libgomp.a -pthread -ldl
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
