"""From a job's warning to the list that the run, `isomt status` and the report show."""

from isomt.jobs import findings


def run_job(folder, name, raises=(), **wildcards):
    with findings.recording(folder, name, "reading", wildcards):
        for raise_finding, subject in raises:
            raise_finding(subject, "Mend it.")


def subjects(folder, **planned):
    return [finding.subject for finding in findings.collect(folder, planned)]


def test_findings_last_as_long_as_their_job_and_come_once_by_gravity(tmp_path, capsys):
    run_job(tmp_path, "first", [(findings.note, "a"), (findings.warn, "b")], model="kept")
    run_job(tmp_path, "second", [(findings.warn, "b"), (findings.alarm, "c")], model="dropped")
    assert "Error: c: Mend it." in capsys.readouterr().err
    assert subjects(tmp_path) == ["c", "b", "a"]
    assert subjects(tmp_path, model=["kept"]) == ["b", "a"]
    run_job(tmp_path, "first", model="kept")
    assert subjects(tmp_path, model=["kept"]) == []


def test_a_terminal_gets_the_first_and_the_place_of_the_rest(tmp_path):
    run_job(tmp_path, "job", [(findings.warn, f"file {number:02}") for number in range(15)])
    lines = findings.in_brief(findings.collect(tmp_path, {}), "findings.tsv").splitlines()
    assert lines[:2] == ["Findings (15):", "- Warning: file 00: Mend it."]
    assert lines[-1] == "- and 3 more, in findings.tsv"
