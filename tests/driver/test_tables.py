"""Through `isomt pairs`: files that could be misread without a word."""

import json

import pytest

from support.tables import ENGLISH, EXPECTED, PAIRS, RUSSIAN, json_lines, memory, parquet_of, table
from support.text import as_tsv


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Russian sentence|English sentence", "{ru}|{en}"),
        ("text_ru|text_en", "{ru}|{en}"),
        ("sentence_rus_Cyrl|sentence_eng_Latn", "{ru}|{en}"),
        ("RussianText|EnglishText", "{ru}|{en}"),
        ("Reviewed output (ru)|Draft EN", "{ru}|{en}"),
        ("Source (Russian)|Target (English)", "{ru}|{en}"),
        ("Русский|Английский", "{ru}|{en}"),
        ("Translation|English", "{ru}|{en}"),
        ("sentence1|sentence2", "{en}|{ru}"),
        ("src_url|trg_url|src_text|trg_text", "a.org/{n}|a.org/ru/{n}|{en}|{ru}"),
        ("source|tgt_text|src_text", "news of {n} May|{ru}|{en}"),
        ("source_lang|target_lang|target|source", "en|ru|{ru}|{en}"),
        ("en_id|ru_id|ru_text|en_text", "{n}|{n}|{ru}|{en}"),
        ("translation|text|source", "{ru}|{en}|wiki"),
        ("translated_text|source_text", "{ru}|{en}"),
        ("id|en|ru", "{n}|{en}|{ru}"),
        ("No|ru|en", "{n}.|{ru}|{en}"),
        ("Export|of May\nid|en|ru", "{n}|{en}|{ru}"),
        ("en|ru|note", "{en}|{ru}"),
        ("Russian words/sentences|English words/sentences", "{ru}|{en}"),
        ("en_draft_note|ru_draft_note|target|source", "Look {n} up|Проверить {n}|{ru}|{en}"),
        ("language|ru|en", "fr|{ru}|{en}"),
    ],
)
def test_headers(pairs, header, row):
    assert pairs(table(header, row)) == EXPECTED


@pytest.mark.parametrize(
    "first",
    [
        ("Open", "Открыть"),
        ("English", "Английский"),
        ("Russian", "Русский"),
        ("Translate from English to Russian", "Перевести с английского на русский"),
        ("Source code", "Исходный код"),
        ("No", "Нет"),
        ("No", "Ne"),
    ],
)
def test_a_word_list_keeps_every_row(pairs, first):
    words = as_tsv([first, ("Save", "Сохранить"), ("English", "Русский"), ("Close", "Закрыть")])
    assert pairs(words) == words and not pairs.said


def test_codes_that_are_words_make_no_header(pairs):
    text = "es regnet wieder\tllueve de nuevo\nja\tsí\n"
    assert pairs(text, langs=("de", "es")) == text


def test_a_header_below_a_full_row_gets_a_warning(pairs):
    pairs(table("Project|Windows\nen|ru", "{en}|{ru}"))
    assert "line 2: it looks like a header" in pairs.said


@pytest.mark.parametrize(
    "header", ["English|Ukrainian", "de|fr", "text_en|text_uk", "UA|EN", "en|ru-Latn"]
)
def test_a_header_of_another_pair(pairs, header):
    said = pairs(table(header, "{en}|{ru}"))
    assert f"({header.replace('|', ', ')}) has no column for" in said and "'ru'" in said
    assert pairs(table(header, "{en}|{ru}"), "--columns", "1", "2") == EXPECTED


