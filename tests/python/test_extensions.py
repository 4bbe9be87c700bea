"""The extensions in extension/, built in the current folder. Run under tilebench exec."""
import glob
from pathlib import Path

import torch  # which loads torch_npu by itself
from fixtures import FAULTS, TWICE, marked_line

assert torch.npu.is_available()
from torch_npu.testing.testcase import TestCase, run_tests  # noqa: E402

for library in glob.glob("*.so"):
    torch.ops.load_library(library)
by_name, direct = torch.ops.by_name, torch.ops.direct


class Sound(TestCase):
    def test_an_operator_is_found_by_name(self):
        x = torch.randn(30, 50)
        self.assertEqual(by_name.twice(x.npu(), 0), 2 * x, prec=0)
        self.assertEqual(by_name.twice(x.npu()[2:, ::3], 0), 2 * x[2:, ::3], prec=0)

    def test_two_operators_of_one_source_take_turns(self):
        x, y = torch.randn(300).half(), torch.randn(300).half()
        for _ in range(2):
            self.assertEqual(by_name.less_equal(x.npu(), y.npu()), x <= y)
            self.assertEqual(by_name.twice(x.float().npu(), 0), 2 * x.float(), prec=0)

    def test_a_kernel_is_launched_directly(self):
        x, y = torch.randn(16), torch.empty(32, device="npu")
        direct.copy(x.npu(), y, 16)
        self.assertEqual(y.clone()[:16], x, prec=0)
        self.assertEqual(y[torch.tensor([3, 1])], x[[3, 1]], prec=0)

    def test_both_languages_see_one_stream(self):
        before, side = by_name.stream_handle(), torch.npu.Stream()
        with torch.npu.stream(side):
            self.assertTrue(before != by_name.stream_handle() == side.npu_stream)

    def test_streams_wait_for_each_other(self):
        x, side = torch.randn(300), torch.npu.Stream()
        for wait in (side.synchronize, torch.npu.synchronize, torch.accelerator.synchronize,
                     lambda: torch.npu.current_stream().wait_stream(side)):
            with torch.npu.stream(side):
                y = by_name.twice(x.npu(), 0)
            wait()
            self.assertEqual(by_name.twice(y, 0), 4 * x, prec=0)

    def test_an_extension_has_streams_and_events_of_its_own(self):
        x = torch.randn(3, 50)
        self.assertEqual(by_name.twice_aside(x.npu()), 2 * x[0], prec=0)

    def test_a_command_runs_the_operator_of_its_name(self):
        x, y = torch.arange(-12., 12).reshape(4, 6), torch.empty(6, 4, device="npu").T
        by_name.by_command("Twice", x.T.contiguous().npu().T, y)
        self.assertEqual(y, 2 * x, prec=0)
        by_name.by_command("Affine", x.npu(), y)
        self.assertEqual(y, (3 - 3 * x).relu(), prec=0)
        with self.assertRaisesRegex(NotImplementedError, "has no Relu.*--ascendc"):
            by_name.by_command("Relu", x.npu(), y)


class Faulty(TestCase):
    def test_a_missing_wait_for_another_stream(self):
        with torch.npu.stream(torch.npu.Stream()):
            y = by_name.twice(torch.randn(300).npu(), 0)
        with self.assertRaisesRegex(RuntimeError, r"error\[race\].*twice may still be writing"):
            y.cpu()

    def test_a_fault_names_its_line_and_the_next_call_runs(self):
        x = torch.ones(600).npu()
        for fault, where in [("NO_FLAG", f"twice.cpp:{marked_line(TWICE, 'NO_FLAG')}: error"),
                             ("CRASHES", r"error\[crash\]")]:
            self.assertRaisesRegex(RuntimeError, where, by_name.twice, x, FAULTS[fault])
            self.assertEqual(by_name.twice(x, 0), 2 * x)

    def test_a_direct_launch_raises_at_once(self):
        line = marked_line(Path("direct.cpp"), "OVERRUNS")
        with self.assertRaisesRegex(RuntimeError, rf"direct.cpp:{line}: error\[out-of-bounds\]"):
            direct.copy(torch.ones(32).npu(), torch.empty(16, device="npu"), 32)

    def test_what_a_kernel_left_unwritten_cannot_be_read(self):
        for read in [torch.Tensor.cpu, torch.sum, lambda y: y.clone()[::5].cpu(),
                     lambda y: y.add_(1), lambda y: torch.cat([y, y])]:
            y = torch.empty(32, device="npu")
            direct.copy(torch.ones(16).npu(), y, 16)
            self.assertRaisesRegex(RuntimeError, "error.*copy_floats", read, y)


if __name__ == "__main__":
    run_tests()
