# Probe objects for `lvdrive reloc`: corpus/probes/TARGET/[SUB/]NAME.{c,S,s} becomes
# $(PROBES)/TARGET/[SUB/]NAME.o. corpus/probes/TARGET/target.mk sets
#
#   TARGET.cc       the compiler for .c and .S
#   TARGET.as       the assembler for .s
#   TARGET.sources  further folders of corpus/probes to build for this target (optional)
#
# and may give one object more flags: $(PROBES)/TARGET/NAME.o: PROBE_FLAGS := -fPIC

PROBES := $(FIXTURES)/probes
PROBE_CFLAGS := -O1 -ffreestanding -fno-pic -fno-stack-protector -fomit-frame-pointer
PROBE_TARGETS := $(patsubst corpus/probes/%/target.mk,%,$(wildcard corpus/probes/*/target.mk))

include $(PROBE_TARGETS:%=corpus/probes/%/target.mk)

# The rule for target $(1), sources in folder $(2) with suffix $(3), built by tool $(4).
define probe_rule
PROBE_OBJECTS += $(patsubst corpus/probes/$(2)/%.$(3),$(PROBES)/$(1)/%.o,\
    $(wildcard corpus/probes/$(2)/*.$(3) corpus/probes/$(2)/*/*.$(3)))
$(PROBES)/$(1)/%.o: corpus/probes/$(2)/%.$(3) corpus/probes/$(1)/target.mk \
    $(wildcard corpus/probes/$(2)/*.h corpus/probes/$(2)/*.inc)
	@mkdir -p $$(@D)
	$(4) -Icorpus/probes/$(2) $$(PROBE_FLAGS) $$< -o $$@
endef

$(foreach target,$(PROBE_TARGETS),$(foreach folder,$(target) $($(target).sources),\
    $(eval $(call probe_rule,$(target),$(folder),c,$($(target).cc) -c))\
    $(eval $(call probe_rule,$(target),$(folder),S,$($(target).cc) -c))\
    $(eval $(call probe_rule,$(target),$(folder),s,$($(target).as)))))

.PHONY: probes
probes: $(PROBE_OBJECTS)
fixtures: probes
