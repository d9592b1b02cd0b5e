"""On a server's PYTHONPATH, this holds its Indic-Mio to one sequence and changes nothing else."""

import sys

if "indic-mio" in sys.orig_argv and "wyoming_indic_tts.speech.workers.child" in sys.orig_argv:
    from wyoming_indic_tts.engines.indic_mio import lm_session

    lm_session.MOST_SEQUENCES = 1
