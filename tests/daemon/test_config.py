import pytest
import yaml

from cortexd.common.errors import CortexError
from cortexd.common.settings import Settings
from cortexd.daemon import config
from support.harness import ROOT, write


def test_the_example_lists_every_key_with_its_default():
    def keys(section, prefix=""):
        for name, value in section.items():
            yield from keys(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]

    example = ROOT / "config.example.yaml"
    assert config.load(str(example)) == Settings()
    assert list(keys(yaml.safe_load(example.read_text()))) == list(config.flatten(Settings()))


@pytest.mark.parametrize("content", [None, "", "# nothing\n", "search:\n  # weights:\n", "\ufeffversion: 1\r\n"])
def test_no_settings_mean_the_defaults(tmp_path, content):
    path = tmp_path / "config.yaml"
    assert config.load(str(path if content is None else write(path, content))) == Settings()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("serach:\n  weights: {}\n", "unknown key serach. The nearest valid key is search."),
        ("serach:\n", "The nearest valid key is search."),
        ("search:\n  weights:\n    meening: 1\n", "nearest valid key is search.weights.meaning."),
        ("model: x\n", "nearest valid key is embedding.model."),
        ("log.level: debug\n", "as nested keys"),
        ("log: debug\n", "It holds log.level"),
        ("1: 2\n", "unknown key 1"),
        ("log:\n  level: loud\n", "bad value 'loud' for log.level"),
        ("mining:\n  max_file_mb: -1\n", "bad value -1 for mining.max_file_mb"),
        ("mining:\n  max_file_mb: .nan\n", "for mining.max_file_mb"),
        ("mining:\n  ignore: build\n", "should be a list"),
        ("dmn:\n  nightly: at three\n", "for dmn.nightly"),
        ("dmn:\n  weekly: 0 6 * * 9\n", "for dmn.weekly"),
        ("dmn:\n  skip: [backup]\n", "for dmn.skip"),
        ("search:\n  weights: {words: 0, meaning: 0}\n", "cannot both be 0"),
        ("log:\n\tlevel: info\n", "line 2 is not valid YAML"),
        ("- a list\n", "key: value"),
        ("version: 2\nnew_key: 1\n", "Upgrade cortexd"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(tmp_path, content, expected):
    path = write(tmp_path / "config.yaml", content)
    with pytest.raises(CortexError) as raised:
        config.load(str(path))
    assert str(path) in raised.value.message
    assert expected in raised.value.message
