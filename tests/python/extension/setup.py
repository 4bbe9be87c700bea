from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

setup(name="by_name", cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False)},
      ext_modules=[NpuExtension("by_name", ["by_name.cpp"], extra_compile_args=["-O0", "-g0"])])
