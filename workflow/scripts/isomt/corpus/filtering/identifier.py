"""Step 5's model, and a trial of it on text that is known to be good."""

from collections import Counter
from pathlib import Path

import numpy as np

from isomt.errors import IsomtError
from isomt.jobs.findings import warn
from isomt.specs import Language

_PREFIX = "__label__"
_WORTH_A_WARNING, _WORTH_STOPPING = 0.2, 0.5  # shares of a dev set's side that it rejects


class LanguageIdentifier:
    def __init__(
        self, path: Path, languages: list[Language], accepted: dict[str, list[str]] | None = None
    ) -> None:
        """`accepted` holds all the labels of some languages. One with none is exempt."""
        import fasttext

        try:
            self._model = fasttext.load_model(str(path))
        except ValueError:
            raise IsomtError(f"{path} is not a fastText model; see `language_id`.") from None
        known = {label.removeprefix(_PREFIX) for label in self._model.labels}
        self._accepted = {}
        for language in languages:
            tag = language.tag
            labels = list((accepted or {}).get(tag, [language.code]))
            if labels and labels[0] not in known:  # its code, for which the model may have another
                from isomt.text.cldr import code_among  # step 6's env has no locale data

                labels[0] = code_among(labels[0], known) or labels[0]
            self._accepted[tag] = labels
            if labels and known.isdisjoint(labels):
                raise IsomtError(
                    f"{path} does not know the language '{tag}'. Under `language_id`, name a model "
                    f"that does or `fit` one; or set `languages.{tag}.identified_as`."
                )
            for label in set(labels[1:]) - known:
                raise IsomtError(f"languages.{tag}.identified_as: {path} has no label '{label}'.")

    def labels(self, sentences: list[str]) -> list[str]:
        found = self._model.predict(sentences)[0] if sentences else []
        return [best[0].removeprefix(_PREFIX) if best else "" for best in found]

    def says(self, sentences: list[str], language: Language) -> np.ndarray:
        if not (accepted := self._accepted[language.tag]):
            return np.ones(len(sentences), bool)
        return np.array([label in accepted for label in self.labels(sentences)], bool)

    def try_on(
        self, dev: list[list[str]], languages: list[Language], may_stop: bool, may_warn: bool
    ) -> None:
        """Before it thins out a language that it merely does not recognise."""
        for sentences, language, other in zip(dev, languages, languages[::-1], strict=True):
            rejected = np.array(sentences, object)[~self.says(sentences, language)].tolist()
            if len(rejected) <= _WORTH_A_WARNING * len(sentences):
                continue
            given = Counter(self.labels(rejected)).most_common(3)
            shares = ", ".join(f"{label} {count / len(sentences):.0%}" for label, count in given)
            (usual, count), of_other = given[0], self._accepted.get(other.tag, [])[:1]
            fix = (
                "The dev set's sides seem swapped; list the source language first."
                if usual in of_other and count > len(sentences) / 2
                else f"If that text is good, accept labels with `languages: {{{language.tag}: "
                f"{{identified_as: [{usual}]}}}}`, or exempt it with `identified_as: any`."
            )
            message = (
                f"the language filter would reject {len(rejected) / len(sentences):.0%} of the "
                f"'{language.tag}' side of {'-'.join(side.tag for side in languages)}'s dev set, "
                f"which it labels {shares}. {fix}"
            )
            if may_stop and len(rejected) > _WORTH_STOPPING * len(sentences):
                raise IsomtError(message)
            if may_warn:
                warn(f"the {language.tag} text", message)
