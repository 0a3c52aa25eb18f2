"""The paper's published values, through the code that handles ours."""

from dataclasses import replace

import pandas as pd
import pytest

from isomt import isoscore
from isomt.inference.claims import CLAIMS
from isomt.inference.claims_table import paper_evidence
from isomt.inference.paper import PAPER_RESULTS, published_scores, published_values
from isomt.inference.verdicts import judge
from isomt.report.formats import Column, Table, as_markdown
from isomt.report.latex import as_latex
from isomt.report.writing import draw_figure, write_table
from isomt.storage.columns import SYSTEM_COLUMNS
from isomt.storage.files import read_tsv
from isomt.storage.frames import read_table
from support import latex as pages
from support.scores import readings, save_scores

PUBLISHED = read_tsv(PAPER_RESULTS)
NASTY = Table(
    r"50% of $a_b & {c} \d <e> *f* | #~^",
    [Column("experiment", "e"), Column("text", "x_y"), Column("number", "g", "+.1f")],
    pd.DataFrame({"experiment": "e", "text": [r"\input{x} | <b>", "[a]"] * 50, "number": -1.0}),
    blocks_by=("experiment",),
    labels={"e": "$5 & " * 12},
)


def as_our_scores(folder):
    values, files = published_values(), []
    for (*labels, weights), rows in values.groupby([*SYSTEM_COLUMNS, "weights"], sort=False):
        scores = rows[["pair", "side", "metric", "value"]].to_dict("records")
        labels = dict(zip(SYSTEM_COLUMNS, labels, strict=True))
        files.append(save_scores(folder / f"{len(files)}.npz", labels, scores, weights))
    return readings(geometry=files)


def write(folder, name):
    files = [folder / f"{name}.{end}" for end in ("tsv", "md", "tex")]
    write_table(published_scores(name).view, as_our_scores(folder), *files)
    return files


def test_tables_2_to_4_print_all_258_values(tmp_path):
    printed = {}
    for name in ("table2", "table3", "table4"):
        tsv, markdown, latex = write(tmp_path, name)
        header, _, *rows = (
            [cell.strip(" *") for cell in line.split("|")[1:-1]]
            for line in markdown.read_text().splitlines()[2:]
        )
        in_latex = [line for line in latex.read_text().splitlines() if "&" in line][1:]
        assert sum(bool(row[0]) for row in rows) == len(
            {record["experiment"] for record in read_tsv(tsv)}
        )
        for row, record, line in zip(rows, read_tsv(tsv), in_latex, strict=True):
            cells = [cell.strip(" \\") for cell in line.split("&")]
            assert cells == row[2:]
            for column, text, exact in zip(
                header[4:], row[4:], list(record.values())[4:-1], strict=True
            ):
                if text:
                    assert float(text) == float(exact)
                    printed[(name, *list(record.values())[:4], column)] = text
    headers = {"bleu": "BLEU", "isoscore": "iso-", "id": "ID-"}
    keys = ("table", "experiment", "group", "pair", "system")
    expected = {
        (*map(row.get, keys), headers[row["metric"]] + row["side"][:3]): row["value"]
        for row in PUBLISHED
    }
    assert printed == expected and len(printed) == 258


def test_without_an_interval_nothing_is_bold(tmp_path):
    multi, bi, *_ = (
        line.replace(" ", "") for line in write(tmp_path, "table2")[1].read_text().splitlines()[4:]
    )
    assert multi.endswith("|multi|23.7|0.082|0.070|0.164|0.145|")
    assert bi.endswith("|bi|23.7|0.075|0.057|0.192|0.164|")


@pytest.mark.parametrize(
    ("claim", "table", "count"),
    [
        ("decoder_isoscore", "table2", (12, 12)),
        ("decoder_isoscore", "table3", (2, 6)),
        ("decoder_isoscore", "table4", (3, 6)),
        ("encoder_isoscore", "table2", (10, 12)),
        ("scale_decoder", "table2", (12, 12)),
        ("interference_at_scale", "table2", (6, 6)),
        ("related_separation", "table3", (2, 2)),
        ("layers_pooled", "table2", (0, 0)),
    ],
)
def test_the_papers_counts(claim, table, count):
    finding = judge(next(known for known in CLAIMS if known.name == claim), paper_evidence(table))
    assert (finding["cells_holding"], finding["cells"]) == count


@pytest.mark.parametrize(
    ("kind", "shown", "rows", "first_two"),
    [
        ("gaps", ["table2"], 24, [0.075 - 0.082, 0.192 - 0.164]),
        ("separation", ["table2", "table3"], 36, [0.082 - 0.066, 0.164 - 0.065]),
        ("separation", ["table4"], 12, [0.102 - 0.092, 0.227 - 0.056]),
    ],
)
def test_figures_4_5_and_7(tmp_path, kind, shown, rows, first_two):
    files = [tmp_path / f"figure.{end}" for end in ("png", "pdf", "tsv")]
    draw_figure(replace(published_scores(*shown).view, kind=kind), as_our_scores(tmp_path), *files)
    values = [float(row["value"]) for row in read_tsv(files[2])]
    assert (len(values), values[:2]) == (rows, pytest.approx(first_two))
    assert files[0].read_bytes()[1:4] == b"PNG" and files[1].read_bytes()[1:4] == b"PDF"


def test_figure_2_has_two_clouds_that_only_isoscore_tells_apart(tmp_path):
    files = [tmp_path / f"figure.{end}" for end in ("png", "pdf", "tsv")]
    draw_figure(replace(published_scores("table2").view, kind="illustration"), {}, *files)
    clouds = read_table(files[2]).astype({"y": float, "isoscore": float}).groupby("cloud")
    for _, cloud in clouds:
        assert cloud["isoscore"].to_numpy() == pytest.approx(isoscore(cloud[["x", "y"]]))
    even, uneven = clouds.first().itertuples()
    assert even.isoscore > 0.9 > 0.3 > uneven.isoscore and even.id == uneven.id == "1.0"


def test_text_stays_text():
    assert r"| \\input{x} \| \<b\> | -1.0 |" in as_markdown(NASTY)
    assert r"\textbackslash{}input\{x\} \textbar{} \textless{}b\textgreater{} & $-$1.0" in as_latex(
        NASTY, "t"
    )


@pages.needs_latex
def test_the_latex_compiles(tmp_path):
    tables = [write(tmp_path, name)[2] for name in ("table2", "table3", "table4")]
    (tmp_path / "nasty.tex").write_text(as_latex(NASTY, "a_b"))
    pages.compile_in_two_columns([*tables, tmp_path / "nasty.tex"], [], tmp_path)


@pages.needs_latex
def test_a_wide_table_is_split_with_each_metric_beside_its_baseline(tmp_path):
    keys = [f"score{number}{end}" for number in range(15) for end in ("", "_copy")]
    columns = [Column("pair", "pair"), *(Column(key, key[5:], ".3f") for key in keys)]
    frame = pd.DataFrame([{"pair": "en-ru"} | dict.fromkeys(keys, 10.0)])
    (tmp_path / "wide.tex").write_text(
        text := as_latex(Table("", columns, frame, blocks_by=()), "t")
    )
    pages.compile_in_two_columns([tmp_path / "wide.tex"], [], tmp_path)
    counts = [row.count("10.000") for row in text.splitlines() if row.startswith("en-ru")]
    assert sum(counts) == 30 and len(counts) > 1 and not any(count % 2 for count in counts)
