"""Promise: the portal shows both values of a field that two machines changed, and lets the user choose."""

import time

from playwright.sync_api import expect

from support.machines import scratch_machines


def test_the_other_value_is_taken(shared, portal, browse):
    client = shared.client
    task = client.memory_add("task", "Ship it", content="On Friday", wing="api")["id"]
    with scratch_machines() as machines:
        desktop = machines.new("desktop")
        desktop.client.sync_join(desktop.folder, client.sync_init(desktop.folder, name="laptop")["key"], name="desktop")
        desktop.clock.now = time.time() + 3600
        desktop.client.memory_update(task, content="On Monday")
        client.memory_update(task, content="On Tuesday")
        for one in (client, desktop.client, client):
            one.sync()

        card = browse(portal).locator(".item", has_text="Changed on two machines")

        expect(card.locator(".evidence p")).to_contain_text(["desktop: On Monday", "laptop: On Tuesday"])
        assert task in card.get_by_role("link", name="Ship it").get_attribute("href")
        card.get_by_role("button", name="Take the other").click()
        expect(card).to_have_count(0)
        assert client.memory_show(task)["content"] == "On Tuesday"
        client.sync_leave()
