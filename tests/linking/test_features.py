import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import unbraid
from unbraid import Message
from unbraid.linking import bands
from unbraid.linking.encoding import Encoder
from unbraid.linking.overlap import word_overlap

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(1, 20), st.integers(2, 8))
def test_band_views_equal_their_loops(seed, rows, window):
    random = np.random.default_rng(seed)
    column, band = random.integers(1, 9, rows), random.random((rows, window + 1)) < 0.5
    for i in range(rows):
        for d in range(window + 1):
            assert bands.earlier(column, window)[i, d] == (column[i - d] if d <= i else 0)
            assert bands.seen_from_candidate(band)[i, d] == (i + d < rows and band[i + d, d])
            assert bands.count_nearer(band)[i, d] == band[i, 1:d].sum()
            if d <= i:
                between = sum(band[i - d + step, step] for step in range(1, d))
                assert bands.count_between(band)[i, d] == between


@given(seeds)
def test_counts_run_on_across_the_widest_window(seed):
    band = np.random.default_rng(seed).random((5, 251)) < np.linspace(0, 1, 5)[:, None]
    assert (bands.count_nearer(band)[:, 2:] == band[:, 1:-1].cumsum(axis=1)).all()


@given(seeds)
def test_word_overlap_equals_its_definition(seed):
    terms = np.random.default_rng(seed).choice([0, 0, 0x15, 0x27, 0x39, 0x49], (12, 3))
    cosine, rarest, _ = word_overlap(terms.astype(np.uint32), np.arange(12), 4, first=2)
    words = [set(row) - {0} for row in terms.tolist()]

    def squares(each):
        return sum((term & 15) ** 2 for term in each)

    def worth(term, i):
        further_uses = sum(term in each for each in words[max(i - 8, 0) : i]) - 1
        return (term & 15) * 3 / (3 + further_uses)

    for i in range(2, 12):
        for d in range(1, min(i, 4) + 1):
            shared = [worth(term, i) for term in words[i] & words[i - d]]
            norms = (squares(words[i]) * squares(words[i - d])) ** 0.5 or 1
            assert abs(cosine[i - 2, d] - 96 * (np.square(shared).sum() / norms) ** 0.5) <= 1
            assert rarest[i - 2, d] == int(4 * max(shared, default=0))


def test_words_overlap_in_a_language_without_spaces():
    texts = ["型推論が遅いのはなぜですか", "今日は晴れ", "型推論なら注釈を付けましょう"]
    stretch = Encoder(unbraid.load_model("fast").lexicon, 100, 0).encode(
        [Message(text=t) for t in texts]
    )
    _, weather, types = word_overlap(stretch.terms, stretch.position, 2, first=2)[0, 0]
    assert weather == 0 < types