@pytest.mark.parametrize(
    ("columns", "wanted", "result"),
    [
        ("pt|pt-BR", "pt", "first"),
        ("pt|pt-BR", "pt-BR", "second"),
        ("pt|pt-BR", "pt_PT", "first"),
        ("Portuguese (Brazil)|Portuguese (Portugal)", "pt-PT", "second"),
        ("pt-BR|de", "pt-PT", "no column for 'pt_PT'"),
        ("pt-BR|pt-PT", "pt", "twice"),
        ("zh-TW|zh-CN", "zh", "second"),
        ("zh-tw|zh-cn", "zh_TW", "first"),
        ("cmn_Hans|cmn_Hant", "zh_TW", "second"),
        ("Chinese (Traditional)|Simplified Chinese", "zh", "second"),
        ("zh-TW|de", "zh", "no column for 'zh'"),
        ("zh|de", "zh_TW", "no column for 'zh_TW'"),
        ("id|de", "id", "first"),
        ("de|No", "no", "second"),
    ],
)
def test_the_exact_variety(pairs, columns, wanted, result):
    text = table(f"en|{columns}", "{en}|the first {n}|the second {n}")
    said = pairs(text, langs=("en", wanted))
    assert (f"\tthe {result} 1\n" if result in ("first", "second") else result) in said


def test_row_numbers_are_not_indonesian(pairs):
    assert "no column for 'id'" in pairs(table("id|en|ru", "{n}|{en}|{ru}"), langs=("en", "id"))


@pytest.mark.parametrize(
    ("header", "row", "broken"),
    [
        ("id|en|ru|set", "{n}|{en}|{ru}|dev", "7|Shut the door.|Закройте\nдверь.|dev"),
        ("id|en|ru|set", "{n}|{en}|{ru}|dev", "8|The road\nis long.|Дорога длинная.|dev"),
        ("id|en|ru", "{n}|{en}|{ru}", "7|Shut the door.|Закройте\nдверь."),
        ("en|ru", "{en}|{ru}", "Shut the door.|Закройте\nдверь."),
        ("en|ru", "{en}|{ru}", "The road\nis long.|Дорога длинная."),
    ],
)
def test_both_halves_of_a_broken_row_are_counted(pairs, header, row, broken):
    assert pairs(table(f"{header}\n{broken}", row)) == EXPECTED
    assert sum(int(line.split()[1]) for line in pairs.said.splitlines()) == 3


def test_a_row_without_a_translation_costs_no_other(pairs):
    assert pairs(EXPECTED.replace("\n", "\nLeft alone\n")) == EXPECTED


@pytest.mark.parametrize(
    "row", ['"Shut\nit."\tЗакройте.', 'Shut it.\t"Закройте\n\nеё."', '"Shut\nit."\t"Закройте\nеё."']
)
def test_a_spreadsheets_cell_of_several_lines(pairs, row):
    assert "line 4: a quoted cell runs on" in pairs(f"{EXPECTED}{row}\n")
    assert pairs({"a.csv": f"{EXPECTED}{row}\n"}).startswith(f"{EXPECTED}Shut it.\tЗакройте")


def test_a_quotation_over_two_rows_is_text(pairs):
    text = 'He said:\t"Он сказал\nstop."\tстоп.\n'
    assert pairs(text) == text


@pytest.mark.parametrize("mark", "\t,;")
@pytest.mark.parametrize("closing", ['Who?"|Кто?', 'Who?|Кто?"'])
def test_a_stray_quote(pairs, mark, closing):
    text = f'Open.|Откройте.\n"Save.|Сохраните.\nWait.|Ждите.\n{closing}\n'.replace("|", mark)
    assert "line 2: a quote mark opens here" in pairs({"a.csv": text})


def test_teds_mark_of_a_missing_translation(pairs):
    header = "talk|en|ru\nt|Thanks.|__NULL__\nt|Bye.|_ _ NULL _ _"
    assert pairs(table(header, "t|{en}|{ru}")) == EXPECTED and "2 (empty side)" in pairs.said


@pytest.mark.parametrize("cell", ["10{n}", "0.{n}", "rus", "doc1_s{n}", "https://a.org/{n}"])
def test_a_side_that_is_no_text(pairs, cell):
    said = pairs(table("", cell + "|{ru}"))
    assert said.startswith("Error") and "source side is no text" in said and PAIRS[0][1] in said


