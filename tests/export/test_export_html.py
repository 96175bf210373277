"""The page works in a real browser."""

import html
import json
import re
import shutil
import subprocess

import pandas as pd
import pytest
from view_models import AWKWARD, CHAIN_DEPTH, chain, mixed, shop, wide

from sklearn_c45 import C45Classifier, export_html

# Runs after the page's own script, and leaves its result where --dump-dom shows it.
DRIVER = """<script>{
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = () => all("[role=treeitem]").filter((row) => row.checkVisibility());
const words = (row) => row.querySelector("bdi").textContent;
const press = (key) => document.activeElement.dispatchEvent(
  new KeyboardEvent("keydown", {key, bubbles: true}));
const result = (() => { %s })();
document.body.replaceChildren("RESULT" + JSON.stringify(result) + "END");
}</script>"""


@pytest.fixture
def browse(tmp_path):
    """Open a page from a file in Chromium, and return what a script returns."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")

    def browse(page, script, *flags):
        path = tmp_path / "page.html"
        path.write_text(page + DRIVER % script, encoding="utf-8")
        command = [
            "chromium",
            "--headless",
            "--no-sandbox",  # Its sandbox cannot start as root, as in containers.
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={tmp_path / 'profile'}",
            *flags,
            "--dump-dom",
            path.as_uri(),
        ]
        output = subprocess.run(command, capture_output=True, check=True, timeout=120)
        found = re.search("<body>RESULT(.*)END", output.stdout.decode(), re.DOTALL)
        return json.loads(html.unescape(found[1]))

    return browse


def test_keyboard_moves_and_folds(browse):
    steps = [
        ("ArrowDown", "region = north", 6),
        ("ArrowRight", "price ≤ 1.5", 6),
        ("ArrowLeft", "region = north", 6),
        ("ArrowLeft", "region = north", 4),
        ("ArrowDown", "region in {south, east}", 4),
        ("ArrowUp", "region = north", 4),
        ("End", "region = west", 4),
        ("ArrowDown", "region = west", 4),
        ("Home", "All cases", 4),
        ("Enter", "All cases", 1),
        (" ", "All cases", 4),
        ("*", "All cases", 6),
    ]
    script = f"""
        all("[tabindex='0']")[0].focus();
        return {json.dumps([key for key, _, _ in steps])}.map((key) => {{
          press(key);
          return [key, words(document.activeElement), shown().length];
        }});"""
    assert list(map(tuple, browse(export_html(shop()), script))) == steps


def test_mouse_and_search_unfold(browse):
    script = """
        const counts = [shown().length];
        for (const target of [shown()[1], ...all("#collapse"), ...all("#expand")]) {
          target.click();
          counts.push(shown().length);
        }
        all("#collapse")[0].click();
        const [find] = all("#find");
        find.value = "PRICE >";
        find.focus();
        press("Enter");
        const notes = all("#found, #path").map((note) => note.innerText);
        return [counts, shown().length, ...notes];
    """
    result = browse(export_html(shop(), open_depth=1), script)
    assert result == [[4, 6, 4, 6], 6, "1 of 1", "region = north › price > 1.5"]


def test_awkward_names_stay_text(browse):
    names = list(AWKWARD)
    column = pd.Series(names * 3, dtype=object)
    title = " ".join(name for name in names if name.isprintable())
    model = C45Classifier().fit(pd.DataFrame({title: column}), column)
    script = """return [
        all("h1")[0].textContent,
        shown().slice(1).map((row) => row.firstChild.textContent),
        shown().slice(1).map((row) => row.lastChild.title),
    ];"""
    heading, rows, tooltips = browse(export_html(model, title=title), script)
    assert heading == title
    assert set(rows) == {f"{title} = {name} → {name}" for name in AWKWARD.values()}
    assert set(tooltips) == {f"{name}: 3" for name in AWKWARD.values()}


def test_deep_chain_opens_in_part_and_unfolds_whole(browse):
    script = """
        const first = shown().length;
        all("#expand")[0].click();
        const deepest = all(`[aria-level="5001"]`)[0];
        deepest.click();
        const {right} = deepest.querySelector("b").getBoundingClientRect();
        press("ArrowLeft");
        return [first, shown().length, document.activeElement.ariaLevel, right];
    """
    first, whole, level, right = browse(
        export_html(chain()), script, "--window-size=1200,800"
    )
    assert 50 < first <= 100
    assert (whole, level) == (2 * CHAIN_DEPTH + 1, str(CHAIN_DEPTH))
    assert right < 1200


@pytest.mark.parametrize(("scheme", "dark"), [(0, True), (1, False)])
def test_colours_follow_the_readers_setting(browse, scheme, dark):
    script = """
        const {color, backgroundColor} = getComputedStyle(document.body);
        return [color, backgroundColor].map((rgb) => Number(rgb.match(/\\d+/)));
    """
    flag = f"--blink-settings=preferredColorScheme={scheme}"
    ink, paper = browse(export_html(shop()), script, flag)
    assert (ink - paper if dark else paper - ink) > 180


def test_notebook_gets_the_page_in_a_frame_of_its_own(browse):
    page = export_html(shop(), title='"quoted" & <b>')
    notebook = '<meta charset="utf-8">' + page._repr_html_()
    script = 'return [shown().length, all("iframe")[0].srcdoc];'
    assert browse(notebook, script) == [0, page]


def test_page_is_one_file_that_refers_to_no_other(tmp_path):
    page = export_html(mixed(), tmp_path / "tree.html")
    assert (tmp_path / "tree.html").read_text("utf-8") == page
    assert not re.search(r"\b(src|href)=|url\(|@import|https?:", page)


def test_ten_thousand_categories_make_a_small_page():
    assert len(export_html(wide())) < len(export_html(shop())) + 1000
