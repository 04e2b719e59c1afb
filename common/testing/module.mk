# $(call test_program,NAME,SOURCES,LINKED) defines build/tests/NAME, which `make test` runs from the
# top folder. Anything else that it needs at run time is an order-only prerequisite of it.

# Catch2 2 is a header, and 3 is a library. Expanded at link time, after it has been installed.
CATCH_LIBS = $(shell $(CXX) $(CPPFLAGS) -M common/testing/main.cpp | grep catch_session >/dev/null && \
                     echo -lCatch2)

# A helper may serve several programs, so only a program's own *_test.cpp files are joined.
own_tests = $(filter-out common/testing/%,$(filter %_test.cpp,$(1)))
test_objects = $(call joined,$(call own_tests,$(1))) \
               $(call objects,$(filter-out $(call own_tests,$(1)),$(1)))

define test_program
TEST_PROGRAMS += $(BUILD)/tests/$(1)
$(call test_objects,$(2)): OPTIMIZE := -O0
$(call test_objects,$(2)): | $(call needs,test)
$(BUILD)/tests/$(1): private LDLIBS += $$(CATCH_LIBS) $(FMT_LIBRARY)
$(BUILD)/tests/$(1): $(call test_objects,$(2) common/testing/main.cpp) $(3)
	$$(link)
endef

$(call objects,common/testing/main.cpp): | $(call needs,test)
