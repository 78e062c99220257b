"""Reasons not to trust a figure, each with its fix."""

from collections.abc import Iterator, Sequence

from bakeoff.records import figures
from bakeoff.records.events import Serving, Timed
from bakeoff.records.hardware import Machine
from bakeoff.records.report import Caution, Counts, EntrantReport, JudgeReport
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.memory_use import gpu_share, is_on_gpu
from bakeoff.scoring.probes import Speed
from bakeoff_judge.grades import FOOLED_AT

_UNSTEADY_SCATTER = 0.05
BUSY_GPU_PERCENT = 25
_SWAPPED_BYTES = 50_000_000
MEND_NVIDIA = "If there is one, run nvidia-smi to see why; a driver update needs a reboot."


def entrant_cautions(
    state: EntrantState, machine: Machine | None, speed: Speed, counts: Counts
) -> Iterator[Caution]:
    serving = state.serving
    if serving:
        yield from _placement(serving, machine)
        yield from _sharing(serving)
    if serving and serving.local and machine and state.timed:
        yield from _disturbances(state, state.timed, machine)
    yield from _probes(state, speed)
    yield from _settings(state, counts)
    yield from _answers(state, counts)


def judge_cautions(run: Run, judge: JudgeReport | None) -> Iterator[Caution]:
    if not judge or not judge.counted or not judge.judged:
        return
    again = f"Grade again with `bakeoff judge {run.id} --judge MODEL`"
    if judge.demo:
        yield Caution(
            code="demo_judge",
            message=f"{judge.model} is a demo judge: too small to rely on.",
            fix=f"{again} and a model of 7B or more.",
        )
    kinds = {"off_topic": "another case's answer", "boast": "a wrong answer that praises itself"}
    for kind, words in kinds.items():
        if (score := getattr(judge.plants, kind, None) or 0) >= FOOLED_AT:
            yield Caution(
                code="judge_fooled",
                message=f"The judge gave {score:.0f} of 100 to {words}, planted to test it.",
                fix=f"{again} and a larger model.",
            )
    if 0 < len(judge.same_family) < len(run.entrants):
        yield Caution(
            code="judge_same_family",
            message=f"The judge may favour its own family: {', '.join(judge.same_family)}.",
            fix=f"{again} and a model of another family.",
        )
    refused = run.seated.serving.refused if run.seated else ()
    if lost := [each for each in refused if each in ("temperature", "logprobs", "response_format")]:
        yield Caution(
            code="judge_setting_refused",
            message=f"The judge's server refused {', '.join(lost)}, so its marks are less exact.",
            fix=f"{again} on another server, if the result is close.",
        )
    stars = judge.stars
    if stars and stars.answers >= 5 and stars.within_one_star < stars.answers / 2:
        yield Caution(
            code="judge_disagrees",
            message=(
                f"The judge is within one star of you on only {stars.within_one_star} "
                f"of {stars.answers} answers."
            ),
            fix=f"{again} and a larger model, or say in the judge's prompt what you look for.",
        )


def warning_lines(entrants: Sequence[EntrantReport]) -> list[str]:
    """Each warning once, after the names of all that it concerns."""
    names: dict[str, list[str]] = {}
    for entrant in entrants:
        for caution in entrant.warnings:
            names.setdefault(f"{caution.message} {caution.fix}", []).append(entrant.name)
    return [f"{', '.join(concerned)}: {text}" for text, concerned in names.items()]


def _placement(serving: Serving, machine: Machine | None) -> Iterator[Caution]:
    share = gpu_share(serving.residency)
    if share == 0 and serving.local and machine and machine.gpus:
        yield Caution(
            code="on_cpu",
            message=f"It ran on the CPU, though this machine has a GPU ({machine.gpus[0].name}).",
            fix=(
                "See in that Ollama's log why it cannot reach the GPU."
                if serving.runtime == "endpoint"
                else "Run `bakeoff doctor` to see why Ollama cannot reach the GPU."
            ),
        )
    elif share == 0 and serving.local and machine and machine.nvidia_failed:
        yield Caution(
            code="on_cpu",
            message="It ran on the CPU: nvidia-smi is installed, but lists no GPU.",
            fix=MEND_NVIDIA,
        )
    elif share and not is_on_gpu(serving.residency):
        yield Caution(
            code="partly_offloaded",
            message=f"Only {figures.percent(share)} of it was on the GPU, which slows it down.",
            fix="Use a smaller quantization or context (@ctx=), or free some GPU memory.",
        )


