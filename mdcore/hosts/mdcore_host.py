"""Run mdcore from inside a host. The installers copy this file beside each plugin, with `mdcore_host.json`.

It runs in the host's Python, so it keeps to the standard library and to Python 3.6, which Resolve still accepts.
Every call blocks, and calls back on the caller's own thread.
"""

import contextlib
import json
import os
import queue
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Any, Callable, Dict, Iterator, List, Mapping, Optional, Sequence, Tuple

Event = Dict[str, Any]
"""One of mdcore's progress lines."""

RECORD = Path(__file__).with_suffix(".json")
REINSTALL = "Run 'mdcore install' for this host again, or set MDCORE_PYTHON to a Python that has mdcore."
SCHEDULERS = ("deadline", "opencue", "openjd", "slurm")

_HOST_VARIABLES = ("PYTHON", "QT_", "TCL_LIBRARY", "TK_LIBRARY", "__PYVENV_LAUNCHER__")
_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_")
_STAGES = {"check": "Checking", "measure": "Measuring", "solve": "Solving", "encode": "Encoding", "apply": "Applying"}
_POLL_SECONDS = 0.1
# On Windows a child looks for DLLs in its parent's folder, where a host may keep an older C++ runtime than ours need.
_WINDOWS_START = (
    "import ctypes, runpy, sys; ctypes.windll.kernel32.SetDllDirectoryW(None); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


class Failure(Exception):
    """Something to tell the user. As text it is the cause, the remedy and the log's path, a line each.

    mdcore's own errors end with their remedy, so for those `remedy` is empty.
    """

    def __init__(self, cause: str, remedy: str = "", log: Optional[Path] = None) -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.log = cause, remedy, log

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.cause, self.remedy, f"Log: {self.log}" if self.log else ""]))


class Cancelled(Exception):
    """The user stopped the run, and its processes have ended."""


