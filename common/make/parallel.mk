# Use every core unless the caller chose a number with -j or JOBS=. Some tests spend their time
# waiting for a time limit to pass, so `make test` runs one job more than there are cores.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(or $(JOBS),$(shell echo $$(($$(nproc) + $(if $(filter test,$(MAKECMDGOALS)),1,0)))))
endif
MAKEFLAGS += --no-print-directory
