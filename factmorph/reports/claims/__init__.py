"""Checked claims and SciFact results as text, JSON and HTML."""

from factmorph.reports.claims.page import html_report
from factmorph.reports.claims.scifact import scifact_text
from factmorph.reports.claims.text import json_lines, text_report

__all__ = ["html_report", "json_lines", "scifact_text", "text_report"]
