"""Read a language that is typed in Latin letters, as Hindi often is."""

from collections.abc import Sequence

from .evidence import is_evidence, is_in_language, is_last_word
from .table import word_table
from .words import consult_contexts, consult_model, find_words, force_native


def is_romanised(text: str, language: str) -> bool:
    """Whether `text`, a sentence in Latin letters, is in `language`."""
    if not (table := word_table(language)):
        return False
    words = find_words(text, table)
    consult_contexts(words, table)
    # Nearly all English ends here, before the model is loaded.
    if not any(is_evidence(word, table) or is_last_word(word, table) for word in words):
        return False
    consult_model(words, table, with_names=True)
    consult_contexts(words, table)
    return is_in_language(text, words, table)


def in_own_script(
    text: str,
    language: str,
    kept: Sequence[tuple[int, int]] = (),
    *,
    with_names: bool,
    is_forced: bool = False,
) -> str:
    """Rewrite the words of `language` in its script, except within the ranges `kept`. English words stay.

    Without `with_names`, a capitalised word stays unless the table has it. With `is_forced`, a text of one
    word is rewritten whatever that word is.
    """
    if not (table := word_table(language)):
        return text
    words = find_words(text, table)
    consult_model(words, table, with_names)
    consult_contexts(words, table)
    lettered = [word for word in words if word.written[0].isalpha()]
    if is_forced and len(lettered) == 1 and lettered[0].is_open and not lettered[0].is_native:
        force_native(lettered[0], table)
    kept_places = {place for start, end in kept for place in range(start, end)}
    parts, copied = [], 0
    for word in words:
        if word.is_open and word.is_native and word.start not in kept_places:
            parts += [text[copied : word.start], word.entry.text]
            copied = word.start + len(word.written)
    return "".join(parts) + text[copied:]
