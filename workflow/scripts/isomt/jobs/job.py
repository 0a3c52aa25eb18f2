"""One call of a function of the package, as a rule describes it and as its receipt records it."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from isomt.jobs.contents import content_of
from isomt.jobs.receipts import Receipt, Receipts
from isomt.specs import Json
from isomt.storage.digests import digest
from isomt.storage.files import copy


@dataclass(frozen=True)
class Job:
    function: str  # as `corpus.filtering.shards:split_corpus`
    arguments: Json  # all that shape its result. The paths of its inputs are among them
    unrecorded: Json = field(default_factory=dict)  # further arguments, such as an error's words
    inputs: list[str] = field(default_factory=list)  # those that no argument names only order jobs
    outputs: dict[str, str] = field(default_factory=dict)  # by the function's parameters
    wildcards: dict[str, str] = field(default_factory=dict)
    log: str = ""
    study: str = ""  # its folder; none for a download, which all studies share
    code: str = ""
    pins: str = ""
    is_shared: bool = False  # may an equal job's results stand for its own?
    process: str = ""  # jobs that name the same one may run in it together

    @cached_property
    def receipts(self) -> Receipts:
        return Receipts(Path(self.study))

    @property
    def output_names(self) -> list[str]:
        return list(map(self.receipts.name_of, self.outputs.values()))

    @property
    def last_receipt(self) -> Receipt | None:
        return self.receipts.of(self.output_names[0])

    def receipt(self) -> Receipt:
        """As things are now, and without its outputs."""
        inputs, last = set(self.inputs), self.last_receipt
        places: dict[str, int] = {}

        def without_paths(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: without_paths(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(without_paths, value))
            if isinstance(value, str) and value in inputs:
                return {"input": places.setdefault(value, len(places))}
            return self.receipts.name_of(value) if isinstance(value, str) else value

        # As text, since the order of a mapping can matter.
        settings = digest(json.dumps([self.function, without_paths(self.arguments)]))
        contents = {}
        for path in places:
            name = self.receipts.name_of(path)
            # An input that is gone, such as a download or a temporary file, has not changed.
            known = content_of(Path(path)) or self.receipts.made(name)
            contents[name] = known or (last.inputs.get(name) if last else None)
        return Receipt(settings, self.code, self.pins, contents, {})

    def sign(self, receipt: Receipt) -> None:
        """Its outputs are those of this receipt."""
        contents = map(content_of, map(Path, self.outputs.values()))
        outputs = dict(zip(self.output_names, contents, strict=True))
        self.receipts.write(replace(receipt, outputs=outputs), self.is_shared)

    def is_done(self) -> bool:
        """Would it give the outputs that it has? Its inputs may have other names by now."""
        last, now = self.last_receipt, self.receipt()
        has_outputs = all(Path(path).exists() for path in self.outputs.values())
        if not (last and has_outputs and last.fingerprint == now.fingerprint):
            return False
        if list(last.inputs) != list(now.inputs):
            self.receipts.write(replace(now, outputs=last.outputs))
        return True

    def take_equal_results(self) -> bool:
        """Copy those of an equal job, of this study or of one beside it, if there is one."""
        now = self.receipt()
        for study in Path(self.study).parent.iterdir() if self.is_shared else ():
            receipts = Receipts(study)
            equal = receipts.of(now.fingerprint) if study.is_dir() else None
            sources = (
                {receipts.path_of(name): made for name, made in equal.outputs.items()}
                if equal
                else {}
            )
            if sources and all(content_of(path) == made for path, made in sources.items()):
                for source, output in zip(sources, self.outputs.values(), strict=True):
                    copy(source, Path(output))
                self.sign(now)
                return True
        return False
