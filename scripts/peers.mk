# What scripts/peers.sh runs. Our side calls the shared library, as a user's program would.

.PHONY: peers
peers: $(BUILD)/tilebench $(BUILD)/peers/ours

$(BUILD)/peers/ours: $(BUILD)/obj/scripts/peers/ours.o $(BUILD)/libtilebench.so
	@mkdir -p $(@D)
	$(CC) $(LINK_OPTIONS) -o $@ $< -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -ltilebench -ljansson
