"""Checking an answer claim by claim against evidence."""

from factmorph.detectors.claims.pipeline import ClaimChecker, ToCheck

__all__ = ["ClaimChecker", "ToCheck"]