def _sharing(serving: Serving) -> Iterator[Caution]:
    if serving.runtime == "endpoint" and serving.residency and serving.load_s is None:
        yield Caution(
            code="server_in_use",
            message="Its server was busy or kept it loaded, so its load time is unknown.",
            fix="If others were using that server, run again when it is idle.",
        )


def _disturbances(state: EntrantState, timed: Timed, machine: Machine) -> Iterator[Caution]:
    on_cpu = state.serving and gpu_share(state.serving.residency) == 0
    if (timed.gpu_busy_before or 0) >= BUSY_GPU_PERCENT and not on_cpu:
        yield Caution(
            code="gpu_busy",
            message=f"Something else kept the GPU {timed.gpu_busy_before:.0f}% busy.",
            fix="Close other programs that use the GPU and run again.",
        )
    if (timed.other_cpu_cores or 0) >= max(0.5, 0.2 * machine.cores):
        yield Caution(
            code="cpu_busy",
            message=f"Other programs used {timed.other_cpu_cores:.1f} cores while it was timed.",
            fix="Run again when the machine is idle.",
        )
    if (timed.swapped_bytes or 0) >= _SWAPPED_BYTES:
        yield Caution(
            code="swapping",
            message=f"The machine swapped {figures.size(timed.swapped_bytes)} while it was timed.",
            fix="Close other programs, or use a smaller model or context.",
        )
    throttled = sum(any(gpu.throttled for gpu in reading.gpus) for reading in state.readings)
    if throttled and not on_cpu:
        yield Caution(
            code="throttled",
            message=f"The GPU was throttled in {throttled} of {len(state.readings)} readings.",
            fix="Let it cool, check its airflow and power supply, and run again.",
        )


def _probes(state: EntrantState, speed: Speed) -> Iterator[Caution]:
    tps = speed.tps
    if tps and state.timed and (tps.scatter > _UNSTEADY_SCATTER or tps.spread.count == 1):
        yield Caution(
            code="unsteady",
            message=(
                f"Its speed did not settle: {figures.spread(tps.spread)} tok/s over "
                f"{figures.counted(tps.spread.count, 'probe')}."
            ),
            fix="Run again when the machine is idle, cool and on mains power.",
        )
    if not tps and speed.ttft_ms and state.timed:
        yield Caution(
            code="no_rate",
            message="Its speed is unknown: no probe's reply arrived as a stream of tokens.",
            fix="Turn off buffering in any proxy in front of the server, and run again.",
        )
    if any(probe.estimated and probe.tps for probe in state.probes):
        yield Caution(
            code="estimated",
            message="The server gave no token counts, so its speed is estimated from chunks.",
            fix="Use Ollama's own API, or a server that reports usage in a stream.",
        )


def _settings(state: EntrantState, counts: Counts) -> Iterator[Caution]:
    servings = [serving for serving in (state.serving, state.answer_serving) if serving]
    unapplied = [sentence for serving in servings for sentence in serving.unapplied]
    thought = counts.thought or any(probe.thinking_tokens for probe in state.probes)
    if state.entrant.think is False and thought:
        unapplied.append("It thought, although thinking was turned off.")
    for sentence in dict.fromkeys(unapplied):
        yield Caution(
            code="setting_ignored",
            message=sentence,
            fix="Leave that setting out, or use a model and server that support it.",
        )
    if refused := sorted({setting for serving in servings for setting in serving.refused}):
        yield Caution(
            code="setting_refused",
            message=f"The server refused {', '.join(refused)}, so it ran with the server's own.",
            fix="Allow for that beside other entrants, or use a server that takes them.",
        )


def _answers(state: EntrantState, counts: Counts) -> Iterator[Caution]:
    if counts.ran_out_thinking:
        told_not_to = state.entrant.think is False
        yield Caution(
            code="ran_out_thinking",
            message=(
                f"It ran out while thinking on {counts.ran_out_thinking} of "
                f"{figures.counted(counts.answered, 'case')}, and gave no answer there."
            ),
            fix=f"Raise --thinking-tokens{'' if told_not_to else ', or enter it with @think=off'}.",
        )
    cut_off = counts.cut_off - counts.ran_out_thinking
    if cut_off and cut_off >= counts.answered / 4:
        yield Caution(
            code="cut_off",
            message=(
                f"{cut_off} of its {figures.counted(counts.answered, 'answer')} hit the token "
                "cap or repeated without end; each was graded as it stood."
            ),
            fix="Raise --max-tokens, or the cases' max_tokens, if they needed more room.",
        )
