"""Sep2F as an extractor. It finds arguments; a linker pack inside its own finds the triggers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import msgspec
import torch

from ..errors import ModelError
from ..extract.hub import fetch
from ..extract.methods import Finder, Running, load_extractor
from ..extract.spans import mend
from ..extract.windows import Tokenizer
from ..model.hardware import Hardware, choose_hardware
from ..model.packing import load_backbone, load_weights
from ..pack import TRIGGERS, Manifest, Pack
from ..records import AnnotatedDocument, Argument, Document, Mention
from ..schema import Schema
from .instances import Instance, Instances
from .links import Found
from .network import MultiE, Network, Sep2F
from .settings import Settings

_BATCH = 8


class Sep2FExtractor:
    def __init__(
        self, manifest: Manifest, schema: Schema, settings: Settings, hardware: Hardware, triggers: Finder | None = None
    ) -> None:
        """The network starts untrained."""
        backbone, tokenizer = load_backbone(manifest.backbone), Tokenizer(fetch(manifest.tokenizer, "tokenizer.json"))
        self.instances = Instances(schema, tokenizer, settings.window, backbone.config.max_position_embeddings - 2)
        kind = MultiE if settings.variant.startswith("multi") else Sep2F
        self.network: Network = kind(backbone, self.instances, settings, hardware).to(hardware.device)
        self._hardware, self._triggers, self._name = hardware, triggers, manifest.name

    def __call__(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        if self._triggers is None:
            raise ModelError(
                f"{self._name} was trained with --given-triggers, so it cannot read raw text. Train it without that "
                "option, or score it with `evaluate --given-triggers`."
            )
        return self.given_triggers(self._triggers(documents))

    def given_triggers(
        self, documents: Iterable[AnnotatedDocument], *, rich: bool = False
    ) -> Iterator[AnnotatedDocument]:
        for annotated in documents:
            instances, mentions = list(self.instances(annotated)), list[Mention]()
            for start in range(0, len(instances), _BATCH):
                batch = instances[start : start + _BATCH]
                with torch.no_grad(), self._hardware.autocast():
                    mentions += map(self._mention, batch, self.network.eval().arguments(batch))
            yield AnnotatedDocument(annotated.document, mentions)

    def _mention(self, instance: Instance, found: Sequence[Found]) -> Mention:
        tokens, scores = instance.tokens, {}
        for start, end, role, score in sorted(found, key=lambda argument: argument.score):
            if 0 < start <= end < len(instance.ids) - 1:
                span = int(tokens.starts[start + instance.shift]), int(tokens.ends[end + instance.shift])
                scores[self.instances.roles[role], mend(tokens.text, *span)] = round(score, 3)
        arguments = [Argument(role, span, score) for (role, span), score in scores.items() if span]
        return msgspec.structs.replace(instance.mention, args=sorted(arguments, key=lambda a: (a.role, a.span)))


def load(pack: Pack, running: Running) -> Sep2FExtractor:
    inner = pack.folder / TRIGGERS
    triggers = load_extractor(Pack(inner), running) if inner.is_dir() else None
    hardware = choose_hardware(running.device, exact=running.precision == "float32")
    extractor = Sep2FExtractor(pack.located, pack.schema, pack.options(Settings), hardware, triggers)
    load_weights(extractor.network, pack.folder)
    return extractor
