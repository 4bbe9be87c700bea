"""What a setup.py imports from torch_npu."""
