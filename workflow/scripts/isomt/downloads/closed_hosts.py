"""mtdata ids whose hosts are publicly reported closed, and what to use in their place."""

FLORES_200 = "https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz"

_OPUS_COPIES = {"ELRC-acts_ukrainian": "OPUS-elrc_5179_acts_ukrainian"}


def replacement_for(dataset: str) -> str | None:
    group, name, _, *languages = dataset.split("-")
    pair = "-".join(languages)
    if group == "ELRC":
        if copy := _OPUS_COPIES.get(f"{group}-{name}"):
            return f"ELRC-SHARE has closed; use OPUS's copy, {copy}-v1-{pair}."
        return (
            f"ELRC-SHARE has closed; use OPUS's copy, OPUS-elrc_NUMBER_{name}-v1-{pair} or "
            f"OPUS-elrc_NUMBER-v1-{pair}, which `mtdata list -l {pair} -g OPUS` shows."
        )
    if group == "Neulab" and name.startswith("tedtalks"):
        return (
            f"Its host is down; use OPUS-neulab_tedtalks-v1-{pair}, which is not split, "
            "or a `ted` part."
        )
    if group == "Flores" and name.startswith("flores200_"):
        split = name.removeprefix("flores200_")
        members = ", ".join(
            f"flores200_dataset/{split}/{code}_SCRIPT.{split}" for code in languages
        )
        return (
            f"Its short link now gives a web page; use {{archive: {FLORES_200}, "
            f"files: [{members}]}}, with a SCRIPT such as Latn."
        )
    return None


def closed_host_warnings(datasets: list[str]) -> list[str]:
    replacements = {dataset: replacement_for(dataset) for dataset in datasets}
    return [f"Warning: {dataset}: {words}" for dataset, words in replacements.items() if words]
