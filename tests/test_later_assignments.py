"""The hidden tests of assignments 4 to 8 catch the usual slips, and accept other designs."""

import pytest

from tests.test_assignments import passes

pytestmark = [
    pytest.mark.needs("multi30k", "shakespeare", "xquad"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]

# For each assignment, question and hidden test: a piece of the solution, and a slip in its place.
SLIPS = {
    (4, 1, "the_difference_is_central_and_uses_eps"): ("f(x - nudge)) / (2 * eps)", "f(x)) / eps"),
    (4, 2, "huge_logits_stay_exact"): (" - scores.max(axis=1, keepdims=True)", ""),
    (4, 4, "the_gradients_are_right_for_any_sizes"): ("@ U, delta)\n", "@ U.T, delta)\n"),
    (4, 4, "the_gradient_passes_through_padding"): ("@ U, delta)\n", "@ U, 0)\n"),
    (4, 6, "both_gradients_pass_through_padding"): ("kappa * f, dc)", "kappa * f, kappa)"),
    (4, 8, "distant_letters_count_on_both_sides"): ("backwards[reverse]]", "backwards]"),
    (5, 2, "each_centre_draws_one_window_for_both_sides"): ("reach[centres]", "reach[contexts]"),
    (5, 3, "draws_follow_any_table"): ("rng.random(shape)", "rng.random()"),
    (5, 4, "a_single_pair_is_right"): ("* z[:, None])", "* Z[centres][:, None])"),
    (5, 7, "equal_gaps_count"): ("gaps >= gaps[0] - 1e-12", "gaps > gaps[0]"),
    (6, 3, "distance_counts_and_position_does_not"): ("2.0 ** -torch.arange", "torch.zeros"),
    (6, 3, "shortcuts_carry_a_token_past_a_silent_block"): ("h = h + found", "h = found"),
    (6, 5, "pieces_of_any_size_do_too"): ("arange(total - new, total)", "arange(new)"),
    (6, 5, "the_cache_never_outgrows_the_window"): ("flatten(2)), kept", "flatten(2)), (k, v)"),
    (6, 6, "only_matrices_decay_and_the_rate_can_change"): ("w.ndim >= 2", "True"),
    (6, 7, "they_differ_from_the_first_token_on"): (
        "choose(scores[rows, -1])",
        "choose(scores[:, -1])[rows]",
    ),
    (7, 2, "any_epsilon_is_right"): ("epsilon * log_p.mean()", "epsilon * log_p.sum(1).mean()"),
    (7, 3, "steps_give_the_logits_of_the_whole_pass"): ("cell[0])", "state[3])"),
    (7, 6, "the_length_penalty_ranks_the_finished_beams"): (
        "/ max_tokens**penalty).all()",
        "/ length**penalty).all()",
    ),
    (7, 6, "each_source_of_a_batch_gets_its_own_result"): ("penalty).all()", "penalty).any()"),
    (7, 7, "the_interval_is_that_of_a_paired_bootstrap"): (
        "second[rows]",
        "second[rng.choice(len(rows), len(rows))]",
    ),
    (8, 1, "words_match_by_their_first_five_letters"): ("word[:5]", "word"),
    (8, 1, "a_sentence_borrows_its_subject_from_its_passage"): ("weight=1.0", "weight=0"),
    (8, 2, "the_confidence_counts_legal_spans_and_no_answer"): ("=no_answer", "=-np.inf"),
    (8, 4, "the_gradient_flows_through_the_norms"): ("V.norm(dim=1)", "V.norm(dim=1).detach()"),
    (8, 4, "merging_gives_a_plain_layer_and_changes_nothing"): (
        "copy.deepcopy(self.base)",
        "self.base",
    ),
    (8, 8, "a_passage_with_more_questions_counts_for_more"): (
        "totals[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)",
        "(totals / sizes)[drawn].mean(axis=1)",
    ),
}

PAIRS_BY_LOOPS = """
def skipgram_pairs(sentences, keep, radius, rng):
    pairs = []
    for sentence in sentences:
        left = [word for word in sentence if rng.random() < keep[word]]
        for i, word in enumerate(left):
            r = rng.integers(1, radius + 1)
            pairs += [(word, other) for other in left[max(0, i - r) : i] + left[i + 1 : i + r + 1]]
    return np.array(pairs, int).reshape(-1, 2)
"""
SMALL_AND_TIED = """
class GPT(GPT):
    def __init__(self, *sizes, **settings):
        super().__init__(*sizes, **settings)
        self.head[1].weight = self.embedding.weight
        nn.init.normal_(self.embedding.weight, std=0.02)
"""
DESIGNS = {
    (4, 6, "saturated_gates_stay_finite"): "def sigmoid(a): return 1 / (1 + np.exp(-a))",
    (5, 2, "each_centre_draws_one_window_for_both_sides"): PAIRS_BY_LOOPS,
    (6, 3, "shortcuts_carry_a_token_past_a_silent_block"): SMALL_AND_TIED,
    (6, 3, "no_token_reaches_back_and_each_block_reaches_one_window_on"): (
        "attend = F.scaled_dot_product_attention"
    ),
}


@pytest.mark.parametrize("test", SLIPS, ids=lambda test: test[2])
def test_a_usual_slip_is_caught(test):
    assert passes(*test) and not passes(*test, *SLIPS[test])


@pytest.mark.parametrize("test", DESIGNS, ids=lambda test: test[2])
def test_another_sound_design_passes(test):
    assert passes(*test, new=DESIGNS[test])
