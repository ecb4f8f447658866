"""Whether another processor, real or emulated, gives int8 results close to float32.

python scripts/check_int8.py save FOLDER     here: keeps an input, its output and `news-small` in each form
python scripts/check_int8.py check FOLDER    there: needs only NumPy and ONNX Runtime
"""

import runpy
import sys
from pathlib import Path

import numpy as np
import onnxruntime

TEXT = "Police arrested two men in Graz on Monday after a fire killed nine people."


def run(folder: Path, form: str) -> list[np.ndarray]:
    session = onnxruntime.InferenceSession(folder / form / "text.onnx", providers=["CPUExecutionProvider"])
    return session.run(["states", "triggers"], dict(np.load(folder / "input.npz")))


def save(folder: Path) -> None:
    from eventfold.extract import build
    from eventfold.extract.engine import load_engine
    from eventfold.pack import Pack

    engine = load_engine(pack := Pack("news-small"))
    for form in ("float32", "int8", "paired"):
        (folder / form).mkdir(parents=True)
        build._build(pack, folder / form, "float32" if form == "float32" else "int8", form == "paired")
    ids = [engine.tokenizer.opening, *engine.tokenizer.ids(TEXT), engine.tokenizer.closing]
    np.savez(folder / "input.npz", words=engine.words[ids][None].astype("f"), padding=np.zeros((1, len(ids)), "f"))
    np.savez(folder / "output.npz", *run(folder, "float32"))


def check(folder: Path) -> None:
    saturates = runpy.run_path(str(Path(__file__).parents[1] / "src/eventfold/extract/quantise.py"))["saturates"]
    print("chosen here:", "paired" if saturates() else "int8")
    states, triggers = np.load(folder / "output.npz").values()
    for form in ("int8", "paired"):
        ours, classes = run(folder, form)
        same = (classes.argmax(-1) == triggers.argmax(-1)).all()
        print(f"{form}: error {(ours - states).std() / states.std():.2%} of the spread, same triggers: {same}")


if __name__ == "__main__":
    {"save": save, "check": check}[sys.argv[1]](Path(sys.argv[2]))
