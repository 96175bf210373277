"""Views and exports of a fitted model: a file for each format, and a line here."""

from ._text import export_text as export_text
