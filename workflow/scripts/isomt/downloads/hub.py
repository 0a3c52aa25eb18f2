"""Models on the Hugging Face hub: their settings, tokenizer and one copy of their weights."""

import os
from fnmatch import fnmatch
from pathlib import Path

import requests

from isomt.downloads import connection
from isomt.downloads.addresses import shown, shown_in
from isomt.downloads.cache import missing_from_model, unfinished_model
from isomt.downloads.secret_keeping import hide_secrets_that_libraries_print
from isomt.errors import IsomtError
from isomt.jobs.messages import say
from isomt.storage.files import remove

_SMALL_FILES = ("*.json", "*.txt", "*.model", "*.spm", "*.jinja", "*/pytorch_model.bin")
_WEIGHTS_BY_PREFERENCE = ("*.safetensors", "*pytorch_model*.bin")
_OF_COMET = ("hparams.yaml", "checkpoints/model.ckpt")
_OTHER_RUNTIMES = ("onnx/", "openvino/", "coreml/")


def hub_endpoint() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def explain_hub_fault(name: str, error: requests.RequestException | OSError) -> str:
    reply = getattr(error, "response", None)
    if reply is not None and reply.status_code in (401, 403):
        return (
            f"The hub answered {reply.status_code} for the model '{name}': it is private, gated or "
            "misspelt. Set HF_TOKEN to the token of an account that may read it, or check the name."
        )
    if reply is not None and reply.status_code == 404 and "@" in name:
        return f"The hub has no '{name}'. Check the model's `revision`."
    cause = shown_in(str(error)).splitlines()[0] if reply is not None else type(error).__name__
    return (
        f"The model '{name}' could not be downloaded ({cause}). Check the name and the network, "
        "or give the path of a folder; a new run resumes it."
    )


def _matches(file: str, patterns: list[str]) -> bool:
    return any(fnmatch(file, pattern) for pattern in patterns)


def _wanted_files(name: str, listed: list[str]) -> list[str]:
    offered = [file for file in listed if not file.startswith(_OTHER_RUNTIMES)]
    if set(_OF_COMET) <= set(offered):
        return list(_OF_COMET)
    for weights in _WEIGHTS_BY_PREFERENCE:
        if any(fnmatch(file, weights) and "/" not in file for file in offered):
            return [file for file in offered if _matches(file, [*_SMALL_FILES, weights])]
    raise IsomtError(f"The model '{name}' has no PyTorch weights. Choose one that has.")


def download_hub_model(name: str, output: Path) -> None:
    """`name` may end in @REVISION.

    File by file: cut off from the hub, `snapshot_download` returns half a model as whole.
    """
    import huggingface_hub as hub

    hide_secrets_that_libraries_print()
    endpoint, folder = hub_endpoint(), unfinished_model(output)
    hub.configure_http_backend(lambda: connection.patient_session(endpoint))
    client = hub.HfApi(endpoint)
    say(f"{name}: downloading from {shown(endpoint)}")
    try:
        repository, _, revision = name.partition("@")
        model = client.model_info(repository, revision=revision or None)
        for file in _wanted_files(name, [entry.rfilename for entry in model.siblings]):
            client.hf_hub_download(repository, file, revision=model.sha, local_dir=folder)
    except OSError as error:  # the base of the hub's errors and of requests'
        raise IsomtError(explain_hub_fault(name, error)) from None
    if missing := missing_from_model(folder):
        raise IsomtError(
            f"The model '{name}' lacks {', '.join(missing)} on the hub. Choose another, or give "
            "the path of a whole copy."
        )
    remove(output)
    folder.rename(output)
