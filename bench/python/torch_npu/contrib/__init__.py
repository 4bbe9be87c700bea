"""Helpers for scripts that were written for another device."""
