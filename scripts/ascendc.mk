# `make ascendc-speed` times the tutorial's Add in Ascend C against the built-in staged add.

.PHONY: ascendc-speed
ascendc-speed: $(BUILD)/ascendc/speed ## time an Ascend C kernel, unchecked and checked
	$<

$(BUILD)/obj/scripts/ascendc/add.o $(BUILD)/tidy/scripts/ascendc/add.cc.ok: \
    CXX_OPTIONS += -Ikernels/ascendc/include

$(BUILD)/ascendc/speed: $(call objects,scripts/ascendc/speed.c scripts/ascendc/add.cc) \
                        $(BUILD)/libtilebench.a
	@mkdir -p $(@D)
	$(CXX) $(LINK_OPTIONS) -o $@ $^ $(LIB_LIBS)
