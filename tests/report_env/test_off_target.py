import pytest

from isomt.quality.off_target import GroupIdentifier
from support.text import lines

TEXT = {language: lines(f"multiparallel/dev.{language}", 400) for language in ("en", "ru", "uk")}


def test_a_related_language_and_a_copied_source_are_off_target_and_an_empty_line_is_not():
    identifier = GroupIdentifier(list(TEXT.items()))
    mixed = TEXT["ru"][:200] + TEXT["uk"][200:300] + TEXT["en"][300:360] + ["", "3."] * 20
    assert identifier.off_target(mixed, "ru").rate == pytest.approx(0.4, abs=0.02)
    assert identifier.off_target(TEXT["ru"], "ru").rate < 0.03


def test_a_model_that_writes_nothing_is_not_called_on_target():
    found = GroupIdentifier(list(TEXT.items())).off_target([""] * 400, "ru")
    assert found.rate is None and "no letter" in found.method


@pytest.mark.parametrize("babble", ["ssss", "s s s s", "tiontiontion"])
def test_babble_is_in_no_language(babble):
    identifier = GroupIdentifier(list(TEXT.items()))
    found = identifier.off_target([babble] * 400, "ru")
    assert found.rate is None and "no word of any language" in found.method
    assert identifier.off_target(TEXT["ru"][:300] + [babble] * 100, "ru").rate < 0.03


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        (
            {"ru": TEXT["ru"][:200], "ru_UA": TEXT["ru"][200:]},
            "ru references are taken for another",
        ),
        ({"ru": TEXT["ru"][:6], "en": TEXT["en"][:6]}, "needs 10 sentences"),
    ],
)
def test_where_it_cannot_be_told_it_is_left_out_with_the_reason(texts, reason):
    found = GroupIdentifier(list(texts.items())).off_target(texts["ru"], "ru")
    assert found.rate is None and reason in found.method
