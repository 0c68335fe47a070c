import subprocess
import sys

import pytest
from transcripts import transcript

from unbraid import Result

CHAT = "ann: how do I mount a disk?\nben: is the mirror down?\ncy > 0: use the mount command"
DISK = "ann: how do I mount a disk?\ncy: use the mount command"


@pytest.fixture
def rows_file(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    Result(transcript(CHAT)).write(tmp_path / "rows.jsonl")
    return tmp_path / "rows.jsonl"


def test_langchain_indexes_the_same_chat_only_once(rows_file):
    pytest.importorskip("langchain_core")
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    from unbraid.integrations.langchain import UnbraidLoader

    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=16))
    for _ in range(2):
        store.add_documents(UnbraidLoader(rows_file).load())
    best, _ = store.similarity_search(DISK, k=10)
    assert (best.page_content, best.metadata["message_ids"]) == (DISK, ["0", "2"])
    assert len(UnbraidLoader(rows_file, max_tokens=16).load()) == 3


def test_llama_index_embeds_the_text_alone(rows_file):
    core = pytest.importorskip("llama_index.core")
    from unbraid.integrations.llama_index import UnbraidReader

    documents = UnbraidReader().load_data(rows_file)
    index = core.VectorStoreIndex(documents, embed_model=core.MockEmbedding(embed_dim=8))
    found = {hit.node.get_content("embed"): hit for hit in index.as_retriever().retrieve("disk")}
    assert found[DISK].metadata["participants"] == ["ann", "cy"]

    folder = core.SimpleDirectoryReader(
        input_files=[rows_file], file_extractor={".jsonl": UnbraidReader()}
    )
    assert [each.id_ for each in folder.load_data()] == [each.id_ for each in documents]


def test_the_frameworks_are_optional():
    script = (
        "import sys; sys.modules['langchain_core'] = sys.modules['llama_index'] = None\n"
        "import unbraid.integrations.langchain"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "pip install '.[langchain]'" in error.splitlines()[-1]
