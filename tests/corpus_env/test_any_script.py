"""Steps 1 to 3 and step 5, in languages other than the paper's."""

import sys

import regex

from isomt.corpus.filtering.identifier import LanguageIdentifier
from isomt.text.languages import describe
from isomt.text.scripts import script_names, unicode_scripts
from support.filtering import paper_rules, run_filters
from support.text import EN, lid_176


def test_text_in_any_script_passes_and_other_text_does_not(tmp_path):
    letters = "".join(regex.findall(r"\p{L}", "".join(map(chr, range(sys.maxunicode)))))
    for code in filter(unicode_scripts, script_names()):
        language = describe(f"de_{code}")
        native = "".join(regex.findall(rf"\p{{sc={language.scripts[0]}}}", letters)[:9])
        foreign = "αβγδ" if "Cyrl" in language.scripts else "абвг"
        if native:  # Braille and sign writing have symbols alone
            pairs = [("Some words", native), ("Other words", foreign)]
            result = run_filters(tmp_path, [pairs], paper_rules(EN, language))
            assert (result.kept, result.rejected) == (pairs[:1], {"script": 1}), code


def test_marks_and_signs_that_scripts_share_are_not_foreign(tmp_path):
    for tag, sentence in {"ar": "أُمِّي مُعَلِّمَةٌ", "fa": "بـــــــله", "ja": "えーーーっ"}.items():
        pairs = [("Some words", sentence)]
        assert run_filters(tmp_path, [pairs], paper_rules(EN, describe(tag))).kept == pairs


def test_the_identifier_knows_a_language_under_another_code():
    sentences = [
        "Jeg ble veldig glad da jeg fikk høre at hun ikke skulle flytte fra oss likevel.",
        "I do not know her name.",
    ]
    for tag in ("nb", "no"):
        identifier = LanguageIdentifier(lid_176(), [EN, describe(tag)])
        assert identifier.says(sentences, describe(tag)).tolist() == [True, False]
