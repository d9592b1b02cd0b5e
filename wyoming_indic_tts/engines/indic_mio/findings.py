"""What the builds measured, in words: first what a household will notice, then the figures behind it."""

from ...messages import Message
from ...models.artifacts import Details
from ...models.machine import has_fast_integer_kernels

# Less than this is within the noise of a short timing, and not worth a loss of fidelity.
LEAST_INT4_GAIN = 1.15

NO_INT4_KERNEL = Message(
    "mio.no_int4_kernel",
    "This CPU has no fast kernel for int4, which is therefore many times slower than int8. "
    "Keep Indic-Mio's precision at int8.",
)
STREAMS = Message("mio.streams", "A new sentence can start while its end is still being made.")
DOES_NOT_STREAM = Message("mio.does_not_stream", "A new message starts once its first phrase is made.")


def precision_warning(precision: str, build: Details) -> Message | None:
    """Why this build of the language model is slower or less faithful than it should be."""
    if "limit" not in build:
        return None
    if precision == "int4" and not has_fast_integer_kernels():
        return NO_INT4_KERNEL
    if build["float_share"] == 1:
        return Message(
            "mio.full_precision",
            "Indic-Mio runs in full precision, because its faster form was not faithful enough. It is slower "
            "and needs twice the memory, so prepare the announcements that matter.",
        )
    if not build["divergences"][-1] <= build["limit"]:
        if precision == "int4":
            return Message(
                "mio.poor_int4", "Speech may suffer in int4. If it does, set Indic-Mio's precision to int8."
            )
        return Message(
            "mio.poor_int8",
            "Speech may suffer, because there was too little memory for Indic-Mio in full precision. "
            "If it does, choose another engine's voice.",
        )
    if precision == "int4" and build["gain"] < LEAST_INT4_GAIN:
        return Message(
            "mio.int4_no_faster",
            "int4 only saves memory here. If there is enough, set Indic-Mio's precision to int8.",
        )
    return None


def precision_figures(precision: str, build: Details) -> Message | None:
    if "limit" not in build:
        return None
    figures = Message(
        "mio.divergence",
        "In {precision}, the KL divergence from the checkpoint is {divergence:.4f} over {positions} positions "
        "(the limit is {limit}). This build keeps {share:.0%} of its matrices in fp32.",
        precision=precision,
        divergence=build["divergences"][-1],
        positions=build["positions"],
        limit=build["limit"],
        share=build["float_share"],
    )
    if not build.get("gain"):
        return figures
    return Message("mio.figures", "{first} {second}", first=figures, second=int4_speed(build["gain"]))


def int4_speed(gain: float) -> Message:
    return Message(
        "mio.int4_speed", "For one phrase, int4 was timed at {gain:.2f} times int8's speed here.", gain=gain
    )


def streaming_figures(measured: Details) -> Message | None:
    if not measured:
        return None
    if not measured.get("trials"):
        return Message("mio.streaming_unmeasured", "Streaming could not be measured on this model.")
    last = measured["trials"][-1]
    return Message(
        "mio.look_ahead",
        "With a look-ahead of {codes} codes, the worst streamed chunk is {streamed:.2f} dB from the exact "
        "audio. The limit is {opus:.2f} dB, as far as Opus at 16 kbit/s is.",
        codes=last["look_ahead"],
        streamed=last["streamed_db"],
        opus=last["opus_db"],
    )
