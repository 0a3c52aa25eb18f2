"""Stand-ins for WMT's downloads, laid out as sacrebleu expects them."""

import io
import tarfile
from xml.sax.saxutils import escape

from isomt.storage.bitext import batched

SENTENCES_A_DOCUMENT = 4


def tarball(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        for name, text in members.items():
            entry, entry.size = tarfile.TarInfo(name), len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def wmt_documents(pair, pairs):
    source, target = pair.split("-")

    def segments(rows, side):
        numbered = enumerate(rows, 1)
        return "".join(
            f'<seg id="{number}">{escape(pair[side])}</seg>' for number, pair in numbered
        )

    return "".join(
        f'<doc id="d{number}" origlang="{source}"><src lang="{source}">{segments(rows, 0)}</src>'
        f'<ref lang="{target}" translator="B">{segments(rows[::-1], 1)}</ref>'
        f'<ref lang="{target}" translator="A">{segments(rows, 1)}</ref></doc>\n'
        for number, rows in enumerate(batched(pairs, SENTENCES_A_DOCUMENT))
    )


def wmt21_archive(pair, pairs, opening=""):
    documents = wmt_documents(pair, pairs)
    return tarball({f"test/newstest2021.{pair}.xml": f"{opening}<dataset>{documents}</dataset>"})
