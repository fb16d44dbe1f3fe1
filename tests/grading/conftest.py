from tests.grading.classes import course

__all__ = ["course"]
