"""ONNX Runtime's side: a session for each cell, with its operands bound in advance."""

import os
from typing import Any

import onnx
import onnxruntime as ort
from onnxruntime.capi import onnxruntime_pybind11_state as errors

TYPES = {"f32": onnx.TensorProto.FLOAT, "f16": onnx.TensorProto.FLOAT16,
         "bf16": onnx.TensorProto.BFLOAT16}
GRAPHS = {
    "sub": "out = Sub(a, b)", "mul": "out = Mul(a, b)", "div": "out = Div(a, b)",
    "exp": "out = Exp(a)", "gelu": "out = Gelu(a)",
    "swiglu": "x, y = Split<axis=-1, num_outputs=2>(a) s = Sigmoid(x) t = Mul(x, s) "
              "out = Mul(t, y)",
    "cast": "out = Cast<to={to}>(a)", "transpose": "out = Transpose<perm=[1, 0]>(a)",
    "softmax": "out = Softmax(a)", "rms_norm": "out = RMSNormalization<epsilon=0.000001>(a, b)",
    "layer_norm": "out = LayerNormalization(a, b, c)",
    "reduce_sum": "last = Constant<value_ints=[-1]>() out = ReduceSum<keepdims=0>(a, last)",
    "reduce_max": "last = Constant<value_ints=[-1]>() out = ReduceMax<keepdims=0>(a, last)",
}
CPUS = [int(cpu) for cpu in os.environ["PEER_CPUS"].split()]


def model_of(cell: dict[str, Any], operands: dict[str, Any]) -> Any:
    nodes = GRAPHS[cell["op"]].format(to=TYPES[cell["out"]["dtype"]])
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 23]> cell () => () {{ {nodes} }}')
    for name, operand in operands.items():
        (model.graph.output if name == "out" else model.graph.input).append(
            onnx.helper.make_tensor_value_info(name, TYPES[operand["dtype"]], operand["shape"]))
    return model.SerializeToString()


def prepare(arena: Any, cell: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    operands = {**dict(zip("abc", cell["inputs"])), "out": cell["out"]}
    options = ort.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = len(CPUS)
    if CPUS[1:]:  # it counts CPUs from 1, and leaves the calling thread to us
        options.add_session_config_entry("session.intra_op_thread_affinities",
                                         ";".join(str(cpu + 1) for cpu in CPUS[1:]))
    os.sched_setaffinity(0, CPUS[:1])
    try:
        session = ort.InferenceSession(model_of(cell, operands), options, ["CPUExecutionProvider"])
    except errors.NotImplemented:  # most operators have no kernel for bf16
        return [], {}
    binding = session.io_binding()
    for name, operand in operands.items():
        (binding.bind_output if name == "out" else binding.bind_input)(
            name, "cpu", 0, TYPES[operand["dtype"]], operand["shape"],
            arena.ctypes.data + operand["start"])
    return ["session.run_with_iobinding(binding)"], {"session": session, "binding": binding}
