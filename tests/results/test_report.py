import csv
import io
import shutil

import pytest
from markdown_it import MarkdownIt

from earmark.report import markup, text
from earmark.results.intervals import interval
from earmark.results.record import Cell, Cost, Degradation, Estimate, Setup, pack_outcomes
from tests.support.results import result, save

AWKWARD = ["<script>", "=1+1", "$x$", "a|b", "[red]", "_a_*b*", "<img src=x>&amp;"]
FLAGS = ["background-networking", "component-update", "sync", "quic"]


def sampled(task, model, right, **more):
    """A result over 200 clips, of which the first `right` are right."""
    outcomes = pack_outcomes(["dog"] * 200, [float(clip < right) for clip in range(200)])
    cells = [Cell(score=right / 200, outcomes=outcomes)]
    return result(task, model, right / 200, cells=cells, interval=interval(cells), **more)


def awkward_results():
    """Something for each section of the report, with awkward names wherever a user chooses one."""
    for number, name in enumerate(AWKWARD, 1):
        cost = Cost(seconds=1, encoded=9, audio_seconds=60, real_time_factor=number / 100)
        more = {
            "cost": cost if number > 1 else Cost(seconds=0.1, cached=9),
            "provenance": {"parameters": 9**number},
        }
        for offset, domain in enumerate(["speech", "music", "emotion"]):
            yield sampled(domain, name, 90 + 10 * number + offset * number, domain=domain, **more)
        for snr in (0, 20, 10):
            noise = Degradation(name=f"n{snr}", family="<script>", level=snr, unit="$x$")
            yield sampled("speech", name, 40 + 10 * number + 2 * snr, condition=noise)
        cells = [Cell(subset=code, languages=[code], score=number / 10) for code in AWKWARD]
        yield result("tongues", name, number / 10, "retrieval", cells=cells, audio_only=False)
        labels = {label: Estimate(score=0.5, interval=(0.4, 0.6), count=90) for label in AWKWARD}
        yield result("Q", name, number / 10, "reasoning", breakdowns={"<script>": labels})


@pytest.fixture
def awkward(tmp_path):
    save(tmp_path / "before", *(sampled("speech", name, 130) for name in AWKWARD))
    return save(tmp_path / "run", *awkward_results()), "--baseline", tmp_path / "before"


def test_names_stay_text_in_the_terminal_markdown_and_csv(earmark, awkward):
    out = earmark("report", *awkward)
    assert all(f" {name} " in out for name in AWKWARD)

    tokens = MarkdownIt("commonmark").enable("table").parse(earmark("report", *awkward, "--markdown", "-"))
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.type for part in parts} == {"text"}
    assert {part.content for part in parts} >= set(AWKWARD)
    assert markup.markdown_text("$x$") == r"\$x\$"

    rows = list(csv.DictReader(io.StringIO(earmark("report", *awkward, "--csv", "-"))))
    assert {row["model"] for row in rows} == {*AWKWARD, "'=1+1"} - {"=1+1"}
    assert (rows[0]["rank"], rows[0]["task:speech"]) == ("1", "0.8")


def test_names_stay_text_in_latex(earmark, awkward):
    out = earmark("report", *awkward, "--latex", "-")
    for cell in (r"\textless{}script\textgreater{}", r"\$x\$", r"a\textbar{}b", "{[}red{]}", r"\_a\_{*}b{*}"):
        assert f"& {cell} &" in out
    assert "%" not in out.replace(r"\%", "")


def test_control_characters_cannot_reach_a_terminal():
    assert text.terminal_table(["Model"], [["\x1b[2Ja\nb"]], 80)[2] == r"\x1b[2Ja\nb"


def test_differences_from_a_baseline_are_paired(earmark, tmp_path):
    save(tmp_path / "before", *(sampled(task, "m", 120) for task in ("drop", "same", "moved")))
    moved = sampled("moved", "m", 50, setup=Setup(data={"audio": "new"}, protocol={"conventions": "mteb"}))
    save(
        tmp_path / "after",
        sampled("drop", "m", 110),
        sampled("same", "m", 120),
        sampled("new", "m", 9),
        moved,
    )
    drop, *others = earmark("report", "after", "--baseline", "before", "--json")["changes"]
    low, high = drop["difference_interval"]
    assert (drop["note"], drop["difference"]) == ("worse", pytest.approx(-0.05))
    assert -0.09 < low < -0.05 < high < 0
    notes = [change["note"].partition(":")[0] for change in others]
    assert notes == ["same", "not comparable", "not in the baseline"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    executable = next(found, None) or pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        flags = [*(f"--disable-{flag}" for flag in FLAGS), "--no-first-run"]
        yield driver.chromium.launch(executable_path=executable, args=flags)


@pytest.fixture
def open_report(browser, earmark, tmp_path):
    """Opens a report, and afterwards checks that it asked for nothing and raised no error."""
    page, file = browser.new_page(), tmp_path / "report.html"
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))

    def build(*args):
        earmark("report", *args, "--html", file)
        page.goto(file.as_uri())
        return page

    yield build
    page.close()
    assert (requests, faults) == ([file.as_uri()], [])


def test_the_page_for_the_published_models(open_report, published_folder):
    page = open_report(published_folder)
    table = page.locator(".suite:not([hidden]) .leaderboard")

    def column(number):
        return table.locator(f"tbody tr > :nth-child({number})").all_text_contents()

    assert (len(column(2)), column(2)[0]) == (67, "Haon-Chen/e5-omni-7B")
    for descending in (True, False):
        table.locator("thead th:nth-child(4)").click()
        means = column(4)
        assert means == [*sorted(means[:22], key=float, reverse=descending), *["-"] * 45]
    page.locator(".tabs button", has_text="maeb-audio").click()
    assert column(2)[0] == "Qwen/Qwen2-Audio-7B"
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_every_section_of_the_page_keeps_names_as_text(open_report, awkward):
    page = open_report(*awkward)
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    sections = {
        section.get_attribute("id"): section.text_content() for section in page.locator("section").all()
    }
    assert len(sections) == 9
    for name, content in sections.items():
        assert all(word in content for word in AWKWARD[2:]), name
    assert page.locator("#conditions svg text").all_text_contents()[:4] == [
        "clean",
        "20 $x$",
        "10 $x$",
        "0 $x$",
    ]

    speeds = page.locator("figure", has_text="against speed").locator("svg title").all_text_contents()
    assert {tip.rpartition(":")[0] for tip in speeds} == set(AWKWARD[1:]), "the first came from the cache"
