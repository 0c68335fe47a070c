import pytest
from tangled import tangled

import unbraid


@pytest.mark.parametrize("end", [50, 333, 800])
def test_a_longer_export_changes_only_rows_within_the_look_ahead_of_the_old_end(end):
    messages, ahead = tangled(1000), unbraid.load_model().scorer.reach.ahead
    old, new = unbraid.split(messages[:end]).rows, unbraid.split(messages).rows[:end]
    open_to_change = [row.id for row in old if row.kind != "system"][-ahead:]
    changed = {was.id for was, now in zip(old, new, strict=True) if was != now}
    assert changed
    assert changed <= set(open_to_change)


def test_without_look_ahead_no_row_changes():
    messages = tangled(400)
    old, new = (unbraid.split(each, look_ahead=False).rows for each in (messages[:250], messages))
    assert old == new[:250]