def test_a_sorted_corpus_may_open_with_numbers(pairs):
    numbers = "".join(f"{number}\t{number}\n" for number in range(2500))
    assert pairs(numbers + EXPECTED * 500) == numbers + EXPECTED * 500
    assert "no text, but numbers" in pairs(numbers)


def test_numbered_lines(pairs):
    files = {"a.en": table("", "{n}|{en}"), "a.ru": table("", "{n}|{ru}")}
    assert pairs(files, "--columns", "2", "2") == EXPECTED
    assert pairs(files | {"a.ru": RUSSIAN}, "--columns", "2", "1") == EXPECTED
    assert pairs(files).startswith("Error") and "`columns: [2, 2]`" in pairs.said


def test_swapped_files(pairs):
    assert "swapped" in pairs({"a": f"ru\n{RUSSIAN}", "b": f"en\n{ENGLISH}"})
    assert pairs(table("", "{ru}|{en}")) and "the sides are swapped" in pairs.said


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<doc docid="1">\n<seg id="1">Yes.</seg>\n</doc>\n', "SGML"),
        ("\n<!DOCTYPE html>\n<title>Sign in</title>\n", "HTML"),
        (json_lines([{"text": "Yes."}] * 3), "JSON"),
        (json.dumps([{"text": "Yes."}], indent=1), "JSON"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"),
        (parquet_of([{"en": "Yes."}]), "parquet"),
    ],
    ids=range(6),
)
def test_something_else_given_as_text(pairs, content, kind):
    assert kind in pairs({"a.en": content, "a.ru": RUSSIAN}) and kind in pairs(content)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize(
    "layout",
    [
        lambda en, ru: {"id": 7, "translation": {"ru": ru, "en": en}},
        lambda en, ru: {"ru": ru, "score": 0.5, "en": en},
        lambda en, ru: {"target": ru, "source": en},
        lambda en, ru: {"translations": {"language": ["ru", "en"], "translation": [ru, en]}},
    ],
)
def test_fields(pairs, name, layout):
    rows = [layout(*pair) for pair in [*PAIRS, ("Left alone", None)]]
    assert pairs({name: (json_lines if name == "a.jsonl" else parquet_of)(rows)}) == EXPECTED
    assert pairs.said == "dropped: 1 (empty side)\n"


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_further_translations_into_the_pairs_languages_are_counted(pairs, name):
    languages = ["de", "de", "en", "ru", "ru"]
    rows = [
        {"translation": {"language": languages, "translation": ["Ja", "Doch", en, ru, "Иначе"]}}
        for en, ru in PAIRS
    ]
    assert pairs({name: (json_lines if name == "a.jsonl" else parquet_of)(rows)}) == EXPECTED
    assert pairs.said == "dropped: 3 (alternative)\n"


def test_faults_in_json_lines(pairs):
    good = json_lines({"en": en, "ru": ru} for en, ru in PAIRS)
    odd = '{"en": 1.50, "ru": "да"}\n{"en": "\\ud83d", "ru": "да"}\n{"en": [], "ru": "да"}\n{"en'
    assert pairs({"a.jsonl": good + odd}) == f"{EXPECTED}1.50\tда\n"
    assert all(f"1 ({why})" in pairs.said for why in ("invalid bytes", "not text", "invalid json"))
    assert "no column for 'de'" in pairs({"a.jsonl": good}, langs=("en", "de"))
    assert "only: 1 q, 2 a" in pairs({"a.jsonl": '{"q": "Yes", "a": "Да"}'})
    assert pairs({"a.jsonl": '{"a": "Да", "q": "Yes"}'}, "--columns", "2", "1") == "Yes\tДа\n"
    assert "line 1: this is no JSON object" in pairs({"a.jsonl": "1\n"})
    assert "cut off" in pairs({"a.parquet": parquet_of([{"en": "a", "ru": "б"}])[:-9]})


