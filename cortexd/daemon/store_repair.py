"""`health --repair`, on a palace that may not even be open."""

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.progress import Caller
from cortexd.daemon.services import Services
from cortexd.dmn import repair as cures


def repair(services: Services, caller: Caller) -> wire.Health:
    done: list[str] = []
    notices = []
    try:
        with services.backups.lock:
            if (damage := services.damage()) and (account := services.recovery.repair()):
                done.append(account)
        result = services.health() if damage else services.health_of_sound_store()
        failed = [entry["name"] for entry in result["checks"] if not entry["ok"]]
        if "store" in failed:
            notices.append("Nothing of the store can be read, so only `cortex rollback` can help.")
        else:
            done.extend(cures.repair(services.palace, caller, failed))
            result = services.health() if done or failed else result
    except CortexError as error:
        notices.append(f"The repair could not be finished. {error.message}")
        result = services.health()
    return {**result, "repaired": done, "notices": notices}
