"""Turn the results of compare.py into tables and a chart."""

import matplotlib
from common import duration, figure, markdown_table
from matplotlib.figure import Figure
from peers import OURS, TITLES, YARDSTICK

# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a shape.
MARKS = {
    OURS: ("#D55E00", "o"),
    YARDSTICK: ("#000000", "|"),
    "j48": ("#0072B2", "s"),
    "c50": ("#56B4E9", "D"),
    "ydf": ("#009E73", "^"),
    "lightgbm": ("#E69F00", "v"),
    "onedal": ("#777777", "P"),
    "onedal-hist": ("#CC79A7", "X"),
}


def label(name, row):
    return "{} ({:,} × {:,})".format(name, *row["shape"])


def times_of(row):
    results = row["results"].items()
    return {name: result["seconds"] for name, result in results if "seconds" in result}


def libraries_in(rows):
    return [name for name in TITLES if any(name in r["results"] for r in rows.values())]


def cells(row, libraries, describe):
    results = map(row["results"].get, libraries)
    return [(r.get("failure") or describe(r)) if r else "not run" for r in results]


def lead_over(times, rivals):
    rivals = [times[name] for name in rivals if name in times]
    return f"{figure(min(rivals) / times[OURS])}×" if rivals and OURS in times else ""


def time_table(rows):
    libraries = libraries_in(rows)
    header = ["Data (rows fitted × columns)", *map(TITLES.get, libraries)]
    lines = [
        [
            label(name, row),
            *cells(row, libraries, lambda result: figure(1000 * result["seconds"])),
            lead_over(times_of(row), [YARDSTICK]),
            lead_over(times_of(row), set(TITLES) - {OURS}),
        ]
        for name, row in rows.items()
    ]
    return markdown_table([*header, "× scikit-learn", "× fastest other"], lines)


def quality_table(rows):
    def describe(result):
        accuracy = f"{result['accuracy']:.1%} " if "accuracy" in result else ""
        return f"{accuracy}({result['leaves']:,.0f})"

    libraries = libraries_in(rows)
    lines = [[name, *cells(row, libraries, describe)] for name, row in rows.items()]
    return markdown_table(["Data", *map(TITLES.get, libraries)], lines)


def notes(rows):
    results = [result for row in rows.values() for result in row["results"].values()]
    machines = dict.fromkeys(row["machine"] for row in rows.values())
    versions = dict.fromkeys(result["version"] for result in results)
    text = f"Measured on {'; '.join(machines)}, with {', '.join(versions)}.\n"
    conversions = [
        f"{duration(result['seconds_with_conversion'])} on {name}"
        for name, row in rows.items()
        if "seconds_with_conversion" in (result := row["results"].get("c50", {}))
    ]
    if conversions:
        text += f"With R's conversion to text, C5.0 took {', '.join(conversions)}.\n"
    return text


def draw_chart(rows, path):
    """Draw each library's speed as a multiple of scikit-learn's."""
    rows = {name: row for name, row in rows.items() if YARDSTICK in times_of(row)}
    chart = Figure((8, 1.5 + 0.42 * len(rows)), layout="constrained")
    axes = chart.subplots()
    for library in libraries_in(rows):
        points = [
            (times[YARDSTICK] / times[library], position)
            for position, times in enumerate(map(times_of, rows.values()))
            if library in times
        ]
        colour, marker = MARKS[library]
        axes.scatter(
            [speed for speed, _ in points],
            [position for _, position in points],
            s=80 if library in (OURS, YARDSTICK) else 30,
            color=colour,
            marker=marker,
            label=TITLES[library],
            zorder=3,
        )
        for point in points if library == OURS else ():
            text = f"{figure(point[0])}×"
            axes.annotate(text, point, (0, 7), textcoords="offset points", ha="center")
    axes.set_xscale("log")
    axes.margins(x=0.1)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.tick_params(which="minor", labelbottom=False)
    axes.set_xlabel("Speed of fit on one thread, relative to scikit-learn's tree")
    axes.set_yticks(range(len(rows)), [label(*item) for item in rows.items()])
    axes.set_ylim(len(rows) - 0.5, -0.7)
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(loc="outside upper center", ncols=4, frameon=False)
    # The same results then give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "fit", "svg.fonttype": "none"}):
        chart.savefig(path, metadata={"Date": None, "Creator": None})


def write(rows, folder):
    text = (
        f"Milliseconds for one fit:\n\n{time_table(rows)}\n"
        f"Accuracy on the held-out rows, and leaves:\n\n{quality_table(rows)}\n"
        f"{notes(rows)}"
    )
    (folder / "fit.md").write_text(text, encoding="utf-8")
    draw_chart(rows, folder / "fit.svg")
    print(f"\n{text}")
