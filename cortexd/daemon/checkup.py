"""`health` and `health --repair`, on a palace that may not even be open."""

from cortexd.common import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.services import Services
from cortexd.dmn import health
from cortexd.dmn import repair as cures
from cortexd.layers.intake import Caller


def check(services: Services) -> wire.Health:
    if damage := services.damage():
        return health.of_damaged_store(damage, services.backups)
    return _of_sound_store(services)


def _of_sound_store(services: Services) -> wire.Health:
    return health.of_sound_store(services.palace, watcher_alive=services.watcher.is_alive())


def repair(services: Services, caller: Caller) -> wire.Health:
    done: list[str] = []
    notices = []
    try:
        with services.backups.turn:
            if (damage := services.damage()) and (account := services.recovery.repair()):
                done.append(account)
        result = check(services) if damage else _of_sound_store(services)
        failed = [entry["name"] for entry in result["checks"] if not entry["ok"]]
        if "store" in failed:
            notices.append("Nothing of the store can be read, so only `cortex rollback` can help.")
        else:
            done.extend(cures.repair(services.palace, caller, failed))
            result = check(services) if done or failed else result
    except CortexError as error:
        notices.append(f"The repair could not be finished. {error.message}")
        result = check(services)
    return {**result, "repaired": done, "notices": notices}
