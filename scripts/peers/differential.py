"""Makes seeded random aclnn calls, and compares each result and each refusal with PyTorch's."""

import argparse
import sys
import warnings
from collections import Counter
from functools import partial
from typing import Any, Callable

import torch

import aclnn
import calls
import maths_calls
import matmul_calls
import row_calls
from calls import NAMES, Call
from draw import Draw

REFUSALS = (RuntimeError, IndexError, TypeError)
# Each maker of calls, and how often it is drawn.
MAKERS: dict[Callable[[Draw], Call], int] = {
    calls.add_call: 4, partial(calls.add_call, sign=-1): 2, calls.less_equal_call: 3,
    calls.nan_to_num_call: 1, calls.stack_call: 2, maths_calls.product_call: 3,
    maths_calls.function_call: 3, maths_calls.swiglu_call: 1, maths_calls.cast_call: 2,
    maths_calls.permute_call: 1, row_calls.softmax_call: 2, row_calls.norm_call: 4,
    row_calls.reduce_call: 4, matmul_calls.matmul_call: 3, matmul_calls.addmm_call: 2,
}
RELATIVE = {torch.float16: 1e-3, torch.bfloat16: 1.6e-2, torch.float32: 1.3e-6, torch.float64: 1e-7}
ABSOLUTE = 1e-5


def whole_storage(tensor: Any) -> Any:
    return torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())


def expect(oracle: Callable[[], Any], out: Any) -> Any:
    """Out's storage as the call should leave it, or the reason for a refusal."""
    try:
        result = oracle()
    except REFUSALS as error:
        return str(error)
    if result.shape != out.shape or not torch.can_cast(result.dtype, out.dtype):
        return "out does not suit the result"
    storage = whole_storage(out).clone()
    storage.as_strided(out.shape, out.stride(), out.storage_offset()).copy_(result)
    return storage


def slack_of(call: Call) -> Any:
    """For each element of out's storage, f32's share of the size of the terms behind it."""
    slack, out = torch.zeros(len(whole_storage(call.out)), dtype=torch.float64), call.out
    if call.scale is not None and torch.broadcast_shapes(call.scale.shape, out.shape) == out.shape:
        slack.as_strided(out.shape, out.stride(), out.storage_offset()).copy_(call.scale)
    return slack.nan_to_num(0, 0) * RELATIVE[torch.float32]


def differences(a: Any, b: Any, exact: bool = True, slack: Any = 0) -> Any:
    """The indices at which bits differ, except between NaNs; or those beyond the tolerance."""
    if not exact:
        close = a.double().isclose(b.double(), RELATIVE[a.dtype], ABSOLUTE, True)
        return (~(close | ((a.double() - b.double()).abs() < slack))).nonzero()
    if a.is_complex():
        return differences(*(torch.view_as_real(x).flatten() for x in (a, b))) // 2
    differ = (a.view(torch.uint8) != b.view(torch.uint8)).view(len(a), -1).any(1)
    return (differ & ~(a.isnan() & b.isnan()) if a.is_floating_point() else differ).nonzero()


def show(argument: Any) -> str:
    if isinstance(argument, list):
        return "[" + ", ".join(map(show, argument)) + "]"
    if isinstance(argument, torch.Tensor):
        return f"{NAMES[argument.dtype]}{list(argument.shape)}"
    return repr(getattr(argument, "value", argument))


def judge(seed: int) -> str:
    """Names the oracle that the call agrees with; if there is none, prints how it differs."""
    draw = Draw(seed)
    [make] = draw.choices(list(MAKERS), list(MAKERS.values()))
    call = make(draw)
    before = whole_storage(call.out).clone()
    expected = {rule: expect(oracle, call.out) for rule, oracle in call.oracles.items()}
    refusal = aclnn.call(call.name, *call.arguments)
    after = whole_storage(call.out)
    for rule, wanted in expected.items():
        refuses = isinstance(wanted, str)
        wrong = differences(after, before) if refuses else \
            differences(after, wanted, call.exact, slack_of(call))
        if refuses == bool(refusal) and not len(wrong):
            return f"{rule}, refused" if refusal else rule
    if refuses or refusal:
        how = f"we: {refusal or 'accept'}; PyTorch: {wanted if refuses else 'accepts'}"
    else:
        at = int(wrong[0])
        how = f"{len(wrong)} differ, such as {after[at].item()} for {wanted[at].item()}"
    print(f"seed {seed}: {call.name}({', '.join(map(show, call.arguments))}): {how}")
    return "DIFFERENT"


def main() -> int:
    parser = argparse.ArgumentParser("scripts/peers.sh differential", description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000, metavar="N", help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the first call (0)")
    given = parser.parse_args()
    if given.calls < 1:
        parser.error(f"--calls is {given.calls}; the least is 1")
    warnings.simplefilter("ignore")
    verdicts = Counter(map(judge, range(given.seed, given.seed + given.calls)))
    print(f"{given.calls} calls against PyTorch {torch.__version__}")
    for verdict, count in verdicts.most_common():
        print(f"{count:9}  {verdict}")
    return int("DIFFERENT" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