def record() -> Dict[str, Any]:
    """What the installer wrote down: `python`, `pythonpath`, `version`, `controls`, `context` and `keys`."""
    try:
        return json.loads(RECORD.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        raise Failure(f"The install is incomplete: {RECORD} cannot be read.", "Run 'mdcore install' again.") from None


def controls() -> Dict[str, Dict[str, Any]]:
    """Each setting by name, as `mdcore.hosts.controls.Control` describes it."""
    return record()["controls"]


def context_frames(preset: str, time_scale: int) -> Optional[int]:
    """How many frames on each side bear on a solved one. None means the whole clip. A time scale of 0 is left out."""
    if time_scale:
        check_limits(controls()["time_scale"], time_scale)
    return record()["context"][preset][str(time_scale)]


def frames_to_pull(
    preset: str, time_scale: int, wanted: Tuple[int, int], available: Tuple[int, int], is_locked: bool = False
) -> Tuple[int, int]:
    """The wanted frames and their context. It starts on a key frame of the whole clip, so both solves look alike."""
    context = context_frames(preset, time_scale)
    if context is None or is_locked:
        return available
    skipped = max(0, wanted[0] - context - available[0])
    skipped -= skipped % record()["keys"][preset][str(time_scale)]
    return available[0] + skipped, min(available[1], wanted[1] + context)


def check_limits(control: Mapping[str, Any], value: float) -> None:
    low, high = control["minimum"], control["maximum"]
    if (low is not None and value < low) or (high is not None and value > high):
        limits = f"above {low}" if high is None else f"from {low} to {high}"
        raise Failure(f"{control['label'].capitalize()} is {value:g}.", f"Set it {limits}.")


def options(values: Mapping[str, Any]) -> List[str]:
    """Settings as command-line options. None and "" are left out, as is 0 for an optional number."""
    known, result = controls(), []
    for name, value in values.items():
        flag = name.replace("_", "-")
        if known[name]["kind"] == "switch":
            result.append(f"--{flag}" if value else f"--no-{flag}")
        elif value not in (None, "") and not (value == 0 and known[name]["optional"]):
            if known[name]["kind"] in ("integer", "number"):
                check_limits(known[name], value)
            result.append(f"--{flag}={round(value) if known[name]['kind'] == 'integer' else value}")
    return result


def split_options(text: str) -> List[str]:
    """Options that the user typed, split at spaces outside quotes. No shell sees them, and backslashes are kept."""
    reader = shlex.shlex(text, posix=True)
    reader.whitespace_split, reader.commenters, reader.escape = True, "", ""
    try:
        return list(reader)
    except ValueError as error:
        raise Failure(f"The options cannot be read: {error}.", "Check their quotes.") from None


def new_folder(parent: Path, name: str) -> Path:
    """An empty folder for one run. Hosts hold on to frames that they have read, so none is ever used twice."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        folder = parent / f"{name}_{time.strftime('%Y%m%d_%H%M%S')}_{os.urandom(3).hex()}"
        folder.mkdir()
    except OSError as error:
        raise Failure(f"Cannot make a folder in {parent}: {error.strerror}.", "Choose another folder.") from None
    return folder


def temporary_log() -> Path:
    """A log for a run that has no folder."""
    handle, name = tempfile.mkstemp(prefix="mdcore_", suffix=".log")
    os.close(handle)
    return Path(name)


def progress_of(event: Event) -> Optional[Tuple[float, str]]:
    """A progress event as the fraction done and a line to show. Other events give None."""
    if event["event"] != "progress":
        return None
    text = f"{_STAGES.get(event['stage'], event['stage'].capitalize())} {event['done']} of {event['total']}"
    if event["seconds_left"]:
        text += ", {}:{:02} left".format(*divmod(round(event["seconds_left"]), 60))
    return event["done"] / max(1, event["total"]), text


def clean_environment(environment: Mapping[str, str], host_folder: Optional[str]) -> Dict[str, str]:
    """Without the host's Python, Qt and libraries. The rest stays: sites supply drivers and farm clients that way."""
    clean = {name: value for name, value in environment.items() if not name.upper().startswith(_HOST_VARIABLES)}
    if not host_folder:
        return clean
    inside = os.path.normcase(os.path.realpath(host_folder)) + os.sep
    for name in [name for name in clean if name == "PATH" or name.startswith(_LIBRARY_PATHS)]:
        entries = clean[name].split(os.pathsep)
        kept = [it for it in entries if not (os.path.normcase(os.path.realpath(it)) + os.sep).startswith(inside)]
        clean[name] = os.pathsep.join(kept)
    return clean


class Mdcore:
    """The mdcore command. Its methods raise Failure or Cancelled, and leave no process behind.

    `log` is appended to. `host_folder` is where the host is installed. `on_event` gets each progress line, and
    `cancelled` is asked at least ten times a second. `module` is for the hosts' own commands. `variables` are added
    to the environment.
    """

    def __init__(
        self,
        log: Path,
        host_folder: Optional[str] = None,
        on_event: Callable[[Event], None] = lambda event: None,
        cancelled: Callable[[], bool] = lambda: False,
        module: str = "mdcore",
    ) -> None:
        self.module = module
        self.variables: Dict[str, str] = {}
        self.log, self.host_folder, self.on_event, self.cancelled = log, host_folder, on_event, cancelled

    def denoise(
        self, source: str, out: Path, settings: Mapping[str, Any], frames: Optional[Tuple[int, int]] = None
    ) -> Event:
        """Solve here. The result has `folder`, `first`, `last` and `patterns`."""
        return self.run(["denoise", *_job(source, out, settings, frames)])

    def submit(
        self,
        source: str,
        out: Path,
        settings: Mapping[str, Any],
        scheduler: str,
        frames: Optional[Tuple[int, int]] = None,
        extra: Sequence[str] = (),
    ) -> Event:
        """Hand the job to a farm; the result's `message` is for the user. `extra` is more options of mdcore farm."""
        return self.run(["farm", *_job(source, out, settings, frames), f"--scheduler={scheduler}", "--submit", *extra])

    def status(self, out: Path) -> Event:
        """How far a farm has got: the result's `complete` is true once it can be loaded, and `message` says more."""
        return self.run(["status", str(out)])

    def doctor(self) -> str:
        """Check the install with a tiny real solve, and return the findings."""
        lines: List[str] = []
        status = self._execute(["doctor"], lines.append)
        if status and lines:
            raise Failure("\n".join(lines), "Mend what failed, as it says under each.", self.log)
        if status:
            raise self._crash(status)
        return "\n".join(lines)

    def run(self, arguments: Sequence[str]) -> Event:
        """Any command that takes --progress. It returns the `done` event."""
        last: Dict[str, Event] = {}

        def take(line: str) -> None:
            if line.startswith('{"event"') and line.endswith("}"):  # libraries print too, and a crash cuts a line
                event = json.loads(line)
                last[event["event"]] = event
                self.on_event(event)

        status = self._execute([*arguments, "--progress=json"], take)
        if "error" in last:
            raise Failure(last["error"]["message"], log=self.log)
        if status or "done" not in last:
            raise self._crash(status)
        return last["done"]

    def _execute(self, arguments: Sequence[str], take: Callable[[str], None]) -> int:
        with self.log.open("ab", buffering=0) as log, self._started(arguments, log) as process:
            lines: queue.Queue[Optional[bytes]] = queue.Queue()
            threading.Thread(target=_forward, args=(process.stdout, lines), daemon=True).start()
            while not self.cancelled():
                try:
                    line = lines.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if line is None:
                    return process.wait()
                log.write(line)
                take(line.decode("utf-8", "replace").rstrip())
            log.write(b"Cancelled.\n")
            raise Cancelled

    @contextlib.contextmanager
    def _started(self, arguments: Sequence[str], log: IO[bytes]) -> Iterator[subprocess.Popen]:
        environment = {**clean_environment(os.environ, self.host_folder), **self.variables}
        python = os.environ.get("MDCORE_PYTHON") or record()["python"]
        if python == record()["python"] and record()["pythonpath"]:
            environment["PYTHONPATH"] = record()["pythonpath"]
        # -P keeps the working folder off sys.path. -I would also hide an install made with pip's --user.
        start = ["-c", _WINDOWS_START] if sys.platform == "win32" else ["-m"]
        command = [python, "-P", "-X", "utf8", *start, self.module, *arguments]
        log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {command}\n".encode())
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, env=environment, **_detached()
            )
        except OSError as error:
            log.write(f"{error}\n".encode())
            raise Failure(f"Cannot start {python}: {error.strerror}.", REINSTALL, self.log) from None
        try:
            yield process
        finally:
            _end(process)

    def _crash(self, status: int) -> Failure:
        lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()
        said = next((line for line in reversed(lines[-3:]) if re.search("Error|No module|Unknown option", line)), "")
        if "No module named" in said or "Unknown option" in said:
            return Failure(f"mdcore is not installed properly: {said}", REINSTALL, self.log)
        if "DLL load failed" in said:
            return Failure(said, "Install Microsoft's latest Visual C++ Redistributable, and try again.", self.log)
        how = f"was ended by signal {-status}" if status < 0 else f"stopped with status {status}"
        remedy = "It may have run out of memory: close other programs and try again. If not, run 'mdcore doctor'."
        return Failure(f"mdcore {how}. {said}".strip(), remedy, self.log)


def _job(source: str, out: Path, settings: Mapping[str, Any], frames: Optional[Tuple[int, int]]) -> List[str]:
    return [source, f"--output={out}", *([f"--frames={frames[0]}-{frames[1]}"] if frames else []), *options(settings)]


def _forward(stream: IO[bytes], lines: "queue.Queue[Optional[bytes]]") -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(None)


def _detached() -> Dict[str, Any]:
    """No console window on Windows. Elsewhere a process group, so that all of it can be ended."""
    return {"creationflags": 0x08000000} if sys.platform == "win32" else {"start_new_session": True}


def _end(process: subprocess.Popen) -> None:
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        # A virtual environment's python.exe is only a launcher, so its children must go too.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.call(["taskkill", "/T", "/F", "/PID", str(process.pid)], **quiet, **_detached())
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
