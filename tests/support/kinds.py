"""Each kind of model that can be trained, as changes to the tests' recipe."""

from pathlib import Path

from isomt.storage.digests import code_folder_digest
from isomt.translation.model_files import UserCode
from isomt.translation.training.settings import WeightedTerm
from support.examples import USER_MODEL

KINDS = {
    "decoder-tag": {"tag": "decoder"},
    "both-tags": {"tag": "both"},
    "language-layers": {"language_layers": [2]},
    "isotropy": {"loss_terms": [WeightedTerm("isotropy", 1, 1.0)]},
    "cipher": {"cipher_tag": "<2de>"},
    "decoder-only": {"arch": "transformer_lm"},
    "all-at-once": {"arch": "transformer_lm", "tag": "decoder", "language_layers": [1]},
    "user-dir": {"arch": "gated_transformer"},
}


def user_code(parent: Path) -> UserCode:
    """The example of the docs."""
    folder = parent / "my_models"
    folder.mkdir(exist_ok=True)
    (folder / "__init__.py").write_text(USER_MODEL)
    return UserCode(str(folder), code_folder_digest(folder))


def changes_for(kind, data):
    return KINDS[kind] | ({"user_code": user_code(data.folder)} if kind == "user-dir" else {})