def test_a_translation_memory(pairs):
    units = [[("de", "Ja"), ("fr", "Oui")]] * 1500
    units += [[("ru-RU", ru), ("EN-us", en), ("ru-RU", "Иначе")] for en, ru in PAIRS]
    text = memory(units, '<!DOCTYPE tmx SYSTEM "tmx14.dtd">')
    text = text.replace("window", "<bpt i='1'>&lt;b&gt;</bpt><hi>win</hi>dow<ept i='1'>x</ept>")
    assert pairs({"a.tmx": text.encode()}) == EXPECTED
    assert all(count in pairs.said for count in ("2 (formatting", "1500 (other", "3 (alternative"))
    assert pairs({"a.tmx": text.encode("utf-16")}) == EXPECTED
    assert "not well-formed XML" in pairs({"a.tmx": text[:-30]})


@pytest.mark.parametrize("value", ['"expanded"', 'SYSTEM "beside.txt"'])
def test_xml_entities_are_never_expanded(pairs, tmp_path, value):
    (tmp_path / "beside.txt").write_text("expanded")
    text = memory([[("en", "&e;"), ("ru", "да")]], f"<!DOCTYPE tmx [<!ENTITY e {value}>]>")
    assert pairs({"a.tmx": text}).startswith("Error: a.tmx declares the XML entity 'e'")


def test_each_file_in_its_own_encoding(pairs):
    english = "Yes\n" * 100_000 + "Café\n"
    russian = ("Да\n" * 100_000 + "Кафе\n").encode("cp1251")
    files = {"a.en": english, "a.ru": russian}
    assert pairs(files, "--encoding", "cp1251").endswith("Café\tКафе\n")
    files["a.en"] = english.encode("cp1252")
    assert pairs(files, "--encoding", "cp1252", "--encoding", "cp1251").endswith("Café\tКафе\n")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("stated", [None, "utf-16", "same"])
def test_utf_16_without_a_mark(pairs, encoding, stated):
    flags = ["--encoding", encoding if stated == "same" else stated] if stated else []
    assert pairs({"a.en": ENGLISH, "a.ru": RUSSIAN.encode(encoding)}, *flags) == EXPECTED
    said = pairs({"a.en": "Hello", "a.ru": "Здравствуйте".encode(encoding)}, *flags)
    assert said == "Hello\tЗдравствуйте\n" or "`encoding`" in said


@pytest.mark.parametrize("ends", ["\r\r\n", "\r\n\r", "\n\r\r"])
def test_lines_that_end_in_cr_but_for_one(pairs, ends):
    assert pairs("".join(map(str.__add__, EXPECTED.splitlines(), ends))) == EXPECTED


@pytest.mark.parametrize("start", ["a.org/en/{n}|a.org/ru/{n}", "en|ru"])
def test_addresses_and_codes_in_every_row_make_no_header(pairs, start):
    assert pairs(table("", start + "|{en}|{ru}"), "--columns", "3", "4") == EXPECTED


def test_a_memory_that_spells_its_languages_in_two_ways(pairs):
    tags = [("en", "ru"), ("en-US", "ru-RU"), ("EN-GB", "ru")]
    text = memory(
        zip(two_tags, pair, strict=True) for two_tags, pair in zip(tags, PAIRS, strict=True)
    )
    assert pairs({"a.tmx": text.replace("The window", "The<ph>&lt;br/&gt;</ph>window")}) == EXPECTED
    both = memory(
        [[("en", "Yes"), ("pt", "sim")], [("en", "Yes"), ("pt", "sim"), ("pt-BR", "claro")]]
    )
    assert pairs({"a.tmx": both}, langs=("en", "pt-BR")) == "Yes\tclaro\n"


def test_numbered_lines_with_a_blank_one(pairs):
    files = {"a.en": table("", "{n}|{en}") + "4\t\n", "a.ru": table("", "{n}|{ru}") + "4\t\n"}
    assert "`columns: [2, 2]`" in pairs(files) and pairs(files, "--columns", "2", "2") == EXPECTED
