"""Tell the dot of an abbreviation from the dot that ends a sentence."""


def dot_ends_sentence(before: str, spaced: bool, following: str | None, language: str) -> bool | None:
    return spaced and len(before.rpartition(" ")[2]) > 2
