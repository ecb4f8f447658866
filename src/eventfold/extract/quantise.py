"""Rewrite a float graph so that the encoder's matrix products run in int8.

Each token is scaled by its own maximum, so a result never depends on what else is in the batch. A few channels are
far larger than the rest, so channel `c` is first divided by `sqrt(max|x_c| / max|W_c|)` and the weight multiplied by
the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import onnx

#: A one-node model, MatMulInteger(a: uint8, b: int8) -> y, serialised so that probing needs no `onnx` import.
PROBE = bytes.fromhex(
    "08083a3e0a180a01610a0162120179220d4d61744d756c496e74656765721201705a090a"
    "016112040a0208025a090a016212040a02080362090a017912040a02080642040a00100d"
)


def saturates() -> bool:
    """Whether this processor's uint8 x int8 product overflows, as it does on x86 without VNNI."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(PROBE, options, providers=["CPUExecutionProvider"])
    (product,) = session.run(None, {"a": np.full((8, 64), 255, np.uint8), "b": np.full((64, 16), 127, np.int8)})
    return bool((product != 255 * 127 * 64).any())


def integer_weights(matrix: np.ndarray, *, paired: bool) -> tuple[np.ndarray, np.ndarray]:
    """A matrix [inputs, outputs] as int8, and each column's scale.

    x86 without VNNI adds the products of two neighbouring inputs in 16 bits. `paired` keeps the sum of their weights
    within 128, so that 255 times it cannot overflow.
    """
    largest = np.abs(matrix).max(0)
    if paired:
        largest = np.maximum(largest, np.abs(matrix[:-1:2] + matrix[1::2]).max(0))
    scales = np.maximum(largest, 1e-8) / 127
    return np.rint(matrix / scales).astype(np.int8), scales


def quantise(
    graph: onnx.GraphProto, weights: dict[str, np.ndarray], ranges: Mapping[str, np.ndarray], *, paired: bool
) -> None:
    """Replace each Gemm whose weight has a range, in `graph` and in `weights`."""
    from onnx.helper import make_node

    def is_ours(node: onnx.NodeProto) -> bool:
        return node.op_type == "Gemm" and node.input[1] in ranges

    readers = defaultdict(list)
    for node in filter(is_ours, graph.node):
        readers[node.input[0]].append(node.input[1])
    weights |= {
        "int8.one": np.array([1]),
        "int8.step": np.array(1 / 127, np.float32),
        "int8.floor": np.array(1e-8, np.float32),
        "int8.zero": np.array(128, np.uint8),
    }

    def quantise_input(x: str) -> list[onnx.NodeProto]:
        names = readers.pop(x)
        largest = np.max([np.abs(weights[name]).max(0) for name in names], axis=0)
        smoothing = np.sqrt(np.maximum(ranges[names[0]].astype(np.float32), 1e-3) / np.maximum(largest, 1e-5))
        weights[f"{names[0]}.smoothing"] = 1 / smoothing
        for name in names:
            smoothed = (weights.pop(name) * smoothing).T
            weights[f"{name}.int8"], weights[f"{name}.scale"] = integer_weights(smoothed, paired=paired)
        return [
            make_node("Mul", [x, f"{names[0]}.smoothing"], [f"{x}.smooth"]),
            make_node("Abs", [f"{x}.smooth"], [f"{x}.abs"]),
            make_node("ReduceMax", [f"{x}.abs", "int8.one"], [f"{x}.max"], keepdims=0),
            make_node("Max", [f"{x}.max", "int8.floor"], [f"{x}.top"]),
            make_node("Mul", [f"{x}.top", "int8.step"], [f"{x}.scale"]),
            make_node("Unsqueeze", [f"{x}.scale", "int8.one"], [f"{x}.scales"]),
            make_node("Shape", [f"{x}.scale"], [f"{x}.rows"]),
            make_node("Expand", ["int8.zero", f"{x}.rows"], [f"{x}.zeros"]),
            make_node("QuantizeLinear", [f"{x}.smooth", f"{x}.scale", f"{x}.zeros"], [f"{x}.int8"], axis=0),
        ]

    nodes = []
    for node in graph.node:
        if not is_ours(node):
            nodes.append(node)
            continue
        (x, weight, bias), (y,) = node.input, node.output
        if x in readers:
            nodes += quantise_input(x)
        operands = [f"{x}.int8", f"{weight}.int8", f"{x}.scales", f"{weight}.scale", "int8.zero"]
        nodes += [
            make_node("MatMulIntegerToFloat", operands, [f"{y}.product"], domain="com.microsoft"),
            make_node("Add", [f"{y}.product", bias], [y]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
