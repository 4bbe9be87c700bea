.PHONY: test-slurm

test-slurm: all ## try slurm-sweep.sh on a private one-node Slurm (needs root)
	BUILD=$(abspath $(BUILD)) tests/slurm/with-cluster.sh bats tests/slurm
