.PHONY: reference
reference: $(BUILD)/tilebench ## measure results/reference.jsonl again, and redraw plots/reference
	BUILD=$(abspath $(BUILD)) scripts/reference.sh
