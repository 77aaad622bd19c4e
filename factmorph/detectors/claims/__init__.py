"""Checking an answer claim by claim against evidence."""

from factmorph.detectors.claims.pipeline import Checker, ToCheck

__all__ = ["Checker", "ToCheck"]
