"""Run a command with real Ollama, real models and a real Docker engine at hand.

    python scripts/lab.py [--no-compose] COMMAND...

Downloads are kept in .lab/. tests/support/lab.py has the fixtures that use all this.
"""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
from filelock import FileLock
from lab_engine import PrivateEngine
from lab_images import LAB, OLLAMA_IMAGE, fetch_compose, import_ollama_image
from lab_llama import fetch_llama_server

from bakeoff.library.library import Library
from bakeoff.records.errors import BakeoffError
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import choose_runtime, remove_leftovers
from bakeoff.runtimes.ollama.conda_build import CondaOllama
from bakeoff.runtimes.ollama.versions import EMBEDDED
from bakeoff.runtimes.places.docker_engine import NoEngineError, find_engine
from bakeoff.telemetry.machine import describe_machine

MODELS = [f"hf:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M")]
SETTINGS = Settings(home=LAB / "home", ollama_models=LAB / "models")
OLLAMA = CondaOllama(SETTINGS.home, EMBEDDED)
ISOLATE = ["unshare", "--net", "--mount", "--propagation", "slave"]


def main(arguments: list[str]) -> int:
    option = arguments.pop(0) if arguments[:1] in (["--no-compose"], ["--isolated"]) else None
    if not arguments:
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    if option == "--isolated":
        return run_with_private_engine(arguments)
    engine = engine_answers()
    private = not engine and can_isolate()
    try:
        with FileLock(LAB / "lock"):
            asyncio.run(fetch_models())
            os.environ["BAKEOFF_LAB"] = str(LAB)
            if (engine or private) and sys.platform == "linux" and option != "--no-compose":
                fetch_compose()
            asyncio.run(fetch_llama_server())
    except BakeoffError as error:
        print(f"lab: the tests that need this will skip. {error}", file=sys.stderr)
    if "BAKEOFF_LAB" not in os.environ:
        return run(arguments)
    if private:
        os.execvp("unshare", [*ISOLATE, sys.executable, __file__, "--isolated", *arguments])
    if engine and sys.platform == "linux":
        use_stand_in_image()
    return run(arguments)


async def fetch_models() -> None:
    await remove_leftovers(SETTINGS)
    if not OLLAMA.executable():
        print(f"lab: fetching Ollama {EMBEDDED}", file=sys.stderr)
        await OLLAMA.install(lambda _: None)
    folder = Path(str(OLLAMA.executable())).parent
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    library = Library(SETTINGS, await choose_runtime(SETTINGS, "process", await describe_machine()))
    said = set()

    def say(line: str) -> None:
        if line not in said:
            said.add(line)
            print(line, file=sys.stderr)

    for model in MODELS:
        await library.fetch(model, None, lambda step: say(f"lab: {step.status} {step.name}"))


def engine_answers() -> bool:
    try:
        find_engine()
    except NoEngineError:
        return False
    return True


def can_isolate() -> bool:
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    tools = all(map(shutil.which, ("dockerd", "unshare", "ip")))
    return tools and subprocess.run([*ISOLATE, "true"]).returncode == 0


def run_with_private_engine(command: list[str]) -> int:
    """In our own namespaces, so the machine's network and firewall are left alone."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ExitStack() as stack:
        # Not in .lab/, since a socket's path must be short.
        engine = PrivateEngine(Path(tempfile.mkdtemp(prefix="bakeoff-lab-", dir="/tmp")))
        stack.callback(engine.destroy)
        # An image's many small files take a minute to delete from a disk.
        if psutil.virtual_memory().available > 8 * 2**30:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=700", "tmpfs", engine.folder])
        try:
            engine.start()
        except RuntimeError as error:
            print(f"lab: going on without Docker. {error}", file=sys.stderr)
        else:
            os.environ |= {"DOCKER_HOST": engine.host, "BAKEOFF_LAB_ENGINE": str(engine.folder)}
            os.environ.pop("BAKEOFF_OLLAMA_IMAGE", None)
            use_stand_in_image()
        return run(command)


def use_stand_in_image() -> None:
    if "BAKEOFF_OLLAMA_IMAGE" not in os.environ:
        import_ollama_image(Path(str(OLLAMA.executable())))
        os.environ["BAKEOFF_OLLAMA_IMAGE"] = OLLAMA_IMAGE


def run(command: list[str]) -> int:
    with subprocess.Popen(command) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # It has had the same Ctrl-C, and is cleaning up.
            return process.wait()
        finally:
            process.terminate()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
