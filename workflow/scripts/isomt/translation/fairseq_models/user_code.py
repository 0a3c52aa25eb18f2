"""A recipe's `user_dir`. Only a config can name one: a checkpoint never does."""

import sys
import traceback
from argparse import Namespace
from pathlib import Path

from fairseq.utils import import_user_module

from isomt.errors import IsomtError
from isomt.specs import Json
from isomt.storage.digests import code_folder_digest
from isomt.translation.model_files import UserCode
from isomt.translation.training.settings import Training

_CHANGED = (
    "user_dir {} has changed since this run was planned. Start again to train with the new code, "
    "or undo the change."
)


def settings_of(training: Training) -> Json:
    return {"isomt_user_code": training.user_code.digest} if training.user_code else {}


def require_same_as_trained(code: UserCode | None, settings: Json) -> None:
    if code and code.digest != settings.get("isomt_user_code"):
        raise IsomtError(_CHANGED.format(code.folder))


def import_user_code(code: UserCode | None) -> None:
    if code is None:
        return
    if code_folder_digest(Path(code.folder)) != code.digest:
        raise IsomtError(_CHANGED.format(code.folder))
    sys.dont_write_bytecode = True  # a stale .pyc can hide an edit within the same second
    try:
        import_user_module(Namespace(user_dir=code.folder))
    except Exception as error:
        traceback.print_exc()
        raise IsomtError(f"user_dir {code.folder} cannot be imported: {error}") from None
