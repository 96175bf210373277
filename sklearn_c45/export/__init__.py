"""Views and exports of a fitted model: a file for each format, and a line here."""

from ._sql import export_sql as export_sql
from ._text import export_text as export_text
