"""What test files import from torch_npu."""
