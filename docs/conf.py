"""Sphinx settings. The site builds without a network."""

from importlib.metadata import version as installed_version

project = "sklearn-c45"
copyright = "The sklearn-c45 developers"
release = installed_version("sklearn-c45")

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates", "measured/*.md"]
templates_path = ["_templates"]
myst_heading_anchors = 3
# Curly quotes would spoil values such as "auto" in the docstrings.
smartquotes = False

# The docstrings give the types, in words.
autodoc_typehints = "none"
add_module_names = False
autodoc_preserve_defaults = True
default_role = "py:obj"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "filename_pattern": r"\.py$",
    "within_subsection_order": "FileNameSortKey",
    "capture_repr": (),
    "download_all_examples": False,
    "write_computation_times": False,
}

html_theme = "pydata_sphinx_theme"
html_title = project
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_sourcelink = False
html_sidebars = dict.fromkeys(["quickstart", "contributing", "changelog"], ())
html_theme_options = {"header_links_before_dropdown": 6, "navbar_align": "left"}
