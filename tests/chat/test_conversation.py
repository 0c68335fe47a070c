from transcripts import transcript

from unbraid.chat import ROW_FIELDS, conversations


def test_a_conversation_is_a_sequence_of_rows_that_serve_as_dicts():
    disk, _ = conversations(transcript("ann: disk?\nben: wifi?\ncy > 0: mount it"))
    assert (len(disk), disk.participants, disk.parents()) == (2, ["ann", "cy"], [None, 0])
    assert tuple(dict(disk[0])) == ROW_FIELDS
    assert dict(disk[-1])["text"] == "mount it"
