"""The playground in Chromium. Python is slow to load, so the tests that run code share a page."""

import os
import re
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "_build" / "html"
FILES = SITE / "_static" / "playground"
PAGE = "chapters/playground.html"
FIRST = "def learner(sample):\n    return sample[0]\n"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module", autouse=True)
def runtime():
    if not FILES.exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("The site has no playground. Install npm and run `make book`.")


@pytest.fixture(scope="module")
def shared(visit):
    with visit(PAGE) as seen:
        yield seen


@pytest.fixture
def page(shared):
    """The shared page, with majority vote open."""
    shared.page.select_option("#pg-open", "playground-majority")
    yield shared.page
    assert shared.failures == []


@pytest.fixture
def fresh(visit):
    """A first visit."""
    with visit(PAGE) as seen:
        expect(seen.page.locator("#pg-run")).to_be_visible()
        yield seen


def run(page, **fields):
    for name, value in fields.items():
        page.fill(f"#pg-{name}", value)
    page.click("#pg-run")
    page.wait_for_selector("#pg-stop:disabled")
    return page.locator("#pg-output")


def values(page):
    return page.locator(".pg-value").all_inner_texts()


def fetched_python(seen):
    return any(re.search(r"pyodide|worker|\.zip", response.url) for response in seen.responses)


def test_the_site_serves_the_package_s_own_definitions_and_the_runtime_s_licence():
    with ZipFile(FILES / "python.zip") as archive:
        for file in (ROOT / "stabkit" / "definitions").glob("*.py"):
            assert archive.read(f"stabkit/definitions/{file.name}") == file.read_bytes()
    assert "Mozilla Public License Version 2.0" in (FILES / "pyodide/LICENSE.txt").read_text()


def test_python_is_fetched_on_the_first_run_which_gives_chapter_1_s_numbers(shared, page):
    expect(page.locator(".no-playground")).to_have_count(0)
    assert not fetched_python(shared)
    output = run(page)
    assert fetched_python(shared)
    assert values(page)[:3] == ["β = 1", "η1 = 64/625 = 0.1024", "η2 = 8/25 = 0.32"]
    expect(output).to_contain_text("from 001 to 101")
    expect(output.locator("line.pg-changes")).to_have_count(6)
    expect(output.locator("line.pg-stays")).to_have_count(6)


def test_the_settings_are_followed_and_old_numbers_are_marked(page):
    page.select_option("#pg-loss", "squared")
    output = run(page, code="learner = lambda s: sum(s) / len(s)", p="0,5", n="5")
    assert values(page)[0] == "β = 9/25 = 0.36"  # (2n − 1)/n²
    expect(output).to_contain_text("squared loss, p = 1/2, n = 5")
    expect(output.locator(".pg-positions li")).to_have_count(5)
    expect(output.locator("svg")).to_have_count(0)
    page.fill("#pg-p", "1/3")
    expect(output).to_have_class("pg-outdated")
    expect(page.locator("#pg-status")).to_contain_text("Run again")


@pytest.mark.parametrize(
    ("last_line", "words"),
    [
        ("return sample[3]", "IndexError: tuple index out of range"),
        ("return (", "SyntaxError: '(' was never closed"),
        ("return sampel[0]", "Did you mean: 'sample'?"),
        ("exit()", "not with exit()"),
        ("return learner(sample)", "RecursionError"),
        ("import numpy", "standard library only"),
        ("sample[0]", "returned None"),
    ],
)
def test_a_mistake_gets_its_line_and_no_number(page, last_line, words):
    output = run(page, code=f"def learner(sample):\n    {last_line}")
    expect(output).to_contain_text("Line 2")
    expect(output).to_contain_text(words)
    expect(page.locator("#pg-lines mark")).to_have_text("2")
    assert values(page) == []


def test_too_large_an_n_is_sent_to_the_notebook(page):
    run(page, n="30").get_by_role("link").click()
    expect(page.get_by_role("heading", name="In a notebook")).to_be_in_viewport()
    expect(page.locator("#pg-n")).to_have_attribute("aria-invalid", "true")


def test_all_output_is_text(page):
    output = run(page, code=f"print('{MARKUP}')\nraise ValueError('{MARKUP}')")
    assert output.inner_text().count(MARKUP) == 3  # the line, the message and what was printed
    expect(page.locator("#pg img")).to_have_count(0)


def test_each_challenge_is_failed_by_its_start_and_solved_by_its_answer(page):
    boxes = page.locator(".challenge").all()
    assert len(boxes) == 8
    for box in boxes:
        box.get_by_role("button", name="Try it").click()
        expect(page.locator("#pg-task mjx-container").first).to_be_in_viewport()
        expect(run(page)).to_contain_text("Not yet")
        expect(box.locator(".pg-badge")).to_be_empty()
        coin = {"p": "1/2"} if box.get_attribute("id") == "challenge-sharp" else {}
        output = run(page, code=box.locator("pre").text_content(), **coin)
        expect(output).to_contain_text("Solved")
        expect(box.locator(".pg-badge")).to_have_text("✓ Solved")


