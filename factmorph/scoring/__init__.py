"""Stored answers -> detector scores -> AUROC and calibration."""
