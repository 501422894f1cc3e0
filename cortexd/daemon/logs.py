"""structlog set-up: JSON in the log file and the journal, readable lines on a terminal."""

import logging
import os
import sys
from logging.handlers import RotatingFileHandler

import structlog
from structlog.typing import EventDict, Processor

from cortexd.common.masking import scrub

LOG_FILE_BYTES = 2 * 2**20
OLD_LOG_FILES = 2


def _mask(_logger: object, _level: str, event: EventDict) -> EventDict:
    """Masks secrets in the paths and error messages of a log entry. No memory text is logged."""
    return {key: scrub(value) if isinstance(value, str) else value for key, value in event.items()}


_STAMP: list[Processor] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper("iso", utc=True)]


def _formatted(handler: logging.Handler, renderer: Processor) -> logging.Handler:
    steps = structlog.stdlib.ProcessorFormatter
    processors: list[Processor] = [steps.remove_processors_meta, structlog.processors.format_exc_info, _mask, renderer]
    handler.setFormatter(steps(foreign_pre_chain=_STAMP, processors=processors))
    return handler


def configure(path: str, *, to_stderr: bool) -> None:
    as_json = structlog.processors.JSONRenderer()
    handlers = [_formatted(RotatingFileHandler(path, "a", LOG_FILE_BYTES, OLD_LOG_FILES, "utf-8"), as_json)]
    if to_stderr:
        readable = structlog.dev.ConsoleRenderer(
            colors=not os.environ.get("NO_COLOR"),
            repr_native_str=True,  # escapes control characters in file names
            exception_formatter=structlog.dev.plain_traceback,
        )
        handlers.append(_formatted(logging.StreamHandler(), readable if sys.stderr.isatty() else as_json))
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.raiseExceptions = False  # a full disk must not turn every log line into a traceback
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, *_STAMP, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def set_level(level: str) -> None:
    """Sets the level of our own loggers. Libraries stay at warnings."""
    logging.getLogger("cortexd").setLevel(level.upper())
