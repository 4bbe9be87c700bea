"""PyTorch on the npu device. Run under tilebench exec."""
import copy
import os

import numpy as np
import torch
import torch.nn.functional as F
import torch_npu
from torch.npu.amp import custom_bwd, custom_fwd
from torch_npu.testing.common_utils import create_common_tensor
from torch_npu.testing.testcase import TestCase, run_tests


def assign(x):
    x[1:, ::2] = 7
    x[x < 0] = 1
    x[0].mul_(3)
    return x


def grown(x):
    return x.resize_(5, 6)[:4]


OPERATIONS = [
    assign, grown,
    lambda x: x.t().contiguous(),
    lambda x: x[1:3, 2:5].half() + 1,
    lambda x: x[:, :1].expand(4, 3).clone(),
    lambda x: x.unfold(1, 3, 2).sum(-1),
    lambda x: x.view(2, 12).reshape(3, 8).sort(dim=0),
    lambda x: torch.cat([x, x * 2]).argmax().item(),
    lambda x: x @ x.T,
    lambda x: (x > 0).nonzero(),
    lambda x: torch.view_as_real(torch.view_as_complex(x.view(4, 3, 2)).conj().resolve_conj()),
    lambda x: torch.view_as_complex(x.view(4, 3, 2)).conj().imag.clone(),
    lambda x: torch.add(x, x, out=x.new_empty(0)),
    lambda x: torch.empty_like(x).fill_(2) + torch.empty_like(x).zero_(),
    lambda x: x.new_empty(0).set_(x.untyped_storage(), 2, (3,), (2,)),
    lambda x: F.conv2d(x[None, None], x[None, None, :2, :2]),
    lambda x: F.layer_norm(x, (6,)),
    lambda x: x[:0] + 1,
    lambda x: copy.deepcopy(x).tolist(),
]


