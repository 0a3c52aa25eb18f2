"""Two files with one sentence a line."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from isomt.errors import IsomtError
from isomt.sections import File
from isomt.sources import Format
from isomt.specs import Reading
from isomt.text.lines import TextFile
from isomt.text.rows import Row, aligned_rows


def _differ(files: list[File]) -> list[File]:
    if files[0] == files[1]:
        raise IsomtError(f"files names {files[0].at} for both languages")
    return files


class AlignedFiles(Format):
    name = "files"
    description = "Two aligned files, the source language first."
    value_type = Annotated[list[File], Field(min_length=2, max_length=2), AfterValidator(_differ)]

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        names = [text.name for text in texts]
        return aligned_rows([text.lines() for text in texts], names, reading.languages)

    @property
    def texts(self) -> list[File]:
        return list(self.value)
