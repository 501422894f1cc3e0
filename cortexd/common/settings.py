"""Every config key, with its default and its bounds. config.example.yaml explains each."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from cortexd.wire import OptionalJob

CONFIG_FORMAT = 1
DEFAULT_MODEL = "all-MiniLM-L6-v2"


def _between(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"ge": low, "le": high})


class _SettingsSection:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}


@dataclass(frozen=True)
class EmbeddingSettings(_SettingsSection):
    model: str = field(default=DEFAULT_MODEL, metadata={"min_length": 1})
    backend: Literal["auto", "onnx", "sentence-transformers"] = "auto"
    threads: int = _between(0, 0, 256)


@dataclass(frozen=True)
class IndexSettings(_SettingsSection):
    url: str = ""
    scan_limit: int = _between(50_000, 0, 100_000_000)


@dataclass(frozen=True)
class Mining(_SettingsSection):  # its repr is hashed into stored fingerprints, so a new name has files read again
    max_file_mb: float = _between(10, 0.001, 200)
    max_document_mb: float = _between(300, 0.001, 10_000)
    parser_seconds: float = _between(30, 0.1, 3600)
    parser_memory_mb: int = _between(768, 128, 1_000_000)
    ignore: tuple[str, ...] = ()
    commits: bool = field(default=True, repr=False)


@dataclass(frozen=True)
class WatchSettings(_SettingsSection):
    debounce_seconds: float = _between(0.1, 0, 60)
    polling: bool = False
    poll_seconds: float = _between(5, 0.1, 3600)


@dataclass(frozen=True)
class Weights(_SettingsSection):
    meaning: float = _between(0.8, 0, 100)
    words: float = _between(1.0, 0, 100)
    neighbours: float = _between(0.2, 0, 100)
    lead: float = _between(0.2, 0, 100)
    document: float = _between(0.6, 0, 100)
    date: float = _between(0.3, 0, 100)
    turns: float = _between(1.0, 0, 1)
    speaker: float = _between(0.3, 0, 0.9)
    reason: float = _between(0.3, 0, 0.9)
    exact: float = _between(0.5, 0, 1)
    freshness: float = _between(0.03, 0, 0.5)
    importance: float = _between(0.08, 0, 0.5)
    layer: float = _between(0.3, 0, 0.9)


@dataclass(frozen=True)
class SearchSettings(_SettingsSection):
    focus: bool = True
    weights: Weights = Weights()


@dataclass(frozen=True)
class ProjectMemorySettings(_SettingsSection):
    enabled: bool = True
    auto_extract: bool = True
    diary: bool = True
    max_conventions: int = _between(100, 1, 100_000)


@dataclass(frozen=True)
class ContextSettings(_SettingsSection):
    budget: int = _between(1500, 0, 1_000_000)
    min_score: float = _between(0.25, 0, 1)
    tone: bool = True


@dataclass(frozen=True)
class EvolutionSettings(_SettingsSection):
    learn: bool = True
    min_confidence: float = _between(0.4, 0, 1)
    promote_after: int = _between(3, 1, 1000)


@dataclass(frozen=True)
class IdentitySettings(_SettingsSection):
    budget_lines: int = _between(750, 1, 1_000_000)


@dataclass(frozen=True)
class DmnSettings(_SettingsSection):
    nightly: str = "0 3 * * *"
    weekly: str = "0 6 * * 0"
    decay_days: int = _between(180, 1, 36_500)
    skip: tuple[OptionalJob, ...] = ()


@dataclass(frozen=True)
class HistorySettings(_SettingsSection):
    keep_days: int = _between(90, 1, 36_500)
    max_operations: int = _between(10_000, 1, 10_000_000)


@dataclass(frozen=True)
class RetentionSettings(_SettingsSection):
    keep_last: int = _between(10, 1, 100_000)
    keep_days: int = _between(30, 0, 36_500)


@dataclass(frozen=True)
class TeamSettings(_SettingsSection):
    listen: str = ""
    certificate: str = ""
    key: str = ""


@dataclass(frozen=True)
class LogSettings(_SettingsSection):
    level: Literal["debug", "info", "warning", "error"] = "info"


@dataclass(frozen=True)
class Settings(_SettingsSection):
    version: int = _between(CONFIG_FORMAT, 1, CONFIG_FORMAT)
    embedding: EmbeddingSettings = EmbeddingSettings()
    index: IndexSettings = IndexSettings()
    mining: Mining = Mining()
    watch: WatchSettings = WatchSettings()
    search: SearchSettings = SearchSettings()
    project_memory: ProjectMemorySettings = ProjectMemorySettings()
    context: ContextSettings = ContextSettings()
    evolution: EvolutionSettings = EvolutionSettings()
    identity: IdentitySettings = IdentitySettings()
    dmn: DmnSettings = DmnSettings()
    history: HistorySettings = HistorySettings()
    backups: RetentionSettings = RetentionSettings()
    team: TeamSettings = TeamSettings()
    log: LogSettings = LogSettings()