class Device(TestCase):
    def test_operators_give_what_the_cpu_gives(self):
        x = torch.randn(4, 6)
        for number, operation in enumerate(OPERATIONS):
            with self.subTest(number):
                self.assertEqual(operation(x.npu()), operation(x.clone()), prec=0)

    def test_tensors_and_modules_move(self):
        x = torch.arange(3, device="npu")
        self.assertEqual((str(x.device), x.is_npu, x.cpu().is_npu), ("npu:0", True, False))
        self.assertEqual(x.cpu().pin_memory().to("npu", non_blocking=True), [0, 1, 2])
        self.assertTrue(torch.nn.Linear(2, 2).npu().weight.is_npu)
        image = torch.empty(1, 2, 3, 4, device="npu", memory_format=torch.channels_last)
        self.assertEqual(image.stride(), (24, 1, 8, 2))
        on_cpu, on_npu = create_common_tensor([np.float16, 2, (3, 4)], 5, 6)
        self.assertTrue(on_npu.is_npu and on_cpu.min() >= 5 and on_npu.cpu().equal(on_cpu))
        self.assertEqual(torch_npu.get_npu_format(on_npu), 2)

    def test_gradients_flow_through_a_custom_function(self):
        class Square(torch.autograd.Function):
            @staticmethod
            @custom_fwd(cast_inputs=torch.float32)
            def forward(context, x):
                context.save_for_backward(x)
                return x * x

            @staticmethod
            @custom_bwd
            def backward(context, gradient):
                return 2 * gradient * context.saved_tensors[0]

        x = torch.tensor([1., 2.], dtype=torch.float16, requires_grad=True)
        with torch.npu.amp.autocast():
            y = Square.apply(x.npu())
        y.sum().backward()
        self.assertEqual((y.dtype, x.grad), (torch.float32, [2, 4]))

    def test_random_numbers_follow_the_seed(self):
        torch.npu.manual_seed(1)
        with torch.random.fork_rng(device_type="npu"):
            first = torch.rand(4, device="npu")
        self.assertEqual(torch.rand(4, device="npu"), first)
        generator = torch.Generator("npu").manual_seed(1)
        self.assertEqual(torch.rand(4, device="npu", generator=generator), first)

    def test_streams_and_events(self):
        side, start, end = torch.npu.Stream(), torch.npu.Event(True), torch.npu.Event(True)
        start.record()
        with torch.npu.device(0), torch.npu.stream(side):
            self.assertEqual(torch.npu.current_stream(), side)
            torch.ones(1).npu().record_stream(side)
        self.assertEqual(torch.npu.current_stream(), torch.npu.default_stream())
        torch.npu.current_stream().wait_stream(side)
        side.synchronize()
        end.record(side)
        end.synchronize()
        torch.npu.synchronize()
        self.assertTrue(side.query() and end.query() and start.elapsed_time(end) > 0)

    def test_it_is_the_chip_of_the_command(self):
        self.assertEqual(torch.npu.get_device_name(0), "Ascend910B2")
        self.assertEqual((torch.npu.is_available(), torch.npu.device_count()), (True, 1))

    def test_it_has_the_chips_properties(self):
        chip = torch.npu.get_device_properties(0)
        self.assertEqual((chip.cube_core_num, chip.vector_core_num), (24, 48))
        self.assertTrue(0 < torch.npu.mem_get_info()[0] < chip.total_memory)
        self.assertTrue(torch_npu.empty_with_format((2, 3), acl_format=0).is_npu)

    def test_a_script_for_cuda_is_transferred(self):
        if not (child := os.fork()):  # since the import changes PyTorch for good
            status = 1
            try:
                from torch_npu.contrib import transfer_to_npu  # noqa: F401
                made = [torch.ones(1).cuda(), torch.ones(1, device="cuda:0"),
                        torch.ones(1).to(torch.device("cuda")), torch.nn.Linear(1, 1).cuda().bias]
                torch.cuda.synchronize()
                status = 0 if torch.cuda.is_available() and all(t.is_npu for t in made) else 2
            finally:
                os._exit(status)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_what_is_missing_is_named(self):
        self.assertRaisesRegex(RuntimeError, "one device", torch.npu.set_device, "npu:1")
        self.assertRaisesRegex(RuntimeError, "one device", torch.ones, 1, device="npu:1")
        self.assertRaisesRegex(AttributeError, "stand-in.*npu_iou", lambda: torch_npu.npu_iou)
        self.assertRaisesRegex(NotImplementedError, "not 29", torch_npu.npu_format_cast,
                               torch.ones(1).npu(), 29)


class Comparisons(TestCase):
    def test_rtol_equal_allows_its_precision_and_no_more(self):
        ones, inf, nan = np.ones(20000, np.float32), np.float32("inf"), np.float32("nan")

        def spoilt(*values):
            return np.concatenate([np.float32(values), ones[len(values):]])

        for x, y in [(ones * 1000, ones * 1000.05), (ones * 1e-5, ones * 2e-5),
                     (ones, spoilt(5, 5)), (spoilt(inf, nan), spoilt(inf, nan))]:
            self.assertRtolEqual([x], [y])
        bf16 = torch.ones(20000, dtype=torch.bfloat16)
        for x, y in [(ones, ones * 1.001), (ones, spoilt(5, 5, 5)), (ones, spoilt(nan)),
                     (ones, spoilt(inf, inf, inf)), (ones, ones[1:]), (ones, np.float64(ones)),
                     (ones > 0, spoilt(0) > 0), (bf16, torch.tensor(spoilt(2)).bfloat16())]:
            self.assertRaises(AssertionError, self.assertRtolEqual, [x], [y])

    def test_equal_looks_inside_containers(self):
        self.assertEqual({"a": [torch.ones(1).npu(), "x"]}, {"a": [1.000001, "x"]})
        for x, y in [(torch.ones(2), [1, 1.1]), ({"a": 1}, {"b": 1}), ([1], [1, 1]), ("a", "b"),
                     (torch.ones(2), torch.ones(1, 2)), (float("nan"), 0.), (2**60, 2**60 + 1),
                     (1e6, 1e6 + 0.001)]:
            self.assertRaises(AssertionError, self.assertEqual, x, y)


if __name__ == "__main__":
    run_tests()
