"""The stop that teaches what each question asks."""

LESSON_OF = {
    question: stop
    for stop, questions in {
        "whole": "looks",
        "pick": "runs",
        "reach": "rnn_moves cnn_moves attention_moves",
        "scaled": "scaled",
        "weights": "favoured softmax",
        "maps": "weight_count",
        "concat": "heads_move",
        "attention_output": "blended",
        "order": "swapped",
        "code": "code_cell",
        "norm_table": "layer_norm batch_moves shared_mean",
        "activation": "feed_forward_moves",
        "masked": "masked_weight masked_moves",
        "cross_k": "cross_keys",
        "map": "nearest cosine",
        "backward": "loss logit_gradient",
        "teach": "descent",
        "cache": "cache_moves cache_size",
        "changes": "rms_norm",
    }.items()
    for question in questions.split()
}