def test_results_fit_a_phone_and_pass_axe_in_both_themes(page):
    page.select_option("#pg-open", "challenge-steadiest")
    run(page, code="print('x' * 500)\nlearner = lambda s: sum(s) / 7", p="0.1234567891")
    page.add_style_tag(content="* { transition: none !important }")
    page.add_script_tag(content=files("axe_playwright_python").joinpath("axe.min.js").read_text())
    wide = page.viewport_size
    page.set_viewport_size({"width": 375, "height": 667})
    edges = page.locator("#pg :is(p, li, pre, svg, select, button, textarea)").evaluate_all(
        "all => all.map(element => element.getBoundingClientRect().right)"
    )
    assert max(edges) <= 375
    for theme in ("dark", "light"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        found = page.evaluate("axe.run('#pg', {preload: false})")["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    page.set_viewport_size(wide)


def test_the_keyboard_writes_runs_and_is_never_trapped(page):
    page.focus("#pg-share")
    page.keyboard.press("Tab")
    expect(page.locator("#pg-code")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#pg-loss")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("def learner(sample):\nreturn sample[0]")
    for key in ("Tab", "Shift+Tab", "Enter", "Shift+Tab"):
        page.keyboard.press(key)
    expect(page.locator("#pg-code")).to_have_value(FIRST)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#pg-status")).to_contain_text("η₁ = 8/25")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#pg-loss")).to_be_focused()


def test_an_endless_loop_leaves_the_page_alive_and_can_be_stopped(page):
    page.fill("#pg-code", "while True:\n    print('again')")
    page.click("#pg-run")
    expect(page.locator("#pg-status")).to_contain_text(re.compile("running", re.IGNORECASE))
    page.fill("#pg-code", FIRST)
    page.press("#pg-stop", "Enter")
    expect(page.locator("#pg-status")).to_have_text("Stopped.")
    expect(page.locator("#pg-run")).to_be_focused()
    expect(run(page)).to_contain_text("8/25")


def test_a_failed_download_says_so(fresh):
    fresh.page.context.route("**/*.wasm", lambda route: route.abort())
    run(fresh.page)
    expect(fresh.page.locator("#pg-status")).to_contain_text("Python could not be loaded")


def test_work_survives_a_reload_a_chapter_s_link_and_a_second_tab(fresh, site_url):
    page = fresh.page
    code = page.locator("#pg-code")
    code.fill("# mine")
    page.fill("#pg-p", "1/7")
    page.reload()
    expect(code).to_have_value("# mine")
    expect(page.locator("#pg-p")).to_have_value("1/7")

    learners = {"first": r"\[0\]", "majority": "heads >", "mean": "Fraction", "maximum": "max"}
    for name, words in learners.items():
        page.goto(f"{site_url}{PAGE}#playground-{name}")
        expect(code).to_have_value(re.compile(words))
        expect(code).to_be_in_viewport()
    code.fill("# another")
    page.reload()
    expect(code).to_have_value("# another")

    other = page.context.new_page()
    other.goto(f"{site_url}{PAGE}#playground-mean")
    expect(other.locator("#pg-loss")).to_have_value("absolute")
    expect(other.locator("#pg-code")).to_be_in_viewport()
    other.select_option("#pg-open", "draft-2")
    other.fill("#pg-code", "# from the other tab")
    expect(code).to_have_value("# from the other tab")

    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#pg-delete")
    expect(page.locator("option[value^=draft]")).to_have_text(["Draft 1 (Majority vote)"])
    page.select_option("#pg-open", "draft-1")
    expect(code).to_have_value("# mine")


def test_a_link_to_a_challenge_ends_at_the_workbench_and_not_in_the_list(visit):
    with visit(f"{PAGE}#challenge-honest") as seen:
        expect(seen.page.locator("#pg-task")).to_contain_text("Unstable, but honest")
        expect(seen.page.locator("#pg-code")).to_be_in_viewport()


def test_a_link_carries_the_learner_but_does_not_run_it(fresh, site_url):
    page = fresh.page
    sent = f"# é & + % {MARKUP}\n{FIRST}"
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.fill("#pg-code", sent)
    page.fill("#pg-n", "4")
    page.click("#pg-share")
    expect(page.locator("#pg-status")).to_contain_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    page.fill("#pg-code", "# mine")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#pg-code")).to_have_value(sent)
    expect(page.locator("#pg-n")).to_have_value("4")
    expect(page.locator("#pg-linked")).to_be_visible()
    page.goto(f"{site_url}{PAGE}#{urlencode({'code': FIRST})}")
    expect(page.locator("#pg-code")).to_have_value(FIRST)
    page.select_option("#pg-open", "draft-1")
    expect(page.locator("#pg-code")).to_have_value("# mine")
    assert not fetched_python(fresh)
    assert fresh.failures == []


def test_a_browser_that_stores_nothing_says_so_and_keeps_drafts_for_now(fresh):
    page = fresh.page
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    page.fill("#pg-code", "# mine")
    expect(page.locator("#pg-unsaved")).to_be_visible()
    page.select_option("#pg-open", "playground-first")
    page.select_option("#pg-open", "draft-1")
    expect(page.locator("#pg-code")).to_have_value("# mine")


def test_opened_from_disk_the_page_points_to_the_notebook(browser):
    with browser.new_page() as page:
        page.goto((SITE / PAGE).as_uri())
        expect(page.locator(".no-playground a[href^='01-']")).to_be_visible()
        expect(page.locator("#pg")).to_be_hidden()
