"""Promise: any mix of writes, undos, backups, rollbacks and purges leaves what a simple model predicts."""

from hypothesis import settings

from support.palace_model import PalaceAgainstModel

TestPalaceAgainstModel = PalaceAgainstModel.TestCase
TestPalaceAgainstModel.settings = settings(max_examples=40, stateful_step_count=25)
